import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.factories.elections import run_fit, shift_results


def compute_method_means(marts, column):
    return dict(marts["marts.correlation_summary"].group_by("method").agg(pl.col(column).mean()).rows())


def test_methods_do_not_use_results_from_same_state(core, marts):
    shifted_core = shift_results(core, (pl.col("cycle") == 2008) & (pl.col("state") == "PA"))

    def select_corrections(tables):
        rows = tables["marts.correlation_backtest"].filter(cycle=2008, state="PA")
        return rows.select(pl.col("error_before") - pl.col("error_after"))

    expected = select_corrections(marts)
    assert len(expected) == 3 * 9
    assert_frame_equal(select_corrections(run_fit(shifted_core, "forecast_2008")), expected, abs_tol=1e-5)


def test_methods_with_true_error_structure_have_lowest_rmse(marts):
    rmse = compute_method_means(marts, "rmse_after")
    best_misspecified_rmse = min(rmse["none"], rmse["uniform_swing"], rmse["demographic"])
    assert max(rmse["geographic"], rmse["combined"]) < 0.75 * best_misspecified_rmse


def test_method_with_true_error_structure_has_higher_log_score(marts):
    log_scores = compute_method_means(marts, "joint_log_score")
    assert log_scores["geographic"] > log_scores["demographic"]


def test_variance_weights_rank_true_component_first(marts):
    weights = marts["marts.correlation_weights"].filter(cycle=2010, method="combined")
    assert weights.top_k(1, by="variance_pct")["ingredient"].item() == "geographic"


def test_variance_weights_sum_to_100(marts):
    weights = marts["marts.correlation_weights"].filter(cycle=2010, method="combined")
    assert weights["variance_pct"].sum() == pytest.approx(100, abs=1e-3)


def test_uniform_swing_subtracts_mean_error_of_other_states(core, marts):
    rows = marts["marts.correlation_backtest"].filter(cycle=2010, method="uniform_swing")
    race = rows.row(by_predicate=pl.col("race_id") == "2010-senate-PA", named=True)
    poll_average = core["core.polls"].filter("is_late", race_id="2010-senate-PA")["margin"].mean()
    result = core["core.races"].filter(race_id="2010-senate-PA")["margin"].item()
    other_states_error = rows.filter(pl.col("state") != "PA")["error_before"].mean()
    assert race["error_before"] == pytest.approx(poll_average - result, abs=1e-5)
    assert race["error_after"] == pytest.approx(poll_average - result - other_states_error, abs=1e-5)


def test_backtest_omits_only_oracle_when_its_features_are_null(core):
    states = core["core.states"].with_columns(oracle_rural=pl.lit(None, pl.Float64))
    summary = run_fit(core | {"core.states": states}, "forecast_2008")["marts.correlation_summary"]
    assert "combined" in summary["method"]
    assert "oracle" not in summary["method"]
