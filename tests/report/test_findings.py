"""Each section's finding, on mart rows for which the correct text is known."""

import pytest

from pollhouse.domain.states import STATES
from tests.report.warehouses import fetch_default_finding, open_modified_copy, write_records

# Each case has a section id, a mart with its columns, the rows to insert, and text that the finding contains.
CASES = [
    (
        "error_by_cycle",
        "poll_accuracy (office, cycle, races, mean_error, rmse, is_provisional)",
        "('senate', 2030, 9, -6.5, 7, true), ('senate', 2028, 9, 6, 7, false), "
        "('senate', 2026, 9, 0.04, 7, false), ('president', 2028, 4, 20, 21, false)",
        "Across 3 elections, Senate polls were too Democratic in 1 and too Republican in 1. They were "
        "furthest off in 2030: 6.5 points too Republican in the average race. Provisional results of 2030 "
        "are included.",
    ),
    (
        "scorecard",
        "scorecard (cycle, office, race_kind, polls, mean_error, mean_absolute_error, leader_won_pct, "
        "sized_polls, inside_stated_moe_pct)",
        "(2030, 'senate', 'statewide', 30, -2, 4, 90, 10, 60), (2030, 'senate', 'independent', 10, 9, 8, 50, "
        "10, 20)",
        "Across 40 late polls of 2030, a single poll missed by 5.0 points on average, and had the right "
        "leader 80% of the time. Between a Democrat and a Republican, the average poll was 2.0 points too "
        "Republican. A poll's lead missed by no more than the ± that polls usually print 40% of the time.",
    ),
    (
        "poll_types",
        "error_by_poll_type (period, poll_type, compared_with, lean, lean_lo95, lean_hi95, "
        "excess_error_lo95, excess_error_hi95)",
        "('all', 'republican', 'nonpartisan', -3, -4, -2, -1, 1), ('all', 'text', 'live_phone', 9, -1, 19, "
        "1, 2), ('2024', 'rv', 'lv', 20, 19, 21, -1, 1)",
        "3.0 points toward the Republican, for “Republican sponsor” against “No party sponsor” in the same "
        "races. Clearly less accurate than the usual type: “Text message”.",
    ),
    (
        "voter_methods",
        "likely_voter_evaluation (method, cycle, dem_bias, implied_turnout_pct, validated_turnout_pct)",
        "('recommended', 2012, 3, 60, 50), ('recommended', 2014, -3, 40, 50), ('forest_pgad', 2012, 1, 55, "
        "50), ('forest_pgad', 2014, 2, 55, 50), ('perry_gallup_6', 2014, 0, 50, 50), ('forest_pgad', 2010, "
        "9, 9, 50)",
        "Across 2 elections, pollhouse's likely-voter model missed the margin among a survey's own validated "
        "voters by 3.0 points on average, against 1.5 for the published random forest. Closest on the "
        "margin: “Published forest”. Closest on turnout: “Published forest”.",
    ),
    (
        "voter_methods",
        "likely_voter_evaluation (method, cycle, brier)",
        "('recommended', 2012, 0.2)",
        "no method could be judged on the margin",
    ),
    (
        "voter_calibration",
        "likely_voter_calibration (cycle, method, bin_start, respondents, mean_propensity, validated_share)",
        "(2018, 'recommended', 0.1, 30, 0.1, 0.2), (2018, 'recommended', 0.9, 10, 0.9, 0.88), "
        "(2018, 'logit_pgad', 0.1, 40, 0.1, 0.11), (2018, 'forest_pgad', 0.1, 40, 0.1, 0.3), "
        "(2016, 'recommended', 0.1, 30, 0.1, 0.12)",
        "8.0 points apart for pollhouse's likely-voter model, against 20.0 for the published random forest "
        "and 1.0 for a regression on the forest's questions. The worst of 2 elections for pollhouse's "
        "likely-voter model was 2018, at 8.0 points.",
    ),
    (
        "age_and_intent",
        "turnout_by_age_and_intent (cycle, age_group, intent, validated_turnout_pct)",
        "(2012, '65+', 'definitely', 80), (2012, '18-29', 'definitely', 40), (2012, '18-29', 'no', 3)",
        "for 40% of those aged 18-29 and 80% of those aged 65+.",
    ),
    (
        "parts_of_the_miss",
        "miss_by_cycle (office, cycle, races, miss, "
        "from_undecided, from_undecided_lo95, from_undecided_hi95)",
        "('president', 2016, 50, 4, -1, -2, 0.5), ('president', 2024, 50, 9, NULL, NULL, NULL)",
        "can be told from zero in none of 1 measured election. Its largest estimate is for 2016: 1.0 points "
        "toward the Republican, with a 95% interval from \N{MINUS SIGN}2.0 to +0.5.",
    ),
    (
        "parts_of_the_miss",
        "miss_by_cycle (office, cycle, races, miss)",
        "('governor', 2024, 8, -9)",
        "its part in the miss cannot be measured.",
    ),
    (
        "margin_of_error",
        "margin_summary (cycle, race_kind, max_days, method, polls, coverage95_pct, mean_moe95)",
        "(2012, 'house', 21, 'textbook', 100, 0, 10), (2014, 'house', 21, 'textbook', 300, 100, 6), "
        "(2015, 'house', 21, 'textbook', 4, 0, 90), (2012, 'house', 21, 'total_error', 400, 100, 12)",
        "±7.0 points on the margin, held the result for 75% of 400 polls taken 0 to 21 days before",
    ),
    (
        "undecided_breaks",
        "undecided_breaks (fit, cycle, result_group, gamma, lo95, hi95, p_broke_republican)",
        "('senate', 2018, 'strong_rep', -0.2, -0.3, -0.1, 0.02), "
        "('senate', 2020, 'close', 0.1, -0.1, 0.3, 0.8)",
        "1 of 2 groups of Senate races. The strongest sign is from 2018: in states with a wide Republican "
        "win, the chance that they broke Democratic is 98%.",
    ),
    (
        "correlations",
        "correlation_matrices (cycle, method, state, other_state, correlation)",
        "(2030, 'combined', 'PA', 'PA', 1), (2030, 'combined', 'PA', 'AK', 0.2), "
        "(2030, 'combined', 'PA', 'OH', 0.6), (2028, 'combined', 'PA', 'AK', 0.9)",
        "in Pennsylvania most with those in Ohio, at 0.60, and least with those in Alaska, at 0.20.",
    ),
    (
        "correlations",
        "correlation_matrices (cycle, method, state, other_state, correlation)",
        "(2030, 'uniform_swing', 'PA', 'OH', 0.19), (2030, 'uniform_swing', 'PA', 'AK', 0.19)",
        "equally with those in every other state, at 0.19.",
    ),
    (
        "correlation_methods",
        "correlation_backtest (race_id, method, error_before, error_after)",
        "('a', 'combined', 1, 3), ('b', 'combined', -7, -3), ('a', 'corrections_only', 1, 4), "
        "('b', 'corrections_only', -7, 4)",
        "error of 3.0 points, against 5.0 for the plain poll average, over 2 races. With no result at all, "
        "its corrections to the poll average give 4.0.",
    ),
    (
        "forecast_calibration",
        "forecast_calibration (is_held_out, p_dem_from, races, mean_p_dem, dem_win_rate)",
        "(true, 0.1, 30, 0.1, 0.2), (true, 0.7, 10, 0.7, 0.4)",
        "won 70% of 40 races in held-out cycles (85% expected).",
    ),
]


@pytest.fixture(scope="module")
def open_warehouse(tmp_path_factory):
    """Return a function that opens a warehouse with only core.states and the rows that its SQL inserts."""
    directory = tmp_path_factory.mktemp("findings")
    states = [{"state": state.code, "name": state.name} for state in STATES]
    template_path = write_records(directory / "template.duckdb", {"core.states": states})
    return lambda sql: open_modified_copy(template_path, directory / "pollhouse.duckdb", sql)


@pytest.mark.parametrize(("section_id", "table", "rows", "expected"), CASES, ids=[case[0] for case in CASES])
def test_finding_describes_mart_rows(open_warehouse, section_id, table, rows, expected):
    with open_warehouse(f"INSERT INTO marts.{table} VALUES {rows}") as warehouse:
        assert expected in fetch_default_finding(section_id, warehouse)


def test_forecast_calibration_excludes_small_period_from_headline(open_warehouse):
    with open_warehouse("""
        INSERT INTO marts.forecast_calibration (is_held_out, p_dem_from, races, mean_p_dem, dem_win_rate)
        VALUES (false, 0.7, 100, 0.75, 0.8), (true, 0.7, 2, 0.78, 1)
    """) as warehouse:
        finding = fetch_default_finding("forecast_calibration", warehouse)
    assert "won 80% of 100 races in development cycles (75% expected)." in finding
    assert finding.endswith("Held-out cycles have only 2 races, too few to judge by.")


def test_undecided_by_week_counts_each_pollster_once(open_warehouse):
    with open_warehouse("""
        INSERT INTO core.undecided_polls (office, cycle, state, pollster, days_to_election, undecided_pct)
        SELECT 'senate', 2026, 'OH', 'Pollster ' || least(poll_index, 4), 3,
            if(poll_index < 4, 3 + poll_index, 30)
        FROM range(55) AS polls (poll_index)
    """) as warehouse:
        assert fetch_default_finding("undecided_by_week", warehouse).endswith("was 5.0% about 1 week out.")


def test_rejected_rows_finding_sums_row_counts(open_warehouse):
    with open_warehouse("""
        INSERT INTO meta.rejected_rows (source, reason, row_count)
        VALUES ('a', 'duplicate', NULL), ('b', 'duplicate', 1200), ('b', 'no date', NULL)
    """) as warehouse:
        assert fetch_default_finding("set_aside", warehouse) == (
            "The warehouse rejected 1,202 rows of its sources, each with a reason. "
            "The commonest, with 1,201, is “duplicate”."
        )
