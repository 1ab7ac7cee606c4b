from datetime import date, timedelta

import pytest

from pollhouse.errors import InsufficientDataError
from pollhouse.fingerprints import compute_fingerprint
from pollhouse.models.fits import FitSettings
from pollhouse.models.poll_bias.plan import plan_fits
from pollhouse.warehouse.builder import TableBuilder

ELECTION_DATE = date(2026, 11, 3)
NO_RESULT = {"dem_pct": None, "rep_pct": None, "margin": None}


def make_race(race_id, **overrides):
    return {
        "race_id": race_id,
        "cycle": 2026,
        "office": "senate",
        "is_statewide": True,
        "is_settled": True,
        "election_date": ELECTION_DATE,
        "dem_pct": 45.0,
        "rep_pct": 52.0,
        "margin": -7.0,
        **overrides,
    }


def make_poll(race_id, days_to_election, **overrides):
    end_date = ELECTION_DATE - timedelta(days_to_election)
    return {
        "race_id": race_id,
        "poll_id": str(days_to_election),
        "end_date": end_date,
        "mid_date": end_date,
        "pollster": "Pollster",
        "sample_size": 800,
        "dem_pct": 45.0,
        "rep_pct": 45.0,
        "is_in_averages": True,
        **overrides,
    }


@pytest.fixture(scope="module")
def empty_builder():
    """Yield a builder without rows. It is shared so that each query runs once."""
    with TableBuilder() as builder:
        yield builder


@pytest.fixture(scope="module")
def select_senate_polls(empty_builder):
    """Return a function from records of races and polls to the Senate fit's polls."""

    def plan_senate_fit(races, polls):
        records_by_table = {"core.races": races, "core.polls": polls}
        with TableBuilder() as builder:
            for table_name, records in records_by_table.items():
                builder.append_records(table_name, records)

            def read_table(table_name):
                return (builder if table_name in records_by_table else empty_builder).read_table(table_name)

            fits = {fit.name: fit for fit in plan_fits(read_table, FitSettings())}
        return fits["senate"].arguments["polls"]

    return plan_senate_fit


def test_plan_of_empty_warehouse_has_only_office_fits(empty_builder):
    fits = plan_fits(empty_builder.read_table, FitSettings())
    assert [fit.name for fit in fits] == ["president", "senate", "governor"]


def test_fits_of_empty_warehouse_raise_insufficient_data(empty_builder):
    for fit in plan_fits(empty_builder.read_table, FitSettings()):
        with pytest.raises(InsufficientDataError, match="at least 20 polls"):
            fit.run()


def test_office_fit_uses_only_its_settled_statewide_races(select_senate_polls):
    races = [
        make_race("decided"),
        make_race("undecided", **NO_RESULT),
        make_race("unsettled", is_settled=False),
        make_race("district", is_statewide=False),
        make_race("governor", office="governor"),
    ]
    polls = select_senate_polls(races, [make_poll(race["race_id"], 7) for race in races])
    assert polls.select("race_id", "cycle", "result_group", "result").rows() == [
        ("decided", 2026, "strong_rep", pytest.approx(52 / 97))
    ]


def test_office_fit_ignores_polls_of_undecided_race(select_senate_polls):
    races = [make_race("decided"), make_race("undecided", cycle=2028, **NO_RESULT)]
    # Together these would give the pollster enough polls for a house effect.
    decided_race_polls = [make_poll("decided", days) for days in range(7)]
    undecided_race_polls = [make_poll("undecided", days) for days in range(10)]
    polls = select_senate_polls(races, undecided_race_polls + decided_race_polls)
    assert compute_fingerprint(polls) == compute_fingerprint(select_senate_polls(races, decided_race_polls))


def test_office_fit_window_is_35_days_by_last_known_field_date(select_senate_polls):
    polls = [make_poll("a", days) for days in (-1, 0, 35, 36)]
    polls.append(make_poll("a", 7, end_date=None))
    assert sorted(select_senate_polls([make_race("a")], polls)["time"]) == pytest.approx([0, 0.2, 1])


def test_office_fit_excludes_overlapping_tracking_poll(select_senate_polls):
    polls = [make_poll("a", 7), make_poll("a", 8, is_in_averages=False)]
    assert select_senate_polls([make_race("a")], polls)["time"].to_list() == pytest.approx([0.2])


def test_office_fit_assumes_missing_sample_size(select_senate_polls):
    polls = [make_poll("a", 1, sample_size=None), make_poll("a", 2)]
    assert select_senate_polls([make_race("a")], polls)["sample_size"].to_list() == [600, 800]
