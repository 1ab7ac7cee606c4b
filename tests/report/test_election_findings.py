"""The findings that read core.races and core.polls, on a few races for which the correct text is known."""

import json
from datetime import date
from typing import NamedTuple

import pytest

from pollhouse.domain.states import STATES
from pollhouse.report.formatting import apply_labels
from pollhouse.warehouse.published import Warehouse
from tests.report.warehouses import (
    SECTIONS_BY_ID,
    fetch_default_finding,
    fetch_findings,
    fetch_section_rows,
    open_modified_copy,
    write_records,
)


class SenateRace(NamedTuple):
    cycle: int
    state: str
    result: float | None
    poll_margin: float | None  # of its one late poll, by "Pollster <state>"
    matchup: str = "dem_rep"


RACES_OF_2014 = (
    SenateRace(2014, "HI", result=40, poll_margin=17),
    SenateRace(2014, "OH", result=-1, poll_margin=2),
    SenateRace(2014, "PA", result=3, poll_margin=5),
    SenateRace(2014, "WI", result=3.04, poll_margin=3),
    SenateRace(2014, "LA", result=1, poll_margin=9),
    SenateRace(2014, "KS", result=-10, poll_margin=1, matchup="ind_rep"),
    SenateRace(2014, "ID", result=-30, poll_margin=None),
)
RACE_OF_2016 = SenateRace(2016, "OH", result=None, poll_margin=-4)
DERIVED_TABLES = ("marts.race_errors", "marts.poll_errors", "marts.pollster_errors", "meta.awaited_races")


def build_shares(matchup, margin):
    if margin is None:
        return {}
    shares = {"dem_pct": 40.0 + margin, "rep_pct": 40.0}
    if matchup == "dem_rep":
        return shares | {"margin": float(margin)}
    # The Democrat is third, so using dem_pct for the independent's side gives a wrong margin.
    return shares | {"dem_pct": 5.0, "ind_pct": 40.0 + margin}


def build_race_record(race, **overrides):
    record = {
        "race_id": f"{race.cycle}{race.state}",
        "cycle": race.cycle,
        "state": race.state,
        "matchup": race.matchup,
        "office": "senate",
        "stage": "general",
        "is_statewide": True,
        "is_special": False,
        "is_all_party": race.state == "LA",
        "is_decided": race.result is not None,
        "election_date": date(race.cycle, 11, 4),
        "dem_candidate": "Democrat A",
        "rep_candidate": "Republican B",
        "ind_candidate": "Independent C",
    }
    return record | build_shares(race.matchup, race.result) | overrides


def build_poll_record(race, pollster=None):
    pollster = pollster or f"Pollster {race.state}"
    record = {
        "poll_id": f"{pollster} {race.cycle}{race.state}",
        "race_id": f"{race.cycle}{race.state}",
        "pollster": pollster,
        "mid_date": date(race.cycle, 10, 30),
        "is_late": True,
        "is_in_averages": True,
    }
    return record | build_shares(race.matchup, race.poll_margin)


def write_elections(path, last_race=RACE_OF_2016, extra_polls=(), **last_race_overrides):
    """Write a warehouse with RACES_OF_2014 and `last_race`."""
    races = [build_race_record(race) for race in RACES_OF_2014]
    races.append(build_race_record(last_race, **last_race_overrides))
    polls = [build_poll_record(race) for race in (*RACES_OF_2014, last_race) if race.poll_margin is not None]
    polls.extend(extra_polls)
    pollster_names = sorted({poll["pollster"] for poll in polls})
    records_by_table = {
        "core.states": [{"state": state.code, "name": state.name} for state in STATES],
        "core.races": races,
        "core.polls": polls,
        "core.pollsters": [{"pollster": name, "is_banned": False} for name in pollster_names],
    }
    return write_records(path, records_by_table, DERIVED_TABLES)


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    with Warehouse(write_elections(tmp_path_factory.mktemp("elections") / "pollhouse.duckdb")) as warehouse:
        yield warehouse


@pytest.fixture
def open_copy(warehouse, tmp_path):
    """Return a function that opens a copy of `warehouse` with the rows that its SQL inserts."""
    return lambda sql: open_modified_copy(warehouse.path, tmp_path / "pollhouse.duckdb", sql)


def test_error_by_state_counts_both_directions_and_lists_exclusions(warehouse):
    assert fetch_default_finding("error_by_state", warehouse) == (
        "Of 4 measured states, the Senate polls of 2014 were too Democratic in 2, too Republican in 1 "
        "and neither in 1. The largest miss was in Hawaii: 23.0 points too Republican, on 1 poll. A race "
        "is left out in Kansas (an independent was in the top two) and Louisiana (an all-party first round)."
    )


def test_error_by_state_explains_each_missing_value(warehouse):
    rows = map(apply_labels, fetch_section_rows("error_by_state", warehouse))
    tiles = {row["state"]: (row["status"], row["has_race"]) for row in rows}
    assert {state: tiles[state] for state in ("HI", "KS", "LA", "ID", "CA")} == {
        "HI": (None, True),
        "KS": ("left out", True),
        "LA": ("left out", True),
        "ID": ("no poll", True),
        "CA": ("no race", False),
    }


def test_error_by_state_aggregates_to_poll_accuracy(sample_warehouse):
    with Warehouse(sample_warehouse) as sample:
        aggregated_rows = sample.fetch_records(f"""
            SELECT office, cycle, sum(races) AS races, weighted_avg(error, races) AS mean_error
            FROM ({SECTIONS_BY_ID["error_by_state"].query}) GROUP BY ALL ORDER BY ALL
        """)
        expected_rows = sample.fetch_records(
            "SELECT office, cycle, races, mean_error FROM marts.poll_accuracy ORDER BY ALL"
        )
    assert expected_rows
    assert aggregated_rows == [pytest.approx(row, abs=1e-5) for row in expected_rows]


def test_latest_election_describes_newest_cycle_with_results(warehouse):
    finding = fetch_default_finding("latest_election", warehouse)
    assert finding.startswith(
        "In 2014, the last three weeks' polls were 4.5 points too Republican on average"
    )
    assert "average miss was 7.0 points. The polls' leader came first in 3 of the 4." in finding


def test_latest_election_mentions_later_cycle_without_results(warehouse):
    finding = fetch_default_finding("latest_election", warehouse)
    assert "The 2016 election has been held, but cannot be scored yet" in finding


def test_latest_election_advances_when_results_arrive(tmp_path):
    decided_race = RACE_OF_2016._replace(result=-6)
    path = write_elections(tmp_path / "pollhouse.duckdb", decided_race, is_provisional=True)
    with Warehouse(path) as warehouse:
        finding = fetch_default_finding("latest_election", warehouse)
    assert finding.startswith(
        "In 2016, the last three weeks' polls were 2.0 points too Democratic on average, over 1 statewide "
        "race. Provisional results of 2016 are included."
    )
    assert "2.0 points, against 7.0 in earlier elections" in finding
    assert "cannot be scored" not in finding


def test_latest_election_does_not_await_future_election(tmp_path):
    path = write_elections(tmp_path / "pollhouse.duckdb", election_date=date(2999, 1, 1))
    with Warehouse(path) as warehouse:
        assert "The 2016 election is still to come." in fetch_default_finding("latest_election", warehouse)


def test_freshness_gives_newest_dates_and_awaited_races(warehouse):
    assert fetch_default_finding("freshness", warehouse).startswith(
        "The newest poll is of 30 October 2016, and the newest result is of 4 November 2014. "
        "Results are awaited for 1 Senate race."
    )


INSERT_POLL_AVERAGES = """
    INSERT INTO marts.poll_averages (race_id, day, average)
    VALUES ('2016OH', '2016-10-31', 1.5), ('2016OH', '2016-10-30', 9), ('2016OH', '2016-10-24', -8)
"""


def test_race_names_independent_leader(warehouse):
    expected = (
        "polls had Independent C ahead by 1.0 points; the result had Republican B ahead by 10.0 points."
    )
    assert expected in fetch_findings("race", warehouse)["2014/Senate/Kansas"]


def test_race_prefers_poll_average_to_plain_mean(open_copy):
    with open_copy(INSERT_POLL_AVERAGES) as warehouse:
        finding = fetch_findings("race", warehouse)["2016/Senate/Ohio"]
    assert finding.startswith(
        "In the 2016 Senate race (Ohio), the poll average of 31 October 2016 had Democrat A ahead by 1.5 "
        "points; there is no result yet. The plain mean of the last 21 days' polls had Republican B ahead by "
        "4.0"
    )


def test_race_points_have_weekly_averages_in_date_order(open_copy):
    with open_copy(INSERT_POLL_AVERAGES) as warehouse:
        points = json.loads(fetch_section_rows("race", warehouse)[-1]["points"])
    assert points["kind"] == ["Average", "Poll", "Average"]
    assert points["margin"] == [-8, -4, 1.5]


def test_race_excludes_same_party_matchup(tmp_path):
    path = write_elections(tmp_path / "pollhouse.duckdb", matchup="rep_rep")
    with Warehouse(path) as warehouse:
        assert "2016/Senate/Ohio" not in fetch_findings("race", warehouse)


INSERT_CONTROL_FORECAST = """
    INSERT INTO marts.outcome_distribution (cycle, office, party, total, probability) VALUES
        (2016, 'senate', 'democrat', 10, 0.05), (2016, 'senate', 'democrat', 12, 0.6),
        (2016, 'senate', 'democrat', 15, 0.35), (2016, 'senate', 'republican', 30, 1);
    INSERT INTO marts.control_forecasts (cycle, office, party, seats_not_up, p_control) VALUES
        (2016, 'senate', 'democrat', 36, 0.35), (2016, 'senate', 'republican', 30, 0.6),
        (2016, 'senate', 'neither', 0, 0.05)
"""


def test_control_gives_probabilities_as_of_newest_poll(open_copy):
    with open_copy(INSERT_CONTROL_FORECAST) as warehouse:
        assert fetch_default_finding("control", warehouse) == (
            "With Senate polls up to 30 October 2016, the forecast puts the Democrats' chance of controlling "
            "the Senate after 2016 at 35%, and the Republicans' at 60%. In 80% of simulations, Democrats win "
            "12 to 15 of the seats that are up. Of those not up, they hold 36 and Republicans 30, each with "
            "the independents who sit with them. The chance that an independent holds the balance is 5%."
        )


def test_latest_election_quotes_control_forecast(open_copy):
    with open_copy(INSERT_CONTROL_FORECAST) as warehouse:
        finding = fetch_default_finding("latest_election", warehouse)
    assert finding.endswith("chance of controlling the Senate at 35%.")


@pytest.mark.parametrize(
    ("section_id", "expected_text"),
    [
        ("control", "60%. Some of its inputs are missing. No list is loaded."),
        ("race_forecasts", "in 1. Some of its inputs are missing. No list is loaded."),
        ("latest_election", "35%. Some of its inputs are missing"),
    ],
)
def test_forecast_finding_states_missing_inputs(open_copy, section_id, expected_text):
    with open_copy(f"""
        {INSERT_CONTROL_FORECAST};
        INSERT INTO marts.race_forecasts (race_id, cycle, office, state, polls, p_dem, p_rep, missing_inputs)
            VALUES ('2016OH', 2016, 'senate', 'OH', 1, 0.3, 0.7, 'No list is loaded.');
        UPDATE marts.outcome_distribution SET missing_inputs = 'No list is loaded.';
        UPDATE marts.control_forecasts SET missing_inputs = 'No list is loaded.'
    """) as warehouse:
        assert expected_text in fetch_default_finding(section_id, warehouse)


def test_race_forecasts_scores_favourites_against_winners(open_copy):
    with open_copy("""
        INSERT INTO marts.race_forecasts (race_id, cycle, office, state, polls, p_dem, p_rep, p_ind) VALUES
            ('2014KS', 2014, 'senate', 'KS', 1, 0, 0.45, 0.55),
            ('2014ID', 2014, 'senate', 'ID', 0, 0.1, 0.9, 0);
        INSERT INTO core.candidates (race_id, party, has_won) VALUES
            ('2014KS', 'republican', true), ('2014KS', 'other', false), ('2014ID', 'republican', true)
    """) as warehouse:
        assert fetch_default_finding("race_forecasts", warehouse).endswith(
            "favours Republicans in 1 and Independents in 1. The most open is Kansas, where the Independent "
            "is at 55%. No poll covers 1 of the races. The favourite won 1 of the 2 with a known winner."
        )


@pytest.fixture(scope="module")
def pollster_findings(tmp_path_factory):
    """Return the findings when "Rival" misses by 1 in Ohio, and by 11 in Idaho, which only it polled."""
    rival_polls = [
        build_poll_record(SenateRace(2014, "OH", result=-1, poll_margin=-2), "Rival"),
        build_poll_record(SenateRace(2014, "ID", result=-30, poll_margin=-19), "Rival"),
    ]
    path = write_elections(tmp_path_factory.mktemp("rival") / "pollhouse.duckdb", extra_polls=rival_polls)
    with Warehouse(path) as warehouse:
        return fetch_findings("pollster", warehouse)


def test_pollster_field_excludes_its_own_polls(pollster_findings):
    assert pollster_findings["Pollster OH"] == (
        "Across 1 late poll in 2014, Pollster OH missed by 3.0 points on average. On balance it was 3.0 "
        "points too Democratic. In races that other pollsters also polled, it missed by 3.0 and they missed "
        "by 1.0."
    )


def test_pollster_comparison_uses_only_shared_races(pollster_findings):
    assert "Rival missed by 6.0 points on average" in pollster_findings["Rival"]
    assert pollster_findings["Rival"].endswith("it missed by 1.0 and they missed by 3.0.")


def test_pollster_without_shared_races_has_no_comparison(pollster_findings):
    assert pollster_findings["Pollster HI"].endswith("No other pollster has a late poll of its races.")


def test_pollster_without_scored_polls_has_no_record(pollster_findings):
    expected = "Pollster KS has no late poll of a decided race between"
    assert pollster_findings["Pollster KS"].startswith(expected)


def test_pollster_ratings_counts_significant_effects_of_active_pollsters(open_copy):
    with open_copy("""
        INSERT INTO marts.pollster_ratings
            (cycle, pollster, polls, lean_lo95, lean_hi95, excess_error_lo95, excess_error_hi95)
        VALUES (2018, 'Pollster OH', 9, -3, -1, -1, 1), (2018, 'Pollster PA', 9, -1, 3, 1, 2),
            (2018, 'Inactive', 99, 1, 2, 1, 2), (2016, 'Pollster HI', 9, 1, 2, 1, 2)
    """) as warehouse:
        assert fetch_default_finding("pollster_ratings", warehouse).startswith(
            "Of the 2 busiest pollsters going into 2018, none had a clear Democratic lean and 1 a clear "
            "Republican one. In accuracy, none did clearly better than a typical pollster and 1 clearly "
            "worse."
        )


INSERT_UNAVAILABLE_SOURCES = """
    INSERT INTO core.respondents (cycle) VALUES (2016);
    INSERT INTO meta.sources (source, kind, status) VALUES
        ('ces_2040', 'ces', 'skipped'), ('ces_2016', 'ces', 'skipped'),
        ('feed_2016_runoffs', 'civicapi', 'failed'), ('custom', 'polls', 'failed');
    INSERT INTO meta.checks VALUES ('custom', 'raw.zz', 'expect_something', '{}', false, '17', NULL);
"""


def test_sources_rows_give_cost_and_failed_checks(open_copy):
    with open_copy(INSERT_UNAVAILABLE_SOURCES) as warehouse:
        rows = {row["source"]: row for row in fetch_section_rows("sources", warehouse)}
    assert rows["ces_2040"]["cost"] == "No likely-voter method is tested on 2040."
    assert rows["ces_2016"]["cost"].startswith("The respondents of 2016 come from another source")
    assert rows["custom"]["failures"] == "expect_something {} found 17"


def test_sources_finding_counts_failures_and_skips(open_copy):
    with open_copy(INSERT_UNAVAILABLE_SOURCES) as warehouse:
        finding = fetch_default_finding("sources", warehouse)
    assert "2 failed and it skipped 2. feed_2016_runoffs failed. Results of 2016 are still awaited" in finding
    assert finding.endswith(", 1 failed.")
