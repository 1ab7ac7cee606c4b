"""Synthetic survey respondents, whose turnout follows a known logit."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pollhouse.sample.truth import SURVEY_CYCLES, TRUTH

_RESPONDENTS_PER_CYCLE = 2000
# The cycles whose questionnaire offers the answer "plan to vote early".
_PLAN_EARLY_CYCLES = (2012, 2014, 2018, 2020, 2022, 2024)

# Each scale is in ascending order of its latent variable.
_EDUCATION_LEVELS = ("no_high_school", "high_school", "some_college", "two_year", "four_year", "postgraduate")
_INCOME_LEVELS = ("under_40k", "40k_to_100k", "over_100k")
_INTENT_LEVELS = ("no", "undecided", "probably", "definitely")
_INTEREST_LEVELS = ("hardly", "now_and_then", "some", "most")
_VOTE_CHOICES = ("republican", "undecided", "democrat")
_PARTY_IDS = (
    "strong_republican",
    "weak_republican",
    "lean_republican",
    "independent",
    "lean_democrat",
    "weak_democrat",
    "strong_democrat",
)


def simulate_respondents(states: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Return one row per cycle and respondent, in the respondent format, with `turnout_probability`."""
    respondents = _simulate_demographics(states, rng)
    respondents = respondents.hstack(_simulate_answers(respondents, rng))
    respondents = respondents.with_columns(turnout_probability=_compute_turnout_probability())
    return respondents.with_columns(voted=pl.col("turnout_probability") > rng.random(respondents.height))


def _simulate_demographics(states: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    row_count = _RESPONDENTS_PER_CYCLE * len(SURVEY_CYCLES)
    electors = states["electors"].to_numpy()
    state_indices = rng.choice(states.height, row_count, p=electors / electors.sum())
    status = rng.normal(size=row_count)
    race_draw = pl.Series(rng.random(row_count))
    return states[state_indices].select(
        "state",
        "fips",
        "lean",
        cycle=pl.Series(np.repeat(SURVEY_CYCLES, _RESPONDENTS_PER_CYCLE)),
        # As in the CES, ids repeat across cycles.
        respondent_id=pl.row_index() % _RESPONDENTS_PER_CYCLE + 1,
        weight=pl.Series(rng.gamma(6, 1 / 6, row_count).round(4)),
        age=pl.Series(rng.triangular(18, 45, 90, row_count).astype(int)),
        gender=pl.Series(rng.choice(["man", "woman"], row_count)),
        race=pl.when(race_draw < pl.col("white_share"))
        .then(pl.lit("white"))
        .when(race_draw < pl.col("white_share") + pl.col("black_share"))
        .then(pl.lit("black"))
        .otherwise(pl.Series(rng.choice(["hispanic", "asian", "mixed"], row_count, p=[0.7, 0.2, 0.1]))),
        socioeconomic_status=pl.Series(status),
        education=_bin_scores(
            status + rng.normal(size=row_count), [-2.2, -0.6, 0.2, 0.6, 1.6], _EDUCATION_LEVELS
        ),
        income=_bin_scores(status + rng.normal(size=row_count), [-0.5, 1.1], _INCOME_LEVELS),
    )


def _simulate_answers(respondents: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Draw the answers from two latent variables: engagement, and partisanship towards the Democrats."""
    row_count = respondents.height
    decades_over_50 = (respondents["age"].to_numpy() - 50) / 10
    status = respondents["socioeconomic_status"].to_numpy()
    engagement: NDArray[np.float64] = 0.25 * decades_over_50 + 0.4 * status + rng.normal(0, 0.8, row_count)
    is_nonwhite = (respondents["race"] != "white").cast(pl.Float64)
    group_partisanship = (respondents["lean"] / 80 + 0.7 * is_nonwhite - 0.1).to_numpy()
    partisanship = group_partisanship - 0.1 * decades_over_50 + rng.normal(size=row_count)

    def draw_noisy_engagement() -> NDArray[np.float64]:
        return engagement + rng.normal(0, 0.7, row_count)

    def draw_vote_choice() -> pl.Series:
        choice = _bin_scores(partisanship + rng.normal(0, 0.4, row_count), [-0.1, 0.1], _VOTE_CHOICES)
        return choice.set(pl.Series(rng.random(row_count) < 0.03), "other")

    intent = _bin_scores(draw_noisy_engagement(), [-1.8, -1.4, -0.9], _INTENT_LEVELS)
    # Some of those who will definitely vote answer that they vote early.
    definite_intent = pl.Series(
        rng.choice(["definitely", "already_voted", "plan_early"], row_count, p=[0.85, 0.1, 0.05])
    )
    is_unavailable = (definite_intent == "plan_early") & ~respondents["cycle"].is_in(_PLAN_EARLY_CYCLES)
    definite_intent = definite_intent.set(is_unavailable, "definitely")
    return pl.select(
        intent=definite_intent.zip_with(intent == "definitely", intent),
        registered=pl.Series(draw_noisy_engagement() > -1.6),
        voted_last=pl.Series(draw_noisy_engagement() > -0.7) & (respondents["age"] >= 22),
        interest=_bin_scores(draw_noisy_engagement(), [-1.6, -0.9, 0], _INTEREST_LEVELS),
        party_id=_bin_scores(partisanship, [-0.9, -0.5, -0.2, 0.2, 0.5, 0.9], _PARTY_IDS),
        president_choice=pl.when(respondents["cycle"] % 4 == 0).then(draw_vote_choice()),
        house_choice=draw_vote_choice(),
    )


def _bin_scores(scores: NDArray[np.float64], cut_points: Sequence[float], levels: Sequence[str]) -> pl.Series:
    return pl.Series(levels)[np.digitize(scores, cut_points)]


def _compute_turnout_probability() -> pl.Expr:
    logit = TRUTH.turnout
    party = pl.col("party_id").str.extract("([a-z]+)$")
    log_odds = (
        logit.intercept
        + logit.midterm * (pl.col("cycle") % 4 == 2)
        + pl.col("intent").replace_strict(logit.intent, return_dtype=pl.Float64)
        + logit.voted_last * pl.col("voted_last")
        + pl.col("interest").replace_strict(logit.interest, return_dtype=pl.Float64)
        + logit.per_decade_over_50 * (pl.col("age") - 50) / 10
        + party.replace_strict(logit.party, return_dtype=pl.Float64)
    )
    return 1 / (1 + (-log_odds).exp())
