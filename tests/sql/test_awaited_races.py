"""meta.awaited_races on different dates, through the result templates that are written from it."""

from datetime import datetime

import pytest

from pollhouse import clock, sql
from pollhouse.pipeline.results_template import update_result_templates
from pollhouse.warehouse.connection import connect
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace
from tests.factories.civicapi_responses import build_national_response, build_nominees
from tests.factories.warehouse import write_warehouse

ELECTION_DAY = "2026-11-03"


@pytest.fixture(scope="module")
def warehouse_path(build_results, tmp_path_factory):
    """Return a warehouse whose feed has called the Senate race in TX, but not the one in NE."""
    builder = build_results(
        feed=build_national_response(
            "US Senate", tx=build_nominees(470, 510), ne=build_nominees(480, 490, called="")
        )
    )
    path = tmp_path_factory.mktemp("awaited") / "pollhouse.duckdb"
    write_warehouse(builder, path, "core.races", "meta.sources", "raw.race_calendar", is_synthetic=False)
    with connect(path) as connection:
        connection.execute("DROP TABLE meta.awaited_races")
        connection.execute(f"CREATE VIEW meta.awaited_races AS {sql.load_queries()['meta.awaited_races']}")
    return path


@pytest.fixture
def workspace(warehouse_path, tmp_path):
    return Workspace(warehouse_path.copy_into(tmp_path))


@pytest.fixture
def template_path(workspace):
    return workspace.inbox_directory / "results-2026.csv"


@pytest.fixture
def update_templates(workspace, monkeypatch):
    """Return a function that updates the templates as of a date, and returns the message for the user."""

    def update_on_date(today):
        monkeypatch.setattr(clock, "get_utc_now", lambda: datetime.fromisoformat(today))
        with Warehouse(workspace.warehouse_path) as warehouse:
            return "\n".join(update_result_templates(warehouse, workspace))

    return update_on_date


def test_no_race_is_awaited_on_election_day(update_templates):
    assert update_templates(ELECTION_DAY) == ""


def test_template_omits_race_that_feed_is_counting(update_templates, template_path):
    assert "Still being counted: senate 1." in update_templates("2026-11-04")
    assert "senate,NE" not in template_path.read_text()


def test_template_gains_uncalled_race_after_30_days(update_templates, template_path):
    update_templates("2026-11-04")
    assert "results-2026.csv  (governor 36, senate 34)" in update_templates("2026-12-04")
    assert "2026,senate,NE,,general,no,2026-11-03,Democrat Alpha,DEM,,\n" in template_path.read_text()


def test_later_elections_are_awaited_while_earlier_one_has_no_result(update_templates):
    message = update_templates("2031-01-01")
    assert "results-2026.csv  (governor 36, senate 34)" in message
    assert "results-2029.csv  (governor 2)" in message
    assert "results-2030.csv  (governor 36, senate 33)" in message


def test_unedited_template_decides_no_race(update_templates, template_path, build_results):
    update_templates("2026-12-04")
    races = build_results(added=template_path.read_text("utf-8-sig")).read_table("core.races")
    assert races["is_decided"].not_().all()


@pytest.fixture
def edited_text(update_templates, template_path):
    update_templates("2026-12-04")
    text = template_path.read_text().replace("Democrat Alpha", "Democrat Gamma")
    template_path.write_text(text)
    return text


@pytest.mark.usefixtures("edited_text")
def test_message_lists_edited_template_and_next_cycle(update_templates):
    message = update_templates("2027-10-10")
    assert "results-2026.csv  (edited" in message
    assert "results-2027.csv  (governor 1)" in message


def test_stale_templates_are_deleted_unless_edited(update_templates, workspace, edited_text):
    update_templates("2027-10-10")
    assert update_templates(ELECTION_DAY) == ""
    assert [path.read_text() for path in workspace.inbox_directory.iterdir()] == [edited_text]
