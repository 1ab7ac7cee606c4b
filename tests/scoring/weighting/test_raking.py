import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.scoring.weighting.raking import RakingTarget, build_fit_table, rake_weights

CELL_SIZES = [2, 10, 38, 50]
CELL_START_INDICES = [0, 2, 12, 50]
AGE = pl.Series("age", np.repeat(["young", "young", "old", "old"], CELL_SIZES))
SEX = pl.Series("sex", np.repeat(["man", "woman", "man", "woman"], CELL_SIZES))
UNREACHABLE_TARGETS = [RakingTarget(AGE, {"young": 90, "old": 10})]


def build_random_problem(seed):
    """Build base weights with some zeros, and three targets that each leave some respondents unlisted."""
    rng = np.random.default_rng(seed)
    base_weights = rng.gamma(5, size=300) * (rng.random(300) > 0.05)
    targets = []
    for variable in "xyz":
        groups = pl.Series(variable, rng.choice(["a", "b", "c", "unlisted"], 300)).replace("unlisted", None)
        shares = dict(zip("abc", rng.uniform(1, 2, 3), strict=True))
        targets.append(RakingTarget(groups, shares))
    return base_weights, targets


@pytest.mark.parametrize(
    ("young_pct", "expected_weights"),
    [(30, [4.180368, 2.163926, 1.09577, 0.567215]), (37, [5, 2.7, 1.052632, 0.46])],
)
def test_rake_weights_matches_r_survey_package(young_pct, expected_weights):
    """Compare with calibrate(calfun = "raking", bounds = c(0.2, 5)) in survey 4.5. Case 2 is trimmed."""
    targets = [
        RakingTarget(AGE, {"young": young_pct, "old": 100 - young_pct}),
        RakingTarget(SEX, {"man": 1, "woman": 1}),
    ]
    assert rake_weights(np.ones(100), targets)[CELL_START_INDICES] == pytest.approx(
        expected_weights, abs=1e-5
    )


def test_rake_weights_stops_at_bounds_for_unreachable_target():
    weights = rake_weights(np.ones(100), UNREACHABLE_TARGETS)
    assert weights.max() / weights.min() == pytest.approx(25)


def test_fit_table_shows_missed_target():
    weights = rake_weights(np.ones(100), UNREACHABLE_TARGETS)
    fit_table = build_fit_table(np.ones(100), weights, UNREACHABLE_TARGETS)
    assert fit_table.row(0) == pytest.approx(("age", "young", 12, 12, 90, 100 * 60 / 77.6))


@given(st.integers(0, 1000))
def test_rake_weights_meets_targets_and_keeps_unlisted_share(seed):
    base_weights, targets = build_random_problem(seed)
    fit_table = build_fit_table(base_weights, rake_weights(base_weights, targets), targets)
    assert fit_table["weighted_pct"].to_numpy() == pytest.approx(fit_table["target_pct"].to_numpy(), abs=1e-5)
    unlisted = fit_table.filter(group="Without a target")
    assert unlisted["weighted_pct"].to_numpy() == pytest.approx(unlisted["before_pct"].to_numpy(), abs=1e-5)


@given(st.integers(0, 1000))
def test_rake_weights_preserves_total_and_zero_weights(seed):
    base_weights, targets = build_random_problem(seed)
    weights = rake_weights(base_weights, targets)
    assert weights.sum() == pytest.approx(base_weights.sum())
    assert ((weights == 0) == (base_weights == 0)).all()
