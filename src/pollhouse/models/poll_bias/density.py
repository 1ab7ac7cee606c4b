"""The model's log posterior density, up to a constant, and its gradient, in the sampler's coordinates.

    share     ~ Normal(p, variance p (1 - p) / n + tau2[race])
    logit p   = logit result + alpha[race] + beta[race] time + kappa[pollster] - 10 gamma[group] a[race]
    undecided ~ Normal(a[race] + b[race] time, variance w2[race])

A variant without house effects or undecided voters is this model with zero of those parameters.

The coordinates are exact changes of variable, based on rough estimates from `design`. A poor estimate slows
the sampler, but never changes the posterior. `gradient` holds derivatives with respect to the parameters
until the backward pass converts them to coordinates. The notation is that of `transforms`.

`fastmath` lets the compiler reorder arithmetic, so even moving a statement can change the last bits of the
density, and with them the draws for a given seed.
"""

import math

import numpy as np
from numba import uint64

from pollhouse.models.jit import compile_cached, compile_internal
from pollhouse.models.poll_bias.design import GAMMA_UNIT, MIN_UNDECIDED_VARIANCE, ModelArrays, PollArrays
from pollhouse.models.poll_bias.parameters import (
    HOUSE_MEAN,
    HOUSE_SD,
    BiasParameters,
    LineParameters,
    unpack_parameters,
)
from pollhouse.models.poll_bias.race_lines import LinePrior, backpropagate_lines, transform_lines
from pollhouse.models.poll_bias.transforms import (
    Effect,
    NormalApproximation,
    backpropagate_effect,
    backpropagate_laplace,
    compute_softplus,
    transform_effect,
    transform_laplace,
)

# The priors are those of Bon et al.
_BIAS_PRIOR = LinePrior(0.0, 0.2, shared_sd=(0.2, 0.2, 0.2, 0.05), units=(0.02, 0.02, 0.02, 3e-4))
_UNDECIDED_PRIOR = LinePrior(0.04, 0.01, shared_sd=(0.02, 0.02, 0.02, 0.01), units=(0.01, 0.005, 0.005, 2e-3))
_HOUSE_MEAN_SD = 0.2
_HOUSE_SD_RATE = 20.0
_GAMMA_SCALE = 0.05

# The equivalent of `LinePrior.units` for house effects.
_HOUSE_UNIT = 0.02
# This many precisions are multiplied before one logarithm. They overflow only if they average over 10^19.
_POLLS_PER_LOGARITHM = 16

_unpack_parameters = compile_internal(unpack_parameters)


def evaluate_density(points: np.ndarray, arrays: ModelArrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the log density, its gradient and the parameters for each row of coordinates in `points`."""
    log_densities = np.empty(len(points))
    gradients = np.zeros_like(points)
    parameter_vectors = np.empty_like(points)
    _evaluate_points(points, arrays, log_densities, gradients, parameter_vectors)
    return log_densities, gradients, parameter_vectors


# These flags allow sums to be reordered, so that loops are vectorized. They preserve infinities and NaNs.
@compile_cached(fastmath={"contract", "arcp", "reassoc", "nsz"})
def _evaluate_points(
    points: np.ndarray,
    arrays: ModelArrays,
    log_densities: np.ndarray,
    gradients: np.ndarray,
    parameter_vectors: np.ndarray,
) -> None:
    for row in range(len(points)):
        coordinates = _unpack_parameters(points[row], arrays.sizes)
        parameters = _unpack_parameters(parameter_vectors[row], arrays.sizes)
        gradient = _unpack_parameters(gradients[row], arrays.sizes)
        # Each race's undecided term, -10 gamma a. The bias intercept includes it until the backward pass.
        breaks = np.zeros(arrays.sizes.race_count)
        d_breaks = np.zeros(arrays.sizes.race_count)

        # Forward pass.
        undecided_states = transform_lines(
            coordinates.undecided, parameters.undecided, arrays.undecided_lines, _UNDECIDED_PRIOR, breaks, 0.0
        )
        for group in range(len(coordinates.gamma)):
            parameters.gamma[group] = _GAMMA_SCALE * transform_laplace(coordinates.gamma[group])
        for race in range(len(arrays.undecided_lines)):
            group = arrays.undecided_lines[race].group_index
            breaks[race] = -GAMMA_UNIT * parameters.gamma[group] * parameters.undecided.intercept[race]
        house_effect = _transform_houses(coordinates, parameters, arrays.houses)
        bias_states = transform_lines(
            coordinates.bias, parameters.bias, arrays.error_lines, _BIAS_PRIOR, breaks, house_effect
        )

        log_density = _evaluate_poll_likelihood(parameters, gradient, arrays.polls)
        log_density += _evaluate_undecided_likelihood(
            parameters.undecided, gradient.undecided, arrays.undecided_lines
        )

        # Backward pass.
        log_prior, d_house_effect = backpropagate_lines(
            bias_states,
            coordinates.bias,
            parameters.bias,
            gradient.bias,
            arrays.error_lines,
            _BIAS_PRIOR,
            d_breaks,
        )
        log_density += log_prior + _backpropagate_houses(
            coordinates, parameters, gradient, arrays.houses, d_house_effect
        )
        for race in range(len(arrays.undecided_lines)):
            group = arrays.undecided_lines[race].group_index
            gradient.gamma[group] -= GAMMA_UNIT * d_breaks[race] * parameters.undecided.intercept[race]
            gradient.undecided.intercept[race] -= GAMMA_UNIT * d_breaks[race] * parameters.gamma[group]
            parameters.bias.intercept[race] -= breaks[race]
        for group in range(len(coordinates.gamma)):
            log_prior, d_z = backpropagate_laplace(
                coordinates.gamma[group], _GAMMA_SCALE * gradient.gamma[group]
            )
            gradient.gamma[group] = d_z
            log_density += log_prior
        log_prior, _ = backpropagate_lines(
            undecided_states,
            coordinates.undecided,
            parameters.undecided,
            gradient.undecided,
            arrays.undecided_lines,
            _UNDECIDED_PRIOR,
            d_breaks,
        )
        log_densities[row] = log_density + log_prior


@compile_internal
def _evaluate_poll_likelihood(
    parameters: BiasParameters, gradient: BiasParameters, polls: PollArrays
) -> float:
    """Return the log likelihood of the poll shares, and add its derivatives to `gradient`.

    The gather and the scatter have separate loops, so that the arithmetic between them is vectorized.
    """
    poll_count = len(polls.race_index)
    # The last element is for polls without a house effect.
    kappa = np.zeros(len(parameters.kappa) + 1)
    d_kappa = np.zeros(len(parameters.kappa) + 1)
    for house in range(len(parameters.kappa)):
        kappa[house] = parameters.kappa[house]
    shift = np.empty(poll_count)
    tau2 = np.empty(poll_count)
    for poll in range(poll_count):
        race = polls.race_index[poll]
        race_bias = parameters.bias.intercept[race] + parameters.bias.slope[race] * polls.time[poll]
        shift[poll] = race_bias + kappa[polls.house_index[poll]]
        tau2[poll] = parameters.bias.variance[race]

    log_likelihood = 0.0
    precision = np.empty(poll_count)
    d_shift = np.empty(poll_count)
    d_tau2 = np.empty(poll_count)
    for poll in range(poll_count):
        p = _approximate_shifted_share(polls.result_odds[poll], shift[poll])
        residual = polls.share[poll] - p
        precision[poll] = 1 / (p * (1 - p) * polls.inverse_size[poll] + tau2[poll])
        log_likelihood -= 0.5 * precision[poll] * residual**2
        d_tau2[poll] = 0.5 * precision[poll] * (precision[poll] * residual**2 - 1)
        d_p = precision[poll] * residual + d_tau2[poll] * (1 - 2 * p) * polls.inverse_size[poll]
        d_shift[poll] = d_p * p * (1 - p)
    for start in range(0, poll_count, _POLLS_PER_LOGARITHM):
        precision_product = 1.0
        for poll in range(uint64(start), uint64(min(start + _POLLS_PER_LOGARITHM, poll_count))):
            precision_product *= precision[poll]
        log_likelihood += 0.5 * math.log(precision_product)

    for poll in range(poll_count):
        race = polls.race_index[poll]
        gradient.bias.intercept[race] += d_shift[poll]
        gradient.bias.slope[race] += d_shift[poll] * polls.time[poll]
        gradient.bias.variance[race] += d_tau2[poll]
        d_kappa[polls.house_index[poll]] += d_shift[poll]
    for house in range(len(parameters.kappa)):
        gradient.kappa[house] = d_kappa[house]
    return log_likelihood


@compile_internal
def _approximate_shifted_share(odds: float, shift: float) -> float:
    """Return odds e^shift / (1 + odds e^shift), without a call to exp, which would prevent vectorization.

    At x = shift / 4, e^x is replaced by its (4, 4) Pade approximant, (even + odd) / (even - odd). The
    relative error is under 10^-12 for a shift of 1, which is 23 points, and about 10^-8 for a shift of 3.
    """
    x = shift / 4
    even = 1680 + x * x * (180 + x * x)
    odd = x * (840 + 20 * x * x)
    rep_weight = odds * (even + odd) ** 4
    dem_weight = (even - odd) ** 4
    return rep_weight / (rep_weight + dem_weight)


@compile_internal
def _evaluate_undecided_likelihood(
    parameters: LineParameters, gradient: LineParameters, races: np.ndarray
) -> float:
    """Return the undecided shares' log likelihood from sufficient statistics, and fill `gradient`."""
    log_likelihood = 0.0
    for index in range(len(races)):
        race = races[index]
        precision = 1 / (parameters.variance[index] + MIN_UNDECIDED_VARIANCE)
        level_residual = race.level - parameters.intercept[index] - parameters.slope[index] * race.mean_time
        slope_residual = race.slope - parameters.slope[index]
        sum_squares = (
            race.residual_sum_squares
            + race.poll_count * level_residual**2
            + race.time_sum_squares * slope_residual**2
        )
        log_likelihood += 0.5 * (race.poll_count * math.log(precision) - sum_squares * precision)
        gradient.intercept[index] = race.poll_count * level_residual * precision
        gradient.slope[index] = (
            race.poll_count * level_residual * race.mean_time + race.time_sum_squares * slope_residual
        ) * precision
        gradient.variance[index] = 0.5 * (sum_squares * precision - race.poll_count) * precision
    return log_likelihood


@compile_internal
def _transform_houses(coordinates: BiasParameters, parameters: BiasParameters, houses: np.ndarray) -> float:
    """Fill kappa ~ Normal(mean, sd) and its shared parameters, and return the average poll's kappa.

    That average is the coordinate, because the data identify it better than the mean.
    """
    mean = average_effect = _HOUSE_UNIT * coordinates.house_shared[HOUSE_MEAN]
    sd = _HOUSE_UNIT * compute_softplus(coordinates.house_shared[HOUSE_SD])[0]
    for index in range(len(houses)):
        parameters.kappa[index] = _transform_house_effect(coordinates.kappa[index], sd, houses[index]).value
        mean -= houses[index].weight * parameters.kappa[index]
    for index in range(len(houses)):
        parameters.kappa[index] += mean
    parameters.house_shared[HOUSE_MEAN] = mean
    parameters.house_shared[HOUSE_SD] = sd
    return float(average_effect)


@compile_internal
def _backpropagate_houses(
    coordinates: BiasParameters,
    parameters: BiasParameters,
    gradient: BiasParameters,
    houses: np.ndarray,
    d_average_effect: float,
) -> float:
    """Convert the houses' `gradient` to coordinates, and return the log of the priors times the Jacobian."""
    mean: float = parameters.house_shared[HOUSE_MEAN]
    sd: float = parameters.house_shared[HOUSE_SD]
    log_density = -0.5 * (mean / _HOUSE_MEAN_SD) ** 2 - _HOUSE_SD_RATE * sd
    d_mean = -mean / _HOUSE_MEAN_SD**2
    d_sd = -_HOUSE_SD_RATE
    for index in range(len(houses)):
        d_mean += gradient.kappa[index]
    for index in range(len(houses)):
        effect = _transform_house_effect(coordinates.kappa[index], sd, houses[index])
        log_density += math.log(effect.sd_ratio) - 0.5 * effect.standardized**2
        d_z, d_effect_sd, _ = backpropagate_effect(
            effect, gradient.kappa[index] - houses[index].weight * d_mean
        )
        gradient.kappa[index] = d_z
        d_sd += d_effect_sd
    jacobian = compute_softplus(coordinates.house_shared[HOUSE_SD])[1]
    gradient.house_shared[HOUSE_MEAN] = _HOUSE_UNIT * (d_mean + d_average_effect)
    gradient.house_shared[HOUSE_SD] = _HOUSE_UNIT * jacobian * d_sd + 1 - jacobian
    return log_density + math.log(jacobian)


@compile_internal
def _transform_house_effect(z: float, sd: float, house: np.record) -> Effect:
    return transform_effect(z, sd, NormalApproximation(house.lean * house.precision, house.precision))
