import numpy as np
import pytest
from scipy.optimize import approx_fprime

from pollhouse.models.forecast.error_model.components import (
    FUNDAMENTALS,
    GEOGRAPHIC,
    POLL_BIAS,
    POLL_ERROR,
    RACE,
    SWING,
)
from pollhouse.models.forecast.error_model.likelihood import LikelihoodFactor, Objective, estimate_parameters
from pollhouse.models.forecast.error_model.terms import ForecastParameters, compute_covariance, compute_mean


def test_objective_gradient_matches_finite_differences(election, polled_election):
    poll_averages = polled_election["margin"]
    objective = Objective(
        [
            LikelihoodFactor(election, election["result"], SWING, FUNDAMENTALS, 1.0),
            LikelihoodFactor(
                polled_election, poll_averages, POLL_ERROR + SWING, POLL_BIAS + FUNDAMENTALS, -0.5
            ),
        ]
    )
    point = np.random.default_rng(0).normal(0, 0.5, objective.parameter_count)
    _, gradient = objective(point)
    expected = approx_fprime(point, lambda nearby_point: objective(nearby_point)[0], 1e-6)
    assert gradient == pytest.approx(expected, abs=1e-3)


def test_estimate_parameters_recovers_true_values(polled_election):
    components = (GEOGRAPHIC, RACE)
    predictors = POLL_BIAS[:1]
    expected = ForecastParameters({"geographic": 16.0, "race": 4.0}, {"leader": -3.0})
    mean = compute_mean(polled_election.races, predictors, expected)
    covariance = compute_covariance(polled_election, components, expected)
    draws = np.random.default_rng(0).multivariate_normal(mean, covariance, 40)
    factors = [LikelihoodFactor(polled_election, draw, components, predictors, 1.0) for draw in draws]
    estimates = estimate_parameters(factors)
    assert estimates.variances == pytest.approx(expected.variances, rel=0.12)
    assert estimates.coefficients == pytest.approx(expected.coefficients, abs=0.25)
