import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

from pollhouse.domain.respondents.answers import CATEGORIES, LIKELIHOODS
from pollhouse.models.likely_voters.respondents import select_training_cycles, split_by_cycle
from pollhouse.sample import simulate
from pollhouse.scoring.turnout.correction import TrainingSurvey
from pollhouse.scoring.turnout.estimation import estimate_turnout, filter_to_population, shift_to_mean
from pollhouse.scoring.turnout.population import PollSample, Population
from tests.factories.polls import LIKELIHOOD_WORDING, build_respondents

WORDINGS = [
    LIKELIHOOD_WORDING,
    ("very_likely", "very_likely", "somewhat_likely", "not_very_likely"),
    ("10", "8", "5", "0"),
    ("definitely", "probably", "probably", "no"),
]
VOTE_HISTORY = pl.Series([True, False, None, None] * 250)
RESPONDENT_STRATEGY = st.fixed_dictionaries(
    {
        column: st.none() | st.sampled_from(levels)
        for column, levels in CATEGORIES.items()
        if column not in ("voted", "citizen", "registered")
    }
    | {
        "intent": st.sampled_from([*CATEGORIES["intent"], *LIKELIHOODS, "0", "10"]),
        "age": st.none() | st.integers(16, 120),
        "state": st.sampled_from([None, "WY", "CA"]),
        "turnout_score": st.none() | st.floats(0, 1),
    }
)


@pytest.fixture(scope="module")
def training_data():
    respondents = simulate().respondents.filter(pl.col("cycle") < 2016)
    respondents = respondents.with_columns(
        pl.col("registered", "voted_last").replace_strict({True: "yes", False: "no"}), citizen=pl.lit("yes")
    )
    return select_training_cycles(2016, split_by_cycle(respondents))


def predict_probabilities(
    training_data, respondents, population=Population.VOTER_FILE, cycle=2016, **options
):
    has_ces_wording = set(respondents["intent"]) <= set(CATEGORIES["intent"])
    sample = PollSample(cycle, population, respondents, has_ces_wording)
    weights = np.ones(respondents.height)
    return estimate_turnout(sample, training_data, weights, comparison_methods=(), **options).probabilities


@pytest.mark.parametrize("population", Population)
def test_mean_turnout_is_stable_across_wordings(training_data, population):
    polls = [build_respondents(wording) for wording in WORDINGS]
    means = [predict_probabilities(training_data, poll, population).mean() for poll in polls]
    assert np.ptp(means) < 0.015


@pytest.mark.parametrize("population", Population)
def test_probabilities_distinguish_every_intent_level(training_data, population):
    probabilities = predict_probabilities(training_data, build_respondents(), population)
    assert (np.diff(probabilities[[0, 700, 900, 999]]) < -0.03).all()


@pytest.mark.parametrize(("cycle", "expected_turnout"), [(2016, 0.86), (2018, 0.755)])
def test_voter_file_turnout_depends_on_election_kind(training_data, cycle, expected_turnout):
    probabilities = predict_probabilities(training_data, build_respondents(), cycle=cycle)
    assert probabilities.mean() == pytest.approx(expected_turnout, abs=0.015)


@pytest.mark.parametrize(("cycle", "same_kind_cycles"), [(2016, (2008, 2012)), (2018, (2010, 2014))])
def test_registered_turnout_matches_earlier_elections_of_same_kind(training_data, cycle, same_kind_cycles):
    registered = filter_to_population(training_data, Population.REGISTERED)
    expected_turnout = np.mean([registered[year]["voted"].mean() for year in same_kind_cycles])
    probabilities = predict_probabilities(training_data, build_respondents(), Population.REGISTERED, cycle)
    assert probabilities.mean() == pytest.approx(expected_turnout, abs=0.03)


def test_poll_of_non_voters_gets_low_turnout(training_data):
    respondents = pl.DataFrame({"intent": ["no"] * 500})
    assert predict_probabilities(training_data, respondents, Population.REGISTERED).mean() < 0.45


@pytest.mark.parametrize("population", Population)
def test_vote_history_ranks_voters_above_unknown_above_non_voters(training_data, population):
    respondents = build_respondents(file_voted_midterm=VOTE_HISTORY)
    voter, non_voter, unknown = predict_probabilities(training_data, respondents, population)[:3]
    assert voter > unknown > non_voter


@pytest.mark.parametrize("population", [Population.ADULTS, Population.REGISTERED])
def test_vote_history_preserves_mean_turnout_of_population(training_data, population):
    respondents = build_respondents(file_voted_midterm=VOTE_HISTORY)
    with_history = predict_probabilities(training_data, respondents, population)
    without_history = predict_probabilities(training_data, build_respondents(), population)
    assert with_history.mean() == pytest.approx(without_history.mean(), abs=1e-4)


def test_voter_file_model_applies_floor_to_early_voters(training_data):
    respondents = build_respondents(("already_voted", *LIKELIHOOD_WORDING[1:]), turnout_score=0.1)
    assert predict_probabilities(training_data, respondents)[0] == 0.97


def test_correction_grows_with_size_of_training_survey(training_data):
    rng = np.random.default_rng(0)
    respondents = build_respondents(gender=rng.choice(["man", "woman"], 1000))
    baseline = predict_probabilities(training_data, respondents)
    true_probabilities = expit(logit(baseline) - 1 + 0.8 * (respondents["gender"] == "woman").to_numpy())

    def predict_with_survey(row_indices):
        voted = pl.Series(rng.random(len(row_indices)) < true_probabilities[row_indices])
        survey = TrainingSurvey(PollSample(2012, Population.VOTER_FILE, respondents[row_indices]), voted)
        return predict_probabilities(training_data, respondents, training_surveys=[survey])

    with_large_survey = predict_with_survey(np.tile(np.arange(1000), 10))
    with_small_survey = predict_with_survey(np.arange(0, 1000, 100))
    large_survey_change = np.abs(with_large_survey - baseline).mean()
    assert np.abs(with_large_survey - true_probabilities).mean() < 0.015
    assert large_survey_change > 0.07
    assert np.abs(with_small_survey - baseline).mean() < large_survey_change


@settings(max_examples=15)
@given(st.lists(RESPONDENT_STRATEGY, min_size=1, max_size=6), st.sampled_from(Population))
def test_probabilities_are_strictly_between_zero_and_one(training_data, respondents, population):
    probabilities = predict_probabilities(training_data, pl.DataFrame(respondents), population)
    assert ((probabilities > 0) & (probabilities < 1)).all()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=20), st.floats(0.01, 0.99))
def test_shift_to_mean_meets_target_without_reordering(probabilities, target_mean):
    weights = np.arange(1.0, len(probabilities) + 1)
    shifted = shift_to_mean(np.sort(probabilities), weights, target_mean)
    assert np.average(shifted, weights=weights) == pytest.approx(target_mean)
    assert (np.diff(shifted) >= 0).all()
