"""Pollster ratings, and comparisons of each cycle's late polls by poll type and by herding."""

from collections.abc import Iterable

from pollhouse.models.fits import Fit, FitSettings, ModelSpec, ReadTable


def _plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterable[Fit]:
    from pollhouse.models.pollsters.plan import plan_fits

    return plan_fits(read_table, settings)


MODEL = ModelSpec(
    name="pollsters",
    input_tables=("core.polls", "core.races"),
    output_tables=("marts.error_by_poll_type", "marts.herding_by_cycle", "marts.pollster_ratings"),
    plan_fits=_plan_fits,
)
