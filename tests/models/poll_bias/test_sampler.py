import numpy as np
import pytest
from scipy import stats

from pollhouse.models.poll_bias.diagnostics import compute_rhat_and_ess
from pollhouse.models.poll_bias.sampler import CHAIN_COUNT, SamplerSettings, run_sampler

# A normal distribution whose two shared coordinates are strongly correlated.
MEAN = np.array([4, -2, 0, 0, 0])
SD = np.array([0.05, 3, 1, 0.5, 2])
CORRELATION = np.eye(5)
CORRELATION[0, 1] = CORRELATION[1, 0] = 0.98


@pytest.fixture(scope="module")
def normal_posterior():
    precision = np.linalg.inv(CORRELATION * np.outer(SD, SD))

    def evaluate_density(points):
        gradients = (MEAN - points) @ precision
        return 0.5 * np.vecdot(points - MEAN, gradients), gradients, points.copy()

    return run_sampler(evaluate_density, dimension=5, shared_count=2, settings=SamplerSettings(seed=0))


@pytest.fixture(scope="module")
def truncated_posterior():
    """Draws from a standard normal density that is NaN where the first coordinate exceeds 1.5."""

    def evaluate_density(points):
        log_densities = np.where(points[:, 0] > 1.5, np.nan, -0.5 * np.vecdot(points, points))
        return log_densities, -points, points.copy()

    settings = SamplerSettings(seed=0, draws_per_chain=200, target_accept=0.6)
    return run_sampler(evaluate_density, dimension=2, shared_count=2, settings=settings)


def test_sampler_recovers_moments_of_correlated_normal(normal_posterior):
    draws = normal_posterior.draws
    assert (draws.mean(axis=1) - MEAN) / SD == pytest.approx(0, abs=0.06)
    assert draws.std(axis=1) == pytest.approx(SD, rel=0.05)
    assert np.corrcoef(draws) == pytest.approx(CORRELATION, abs=0.06)


def test_sampler_mixes_well_on_correlated_normal(normal_posterior):
    _, ess = compute_rhat_and_ess(normal_posterior.draws.reshape(5, CHAIN_COUNT, -1))
    assert ess.min() > 2000
    assert normal_posterior.divergence_count == 0


def test_sampler_is_exact_on_skewed_density_with_large_steps():
    def evaluate_log_exponential(points):
        return (points - np.exp(points)).sum(axis=1), 1 - np.exp(points), np.exp(points)

    settings = SamplerSettings(seed=0, target_accept=0.6)
    posterior = run_sampler(evaluate_log_exponential, dimension=20, shared_count=2, settings=settings)
    assert stats.kstest(posterior.draws.ravel(), "expon").statistic < 0.01


def test_sampler_counts_divergent_trajectories(truncated_posterior):
    assert truncated_posterior.divergence_count > 40


def test_sampler_rejects_divergent_trajectories(truncated_posterior):
    assert truncated_posterior.draws[0].max() <= 1.5
