import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit

from pollhouse.models.likely_voters.cutoffs import IS_CERTAIN
from pollhouse.models.likely_voters.metrics import Electorate
from pollhouse.models.likely_voters.recommended import predict_turnout
from pollhouse.models.likely_voters.respondents import (
    prepare_respondents,
    select_training_cycles,
    split_by_cycle,
)
from pollhouse.sample import TRUTH


@pytest.fixture(scope="module")
def training_cycles(synthetic_cycles):
    return select_training_cycles(2024, synthetic_cycles)


@pytest.fixture(scope="module")
def poll(synthetic_cycles):
    return synthetic_cycles[2024]


@pytest.fixture(scope="module")
def prediction(training_cycles, poll):
    return predict_turnout(2024, training_cycles, poll)


@pytest.fixture(scope="module")
def enthusiasm_cycles():
    """Cycles in which the turnout of certain voters increases with the share who are certain."""
    rng = np.random.default_rng(0)

    def simulate_survey(enthusiasm):
        is_certain = rng.random(20_000) < expit(enthusiasm)
        voted = rng.random(20_000) < expit(0.6 * enthusiasm - 2 * ~is_certain)
        intents = np.where(is_certain, "definitely", "no")
        return prepare_respondents(pl.DataFrame({"intent": intents, "voted": voted}))

    enthusiasm_by_cycle = {2008: 2.0, 2010: 1.0, 2012: 1.6, 2014: 0.6}
    return {cycle: simulate_survey(enthusiasm) for cycle, enthusiasm in enthusiasm_by_cycle.items()}


def set_answer(respondents, column, answer):
    return prepare_respondents(respondents.with_columns(pl.lit(answer).alias(column)))


def compute_mean_log_odds(training_cycles, groups):
    """Score equal-sized `groups` as one poll, and return each group's mean log odds."""
    propensity = predict_turnout(2024, training_cycles, pl.concat(groups)).propensity
    return logit(propensity).reshape(len(groups), -1).mean(axis=1)


def coarsen_respondents(respondents):
    """Keep only intent, age bands, race, four education levels and party without strength."""
    band_index = pl.sum_horizontal(pl.col("age") >= min_age for min_age in (30, 45, 65))
    return prepare_respondents(
        respondents.select(
            "intent",
            "race",
            "voted",
            "house_choice",
            pl.col("education").replace({"no_high_school": "high_school", "two_year": "some_college"}),
            pl.col("party_id").cast(pl.String).str.replace("strong_|weak_", ""),
            age=band_index.replace_strict(range(4), [23, 37, 54, 75]),
            age_band=band_index.replace_strict(range(4), ["18-29", "30-44", "45-64", "65+"]),
        )
    )


def test_model_recovers_true_probabilities(synthetic_respondents, prediction):
    true_probabilities = synthetic_respondents.filter(cycle=2024)["turnout_probability"].to_numpy()
    assert np.abs(prediction.propensity - true_probabilities).mean() < 0.05


@pytest.mark.parametrize(
    ("column", "answer", "reference_answer", "expected_effect"),
    [
        ("voted_last", "yes", "no", TRUTH.turnout.voted_last),
        ("intent", "probably", "definitely", TRUTH.turnout.intent["probably"]),
        ("party_id", "strong_republican", "strong_democrat", 2 * TRUTH.turnout.party["republican"]),
        ("age", 70, 30, 4 * TRUTH.turnout.per_decade_over_50),
        ("gender", "man", "woman", 0),
    ],
)
def test_model_recovers_true_effects(
    training_cycles, poll, column, answer, reference_answer, expected_effect
):
    # The unmodified poll is included so that the inferred coding does not change.
    groups = [set_answer(poll, column, answer), set_answer(poll, column, reference_answer), poll]
    log_odds = compute_mean_log_odds(training_cycles, groups)
    assert log_odds[0] - log_odds[1] == pytest.approx(expected_effect, abs=0.25)


def test_model_recovers_effect_of_question_asked_in_one_cycle(training_cycles, poll):
    cycles_with_one_history = {
        cycle: rows if cycle == 2022 else prepare_respondents(rows.drop("voted_last"))
        for cycle, rows in training_cycles.items()
    }
    groups = [set_answer(poll, "voted_last", "yes"), set_answer(poll, "voted_last", "no")]
    log_odds = compute_mean_log_odds(cycles_with_one_history, groups)
    assert log_odds[0] - log_odds[1] == pytest.approx(TRUTH.turnout.voted_last, abs=0.3)


def test_model_scores_unasked_respondents_as_in_poll_without_question(training_cycles, poll):
    split_sample_poll = poll.with_columns(pl.when(pl.row_index() < 600).then("voted_last"))
    poll_without_question = prepare_respondents(poll.drop("voted_last"))
    expected = predict_turnout(2024, training_cycles, poll_without_question).propensity
    propensity = predict_turnout(2024, training_cycles, split_sample_poll).propensity
    assert propensity[600:] == pytest.approx(expected[600:], abs=0.02)


def test_model_ignores_2008_vote_history(training_cycles, poll, prediction):
    modified_2008 = training_cycles[2008].with_columns(pl.col("voted_last").reverse())
    modified_prediction = predict_turnout(2024, training_cycles | {2008: modified_2008}, poll)
    assert np.array_equal(modified_prediction.propensity, prediction.propensity)


def test_backtest_starts_after_two_training_cycles(prediction):
    assert list(prediction.backtest) == list(range(2012, 2023, 2))


def test_backtest_uses_only_predictors_in_poll(training_cycles, poll, prediction):
    intent_prediction = predict_turnout(2024, training_cycles, prepare_respondents(poll.select("intent")))
    assert intent_prediction.predictors == ("intent",)
    assert list(intent_prediction.backtest) == list(prediction.backtest)
    for cycle, accuracy in intent_prediction.backtest.items():
        assert accuracy.brier > prediction.backtest[cycle].brier


def test_model_predicts_low_turnout_from_low_enthusiasm(enthusiasm_cycles):
    poll = enthusiasm_cycles[2014]
    propensity = predict_turnout(2014, select_training_cycles(2014, enthusiasm_cycles), poll).propensity
    assert propensity[poll.select(IS_CERTAIN).to_series()].mean() == pytest.approx(expit(0.36), abs=0.025)


def test_model_caps_enthusiasm_of_screened_poll(enthusiasm_cycles):
    screened_poll = enthusiasm_cycles[2014].filter(IS_CERTAIN)
    propensity = predict_turnout(2016, enthusiasm_cycles, screened_poll).propensity
    assert propensity.max() == pytest.approx(expit(1.2), abs=0.02)


def test_rescore_treats_each_subsample_as_separate_poll(enthusiasm_cycles):
    poll = enthusiasm_cycles[2014]
    subsample_indices = np.array([np.arange(500), np.arange(500, 1000)])
    propensities = predict_turnout(2016, enthusiasm_cycles, poll).rescore(subsample_indices)
    assert propensities[1] == pytest.approx(
        predict_turnout(2016, enthusiasm_cycles, poll[500:1000]).propensity
    )


@pytest.mark.parametrize(
    ("recode_poll", "max_brier", "max_calibration_error", "max_bias"),
    [(prepare_respondents, 0.173, 0.03, 0.9), (coarsen_respondents, 0.179, 0.04, 1.2)],
)
def test_model_keeps_out_of_time_accuracy_on_real_cycles(
    real_respondents, recode_poll, max_brier, max_calibration_error, max_bias
):
    """The model was tuned on these cycles, so the thresholds only guard against regressions."""
    cycles = split_by_cycle(real_respondents)
    accuracies = []
    for cycle in range(2012, 2023, 2):
        poll = recode_poll(cycles[cycle])
        propensity = predict_turnout(cycle, select_training_cycles(cycle, cycles), poll).propensity
        accuracies.append(Electorate(cycle, poll).compute_accuracy(propensity))

    assert np.mean([accuracy.brier for accuracy in accuracies]) < max_brier
    assert np.mean([accuracy.calibration_error for accuracy in accuracies]) < max_calibration_error
    assert np.mean([abs(accuracy.dem_bias) for accuracy in accuracies]) < max_bias
