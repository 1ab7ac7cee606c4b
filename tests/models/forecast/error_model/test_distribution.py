import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pollhouse.models.forecast.error_model.distribution import MultivariateT, OutlierMixture

DIMENSION = 6
SEEDS = st.integers(0, 10**6)


def draw_distribution_and_values(seed):
    rng = np.random.default_rng(seed)
    factor = rng.normal(size=(DIMENSION, DIMENSION))
    joint = MultivariateT(rng.normal(size=DIMENSION), factor @ factor.T + np.eye(DIMENSION))
    return joint, rng.normal(0, 3, DIMENSION)


def compute_second_mean(mixture, first_value):
    return mixture.condition_on(np.array([True, False]), np.array([first_value])).mean.item()


@pytest.fixture(scope="module")
def mixture():
    joint = MultivariateT.from_covariance(np.array([2.0, -1.0]), np.array([[9.0, 4.0], [4.0, 16.0]]))
    return OutlierMixture.from_joint(joint, may_be_outlier=np.array([True, True]))


@pytest.fixture(scope="module")
def draws(mixture):
    return mixture.draw_margins(1_000_000, np.random.default_rng(0))


@given(SEEDS)
def test_log_density_matches_scipy(seed):
    joint, values = draw_distribution_and_values(seed)
    expected = stats.multivariate_t(joint.mean, joint.shape, joint.df).logpdf(values)
    assert joint.compute_log_density(values) == pytest.approx(expected)


@given(SEEDS, st.integers(1, DIMENSION - 1))
def test_condition_on_satisfies_chain_rule(seed, observed_count):
    joint, values = draw_distribution_and_values(seed)
    is_observed = np.arange(DIMENSION) < observed_count
    marginal = joint.select_marginal(is_observed).compute_log_density(values[is_observed])
    conditional = joint.condition_on(is_observed, values[is_observed]).compute_log_density(
        values[~is_observed]
    )
    assert marginal + conditional == pytest.approx(joint.compute_log_density(values))


@given(SEEDS)
def test_leave_group_out_means_match_separate_conditioning(seed):
    joint, values = draw_distribution_and_values(seed)
    groups = np.array([0, 1, 0, 2, 1, 1])
    means = joint.compute_leave_group_out_means(values, groups)
    for group in range(3):
        is_other_group = groups != group
        expected = joint.condition_on(is_other_group, values[is_other_group]).mean
        assert means[~is_other_group] == pytest.approx(expected)


def test_mixture_sd_matches_draws(mixture, draws):
    assert draws.std(axis=0) == pytest.approx(mixture.sd, rel=0.01)


@pytest.mark.parametrize("level", [80, 95])
def test_mixture_interval_covers_draws_at_its_level(mixture, draws, level):
    is_covered = abs(draws - mixture.mean) < mixture.compute_half_width(level)
    assert is_covered.mean(axis=0) == pytest.approx(level / 100, abs=0.002)


def test_mixture_cdf_matches_draws(mixture, draws):
    assert (draws > 0).mean(axis=0) == pytest.approx(mixture.compute_cdf(mixture.mean), abs=0.002)


@pytest.mark.parametrize("first_value", [3.0, 8.0, 13.0])
def test_mixture_conditional_mean_matches_draws(mixture, draws, first_value):
    matching_draws = draws[abs(draws[:, 0] - first_value) < 0.5, 1]
    tolerance = 3 * stats.sem(matching_draws) + 0.02
    assert compute_second_mean(mixture, first_value) == pytest.approx(matching_draws.mean(), abs=tolerance)


def test_mixture_gives_outlier_less_influence_per_point(mixture):
    def compute_slope(deviation):
        return (compute_second_mean(mixture, mixture.mean[0] + deviation) - mixture.mean[1]) / deviation

    assert compute_slope(15) < compute_slope(1) / 3
