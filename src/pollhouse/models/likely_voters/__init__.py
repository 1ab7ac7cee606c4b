"""Turnout weights for poll respondents, trained on earlier cycles with validated turnout."""

from collections.abc import Iterable

from pollhouse.models.fits import Fit, FitSettings, ModelSpec, ReadTable


def _plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterable[Fit]:
    from pollhouse.models.likely_voters.plan import plan_fits

    return plan_fits(read_table, settings)


MODEL = ModelSpec(
    name="likely_voters",
    input_tables=("core.respondents", "core.turnout"),
    output_tables=(
        "marts.likely_voter_absences",
        "marts.likely_voter_calibration",
        "marts.likely_voter_evaluation",
        "marts.likely_voter_histogram",
        "marts.likely_voter_importance",
        "marts.likely_voter_scores",
        "marts.likely_voter_small_polls",
        "marts.likely_voter_states",
        "marts.likely_voter_toplines",
        "marts.turnout_by_age_and_intent",
        "marts.turnout_by_intent",
    ),
    plan_fits=_plan_fits,
)
