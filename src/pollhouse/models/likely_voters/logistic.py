"""Logistic regression with an offset, which scikit-learn does not support."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pollhouse.models.likely_voters.prediction import FloatArray

# The error that remains after a Newton step is about the square of the step.
_STEP_TOLERANCE = 0.02
# In log odds. Far from the optimum, a full step can overshoot.
_MAX_STEP_SIZE = 2.0
_MAX_ITERATIONS = 50


def fit_logistic(
    design_matrix: FloatArray,
    outcomes: NDArray[np.bool_],
    offset: FloatArray | float = 0.0,
    frequency_weights: FloatArray | float = 1.0,
) -> FloatArray:
    """Return the posterior mode of the coefficients under standard normal priors.

    The priors keep the coefficient of a rare answer finite. With frequency weights f, fitted probabilities p
    and W = f p (1 - p), the Newton step is (X' W X + I)^-1 (X' f (outcomes - p) - coefficients).
    """
    coefficients = np.zeros(design_matrix.shape[1], design_matrix.dtype)
    prior_precision = np.eye(design_matrix.shape[1])
    for _ in range(_MAX_ITERATIONS):
        probabilities = expit(design_matrix @ coefficients + offset)
        row_scales = np.sqrt(frequency_weights * probabilities * (1 - probabilities))
        scaled_matrix = design_matrix * row_scales[:, None]
        gradient = (frequency_weights * (outcomes - probabilities)) @ design_matrix - coefficients
        step = np.linalg.solve(scaled_matrix.T @ scaled_matrix + prior_precision, gradient)
        step_size = np.abs(step).max()
        coefficients += step / max(1, step_size / _MAX_STEP_SIZE)
        if step_size < _STEP_TOLERANCE:
            break
    return coefficients
