"""The models of a sample refresh recover the parameters that the sample was drawn from."""

import duckdb
import numpy as np
import polars as pl
import pytest

from pollhouse.sample import TRUTH

CYCLE_MEAN_ERRORS = {cycle: parameters.mean_error for cycle, parameters in TRUTH.cycles.items()}


@pytest.fixture(scope="module")
def read_table(sample_warehouse):
    with duckdb.connect(sample_warehouse, read_only=True) as connection:
        yield lambda table_name: connection.table(table_name).pl()


@pytest.fixture(scope="module")
def polls_with_matchup(read_table):
    matchups = read_table("core.races").select("race_id", "matchup")
    return read_table("core.polls").join(matchups, on="race_id", how="left")


def test_bias_model_converges_for_every_office(read_table):
    converged_fits = set(read_table("marts.bias_diagnostics").filter("is_converged")["fit"])
    published_offices = set(read_table("marts.miss_by_cycle")["office"])
    assert converged_fits == published_offices == {"president", "senate", "governor"}


def test_bias_model_recovers_cycle_mean_errors(read_table):
    mean_miss = (pl.col("miss") * pl.col("races")).sum() / pl.col("races").sum()
    cycles = read_table("marts.miss_by_cycle").group_by("cycle").agg(mean_miss)
    estimates = cycles["miss"].to_numpy()
    expected = np.array([CYCLE_MEAN_ERRORS[cycle] for cycle in cycles["cycle"]])
    # Regional errors, which are drawn in each cycle, move its mean by about a point.
    assert np.sqrt(np.mean((estimates - expected) ** 2)) < 1.5
    assert np.polyfit(expected, estimates, 1)[0] == pytest.approx(1, abs=0.3)


def test_bias_model_recovers_race_biases(read_table, sample_data):
    margin_bias = pl.col("error") + pl.col("cycle").replace_strict(CYCLE_MEAN_ERRORS)
    true_biases = sample_data.races.select("race_id", true_share_bias=margin_bias / 2)
    races = read_table("marts.race_bias").filter(fit="president").join(true_biases, on="race_id")
    estimates = races["dem_share_bias"] - races["dem_share_house_bias"]
    assert np.corrcoef(estimates, races["true_share_bias"])[0, 1] > 0.85
    assert abs((estimates - races["true_share_bias"]).mean()) < 0.4


def test_bias_model_recovers_house_effects(read_table):
    effects = read_table("marts.house_effects").filter(fit="president")
    # The mart is in points of share, which are half of points of margin.
    expected = np.array([TRUTH.house_effects[pollster] for pollster in effects["pollster"]]) / 2
    is_covered = (effects["lo95"] < expected) & (effects["hi95"] > expected)
    assert effects.height == len(TRUTH.house_effects)
    assert effects["dem_share_effect"].to_numpy() == pytest.approx(expected, abs=0.75)
    assert is_covered.sum() >= effects.height - 2


def test_bias_model_recovers_undecided_shares(read_table):
    cycles = read_table("marts.miss_by_cycle").filter(office="president").drop_nulls("undecided_pct")
    expected = {cycle: TRUTH.cycles[cycle].undecided_pct for cycle in range(2004, 2025, 4)}
    # The paper's prior, with mean 4 and standard deviation 1, shrinks a high share.
    assert dict(cycles.select("cycle", "undecided_pct").rows()) == pytest.approx(expected, rel=0.15)


def test_bias_model_detects_only_true_undecided_break(read_table):
    cycles = read_table("marts.miss_by_cycle").drop_nulls("from_undecided")
    significant_cycles = cycles.filter(
        (pl.col("from_undecided_lo95") > 0) | (pl.col("from_undecided_hi95") < 0)
    )
    assert significant_cycles.select("office", "cycle").rows() == [("president", 2016)]
    lo95, hi95 = significant_cycles.select("from_undecided_lo95", "from_undecided_hi95").row(0)
    assert lo95 < TRUTH.cycles[2016].mean_error - TRUTH.cycles[2016].bias < hi95


def test_pollster_ratings_recover_house_effects(read_table):
    true_effect = pl.col("pollster").replace_strict(TRUTH.house_effects, default=None)
    ratings = read_table("marts.pollster_ratings").filter(cycle=2026).with_columns(true_effect=true_effect)
    regular_ratings = ratings.drop_nulls("true_effect")
    assert regular_ratings.height == len(TRUTH.house_effects)
    assert regular_ratings.select(pl.corr("lean", "true_effect")).item() > 0.9


def test_likely_voter_gap_recovers_true_gap(read_table):
    gaps = read_table("marts.likely_voter_gap")
    mean_gap = np.average(gaps["mean_gap"], weights=gaps["pairs"])
    assert mean_gap == pytest.approx(TRUTH.likely_minus_registered, abs=0.2)


def test_recommended_turnout_model_has_near_optimal_brier_score(read_table, sample_data):
    scores = read_table("marts.likely_voter_evaluation").filter(method="recommended")
    respondents = sample_data.respondents.join(scores.select(pl.col("cycle").cast(pl.Int64)), on="cycle")
    optimal_brier = ((respondents["turnout_probability"] - respondents["voted"]) ** 2).mean()
    assert scores["brier"].mean() == pytest.approx(optimal_brier, abs=0.006)


def test_recommended_turnout_model_has_less_bias_than_intent_cutoff(read_table):
    scores = read_table("marts.likely_voter_evaluation")
    mean_biases = dict(scores.group_by("method").agg(pl.mean("dem_bias")).rows())
    assert abs(mean_biases["recommended"]) < 1.5 < mean_biases["intent_definitely"]


def test_forecast_correlation_reduces_error_more_than_uniform_swing(read_table):
    rows = (
        read_table("marts.correlation_backtest").group_by("method").agg(pl.col("error_after").pow(2).mean())
    )
    squared_errors = dict(rows.rows())
    assert squared_errors["correlation_only"] < squared_errors["uniform_swing"] < squared_errors["none"]


def test_forecast_intervals_have_near_nominal_coverage(read_table):
    is_covered = pl.col("actual_margin").is_between("lo95", "hi95")
    assert 0.88 < read_table("marts.forecast_backtest").select(is_covered.mean()).item() < 1


def test_core_polls_all_have_race(polls_with_matchup):
    assert polls_with_matchup["matchup"].null_count() == 0


def test_core_polls_of_dem_rep_races_all_have_margin(polls_with_matchup):
    assert polls_with_matchup.filter(matchup="dem_rep")["margin"].null_count() == 0
