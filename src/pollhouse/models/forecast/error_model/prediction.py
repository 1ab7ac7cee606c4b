"""Predicting the joint distribution of an election's margins from the fitted error model."""

import numpy as np

from pollhouse.models.forecast.error_model.components import FUNDAMENTALS, POLL_BIAS, POLL_ERROR, SWING
from pollhouse.models.forecast.error_model.distribution import MultivariateT, OutlierMixture
from pollhouse.models.forecast.error_model.terms import ForecastParameters, compute_covariance, compute_mean
from pollhouse.models.forecast.preparation.elections import Election
from pollhouse.models.forecast.preparation.similarity import Similarity


def forecast_margins(election: Election, parameters: ForecastParameters) -> OutlierMixture:
    """Return the posterior of the margins, with outliers."""
    # An outlier would make a state inconsistent with its districts, or a first round with its second.
    is_alone_on_ballot = election.similarities[Similarity.BALLOT].sum(axis=1) == 1
    return OutlierMixture.from_joint(compute_posterior(election, parameters), is_alone_on_ballot)


def compute_posterior(election: Election, parameters: ForecastParameters) -> MultivariateT:
    """Update the fundamentals f with the poll averages y. An unpolled race moves with similar polled ones.

    With S and E the covariances of the swing and of the polling error, and K = S (S + E)^-1 over the polled
    races, the mean is f + K (y - bias - f) and the covariance is S - K S.
    """
    prior_mean = compute_mean(election.races, FUNDAMENTALS, parameters)
    swing_covariance = compute_covariance(election, SWING, parameters)
    is_polled = election.has_value("margin")
    polled = election.select_races(is_polled)
    debiased_averages = polled["margin"] - compute_mean(polled.races, POLL_BIAS, parameters)
    error_covariance = compute_covariance(polled, POLL_ERROR, parameters)
    average_covariance = swing_covariance[np.ix_(is_polled, is_polled)] + error_covariance
    gain = np.linalg.solve(average_covariance, swing_covariance[is_polled]).T
    return MultivariateT.from_covariance(
        mean=prior_mean + gain @ (debiased_averages - prior_mean[is_polled]),
        covariance=swing_covariance - gain @ swing_covariance[is_polled],
    )
