"""The documented figures, on the real polls and results.

The model was chosen on these cycles, so a threshold on its accuracy or coverage only detects regressions.
"""

from pathlib import Path
from urllib.parse import unquote

import numpy as np
import polars as pl
import pytest

from benchmarks import early_forecasts, published_averages, published_forecasts
from pollhouse.api.simulate import simulate
from pollhouse.models.forecast import MODEL
from pollhouse.models.forecast.outcomes import oracle
from pollhouse.sources.catalog import load_built_in_sources
from pollhouse.sources.reading import parse_file
from pollhouse.warehouse.builder import TableBuilder
from pollhouse.warehouse.published import Warehouse
from tests.factories.elections import DERIVED_MARTS, run_all_fits, write_forecast_warehouse


@pytest.fixture(scope="module")
def warehouse_path(shared, tmp_path_factory):
    with TableBuilder() as builder:
        for source in load_built_in_sources():
            location = source.locations[-1]
            mirror_path = shared / "mirror" / unquote((location.url or "").removeprefix("https://"))
            path = Path(location.path or mirror_path)
            if path.is_file():
                builder.load_source(source.name, parse_file(source.kind, path, source.options).tables)
                ranking = source.model_dump(include={"is_added", "precedence"})
                builder.append_records("meta.sources", [{"source": source.name, **ranking}])
        tables = {name: builder.read_table(name) for name in (*MODEL.input_tables, "marts.poll_accuracy")}
    path = tmp_path_factory.mktemp("real") / "pollhouse.duckdb"
    return write_forecast_warehouse(path, tables | run_all_fits(tables), DERIVED_MARTS)


@pytest.fixture(scope="module")
def warehouse(warehouse_path):
    with Warehouse(warehouse_path) as warehouse:
        yield warehouse


@pytest.fixture(scope="module")
def states(warehouse):
    return warehouse.query("FROM core.states")


@pytest.fixture(scope="module")
def rmse_by_method(warehouse):
    query = "SELECT method, sqrt(avg(error_after ** 2)) FROM marts.correlation_backtest GROUP BY method"
    return dict(warehouse.query(query).rows())


@pytest.fixture(scope="module")
def senate_2026(warehouse_path):
    return simulate(2026, "senate", as_of="2026-06-01", draws=1000, warehouse=warehouse_path)


@pytest.mark.parametrize(
    ("state", "other_state", "expected"),
    [
        ("AZ", "NV", 0.8652),
        ("AZ", "FL", 0.7972),
        ("NV", "FL", 0.9180),
        ("WI", "FL", -0.8526),
        ("WI", "PA", 0.5023),
    ],
)
def test_oracle_correlation_matches_published_value(states, state, other_state, expected):
    row = states["state"].index_of(state)
    column = states["state"].index_of(other_state)
    assert oracle.compute_state_correlations(states)[row, column] == pytest.approx(expected, abs=1e-4)


def test_oracle_correlation_matrix_has_rank_5(states):
    assert np.linalg.matrix_rank(oracle.compute_state_correlations(states)) == 5


def test_oracle_weights_have_negative_sum_in_28_states(states):
    assert (oracle.compute_state_correlations(states).sum(axis=1) - 1 < 0).sum() == 28


def test_replication_lacks_only_race_between_two_democrats(warehouse):
    assert warehouse.query("SELECT state FROM marts.oracle_replication WHERE gain IS NULL").rows() == [
        ("CA",)
    ]


def test_replication_published_gains_match_article_summary(warehouse):
    gains = warehouse.query("FROM marts.oracle_replication")["published_gain"]
    assert (gains.mean(), gains.median()) == pytest.approx((0.235, -0.04), abs=1e-3)


def test_error_before_matches_poll_accuracy(warehouse):
    comparison = warehouse.query("""
        SELECT
            count(*) = any_value(races) AS has_same_count,
            avg(error_before) - any_value(mean_error) AS difference
        FROM marts.correlation_backtest JOIN marts.poll_accuracy USING (cycle, office)
        WHERE method = 'none' GROUP BY cycle, office
    """)
    assert len(comparison) == 25
    assert comparison["has_same_count"].all()
    assert comparison["difference"].abs().max() < 1e-5


def test_combined_method_has_lower_rmse_than_baselines(rmse_by_method):
    assert rmse_by_method["combined"] <= 0.70 * rmse_by_method["none"]
    assert rmse_by_method["combined"] <= 0.83 * rmse_by_method["uniform_swing"]


def test_oracle_method_has_higher_rmse_than_plain_average(rmse_by_method):
    assert rmse_by_method["oracle"] > rmse_by_method["none"]


def test_election_eve_intervals_have_nominal_coverage(warehouse):
    coverage80_pct, coverage95_pct = warehouse.query("""
        SELECT weighted_avg(coverage80_pct, races), weighted_avg(coverage95_pct, races)
        FROM marts.forecast_summary WHERE cycle <= 2022
    """).row(0)
    assert 77 <= coverage80_pct <= 83
    assert 93 <= coverage95_pct <= 97


def test_early_intervals_have_nominal_coverage(warehouse_path):
    forecasts = early_forecasts.compute_early_forecasts(warehouse_path)
    scores = early_forecasts.score_forecasts(forecasts, "days_before")
    assert scores["days_before"].to_list() == [30, 90, 150]
    assert scores["coverage80_pct"].is_between(77, 83).all()
    assert scores["coverage95_pct"].is_between(93, 97).all()


def test_brier_score_is_below_fivethirtyeight(shared, warehouse_path):
    forecast_paths = sorted(shared.glob("reference/published_forecasts*.csv"))
    pairs = published_forecasts.pair_forecasts(forecast_paths, warehouse_path)
    assert not pairs["pollhouse"].has_nulls()
    scores = (
        published_forecasts.compute_brier_scores(pairs).filter(publisher="FiveThirtyEight").row(named=True)
    )
    assert scores["races"] == 528
    assert scores["pollhouse"] < 0.96 * scores["published"]


def test_poll_average_error_is_below_fivethirtyeight(shared, warehouse_path):
    (averages_path,) = shared.glob("mirror/*/wellsGarrison/*/*/presidential_general_averages.csv")
    pairs = published_averages.pair_averages(averages_path, warehouse_path)
    assert not pairs["pollhouse"].has_nulls()
    errors = published_averages.summarize_errors(pairs).filter(cycle="both").row(0, named=True)
    assert errors["races"] == 85
    assert errors["pollhouse_mean_abs_error"] < errors["published_mean_abs_error"]


def test_seats_not_up_match_historical_counts(warehouse):
    seats = warehouse.query("""
        SELECT cycle, list(seats_not_up ORDER BY party) FROM marts.control_forecasts
        WHERE office = 'senate' AND party <> 'neither' GROUP BY cycle
    """)
    assert dict(seats.rows()) == {
        2012: [30, 37], 2014: [34, 30], 2016: [36, 30], 2018: [23, 42],
        2020: [35, 30], 2022: [36, 29], 2024: [28, 38], 2026: [34, 31],
    }  # fmt: skip


def test_win_probability_in_split_field_is_of_second_round(warehouse):
    # Two Republicans split the first round, and the Democrat led the polls.
    query = "FROM marts.race_forecasts WHERE race_id = '2018-senate-MS-special'"
    race = warehouse.query(query).row(0, named=True)
    assert race["predicted_margin"] > 0
    assert race["p_rep"] > 0.5


def test_nebraska_margin_follows_its_given_districts(warehouse_path):
    given = dict.fromkeys(("NE-1", "NE-2", "NE-3"), 10)
    nebraska = simulate(2024, given=given, draws=10, warehouse=warehouse_path).races.filter(race="NE")
    assert nebraska["p_dem"].item() > 0.99
    assert nebraska["predicted_margin"].item() == pytest.approx(10, abs=2.5)


def test_actual_electoral_votes_sum_to_538(warehouse):
    totals = warehouse.query("""
        SELECT sum(total) AS votes FROM marts.outcome_distribution
        WHERE office = 'president' AND is_actual GROUP BY cycle
    """)
    assert totals["votes"].to_list() == [538] * 5


def test_seat_with_two_elections_is_counted_once(warehouse):
    seats = warehouse.query("""
        SELECT cycle, sum(total) FROM marts.outcome_distribution
        WHERE office = 'senate' AND is_actual AND cycle IN (2008, 2010, 2022, 2024) GROUP BY cycle
    """)
    # Illinois in 2010, and California in 2022 and 2024. The other special elections were for a second seat.
    assert dict(seats.rows()) == {2008: 35, 2010: 37, 2022: 35, 2024: 34}


def test_simulate_covers_cycle_without_results(senate_2026):
    assert (len(senate_2026.races), (senate_2026.races["polls"] > 0).sum()) == (35, 22)


def test_simulate_gives_nebraska_independent_separate_probability(senate_2026):
    assert senate_2026.races.filter(state="NE").select("p_dem", pl.col("p_ind") > 0.1).row(0) == (0, True)
