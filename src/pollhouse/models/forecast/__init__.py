"""One model of polling error, which the forecasts and the correlation backtest share.

Imports run one way: plan > backtests > outcomes > error_model > preparation > arrays.
"""

from collections.abc import Iterable

from pollhouse.models.fits import Fit, FitSettings, ModelSpec, ReadTable


def _plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterable[Fit]:
    from pollhouse.models.forecast.plan import plan_fits

    return plan_fits(read_table, settings)


MODEL = ModelSpec(
    name="forecast",
    input_tables=(
        "core.candidates",
        "core.electors",
        "core.polls",
        "core.races",
        "core.senators",
        "core.states",
    ),
    output_tables=(
        "marts.control_forecasts",
        "marts.correlation_backtest",
        "marts.correlation_matrices",
        "marts.correlation_summary",
        "marts.correlation_weights",
        "marts.forecast_parameters",
        "marts.oracle_replication",
        "marts.outcome_distribution",
        "marts.poll_averages",
        "marts.race_forecasts",
    ),
    plan_fits=_plan_fits,
    # `margin` is the other model of polling error, and `models = ["forecast"]` is documented to enable it.
    companion_models=("margin",),
)
