from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.models.forecast.arrays import convert_to_correlation
from pollhouse.models.forecast.error_model.components import (
    FUNDAMENTALS,
    POLL_BIAS,
    POLL_ERROR,
    SWING,
    UNSHARED,
)
from pollhouse.models.forecast.error_model.prediction import compute_posterior, forecast_margins
from pollhouse.models.forecast.error_model.terms import ForecastParameters, build_kernels, compute_covariance
from pollhouse.models.forecast.error_model.training import fit_error_model
from tests.factories.elections import UNPOLLED_STATE

COMPONENTS = POLL_ERROR + SWING
PREDICTORS = POLL_BIAS + FUNDAMENTALS
VARIANCE_LISTS = st.lists(st.floats(1e-3, 1e3), min_size=len(COMPONENTS), max_size=len(COMPONENTS))


@pytest.fixture(scope="module")
def fitted_parameters(inputs):
    return fit_error_model(inputs, 2008)


def build_parameters(variances):
    return ForecastParameters(
        variances={
            component.name: variance for component, variance in zip(COMPONENTS, variances, strict=True)
        },
        coefficients={predictor.name: 1.0 for predictor in PREDICTORS},
    )


@pytest.mark.parametrize("terms", [COMPONENTS, PREDICTORS], ids=["components", "predictors"])
def test_term_names_are_unique(terms):
    assert len({term.name for term in terms}) == len(terms)


def test_kernels_are_positive_semidefinite(polled_election):
    assert np.linalg.eigvalsh(build_kernels(polled_election, COMPONENTS)).min() > -1e-9


@given(variances=VARIANCE_LISTS)
def test_error_covariance_is_positive_definite(polled_election, variances):
    parameters = build_parameters(variances)
    partial_models = [(component, *UNSHARED) for component in POLL_ERROR]
    for components in [*partial_models, POLL_ERROR]:
        assert np.linalg.eigvalsh(compute_covariance(polled_election, components, parameters)).min() > 0


@given(variances=VARIANCE_LISTS)
def test_posterior_shape_is_positive_definite(election, variances):
    assert np.linalg.eigvalsh(compute_posterior(election, build_parameters(variances)).shape).min() > 0


def test_error_correlation_is_highest_within_state(polled_election, fitted_parameters):
    correlation = convert_to_correlation(compute_covariance(polled_election, POLL_ERROR, fitted_parameters))
    with_governor = correlation[polled_election["office"] == "governor"][0]
    is_senate = polled_election["office"] == "senate"
    is_same_state = polled_election["state"] == "PA"
    assert with_governor[is_senate & is_same_state].item() > with_governor[is_senate & ~is_same_state].max()


def test_forecast_of_unpolled_state_moves_with_other_polls(election, fitted_parameters):
    shifted_election = replace(election, races=election.races.with_columns(pl.col("margin") + 5))
    baseline_mean = forecast_margins(election, fitted_parameters).mean
    shifted_mean = forecast_margins(shifted_election, fitted_parameters).mean
    assert ((shifted_mean - baseline_mean)[election["state"] == UNPOLLED_STATE] > 2).all()
