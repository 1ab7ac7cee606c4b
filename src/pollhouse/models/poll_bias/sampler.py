"""Hamiltonian Monte Carlo for a nearly normal posterior, with four chains that advance in lockstep.

On such a posterior a quarter of an orbit gives an independent draw, so trajectories have about that length.
NUTS would search for the length at each draw, and take three times as many gradients. The chains start at
random points. They share only the trajectory lengths, the step size and the metric from warm-up.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

CHAIN_COUNT = 4

# Jittered around a little over pi / 2. On the real fits, 1.6 gives a lower ESS and 2 a higher tail R-hat.
_MIN_TRAJECTORY_LENGTH = 1.25
_MAX_TRAJECTORY_LENGTH = 2.25
# Real fits take three or four steps. This bounds the run time while the step size is still far too small.
_MAX_STEPS_PER_TRAJECTORY = 32
# The two-stage integrator of Blanes, Casas and Sanz-Serna (2014). Here it takes 30% fewer gradients than
# leapfrog for the same acceptance rate.
_OUTER_KICK = 0.211781
_INNER_KICK = 1 - 2 * _OUTER_KICK
# Stan's threshold for a divergence.
_MAX_ENERGY_ERROR = 1000
# The metric is estimated again after each of these shares of warm-up. The remainder tunes only the step size.
_METRIC_WINDOW_SHARES = (0.1, 0.1, 0.2, 0.35)
# Added to the diagonal of a scaled covariance matrix, which may have more rows than a window has draws.
_COVARIANCE_RIDGE = 0.02
# With steps of up to 1, this covers any distance between a shared coordinate's start and its mode.
_RPROP_ITERATIONS = 30

# For each row of coordinates, returns the log density, its gradient, and the parameters to record.
type Density = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class SamplerSettings:
    """The settings of one run of the sampler."""

    seed: int
    draws_per_chain: int = 1000
    warmup_iterations: int = 160
    # A rejection repeats every quantity's draw. At 0.75, real fits occasionally fail the convergence check.
    target_accept: float = 0.85


@dataclass(frozen=True)
class Posterior:
    """The sampler's output after warm-up."""

    # One row per parameter. The columns are the chains' draws, concatenated.
    draws: np.ndarray
    divergence_count: int


class _ChainState(NamedTuple):
    """The chains' current positions. Each field has one row per chain."""

    coordinates: np.ndarray
    log_density: np.ndarray
    gradient: np.ndarray
    parameters: np.ndarray


@dataclass(frozen=True)
class _Metric:
    """A symmetric square root of the inverse mass matrix. Only the shared coordinates have a dense block."""

    diagonal: np.ndarray
    dense_block: np.ndarray

    @classmethod
    def from_states(cls, states: list[_ChainState], shared_count: int) -> Self:
        """Estimate the metric from the draws' covariance C and the gradients' covariance G.

        The estimate is nutpie's: the geometric mean of C and G^-1, G^-1/2 (G^1/2 C G^1/2)^1/2 G^-1/2. For a
        normal posterior it is exact, however few and however correlated the draws are.
        """
        draws = np.concatenate([state.coordinates for state in states])
        gradients = np.concatenate([state.gradient for state in states])
        diagonal = (draws.var(axis=0) / gradients.var(axis=0)) ** 0.25
        shared_sd = diagonal[:shared_count]
        ridge = _COVARIANCE_RIDGE * np.eye(shared_count)
        draw_covariance = np.cov(draws[:, :shared_count] / shared_sd, rowvar=False) + ridge
        gradient_covariance = np.cov(gradients[:, :shared_count] * shared_sd, rowvar=False) + ridge
        root = _compute_matrix_power(gradient_covariance, 0.5)
        inverse_root = _compute_matrix_power(gradient_covariance, -0.5)
        geometric_mean = (
            inverse_root @ _compute_matrix_power(root @ draw_covariance @ root, 0.5) @ inverse_root
        )
        return cls(diagonal, _compute_matrix_power(geometric_mean * np.outer(shared_sd, shared_sd), 0.5))

    def multiply_rows(self, rows: np.ndarray) -> np.ndarray:
        shared_count = len(self.dense_block)
        product: np.ndarray = rows * self.diagonal
        product[:, :shared_count] = rows[:, :shared_count] @ self.dense_block
        return product


class _Chains:
    """The mutable state of all chains, and their tuning parameters."""

    def __init__(self, density: Density, dimension: int, shared_count: int, seed: int) -> None:
        self._density = density
        self._rng = np.random.default_rng(seed)
        random_start = self._rng.uniform(-1, 1, (CHAIN_COUNT, dimension))
        self.state = self._evaluate_state(_optimize_start(density, random_start, shared_count))
        self.metric = _Metric(np.ones(dimension), np.eye(0))
        self.step_size = 0.1

    def run_transition(self) -> tuple[float, int]:
        """Run one trajectory per chain. Return the mean acceptance probability and the divergence count."""
        proposal, energy_error, has_diverged = self._integrate_trajectory()
        acceptance_probability = np.where(has_diverged, 0.0, np.exp(-energy_error.clip(0)))
        is_rejected = self._rng.random(CHAIN_COUNT) >= acceptance_probability
        for proposed_values, current_values in zip(proposal, self.state, strict=True):
            proposed_values[is_rejected] = current_values[is_rejected]
        self.state = proposal
        return float(acceptance_probability.mean()), int(has_diverged.sum())

    def adapt_step_size(self, iteration_count: int, target_accept: float) -> list[_ChainState]:
        """Run transitions while a Robbins-Monro rule adapts the step size, and return the visited states.

        At iteration i, log(step size) increases by 2 (acceptance - target_accept) / (i + 2)^0.6.
        """
        states = []
        for iteration in range(iteration_count):
            acceptance_probability, _ = self.run_transition()
            self.step_size *= math.exp(2 * (acceptance_probability - target_accept) / (iteration + 2) ** 0.6)
            states.append(self.state)
        return states

    def _integrate_trajectory(self) -> tuple[_ChainState, np.ndarray, np.ndarray]:
        """Return the end state of a random trajectory, its energy error, and whether each chain diverged."""
        length = self._rng.uniform(_MIN_TRAJECTORY_LENGTH, _MAX_TRAJECTORY_LENGTH)
        step_count = min(math.ceil(length / self.step_size), _MAX_STEPS_PER_TRAJECTORY)
        step_size = min(length / step_count, self.step_size)

        state = self.state
        force = self.metric.multiply_rows(state.gradient)
        momentum = self._rng.standard_normal(force.shape)
        initial_energy = 0.5 * np.vecdot(momentum, momentum) - state.log_density
        has_diverged = np.zeros(CHAIN_COUNT, bool)
        for _ in range(step_count):
            for kick in (_OUTER_KICK, _INNER_KICK):
                momentum += kick * step_size * force
                displacement = self.metric.multiply_rows(step_size / 2 * momentum)
                state = self._evaluate_state(state.coordinates + displacement)
                force = self.metric.multiply_rows(state.gradient)
            momentum += _OUTER_KICK * step_size * force
            energy_error = 0.5 * np.vecdot(momentum, momentum) - state.log_density - initial_energy
            has_diverged |= ~np.isfinite(energy_error) | (energy_error > _MAX_ENERGY_ERROR)
        return state, energy_error, has_diverged

    def _evaluate_state(self, coordinates: np.ndarray) -> _ChainState:
        log_density, gradient, parameters = self._density(coordinates)
        return _ChainState(coordinates, log_density, gradient, parameters)


def run_sampler(density: Density, dimension: int, shared_count: int, settings: SamplerSettings) -> Posterior:
    """Warm up, and then draw from `density`.

    The first `shared_count` coordinates may be correlated. The others should be close to standard normal.
    """
    chains = _Chains(density, dimension, shared_count, settings.seed)
    draws = np.empty((dimension, CHAIN_COUNT, settings.draws_per_chain), dtype=np.float32)
    divergence_count = 0
    # A divergent trajectory may overflow.
    with np.errstate(over="ignore", invalid="ignore"):
        _warm_up_chains(chains, shared_count, settings)
        for draw_index in range(settings.draws_per_chain):
            _, diverged_chain_count = chains.run_transition()
            divergence_count += diverged_chain_count
            draws[:, :, draw_index] = chains.state.parameters.T
    return Posterior(draws.reshape(dimension, -1), divergence_count)


def _warm_up_chains(chains: _Chains, shared_count: int, settings: SamplerSettings) -> None:
    for window_share in _METRIC_WINDOW_SHARES:
        states = chains.adapt_step_size(
            round(window_share * settings.warmup_iterations), settings.target_accept
        )
        chains.metric = _Metric.from_states(states[len(states) // 3 :], shared_count)
    remaining_share = 1 - sum(_METRIC_WINDOW_SHARES)
    chains.adapt_step_size(round(remaining_share * settings.warmup_iterations), settings.target_accept)


def _optimize_start(density: Density, start: np.ndarray, shared_count: int) -> np.ndarray:
    """Move the shared coordinates of `start` toward the mode by Rprop, which uses only the gradient's sign.

    One outlying poll can make the gradient at a random start so steep that every move is rejected.
    """
    coordinates = start.copy()
    step_sizes = np.full((CHAIN_COUNT, shared_count), 0.2)
    previous_signs = np.zeros((CHAIN_COUNT, shared_count))
    for _ in range(_RPROP_ITERATIONS):
        gradient = density(coordinates)[1]
        signs = np.sign(gradient[:, :shared_count])
        step_sizes = np.minimum(step_sizes * np.where(signs * previous_signs < 0, 0.5, 1.2), 1.0)
        coordinates[:, :shared_count] += step_sizes * signs
        previous_signs = signs
    return coordinates


def _compute_matrix_power(symmetric_matrix: np.ndarray, exponent: float) -> np.ndarray:
    eigenvalues, eigenvectors = np.linalg.eigh(symmetric_matrix)
    return np.asarray((eigenvectors * eigenvalues**exponent) @ eigenvectors.T)
