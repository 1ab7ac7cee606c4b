"""The model of one poll's total error, which the `margin` command applies."""

from collections.abc import Iterable

from pollhouse.models.fits import Fit, FitSettings, ModelSpec, ReadTable


def _plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterable[Fit]:
    from pollhouse.models.margin.plan import plan_fits

    return plan_fits(read_table, settings)


MODEL = ModelSpec(
    name="margin",
    input_tables=("core.polls", "core.races", "marts.pollster_ratings"),
    output_tables=("marts.margin_backtest", "marts.margin_parameters"),
    plan_fits=_plan_fits,
)
