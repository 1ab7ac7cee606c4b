import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from pollhouse.models.likely_voters.logistic import fit_logistic


def test_fit_logistic_matches_scikit_learn_under_separation():
    rng = np.random.default_rng(0)
    is_always_positive = np.arange(2000) < 20
    design_matrix = np.column_stack([np.ones(2000), rng.normal(size=(2000, 3)), is_always_positive])
    outcomes = (rng.random(2000) < expit(design_matrix @ [0.5, 1, -2, 0, 0])) | is_always_positive
    reference = LogisticRegression(fit_intercept=False, tol=1e-8).fit(design_matrix, outcomes)
    assert fit_logistic(design_matrix, outcomes) == pytest.approx(reference.coef_[0], abs=1e-3)


def test_fit_logistic_frequency_weights_equal_repeated_rows():
    design_matrix = np.array([[1.0, 0], [1, 0], [1, 1]])
    outcomes = np.array([True, False, True])
    counts = np.array([30, 10, 5])
    expected = fit_logistic(design_matrix.repeat(counts, axis=0), outcomes.repeat(counts))
    assert fit_logistic(design_matrix, outcomes, frequency_weights=counts) == pytest.approx(expected)


@pytest.mark.parametrize("offset", [-8, 1, 8])
def test_fit_logistic_intercept_cancels_offset(offset):
    balanced_outcomes = np.arange(10_000) % 2 == 0
    assert fit_logistic(np.ones((10_000, 1)), balanced_outcomes, offset) == pytest.approx([-offset], abs=0.01)
