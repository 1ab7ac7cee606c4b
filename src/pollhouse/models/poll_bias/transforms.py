"""Changes of variable for single parameters, which make each one's posterior close to a standard normal.

`z` is the sampler's coordinate, and `d_x` is the derivative of the log density with respect to x. The
gradient is computed in reverse mode. Each `transform_...` has a `backpropagate_...`, which takes the
derivative with respect to the parameter, adds those of the log prior and the log Jacobian, and returns the
derivatives with respect to the transform's arguments.
"""

import math
from typing import NamedTuple

import numpy as np

from pollhouse.models.jit import compile_internal


class NormalApproximation(NamedTuple):
    """A normal approximation to the likelihood of one effect. Its mode is score / precision."""

    score: float
    precision: float


class Effect(NamedTuple):
    """A parameter with prior Normal(0, sd). In z, its log density is log(sd_ratio) - standardized^2 / 2."""

    value: float
    # value / sd
    standardized: float
    # The posterior's standard deviation divided by the prior's.
    sd_ratio: float
    sd: float
    likelihood: NormalApproximation


class Variance(NamedTuple):
    """A variance with prior HalfNormal(scale).

    In z, its log density is log(jacobian) - standardized^2 / 2.
    """

    value: float
    # value / scale
    standardized: float
    # The derivative of `standardized` with respect to z.
    jacobian: float
    softplus_slope: float
    inverse_scale: float
    # The derivative of log(unit) with respect to the scale.
    log_unit_slope: float


@compile_internal
def transform_effect(z: float, sd: float, likelihood: NormalApproximation) -> Effect:
    """Return the effect that is z standard deviations from its conditional posterior mean.

        sd_ratio = 1 / sqrt(1 + precision sd^2)
        value    = (sd_ratio sd)^2 score + (sd_ratio sd) z

    This is the centered parameterization for a race with eighty polls, and the non-centered for one poll.
    """
    sd_ratio = 1 / math.sqrt(1 + likelihood.precision * sd**2)
    standardized = sd_ratio * (z + sd_ratio * sd * likelihood.score)
    return Effect(sd * standardized, standardized, sd_ratio, sd, likelihood)


@compile_internal
def backpropagate_effect(effect: Effect, d_value: float) -> tuple[float, float, NormalApproximation]:
    """Return the derivatives with respect to z, sd and the likelihood's two fields."""
    shrinkage = effect.sd_ratio**2
    d_standardized = d_value * effect.sd - effect.standardized
    d_log_sd_ratio = (
        d_standardized * (effect.standardized + shrinkage * effect.sd * effect.likelihood.score) + 1
    )
    d_score = d_standardized * shrinkage * effect.sd
    d_precision = -0.5 * d_log_sd_ratio * shrinkage * effect.sd**2
    d_sd = d_value * effect.standardized + shrinkage * (
        d_standardized * effect.likelihood.score - d_log_sd_ratio * effect.likelihood.precision * effect.sd
    )
    return d_standardized * effect.sd_ratio, d_sd, NormalApproximation(d_score, d_precision)


@compile_internal
def transform_variance(z: float, scale: float, race: np.record) -> Variance:
    """Return the variance unit x softplus(z), where the unit lies between `scale` and the race's estimate.

        information = race.information (scale / (scale + race.sampling_variance))^2
        unit        = (scale + information race.excess_variance) / (1 + information)

    The second factor of `information` is there because sampling error masks a small variance.
    """
    inverse_scale = 1 / scale
    inverse_total = 1 / (scale + race.sampling_variance)
    information = race.information * (scale * inverse_total) ** 2
    information_slope = 2 * information * race.sampling_variance * inverse_scale * inverse_total
    weighted_sum = scale + information * race.excess_variance
    unit = weighted_sum / (1 + information)
    log_unit_slope = (1 + information_slope * (race.excess_variance - unit)) / weighted_sum
    softplus, softplus_slope = compute_softplus(z)
    value = unit * softplus
    standardized = value * inverse_scale
    jacobian = unit * softplus_slope * inverse_scale
    return Variance(value, standardized, jacobian, softplus_slope, inverse_scale, log_unit_slope)


@compile_internal
def backpropagate_variance(variance: Variance, d_value: float, scale: float) -> tuple[float, float]:
    """Return the derivatives with respect to z and `scale`."""
    d_standardized = d_value * scale - variance.standardized
    d_z = d_standardized * variance.jacobian + 1 - variance.softplus_slope
    d_log_unit = d_standardized * variance.standardized + 1
    d_scale = d_log_unit * variance.log_unit_slope + (variance.standardized**2 - 1) * variance.inverse_scale
    return d_z, d_scale


@compile_internal
def compute_softplus(z: float) -> tuple[float, float]:
    """Return log(1 + e^z) and its slope. The derivative of log(slope) is 1 - slope.

    Softplus keeps a half-normal's upper tail normal. Under exp, its curvature would force small steps.
    """
    exponential = math.exp(z)
    return math.log(1 + exponential), exponential / (1 + exponential)


@compile_internal
def transform_laplace(z: float) -> float:
    """Return z (1 + |z| / (2 + |z|)), for a parameter with a standard Laplace prior.

    The Jacobian has a kink at zero that cancels the prior's, which would otherwise quarter the step size.
    """
    return z * (1 + abs(z) / (2 + abs(z)))


@compile_internal
def backpropagate_laplace(z: float, d_value: float) -> tuple[float, float]:
    """Return the log of the prior times the Jacobian, and the derivative with respect to z."""
    decay = 2 / (2 + abs(z))
    sign = math.copysign(1.0, z)
    jacobian = 2 - decay**2
    log_density = math.log(jacobian) - abs(transform_laplace(z))
    d_z = jacobian * (d_value - sign) + sign * decay**3 / jacobian
    return log_density, d_z
