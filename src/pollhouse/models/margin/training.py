"""Maximum a posteriori estimation of the total error model's parameters from earlier cycles' polls.

Each loss is -2 log posterior, and is returned with its gradient. A variance is optimized as
log(variance / its prior median), whose prior is a standard normal.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import beta, stdtr

from pollhouse.errors import InsufficientDataError
from pollhouse.models.margin.total_error import DEGREES_OF_FREEDOM as DF
from pollhouse.models.margin.total_error import ERROR_TERMS, UPSET_TERMS, VarianceTerm

type FloatArray = NDArray[np.float64]

# An odd-year election is grouped with the even year before it.
EVEN_YEAR = pl.col("cycle") // 2 * 2

_MIN_ELECTION_COUNT = 2
# The factor by which a poll's weight decays yearly, as polling changes. With 1, the backtest is about equal.
_DISCOUNT_PER_YEAR = 0.9
# In squared points.
_SPONSOR_BIAS_PRIOR_VARIANCE = 25.0


def fit_parameters(polls: pl.DataFrame, cycle: int) -> dict[str, float]:
    """Return the parameters for `cycle` by name, fitted to the polls of earlier cycles."""
    training_polls = polls.filter(pl.col("cycle") < cycle)
    election_count = training_polls.n_unique(EVEN_YEAR)
    if election_count < _MIN_ELECTION_COUNT:
        raise InsufficientDataError(
            f"The margin of error needs {_MIN_ELECTION_COUNT} elections before {cycle} with polls and "
            f"results, but found {election_count}."
        )
    discount = _DISCOUNT_PER_YEAR ** (cycle - 2 - EVEN_YEAR)
    # A race's polls share much of their error, so its m late polls weigh sqrt(m), as do its m early ones.
    cluster_size = pl.len().over("race_id", "is_late")
    training_polls = training_polls.with_columns(weight=discount / cluster_size.sqrt())
    parameters = _fit_error_parameters(training_polls)
    parameters |= _fit_upset_parameters(training_polls, parameters["sponsor"])
    return {name: round(float(value), 4) for name, value in parameters.items()}


def _fit_error_parameters(polls: pl.DataFrame) -> dict[str, float]:
    """Fit margin - actual_margin = sponsor bias x sponsor_sign + scale x t.

    Up to a constant, a poll's -2 log likelihood is (df + 1) log(df scale^2 + residual^2) - df log(scale^2).
    """
    term_values, prior_medians = _evaluate_terms(polls, ERROR_TERMS)
    weight = polls["weight"].to_numpy()
    sampling_variance = polls["sampling_variance"].to_numpy()
    sponsor_sign = polls["sponsor_sign"].to_numpy()
    error = (polls["margin"] - polls["actual_margin"]).to_numpy()

    def compute_loss(point: FloatArray) -> tuple[float, FloatArray]:
        log_ratios = point[:-1]
        sponsor_bias = point[-1]
        variances = prior_medians * np.exp(log_ratios)
        squared_scale = sampling_variance + term_values @ variances
        residual = error - sponsor_bias * sponsor_sign
        t_kernel = DF * squared_scale + residual**2
        deviance = weight @ ((DF + 1) * np.log(t_kernel) - DF * np.log(squared_scale))
        ratio_gradient = (weight * DF * ((DF + 1) / t_kernel - 1 / squared_scale)) @ term_values * variances
        bias_gradient = -2 * (DF + 1) * (weight * residual / t_kernel) @ sponsor_sign
        loss = deviance + log_ratios @ log_ratios + sponsor_bias**2 / _SPONSOR_BIAS_PRIOR_VARIANCE
        gradient = np.append(
            ratio_gradient + 2 * log_ratios, bias_gradient + 2 * sponsor_bias / _SPONSOR_BIAS_PRIOR_VARIANCE
        )
        return loss, gradient

    optimum = minimize(compute_loss, np.zeros(len(prior_medians) + 1), jac=True, method="L-BFGS-B").x
    variances = prior_medians * np.exp(optimum[:-1])
    return dict(zip(ERROR_TERMS, variances, strict=True)) | {"sponsor": optimum[-1]}


def _fit_upset_parameters(polls: pl.DataFrame, sponsor_bias: float) -> dict[str, float]:
    """Fit P(the actual winner wins) = T((the winner's lead in the poll - the sponsor's bias) / scale)."""
    term_values, prior_medians = _evaluate_terms(polls, UPSET_TERMS)
    weight = polls["weight"].to_numpy()
    sampling_variance = polls["sampling_variance"].to_numpy()
    adjusted_margin = polls["margin"] - sponsor_bias * polls["sponsor_sign"]
    winner_lead = (adjusted_margin * polls["actual_margin"].sign()).to_numpy()

    def compute_loss(log_ratios: FloatArray) -> tuple[float, FloatArray]:
        variances = prior_medians * np.exp(log_ratios)
        squared_scale = sampling_variance + term_values @ variances
        t = winner_lead / np.sqrt(squared_scale)
        probability = stdtr(DF, t)
        density = (1 + t**2 / DF) ** (-(DF + 1) / 2) / (np.sqrt(DF) * beta(0.5, DF / 2))
        ratio_gradient = (weight * density / probability * t / squared_scale) @ term_values * variances
        loss = -2 * weight @ np.log(probability) + log_ratios @ log_ratios
        return loss, ratio_gradient + 2 * log_ratios

    optimum = minimize(compute_loss, np.zeros(len(prior_medians)), jac=True, method="L-BFGS-B").x
    return dict(zip(UPSET_TERMS, prior_medians * np.exp(optimum), strict=True))


def _evaluate_terms(polls: pl.DataFrame, terms: Mapping[str, VarianceTerm]) -> tuple[FloatArray, FloatArray]:
    """Return the terms' values, by poll and term, and the medians of their priors."""
    values = polls.select(term.value.cast(pl.Float64).alias(name) for name, term in terms.items())
    return values.to_numpy(), np.array([term.prior_median for term in terms.values()])
