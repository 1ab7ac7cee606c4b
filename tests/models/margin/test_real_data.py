"""The backtest on the real polls. The terms were chosen on these cycles, so these are regression tests."""

import pytest

from tests.factories.election_tables import load_real_elections
from tests.models.margin.factories import create_builder, fit_marts, pool_summary


@pytest.fixture(scope="module")
def real_mart_builder(shared):
    elections = load_real_elections(shared)
    core_tables = {
        table_name: elections.read_table(table_name) for table_name in ("core.polls", "core.races")
    }
    with create_builder(fit_marts(core_tables)) as builder:
        yield builder


@pytest.mark.parametrize("group_column", ["race_kind", "max_days"])
def test_total_error_interval_has_nominal_coverage(real_mart_builder, group_column):
    summary = pool_summary(real_mart_builder, group_column)
    assert summary["coverage80_pct"].to_list() == pytest.approx([80] * summary.height, abs=3)
    assert summary["coverage95_pct"].to_list() == pytest.approx([95] * summary.height, abs=3)


def test_interval_score_ranks_methods_as_documented(real_mart_builder):
    methods = pool_summary(real_mart_builder, "method", "true").sort("interval_score95")["method"]
    assert methods.to_list() == ["with_pollster", "total_error", "doubled_textbook", "textbook"]


def test_p_leader_is_calibrated(real_mart_builder):
    bins = real_mart_builder.read_table("marts.margin_calibration").filter(subset="all")
    assert bins.height == 10
    assert (bins["mean_p_leader"] - bins["leader_win_rate"]).abs().max() < 0.03
