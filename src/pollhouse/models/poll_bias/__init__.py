"""The poll bias model of Shirani-Mehr et al. (2018), with the undecided voters of Bon et al. (2019).

Inside this package, shares are Republican two-party fractions, as in both papers. `quantities` converts them
to the warehouse's units and signs.
"""

from collections.abc import Iterable

from pollhouse.models.fits import Fit, FitSettings, ModelSpec, ReadTable


def _plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterable[Fit]:
    from pollhouse.models.poll_bias.plan import plan_fits

    return plan_fits(read_table, settings)


MODEL = ModelSpec(
    name="poll_bias",
    input_tables=(
        "core.polls",
        "core.races",
        "core.replication_polls",
        "core.undecided_polls",
        "staging.source_ranks",
    ),
    output_tables=(
        "marts.bias_diagnostics",
        "marts.bias_summary",
        "marts.house_effects",
        "marts.race_bias",
        "marts.undecided_breaks",
    ),
    plan_fits=_plan_fits,
)
