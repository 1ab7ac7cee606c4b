"""`TRUTH` describes the simulated data: simple estimators that share no code with the models recover it."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from pollhouse.sample import TRUTH, simulate
from pollhouse.sample.truth import BANNED_POLLSTER


@pytest.fixture(scope="module")
def questions(sample_data):
    """Return the questions, with `residual`: the error in margin, minus the race's and the cycle's."""
    cycle_errors = {cycle: parameters.mean_error for cycle, parameters in TRUTH.cycles.items()}
    total_error = pl.col("dem_pct") - pl.col("rep_pct") - pl.col("margin")
    return sample_data.polls.remove(pollster=BANNED_POLLSTER).with_columns(
        residual=total_error - pl.col("error") - pl.col("cycle").replace_strict(cycle_errors)
    )


@pytest.fixture(scope="module")
def baseline_questions(questions):
    return questions.filter(pl.col("partisan").is_null(), population="lv")


def test_turnout_follows_logit(sample_data):
    logit = TRUTH.turnout
    respondents = sample_data.respondents
    party_id = pl.col("party_id")
    terms = [
        (pl.col("cycle") % 4 == 2, logit.midterm),
        (pl.col("voted_last"), logit.voted_last),
        ((pl.col("age") - 50) / 10, logit.per_decade_over_50),
        (party_id.str.ends_with("democrat"), logit.party["democrat"] - logit.party["independent"]),
        (party_id.str.ends_with("republican"), logit.party["republican"] - logit.party["independent"]),
    ]
    terms += [(pl.col("intent") == level, effect) for level, effect in logit.intent.items() if effect]
    terms += [(pl.col("interest") == level, effect) for level, effect in logit.interest.items() if effect]
    predictors = np.column_stack([respondents.select(term).to_series() for term, _ in terms])
    regression = LogisticRegression(alpha=0.01).fit(predictors, respondents["voted"])
    assert regression.coef_[0] == pytest.approx([effect for _, effect in terms], abs=0.25)
    assert regression.intercept_[0] == pytest.approx(logit.intercept + logit.party["independent"], abs=0.15)


def test_polls_have_house_effects(baseline_questions):
    mean_residuals = dict(baseline_questions.group_by("pollster").agg(pl.mean("residual")).rows())
    house_effects = {pollster: mean_residuals[pollster] for pollster in TRUTH.house_effects}
    assert house_effects == pytest.approx(TRUTH.house_effects, abs=1)


def test_polls_have_cycle_mean_error(baseline_questions):
    house_effect = pl.col("pollster").replace_strict(TRUTH.house_effects, default=0.0)
    cycle_means = baseline_questions.group_by("cycle").agg((pl.col("residual") - house_effect).mean())
    assert cycle_means["residual"].abs().max() < 1


def test_partisan_polls_favor_sponsor(questions):
    sponsor_sign = questions["partisan"].replace_strict({"DEM": 1, "REP": -1}, default=None)
    assert (questions["residual"] * sponsor_sign).mean() == pytest.approx(TRUTH.partisan_effect, abs=1)


def test_polls_have_likely_voter_gap(questions):
    pairs = questions.pivot("population", index="poll_id", values="residual").drop_nulls()
    assert (pairs["lv"] - pairs["rv"]).mean() == pytest.approx(TRUTH.likely_minus_registered, abs=0.2)


def test_polls_have_cycle_undecided_share(questions):
    undecided_shares = dict(questions.group_by("cycle").agg(pl.mean("undecided_pct")).rows())
    expected = {cycle: parameters.undecided_pct for cycle, parameters in TRUTH.cycles.items()}
    assert undecided_shares == pytest.approx(expected, rel=0.25)


def test_polls_have_undecided_break(questions):
    questions_of_2016 = questions.filter(cycle=2016)
    slope, _ = np.polyfit(questions_of_2016["undecided"], questions_of_2016["residual"], 1)
    assert slope == pytest.approx(1 - 2 * TRUTH.cycles[2016].undecided_break, abs=0.2)


def test_state_errors_have_demographic_regional_and_residual_scales():
    squared_slopes = []
    region_variances = []
    residual_variances = []
    for seed in range(5):
        data = simulate(seed)
        races = data.races.filter(pl.col("district").is_null(), office="president").join(
            data.states, on="state"
        )
        for _, cycle_races in races.group_by("cycle"):
            design = np.column_stack([cycle_races["working_class_score"], cycle_races["region"].to_dummies()])
            coefficients, residual_squares, rank, _ = np.linalg.lstsq(design, cycle_races["error"])
            squared_slopes.append(coefficients[0] ** 2)
            region_variances.append(np.var(coefficients[1:], ddof=1))
            residual_variances.append(residual_squares[0] / (cycle_races.height - rank))
    estimates = np.sqrt(np.mean([squared_slopes, region_variances, residual_variances], axis=1))
    scales = TRUTH.state_errors
    expected = [scales.demographic, scales.region, np.hypot(scales.state, scales.race)]
    assert estimates == pytest.approx(expected, rel=0.25)


def test_national_vote_is_sum_of_state_votes(sample_data):
    races = sample_data.races.filter(pl.col("district").is_null(), office="president", cycle=2020)
    races = races.with_columns(dem_votes=pl.col("dem") * pl.col("votes") / 100)
    national_votes = races.filter(state="US")["dem_votes"].item()
    assert races.remove(state="US")["dem_votes"].sum() == pytest.approx(national_votes)
