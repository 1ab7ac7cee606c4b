import numpy as np
import polars as pl
import pytest

from pollhouse.models.forecast.error_model.distribution import MultivariateT, OutlierMixture
from pollhouse.models.forecast.outcomes import oracle

WEIGHTS = np.array([[0, 0.5, -0.25], [0.5, 0, -0.49], [-0.25, -0.49, 0]])
IS_GIVEN = np.array([False, True, True])
GIVEN_MARGINS = np.array([2.0, 1.0])


@pytest.fixture(scope="module")
def draws():
    forecast = OutlierMixture(MultivariateT.from_covariance(np.array([1.0, 0, 0]), np.eye(3)), np.zeros(3))
    return oracle.draw_margins(forecast, WEIGHTS, IS_GIVEN, GIVEN_MARGINS, 20_000, np.random.default_rng(0))


def test_shifts_use_signed_weights_and_are_clipped():
    expected = [(0.5 * 2 - 0.25 * 1) / 0.25, 10, (-0.25 * 4 - 0.49 * 2) / -0.74]
    assert oracle.compute_shifts(WEIGHTS, np.array([4.0, 2.0, 1.0])) == pytest.approx(expected)


def test_shift_of_single_race_is_zero():
    assert oracle.compute_shifts(np.zeros((1, 1)), np.array([3.0])) == [0]


@pytest.mark.parametrize(
    ("options", "expected_weight"), [({}, 0), ({"same_state_weight": oracle.SAME_STATE_CORRELATION}, 0.6)]
)
def test_race_weights_include_same_state_only_on_request(core, options, expected_weight):
    races = pl.DataFrame({"state_index": [3, 3, 7]})
    states = core["core.states"]
    state_correlation = np.corrcoef(states.select(oracle.FEATURE_COLUMNS).to_numpy()[[3, 7]])[0, 1]
    weights = oracle.compute_race_weights(races, states, **options)
    assert weights[0] == pytest.approx([0, expected_weight, state_correlation])


def test_draw_margins_keeps_given_margins(draws):
    assert (draws[:, IS_GIVEN] == GIVEN_MARGINS).all()


def test_draw_margins_shifts_other_races_by_given_margins(draws):
    assert (draws[:, 0].mean(), draws[:, 0].std()) == pytest.approx((1 + 3, 1), abs=0.03)
