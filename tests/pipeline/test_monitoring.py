"""The alerts of `status` that depend on the date."""

import json
import shutil
from datetime import datetime

import pytest
from typer.testing import CliRunner

from pollhouse import clock
from pollhouse.cli import app
from pollhouse.warehouse.connection import connect
from pollhouse.warehouse.workspace import Workspace
from tests.factories.warehouse import write_warehouse

LIVE_ENTRY = {"locations": [{"url": "http://127.0.0.1/polls.csv"}]}


class MonitoredWarehouse:
    """A warehouse file whose few rows each test inserts."""

    def __init__(self, path, monkeypatch):
        self.workspace = Workspace(path)
        self._monkeypatch = monkeypatch

    def execute(self, statement, *parameters):
        with connect(self.workspace.warehouse_path) as connection:
            connection.execute(statement, parameters)

    def add_run(self, started_at, command="refresh"):
        self.execute(
            "INSERT INTO meta.runs (run_id, started_at, command) VALUES (?, ?, ?)",
            started_at,
            started_at,
            command,
        )

    def add_awaited_race(self, office="senate", state="NE", district=None):
        self.execute(
            """
            INSERT INTO meta.awaited_races (cycle, office, state, district, stage, election_date)
            VALUES (2026, ?, ?, ?, 'general', '2026-11-03')
            """,
            *(office, state, district),
        )

    def add_feed(self, name, last_poll_date, entry=None):
        self.execute(
            "INSERT INTO meta.sources (source, is_added, entry) VALUES (?, ?, ?)",
            *(name, entry is not None, entry and json.dumps(entry)),
        )
        self.execute(
            "INSERT INTO raw.poll_answers (source, end_date, cycle) VALUES ($1, $2::DATE, year($2::DATE))",
            *(name, last_poll_date),
        )

    def check_status(self, now):
        """Return the alerts of `status --check` at the time `now`."""
        self._monkeypatch.setattr(clock, "get_utc_now", lambda: datetime.fromisoformat(now))
        arguments = ["status", "--check", "--warehouse", str(self.workspace.warehouse_path)]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code in (0, 3)
        return result.stdout if result.exit_code else ""

    def check_after_run(self, now):
        self.add_run(now)
        return self.check_status(now)


@pytest.fixture(scope="module")
def empty_path(tmp_path_factory):
    return write_warehouse(None, tmp_path_factory.mktemp("empty") / "pollhouse.duckdb", is_synthetic=False)


@pytest.fixture
def warehouse(empty_path, tmp_path, monkeypatch):
    return MonitoredWarehouse(shutil.copy(empty_path, tmp_path), monkeypatch)


@pytest.fixture
def warehouse_with_calendar(warehouse):
    warehouse.execute("INSERT INTO raw.race_calendar (cycle) VALUES (2026)")
    return warehouse


def test_statewide_result_is_overdue_after_45_days(warehouse_with_calendar):
    warehouse_with_calendar.add_awaited_race()
    assert warehouse_with_calendar.check_after_run("2026-12-18") == ""
    assert "OVERDUE: 1 statewide race of 2026" in warehouse_with_calendar.check_after_run("2026-12-19")


def test_house_result_is_never_overdue(warehouse_with_calendar):
    warehouse_with_calendar.add_awaited_race("house", district=2)
    assert warehouse_with_calendar.check_after_run("2027-01-08") == ""


def test_archive_of_old_polls_expects_no_result(warehouse):
    warehouse.add_awaited_race()
    assert warehouse.check_after_run("2028-01-08") == ""


def test_recent_polls_expect_result_without_calendar(warehouse):
    warehouse.add_awaited_race()
    assert "OVERDUE" in warehouse.check_after_run("2027-01-08")


def test_manual_mirror_warehouse_reports_only_overdue_results(warehouse_with_calendar):
    warehouse = warehouse_with_calendar
    warehouse.workspace.state_directory.mkdir(parents=True)
    warehouse.workspace.mirror_marker_path.touch()
    warehouse.add_awaited_race()
    warehouse.add_feed("nyt_senate_polls", "2026-05-18")
    warehouse.add_run("2028-09-02")
    (alert,) = warehouse.check_status("2028-11-01").splitlines()
    assert alert.startswith("OVERDUE")


def test_synthetic_warehouse_has_no_time_alert(warehouse_with_calendar):
    warehouse_with_calendar.execute("UPDATE meta.warehouse SET is_synthetic = true")
    warehouse_with_calendar.add_awaited_race()
    warehouse_with_calendar.add_run("2027-01-08")
    assert warehouse_with_calendar.check_status("2029-01-08") == ""


@pytest.mark.parametrize(
    ("settings", "last_healthy_time", "first_stale_time"),
    [
        ("", "2027-01-18 17:00", "2027-01-18 17:01"),
        ('cron = "0 * * * *"', "2027-01-04 19:00", "2027-01-04 19:01"),
        ('cron = "0 6 1 * *"', "2027-03-01 17:00", "2027-03-01 17:01"),
    ],
)
def test_schedule_is_stale_after_two_missed_runs(warehouse, settings, last_healthy_time, first_stale_time):
    warehouse.workspace.settings_path.write_text(settings)
    warehouse.add_run("2027-01-04 11:00:05")
    assert warehouse.check_status(last_healthy_time) == ""
    assert "STALE" in warehouse.check_status(first_stale_time)


@pytest.mark.parametrize("is_synthetic", [False, True])
def test_served_warehouse_follows_cron_of_serve(warehouse, is_synthetic):
    warehouse.execute("UPDATE meta.warehouse SET is_synthetic = ?", is_synthetic)
    warehouse.workspace.state_directory.mkdir(parents=True)
    warehouse.workspace.mirror_marker_path.touch()
    warehouse.workspace.served_cron_path.write_text("0 * * * *")
    warehouse.add_run("2027-01-04")
    assert "STALE" in warehouse.check_status("2027-01-05")


def test_rollback_does_not_count_as_refresh(warehouse):
    warehouse.add_run("2027-01-04")
    warehouse.add_run("2027-03-01", "rollback")
    assert "STALE" in warehouse.check_status("2027-03-02")


@pytest.mark.parametrize("settings", ["workers = 0", 'cron = "weekly"'])
def test_invalid_settings_raise_alert(warehouse, settings):
    warehouse.workspace.settings_path.write_text(settings)
    assert "INVALID SETTINGS" in warehouse.check_after_run("2027-01-04")


@pytest.mark.parametrize(
    ("name", "entry", "last_poll_date", "today", "has_alert"),
    [
        pytest.param("nyt_senate_polls", None, "2028-09-09", "2028-10-01", True, id="22 days"),
        pytest.param("nyt_senate_polls", None, "2028-09-10", "2028-10-01", False, id="21 days"),
        pytest.param("nyt_senate_polls", None, "2026-11-01", "2028-10-01", True, id="previous cycle"),
        pytest.param("nyt_senate_polls", None, "2026-11-01", "2028-08-31", False, id="before campaign"),
        pytest.param("nyt_senate_polls", None, "2026-11-01", "2027-10-01", False, id="odd year"),
        pytest.param("fte_senate_polls", None, "2022-11-01", "2028-10-01", False, id="pinned file"),
        pytest.param("added", LIVE_ENTRY, "2028-08-01", "2028-10-01", True, id="added feed"),
        pytest.param("added", LIVE_ENTRY, "2022-11-01", "2028-10-01", False, id="added archive"),
        pytest.param("added", {"locations": [{"path": "a"}]}, "2028-08-01", "2028-10-01", False, id="file"),
    ],
)
def test_only_live_feed_needs_new_polls_in_campaign(warehouse, name, entry, last_poll_date, today, has_alert):
    warehouse.add_feed(name, last_poll_date, entry)
    assert ("NO NEW POLLS" in warehouse.check_after_run(today)) == has_alert


def test_feed_with_final_after_needs_no_new_poll(warehouse):
    warehouse.workspace.settings_path.write_text("[sources.nyt_senate_polls]\nfinal_after = 2027-01-01")
    warehouse.add_feed("nyt_senate_polls", "2026-11-01")
    assert warehouse.check_after_run("2028-10-01") == ""
