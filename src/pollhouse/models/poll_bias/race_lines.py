"""The transform from sampler coordinates to each race's line and variance, with their hierarchical priors.

    intercept ~ Normal(mean + offset, intercept_sd)
    slope     ~ Normal(slope_mean, slope_sd)
    variance  ~ HalfNormal(variance_scale)

Given the variance and the shared parameters, a line's posterior is normal: exactly for undecided shares, and
approximately for poll errors. Its coordinates are standardized by that posterior, which helps the sampler as
much as marginalizing the lines would. The notation is that of `transforms`.
"""

import math
from typing import NamedTuple

import numpy as np

from pollhouse.models.jit import compile_internal
from pollhouse.models.poll_bias.parameters import (
    INTERCEPT_SD,
    SLOPE_MEAN,
    SLOPE_SD,
    VARIANCE_SCALE,
    LineParameters,
)
from pollhouse.models.poll_bias.transforms import (
    Effect,
    NormalApproximation,
    Variance,
    backpropagate_effect,
    backpropagate_variance,
    compute_softplus,
    transform_effect,
    transform_variance,
)


class LinePrior(NamedTuple):
    """Normal priors, or half-normal for scales. The tuples are in the order of `LineParameters.shared`."""

    # The prior of each mean intercept.
    mean_location: float
    mean_sd: float
    shared_sd: tuple[float, float, float, float]
    # What a coordinate of 1 represents, at the magnitude of real polls. It does not affect the posterior.
    units: tuple[float, float, float, float]


class _LineState(NamedTuple):
    """The intermediate values of one race's forward pass, which the backward pass needs."""

    variance: Variance
    slope: Effect
    intercept: Effect
    poll_precision: float
    # The race's observed level and slope, minus those that the shared parameters predict.
    level_residual: float
    slope_residual: float


_ZERO_EFFECT = Effect(0.0, 0.0, 0.0, 0.0, NormalApproximation(0.0, 0.0))
_ZERO_STATE = _LineState(Variance(0.0, 0.0, 0.0, 0.0, 0.0, 0.0), _ZERO_EFFECT, _ZERO_EFFECT, 0.0, 0.0, 0.0)


@compile_internal
def transform_lines(
    coordinates: LineParameters,
    parameters: LineParameters,
    races: np.ndarray,
    prior: LinePrior,
    offsets: np.ndarray,
    house_effect: float,
) -> list[_LineState]:
    """Fill `parameters` from `coordinates`, and return each race's state for `backpropagate_lines`.

    `house_effect` is the average poll's, which is also part of each race's observed level.
    """
    shared = parameters.shared
    for index in range(len(shared)):
        shared[index] = prior.units[index] * _transform_shared(index, coordinates.shared[index])[0]
    for index in range(len(coordinates.means)):
        parameters.means[index] = prior.mean_location + prior.units[SLOPE_MEAN] * coordinates.means[index]

    states = [_ZERO_STATE] * len(races)
    for race_index in range(len(races)):
        race = races[race_index]
        mean = parameters.means[race.mean_index] + offsets[race_index]
        level_residual = (
            race.level - mean - shared[SLOPE_MEAN] * race.mean_time - house_effect * race.house_share
        )
        slope_residual = race.slope - shared[SLOPE_MEAN]
        variance = transform_variance(coordinates.variance[race_index], shared[VARIANCE_SCALE], race)
        poll_precision = race.precision_factor / (race.sampling_variance + variance.value)

        # The slope is identified by the trend of the race's polls, and by their level with the intercept
        # marginalized.
        level_precision = race.poll_count * poll_precision
        trend_precision = race.time_sum_squares * poll_precision
        marginal_precision = level_precision / (1 + level_precision * shared[INTERCEPT_SD] ** 2)
        slope_likelihood = NormalApproximation(
            trend_precision * slope_residual + marginal_precision * race.mean_time * level_residual,
            trend_precision + marginal_precision * race.mean_time**2,
        )
        slope = transform_effect(coordinates.slope[race_index], shared[SLOPE_SD], slope_likelihood)
        intercept_likelihood = NormalApproximation(
            level_precision * (level_residual - slope.value * race.mean_time), level_precision
        )
        intercept = transform_effect(
            coordinates.intercept[race_index], shared[INTERCEPT_SD], intercept_likelihood
        )

        parameters.intercept[race_index] = mean + intercept.value
        parameters.slope[race_index] = shared[SLOPE_MEAN] + slope.value
        parameters.variance[race_index] = variance.value
        states[race_index] = _LineState(
            variance, slope, intercept, poll_precision, level_residual, slope_residual
        )
    return states


@compile_internal
def backpropagate_lines(
    states: list[_LineState],
    coordinates: LineParameters,
    parameters: LineParameters,
    gradient: LineParameters,
    races: np.ndarray,
    prior: LinePrior,
    d_offsets: np.ndarray,
) -> tuple[float, float]:
    """Convert `gradient` in place from parameters to coordinates, and fill `d_offsets`.

    Return the log of the priors times the Jacobian, and the derivative with respect to `house_effect`.
    """
    log_density = d_house_effect = 0.0
    d_shared = gradient.shared
    for race_index in range(len(races)):
        race = races[race_index]
        variance, slope, intercept, poll_precision, level_residual, slope_residual = states[race_index]
        d_intercept = gradient.intercept[race_index]
        d_slope = gradient.slope[race_index]
        log_density += math.log(intercept.sd_ratio * slope.sd_ratio * variance.jacobian)
        log_density -= 0.5 * (intercept.standardized**2 + slope.standardized**2 + variance.standardized**2)

        d_z, d_intercept_sd, d_likelihood = backpropagate_effect(intercept, d_intercept)
        gradient.intercept[race_index] = d_z
        d_level_residual = d_likelihood.score * intercept.likelihood.precision
        d_level_precision = (
            d_likelihood.score * (level_residual - slope.value * race.mean_time) + d_likelihood.precision
        )

        d_z, d_slope_sd, d_likelihood = backpropagate_effect(
            slope, d_slope - d_level_residual * race.mean_time
        )
        gradient.slope[race_index] = d_z
        marginal_precision = intercept.likelihood.precision * intercept.sd_ratio**2
        d_marginal_precision = race.mean_time * (
            d_likelihood.score * level_residual + d_likelihood.precision * race.mean_time
        )
        d_trend_precision = d_likelihood.score * slope_residual + d_likelihood.precision
        d_level_precision += d_marginal_precision * intercept.sd_ratio**4
        d_level_residual += d_likelihood.score * race.mean_time * marginal_precision
        d_slope_residual = d_likelihood.score * race.time_sum_squares * poll_precision

        d_poll_precision = race.poll_count * d_level_precision + race.time_sum_squares * d_trend_precision
        d_variance = gradient.variance[race_index] - d_poll_precision * poll_precision / (
            race.sampling_variance + variance.value
        )
        d_z, d_scale = backpropagate_variance(variance, d_variance, parameters.shared[VARIANCE_SCALE])
        gradient.variance[race_index] = d_z

        d_offsets[race_index] = d_intercept - d_level_residual
        gradient.means[race.mean_index] += d_offsets[race_index]
        d_house_effect -= d_level_residual * race.house_share
        d_shared[SLOPE_MEAN] += d_slope - d_level_residual * race.mean_time - d_slope_residual
        d_shared[INTERCEPT_SD] += (
            d_intercept_sd - 2 * d_marginal_precision * intercept.sd * marginal_precision**2
        )
        d_shared[SLOPE_SD] += d_slope_sd
        d_shared[VARIANCE_SCALE] += d_scale

    for index in range(len(coordinates.means)):
        standardized = (parameters.means[index] - prior.mean_location) / prior.mean_sd
        log_density -= 0.5 * standardized**2
        gradient.means[index] = prior.units[SLOPE_MEAN] * (
            gradient.means[index] - standardized / prior.mean_sd
        )
    for index in range(len(d_shared)):
        standardized = parameters.shared[index] / prior.shared_sd[index]
        _, jacobian, d_log_jacobian = _transform_shared(index, coordinates.shared[index])
        log_density += math.log(jacobian) - 0.5 * standardized**2
        d_shared[index] = (
            prior.units[index] * jacobian * (d_shared[index] - standardized / prior.shared_sd[index])
            + d_log_jacobian
        )
    return log_density, d_house_effect


@compile_internal
def _transform_shared(index: int, z: float) -> tuple[float, float, float]:
    """Return a shared parameter in its units, its Jacobian, and the derivative of the log Jacobian."""
    if index == SLOPE_MEAN:
        return z, 1.0, 0.0
    if index == VARIANCE_SCALE:
        # A log scale, because few races leave it uncertain by a factor of ten, and one outlier can raise it
        # as much.
        return math.exp(z), math.exp(z), 1.0
    softplus, softplus_slope = compute_softplus(z)
    return softplus, softplus_slope, 1 - softplus_slope
