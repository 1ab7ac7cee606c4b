"""The model's variance components and predictors. docs/correlation.md has the equations.

The terms and their priors were chosen on the cycles up to 2024. Their names are published in
marts.forecast_parameters, from which `simulate` reads them back.
"""

import polars as pl

from pollhouse.models.forecast.error_model.terms import Predictor, VarianceComponent
from pollhouse.models.forecast.preparation.contests import IS_NATIONAL
from pollhouse.models.forecast.preparation.similarity import Similarity


def _is_office(*offices: str) -> pl.Expr:
    return pl.col("office").is_in(offices).cast(pl.Float64)


_IN_STATE = (~IS_NATIONAL).cast(pl.Float64)
_HAS_INDEPENDENT = pl.col("matchup") != "dem_rep"
# These three are in units of 20 points, so that the priors have similar sizes.
_LEAD = pl.col("margin") / 20
_LEAN = pl.col("lean") / 20
_PERSONAL_VOTE = pl.col("personal_vote") / 20
# `drift` is in days, so this component's variance is per month.
_DRIFT_SD = (pl.col("drift") / 30).sqrt()
_LATE_DRIFT_SD = pl.col("late_drift").sqrt()

NATIONAL = VarianceComponent("national", Similarity.ALL)
OFFICE = VarianceComponent("office", Similarity.OFFICE, prior_sd=1.0)
STATE = VarianceComponent("state", Similarity.STATE)
DEMOGRAPHIC = VarianceComponent("demographic", Similarity.DEMOGRAPHICS)
GEOGRAPHIC = VarianceComponent("geographic", Similarity.GEOGRAPHY)
HISTORICAL = VarianceComponent("historical", Similarity.HISTORY)
RACE = VarianceComponent("race", Similarity.NONE)

# The polling error that is independent between races.
UNSHARED = (
    RACE,
    VarianceComponent("candidates", Similarity.NONE, _is_office("senate", "governor", "house")),
    VarianceComponent("sampling", Similarity.NONE, pl.col("sampling_variance").sqrt(), prior_sd=1.0),
    VarianceComponent("lopsided", Similarity.NONE, _LEAD * _IN_STATE),
    VarianceComponent("race_drift", Similarity.NONE, _DRIFT_SD * _IN_STATE),
    VarianceComponent("crossover", Similarity.NONE, _PERSONAL_VOTE),
    VarianceComponent(
        "unusual_field", Similarity.NONE, _HAS_INDEPENDENT | pl.col("is_all_party"), prior_sd=5.0
    ),
)
# The covariance and the mean of a poll average minus its result.
POLL_ERROR = (
    NATIONAL,
    OFFICE,
    DEMOGRAPHIC,
    GEOGRAPHIC,
    VarianceComponent("pollster", Similarity.POLLSTER),
    VarianceComponent("pollster_in_state", Similarity.POLLSTER_IN_STATE, _IN_STATE, prior_sd=2.0),
    # In some years polls understate every large lead, and in others they do not.
    VarianceComponent("size_of_lead", Similarity.ALL, _LEAD),
    VarianceComponent("national_undecided", Similarity.ALL, pl.col("undecided") / 10),
    VarianceComponent("national_drift", Similarity.ALL, _LATE_DRIFT_SD, prior_sd=3.0),
    VarianceComponent("demographic_drift", Similarity.DEMOGRAPHICS, _LATE_DRIFT_SD),
    *UNSHARED,
)
POLL_BIAS = (
    Predictor("leader", (pl.col("margin") / 15).tanh() * _IN_STATE),
    Predictor("state_lean", _LEAN),
    Predictor("past_state_error", pl.col("past_error") / 2),
)

# The covariance of results around the fundamentals.
SWING = (
    VarianceComponent("swing_national", Similarity.ALL, prior_sd=5.0),
    VarianceComponent("swing_office", Similarity.OFFICE),
    VarianceComponent("swing_demographic", Similarity.DEMOGRAPHICS, prior_sd=5.0),
    VarianceComponent("swing_geographic", Similarity.GEOGRAPHY, prior_sd=3.0),
    VarianceComponent("swing_unknown_lean", Similarity.STATE, ~pl.col("has_lean") * _IN_STATE, prior_sd=20.0),
    VarianceComponent("swing_race", Similarity.BALLOT, _IN_STATE, prior_sd=3.0),
    VarianceComponent("swing_senate", Similarity.BALLOT, _is_office("senate"), prior_sd=10.0),
    VarianceComponent("swing_governor", Similarity.BALLOT, _is_office("governor"), prior_sd=15.0),
    VarianceComponent("swing_personal_vote", Similarity.BALLOT, _PERSONAL_VOTE, prior_sd=5.0),
    VarianceComponent("swing_independent", Similarity.BALLOT, _HAS_INDEPENDENT, prior_sd=15.0),
    VarianceComponent("swing_district", Similarity.DISTRICTS, prior_sd=3.0),
    # The lead in a first round depends on how each party's vote splits, which a second round undoes.
    VarianceComponent(
        "swing_split_vote", Similarity.NONE, pl.col("others_pct").fill_null(0) / 20, prior_sd=12.0
    ),
    # No earlier runoff is in the fit, so this stays at its prior. Georgia's moved by 2, 3 and 12 points.
    VarianceComponent("swing_runoff", Similarity.NONE, pl.col("is_later_runoff"), prior_sd=6.0),
    # Districts differ in turnout, so they do not add up to their state exactly.
    VarianceComponent("swing_remainder", Similarity.NONE, prior_sd=0.5),
)
# The expected result before any poll.
FUNDAMENTALS = (
    Predictor("intercept", pl.lit(1.0)),
    Predictor("president_lean", _is_office("president") * _LEAN, prior_sd=2.0, prior_mean=20.0),
    Predictor("senate_lean", _is_office("senate") * _LEAN, prior_sd=5.0, prior_mean=15.0),
    Predictor("governor_lean", _is_office("governor") * _LEAN, prior_sd=5.0, prior_mean=10.0),
    Predictor("senate_incumbent", _is_office("senate") * pl.col("incumbent"), prior_sd=10.0),
    Predictor("governor_incumbent", _is_office("governor") * pl.col("incumbent"), prior_sd=10.0),
    Predictor("personal_vote", _PERSONAL_VOTE, prior_sd=10.0),
    Predictor("governor_personal_vote", _is_office("governor") * _PERSONAL_VOTE, prior_sd=5.0),
    # The president's party has lost votes at nearly every midterm since long before these data begin.
    Predictor("midterm", pl.col("midterm"), prior_mean=-3.0),
    # An unpolled independent challenger is seldom competitive.
    Predictor("unpolled_independent", pl.col("independent") * pl.col("margin").is_null(), prior_sd=30.0),
)
