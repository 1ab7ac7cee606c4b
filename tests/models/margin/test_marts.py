"""The margin family's marts, including those that SQL derives from the backtest."""

import polars as pl
import pytest

from pollhouse.expectations import suites
from pollhouse.expectations.checkpoint import validate_relation
from tests.models.margin.factories import create_builder, pool_summary


@pytest.fixture(scope="module")
def calibration():
    """Return the calibration of two polls whose leader won, two whose leader lost, and a tied one."""
    backtest = pl.DataFrame(
        {
            "race_id": ["won", "won", "lost", "lost", "lost"],
            "poll_id": list("abcde"),
            "poll_margin": [2.0, 2.0, -2.0, -2.0, 0.0],
        }
    ).with_columns(cycle=2010, days=5, actual_margin=1.0, p_leader=0.65, pollster_p_leader=0.65)
    with create_builder({"marts.margin_backtest": backtest}) as builder:
        return builder.read_table("marts.margin_calibration")


def test_margin_summary_has_nominal_coverage_for_every_race_kind(mart_builder):
    summary = pool_summary(mart_builder, "race_kind")
    assert set(summary["race_kind"]) == {"national", "generic_ballot", "senate", "house"}
    assert summary["coverage80_pct"].to_list() == pytest.approx([80] * 4, abs=6)
    assert summary["coverage95_pct"].to_list() == pytest.approx([95] * 4, abs=3.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    "table_name",
    ["marts.margin_parameters", "marts.margin_backtest", "marts.margin_summary", "marts.margin_calibration"],
)
def test_mart_passes_expectation_suite(mart_builder, table_name):
    with mart_builder.connect(table_name) as connection:
        checks = validate_relation(connection, table_name, suites.load_table_suite(table_name, is_real=False))
    assert [str(check) for check in checks if not check.is_passed] == []


def test_margin_calibration_omits_empty_subsets(calibration):
    assert set(calibration["subset"]) == {"all", "late", "unsponsored"}


def test_margin_calibration_excludes_ties_and_clusters_by_race(calibration):
    rows = calibration.filter(method="total_error", subset="all").drop("method", "subset").rows()
    assert rows == [(0.6, 4, 2, 1, 0.65, 0.5, 0.5, None)]
