"""The model's parameters by name, and their layout in the sampler's flat vector."""

from typing import NamedTuple

import numpy as np

# Indices into `LineParameters.shared`.
SLOPE_MEAN, INTERCEPT_SD, SLOPE_SD, VARIANCE_SCALE = range(4)
# Indices into `BiasParameters.house_shared`.
HOUSE_MEAN, HOUSE_SD = range(2)
# The vector starts with the shared scalars of the bias lines (4), undecided lines (4) and house effects (2).
_SCALAR_COUNT = 10


class Sizes(NamedTuple):
    """The dimensions of one fit. Races with an undecided term have the lowest indices."""

    race_count: int
    bias_mean_count: int
    undecided_race_count: int
    undecided_cycle_count: int
    group_count: int
    house_count: int

    @property
    def shared_parameter_count(self) -> int:
        """The number of parameters of no single race or pollster. They come first in the vector."""
        return _SCALAR_COUNT + self.bias_mean_count + self.undecided_cycle_count + self.group_count

    @property
    def parameter_count(self) -> int:
        line_count = self.race_count + self.undecided_race_count
        return self.shared_parameter_count + self.house_count + 3 * line_count


class LineParameters(NamedTuple):
    """Each race's regression line on time, and its residual variance: (alpha, beta, tau2) or (a, b, w2)."""

    shared: np.ndarray
    # The mean intercept of each cycle, or one mean for all cycles.
    means: np.ndarray
    intercept: np.ndarray
    slope: np.ndarray
    variance: np.ndarray


class BiasParameters(NamedTuple):
    """Named views of one vector, which holds parameters, sampler coordinates or a gradient."""

    bias: LineParameters
    undecided: LineParameters
    house_shared: np.ndarray
    # The undecided break of each result group.
    gamma: np.ndarray
    # The house effect of each pollster.
    kappa: np.ndarray


def unpack_parameters(vector: np.ndarray, sizes: Sizes) -> BiasParameters:
    """Return named views of a flat vector, or of an array whose first axis is that vector."""
    undecided_means_start = _SCALAR_COUNT + sizes.bias_mean_count
    gamma_start = undecided_means_start + sizes.undecided_cycle_count
    kappa_start = gamma_start + sizes.group_count
    alpha_start = kappa_start + sizes.house_count
    beta_start = alpha_start + sizes.race_count
    tau2_start = beta_start + sizes.race_count
    a_start = tau2_start + sizes.race_count
    b_start = a_start + sizes.undecided_race_count
    w2_start = b_start + sizes.undecided_race_count
    bias = LineParameters(
        shared=vector[0:4],
        means=vector[_SCALAR_COUNT:undecided_means_start],
        intercept=vector[alpha_start:beta_start],
        slope=vector[beta_start:tau2_start],
        variance=vector[tau2_start:a_start],
    )
    undecided = LineParameters(
        shared=vector[4:8],
        means=vector[undecided_means_start:gamma_start],
        intercept=vector[a_start:b_start],
        slope=vector[b_start:w2_start],
        variance=vector[w2_start : len(vector)],
    )
    house_shared = vector[8:_SCALAR_COUNT]
    gamma = vector[gamma_start:kappa_start]
    kappa = vector[kappa_start:alpha_start]
    return BiasParameters(bias, undecided, house_shared, gamma, kappa)
