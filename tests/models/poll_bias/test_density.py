from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit

from pollhouse.models.poll_bias import density
from pollhouse.models.poll_bias.density import evaluate_density
from pollhouse.models.poll_bias.design import MIN_UNDECIDED_VARIANCE, build_design
from pollhouse.models.poll_bias.parameters import unpack_parameters
from tests.factories.poll_bias import simulate_polls

SIMULATION_OPTIONS = {
    "basic": {"pollster_count": 0, "undecided_cycles": ()},
    "undecided in one cycle": {},
    "undecided in both cycles": {"undecided_cycles": (2012, 2016)},
    "one poll per race": {"poll_count": 8},
}


@pytest.fixture(scope="module", params=SIMULATION_OPTIONS)
def simulation(request):
    options = {"race_count": 8, "poll_count": 40, "pollster_count": 3} | SIMULATION_OPTIONS[request.param]
    simulation = simulate_polls(1, **options)
    # One race has no undecided shares, although its cycle does.
    undecided_polls = simulation.undecided_polls.filter(pl.col("race_id") != "race-001")
    return replace(simulation, undecided_polls=undecided_polls)


@pytest.fixture(scope="module", params=[False, True], ids=["one mean", "cycle means"])
def design(request, simulation):
    return build_design(simulation.polls, simulation.undecided_polls, has_cycle_means=request.param)


def draw_point(design, seed):
    return np.random.default_rng(seed).normal(size=design.arrays.sizes.parameter_count)


def differentiate_numerically(point, design, step=1e-5):
    """Return the gradient of the log density and the Jacobian of the parameters, by central differences."""
    offsets = step * np.eye(len(point))
    upper_density, _, upper_parameters = evaluate_density(point + offsets, design.arrays)
    lower_density, _, lower_parameters = evaluate_density(point - offsets, design.arrays)
    return (upper_density - lower_density) / (2 * step), (upper_parameters - lower_parameters) / (2 * step)


def compute_reference_log_likelihood(parameters, simulation, design):
    """Evaluate the paper's likelihood one poll at a time, without sufficient statistics."""
    bias = parameters.bias
    undecided = parameters.undecided
    index_by_race = {race_id: index for index, race_id in enumerate(design.races["race_id"])}
    gamma_by_group = dict(
        zip(design.groups.select("cycle", "result_group").rows(), parameters.gamma, strict=True)
    )
    kappa_by_pollster = dict(zip(design.houses["pollster"], parameters.kappa, strict=True))

    log_likelihood = 0.0
    for race_id, cycle, group, pollster, time, sample_size, share, result in simulation.polls.rows():
        race = index_by_race[race_id]
        shift = bias.intercept[race] + bias.slope[race] * time + kappa_by_pollster.get(pollster, 0)
        if (cycle, group) in gamma_by_group:
            shift -= 10 * gamma_by_group[cycle, group] * undecided.intercept[race]
        expected_share = expit(logit(result) + shift)
        variance = expected_share * (1 - expected_share) / sample_size + bias.variance[race]
        log_likelihood += stats.norm.logpdf(share, expected_share, np.sqrt(variance))
    for race_id, time, share in simulation.undecided_polls.rows():
        race = index_by_race[race_id]
        expected_share = undecided.intercept[race] + undecided.slope[race] * time
        variance = undecided.variance[race] + MIN_UNDECIDED_VARIANCE
        log_likelihood += stats.norm.logpdf(share, expected_share, np.sqrt(variance))
    return log_likelihood


def list_line_log_priors(lines, design, *, mean_location, mean_sd, shared_sd, scale_sd):
    slope_mean, intercept_sd, slope_sd, variance_scale = lines.shared
    mean_indices = 0
    if len(lines.means) > 1:
        _, mean_indices = np.unique(design.races["cycle"][: len(lines.slope)], return_inverse=True)
    intercept_means = lines.means[np.broadcast_to(mean_indices, len(lines.slope))]
    return [
        stats.norm.logpdf(lines.intercept, intercept_means, intercept_sd),
        stats.norm.logpdf(lines.slope, slope_mean, slope_sd),
        stats.halfnorm.logpdf(lines.variance, 0, variance_scale),
        stats.norm.logpdf(lines.means, mean_location, mean_sd),
        stats.norm.logpdf(slope_mean, 0, shared_sd),
        stats.halfnorm.logpdf([intercept_sd, slope_sd], 0, shared_sd),
        stats.halfnorm.logpdf(variance_scale, 0, scale_sd),
    ]


def compute_reference_log_prior(parameters, design):
    house_mean, house_sd = parameters.house_shared
    log_priors = [
        stats.norm.logpdf(parameters.kappa, house_mean, house_sd),
        stats.norm.logpdf(house_mean, 0, 0.2),
        stats.expon.logpdf(house_sd, 0, 1 / 20),
        stats.laplace.logpdf(parameters.gamma, 0, 0.05),
    ]
    log_priors += list_line_log_priors(
        parameters.bias, design, mean_location=0, mean_sd=0.2, shared_sd=0.2, scale_sd=0.05
    )
    log_priors += list_line_log_priors(
        parameters.undecided, design, mean_location=0.04, mean_sd=0.01, shared_sd=0.02, scale_sd=0.01
    )
    return sum(map(np.sum, log_priors))


def test_density_equals_reference_posterior_times_jacobian_up_to_constant(simulation, design):
    points = np.array([draw_point(design, seed) for seed in range(3)])
    log_densities, _, parameter_vectors = evaluate_density(points, design.arrays)
    expected = []
    for point, parameter_vector in zip(points, parameter_vectors, strict=True):
        parameters = unpack_parameters(parameter_vector, design.arrays.sizes)
        _, jacobian = differentiate_numerically(point, design)
        log_likelihood = compute_reference_log_likelihood(parameters, simulation, design)
        log_prior = compute_reference_log_prior(parameters, design)
        expected.append(log_likelihood + log_prior + np.linalg.slogdet(jacobian).logabsdet)
    assert np.ptp(log_densities - expected) < 1e-6


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32))
def test_gradient_matches_finite_differences(design, seed):
    point = draw_point(design, seed)
    _, gradients, _ = evaluate_density(point[None], design.arrays)
    expected_gradient, _ = differentiate_numerically(point, design)
    assert gradients[0] == pytest.approx(expected_gradient, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(("max_shift", "tolerance"), [(1, 1e-12), (3, 2e-8)])
def test_pade_approximation_matches_logistic_function(max_shift, tolerance):
    shifts = np.linspace(-max_shift, max_shift, 101)
    shares = density._approximate_shifted_share.py_func(0.8, shifts)
    assert shares == pytest.approx(expit(np.log(0.8) + shifts), rel=tolerance)


def test_density_compiles_once_for_all_variants(design):
    evaluate_density(draw_point(design, 0)[None], design.arrays)
    assert len(density._evaluate_points.signatures) == 1
