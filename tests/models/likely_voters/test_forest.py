import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from pollhouse.models.likely_voters import forest
from pollhouse.models.likely_voters.forest import FactorForestClassifier

# The training row count, each column's level count, and R's propensities per thousand. They come from
# benchmarks/forest_peer.R with randomForest 4.7-1.2 and 100,000 trees, with the first column as age.
# Such small samples have many ties, absent levels and nodes that cannot be split.
R_REFERENCE_CASES = {
    "small factors": (40, (9, 5, 3, 2), [837, 211, 659, 595, 605, 699, 351, 539, 398, 487, 882, 712]),
    "a large factor": (60, (4, 12, 2, 2), [422, 586, 74, 869, 493, 876, 429, 737, 586, 137, 891, 293]),
    "constant columns": (30, (3, 2, 1, 1), [696, 252, 696, 696, 252, 31, 31, 697, 182, 697, 182, 252]),
}


def simulate_respondents(row_count=300, level_counts=(30, 5, 3, 2), seed=0):
    """Return codes and outcomes. Turnout is higher where the second column's code is odd."""
    rng = np.random.RandomState(seed)
    codes = rng.randint(level_counts, size=(row_count, len(level_counts)))
    voted = rng.rand(row_count) < 0.3 + 0.4 * (codes[:, 1] % 2)
    return codes, voted


def predict_propensity(training_codes, voted, poll_codes, tree_count=5, factors=(1, 2, 3), n_jobs=None):
    model = FactorForestClassifier(tree_count, categorical_features=factors, random_state=0, n_jobs=n_jobs)
    return model.fit(training_codes, voted).predict_proba(poll_codes)[:, 1]


@pytest.fixture(scope="module")
def labelled_answers():
    codes, voted = simulate_respondents(600, (3, 6, 2))
    answers = pd.DataFrame(np.array(list("abcdef"))[codes], columns=["noise", "signal", "more noise"])
    return answers, voted


@pytest.fixture(scope="module")
def grid_search(labelled_answers):
    answers, voted = labelled_answers
    pipeline = make_pipeline(
        OrdinalEncoder().set_output(transform="pandas"),
        FactorForestClassifier(20, categorical_features=["noise", "signal"], random_state=0),
    )
    search = GridSearchCV(pipeline, {"factorforestclassifier__max_features": [1, 3]}, scoring="roc_auc", cv=2)
    return search.fit(answers, voted)


@pytest.mark.parametrize("case_name", R_REFERENCE_CASES)
def test_forest_matches_r_within_monte_carlo_error(case_name):
    row_count, level_counts, expected_per_thousand = R_REFERENCE_CASES[case_name]
    training_codes, voted = simulate_respondents(row_count, level_counts)
    poll_codes, _ = simulate_respondents(len(expected_per_thousand), level_counts, seed=1)
    propensity = predict_propensity(training_codes, voted, poll_codes, tree_count=50_000)
    assert 1000 * propensity == pytest.approx(expected_per_thousand, abs=9)


def test_forest_returns_vote_share_rather_than_turnout_rate():
    codes = np.repeat([[0], [1]], 1000, axis=0)
    voted = np.r_[np.arange(1000) < 300, np.arange(1000) < 700]
    assert predict_propensity(codes, voted, [[1], [0]], factors=None).tolist() == [1, 0]


def test_forest_splits_numeric_column_at_midpoint():
    ages = np.repeat([[20], [30]], 50, axis=0)
    poll_ages = [[-5], [24.9], [25], [25.1], [99]]
    assert predict_propensity(ages, ages[:, 0] == 30, poll_ages, factors=None).tolist() == [0, 0, 0, 1, 1]


def test_forest_groups_unseen_code_with_highest_level():
    codes = np.repeat([[1], [3]], 50, axis=0)
    poll_codes = [[0], [1], [2], [3], [70]]
    assert predict_propensity(codes, codes[:, 0] == 1, poll_codes, factors=[0]).tolist() == [0, 1, 0, 0, 0]


@settings(max_examples=20)
@given(seed=st.integers(0, 2**32 - 1), start=st.integers(0, 100))
def test_forest_prediction_is_independent_of_other_scored_rows(seed, start):
    training_codes, voted = simulate_respondents()
    # The poll has ages and codes that training lacks.
    poll_codes, _ = simulate_respondents(101, (200, 9, 3, 2), seed)
    poll_codes = poll_codes / [4, 1, 1, 1]
    expected = predict_propensity(training_codes, voted, poll_codes)[start:]
    assert np.array_equal(predict_propensity(training_codes, voted, poll_codes[start:]), expected)


@pytest.mark.parametrize("thread_count", [2, 3, 8])
def test_forest_prediction_is_independent_of_thread_count(thread_count):
    codes, voted = simulate_respondents()
    expected = predict_propensity(codes, voted, codes)
    assert np.array_equal(predict_propensity(codes, voted, codes, n_jobs=thread_count), expected)


def test_forest_prediction_is_independent_of_training_row_order():
    codes, voted = simulate_respondents()
    expected = predict_propensity(codes, voted, codes)
    assert np.array_equal(predict_propensity(codes[::-1], voted[::-1], codes), expected)


def test_forest_prediction_is_independent_of_word_size(monkeypatch):
    codes, voted = simulate_respondents()
    expected = predict_propensity(codes, voted, codes)
    monkeypatch.setattr(forest, "_BITS_PER_WORD", 5)
    assert np.array_equal(predict_propensity(codes, voted, codes), expected)


@parametrize_with_checks([FactorForestClassifier(10)])
def test_forest_passes_scikit_learn_estimator_checks(estimator, check, monkeypatch):
    # Without this, the check of array API dispatch is skipped.
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def test_forest_works_in_pipeline_and_grid_search(grid_search):
    assert grid_search.best_score_ > 0.6


def test_forest_predictions_survive_pickling(grid_search, labelled_answers):
    answers, _ = labelled_answers
    restored_search = pickle.loads(pickle.dumps(grid_search))
    assert np.array_equal(restored_search.predict_proba(answers), grid_search.predict_proba(answers))


def test_forest_permutation_importance_identifies_signal(grid_search, labelled_answers):
    answers, voted = labelled_answers
    result = permutation_importance(grid_search, answers, voted, n_repeats=2, random_state=0)
    noise, signal, more_noise = result.importances_mean
    assert signal > 3 * max(noise, more_noise)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"n_estimators": 0}, "n_estimators"),
        ({"max_features": 3}, "max_features"),
        ({"categorical_features": ["age"]}, "categorical_features item 'age'"),
        ({"categorical_features": [False, True]}, "categorical_features item False"),
        ({"categorical_features": [0]}, "60 levels: expected at most 53"),
    ],
)
def test_forest_rejects_invalid_options(options, expected_message):
    codes, voted = simulate_respondents(500, (60, 2))
    with pytest.raises(ValueError, match=expected_message):
        FactorForestClassifier(**options).fit(codes, voted)
