import numpy as np
import pytest

from pollhouse.models.poll_bias.diagnostics import compute_rhat_and_ess

# From `rhat` and `ess` of ArviZ 0.23.4, on the result of `simulate_chains`.
ARVIZ_RHAT = [0.999383, 1.047439, 1.114979, 2.216843, 0.999883]
ARVIZ_ESS = [1945.946, 59.109, 1933.9, 5.161, 6602.06]


def simulate_chains():
    """Return five quantities: well mixed, one chain shifted, one chain wider, random walk, antithetic."""
    draws = np.tile(np.random.RandomState(0).standard_t(3, (4, 501)), (5, 1, 1))
    draws[1, 0] += 1
    draws[2, 0] *= 3
    draws[3] = draws[3].cumsum(axis=1)
    draws[4] -= 0.4 * np.roll(draws[4], 1, axis=1)
    return draws


def test_rhat_and_ess_match_arviz():
    # Four copies fill more than one batch.
    rhat, ess = compute_rhat_and_ess(np.tile(simulate_chains(), (4, 1, 1)))
    assert rhat == pytest.approx(4 * ARVIZ_RHAT, rel=1e-5)
    assert ess == pytest.approx(4 * ARVIZ_ESS, rel=1e-3)
