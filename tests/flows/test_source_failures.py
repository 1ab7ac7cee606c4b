"""A source that fails retains its previous rows, and the others are published."""

import hashlib
import json
import re
from types import SimpleNamespace

import pytest

from pollhouse.domain.states import CODES
from pollhouse.errors import DownloadError, InputError, PublishedWithAlertsError
from pollhouse.pipeline import selection
from pollhouse.sources.catalog import Source, load_built_in_sources
from pollhouse.sources.fetching import civicapi
from pollhouse.tasks import fetch
from tests.factories.project import make_polls_csv, make_turnout_csv
from tests.loopback import Response, StaticFile, make_json_response, reserve_closed_port
from tests.processes import run_cli

HEADER = b"cycle,office,state,pollster,end_date,sample_size,dem,rep\n"
ROW = b"2022,senate,PA,Synthetic Pollster 1,2022-10-28,800,48,45\n"

# The name of a feed, with its response and a pattern for the cause that must be reported.
FAILURES = {
    "unavailable": (Response(503), "503"),
    "rate_limited": (Response(429), "429"),
    "slow": (Response(200, HEADER + ROW, seconds_per_byte=2), "silent for 1 s"),
    "truncated": (StaticFile(HEADER + ROW * 60, truncate_at=500), "cut short or damaged"),
    "web_page": (Response(200, b"<!DOCTYPE html><html><body>Moved</body></html>"), r"web page \(HTML"),
    "header_only": (StaticFile(HEADER), "no rows"),
    "shrunken": (StaticFile(HEADER + ROW), "lacks 30 of the 30 stored polls"),
    "renamed_columns": (StaticFile(HEADER.replace(b"pollster", b"firm_label") + ROW), "no column pollster"),
    "pinned": (StaticFile(HEADER + ROW), "sha256 checksum"),
}


@pytest.fixture(scope="module")
def failed_feeds(create_project):
    """Load 30 polls from a feed for each failure, and then fail them all in one run."""
    project = create_project()
    for name in FAILURES:
        url = project.server.set_responses(f"/{name}.csv", StaticFile(make_polls_csv({2022: 30})))
        project.append_settings(f'[sources.{name}]\nkind = "polls"\nlocations = [{{ url = "{url}" }}]\n')
    project.refresh()

    for name, (response, _) in FAILURES.items():
        project.server.set_responses(f"/{name}.csv", response)
    checksum = hashlib.sha256(b"other content").hexdigest()
    settings_path = project.workspace.settings_path
    settings_path.write_text(
        settings_path.read_text().replace('/pinned.csv"', f'/pinned.csv", sha256 = "{checksum}"')
    )
    project.serve_turnout(51)
    with pytest.raises(PublishedWithAlertsError) as error_info:
        project.refresh()
    return project, str(error_info.value)


@pytest.mark.parametrize("name", FAILURES)
def test_failed_feed_retains_previous_rows_with_alert(failed_feeds, name):
    project, summary = failed_feeds
    _, cause = FAILURES[name]
    assert re.search(f"FAILED: {name}, and its previous rows are retained.*{cause}", summary)
    assert (
        project.fetch_value(f"SELECT count(DISTINCT line) FROM raw.poll_answers WHERE source = '{name}'")
        == 30
    )


def test_other_sources_are_published_beside_failed_feeds(failed_feeds):
    project, _ = failed_feeds
    assert (project.poll_count, project.turnout_pct) == (60, 51)
    assert project.fetch_rows("SELECT outcome, message FROM meta.runs")[-1] == (
        "partial",
        ", ".join(sorted(FAILURES)),
    )


def test_pinned_copy_replaces_publisher_but_never_newer_rows(empty_project):
    project = empty_project
    publisher_url = project.server.set_responses("/polls.csv", Response(404))
    pinned_url = project.server.set_responses("/copy.csv", StaticFile(make_polls_csv({2022: 28})))
    project.write_settings([publisher_url, pinned_url])
    with pytest.raises(PublishedWithAlertsError, match=r"FAILED: feed, and another copy is used.*404"):
        project.refresh()
    assert project.poll_count == 28

    project.server.set_responses("/polls.csv", StaticFile(make_polls_csv({2022: 30})), Response(503))
    project.refresh()
    for cycles in (None, [2022]):
        with pytest.raises(PublishedWithAlertsError):
            project.refresh(cycles=cycles)
    assert project.poll_count == 30


def test_feed_retains_finished_cycles_despite_stray_row(project):
    project.serve_polls({2020: 1, 2024: 5}, dem=50)
    assert "earlier rows of 2020, 2022 are retained" in project.refresh()
    counts = project.fetch_rows(
        "SELECT left(race_id, 4), margin, count(*) FROM core.polls GROUP BY ALL ORDER BY ALL"
    )
    assert counts == [("2020", 3, 30), ("2022", 3, 30), ("2024", 5, 5)]
    assert project.fetch_rows("FROM meta.rejected_rows") == []


def test_backfill_accepts_shrunken_feed(project):
    project.serve_polls({2020: 30, 2022: 3})
    project.refresh(cycles=[2022])
    project.refresh()
    assert project.poll_count == 33


def test_offline_first_run_suggests_alternatives(empty_project):
    with reserve_closed_port() as closed_url:
        empty_project.write_settings([f"{closed_url}/polls.csv"], [f"{closed_url}/turnout.csv"])
        with pytest.raises(DownloadError, match=r"--sample.*--mirror"):
            empty_project.refresh()
    assert not empty_project.warehouse_path.exists()


def test_invalid_added_file_fails_run_without_change(project):
    original_bytes = project.warehouse_path.read_bytes()
    path = project.write_file("typed.csv", make_turnout_csv("high"))
    with pytest.raises(InputError, match=rf"{path}.*high"):
        project.refresh(add=[f"turnout={path}"])
    assert project.warehouse_path.read_bytes() == original_bytes

    assert "typed.csv" in run_cli("status", cwd=project.directory).stdout
    project.refresh()
    assert project.fetch_column("SELECT outcome FROM meta.runs") == ["published", "failed", "published"]


def test_url_token_is_stored_nowhere(project, list_flow_runs):
    url = project.server.set_responses("/private.csv", StaticFile(make_turnout_csv(52)))
    summary = project.refresh(add=[f"turnout={url}?token=opensesame"])
    project.refresh()
    assert project.turnout_pct == 52
    assert "opensesame" not in summary + str(list_flow_runs(2)) + str(
        project.fetch_rows("FROM meta.sources, meta.runs")
    )
    paths = filter(lambda path: path.is_file(), project.directory.rglob("*"))
    assert [path for path in paths if b"opensesame" in path.read_bytes()] == []


def test_failed_check_is_recorded_until_source_recovers(project):
    project.serve_turnout(51, cycle=1922)
    with pytest.raises(PublishedWithAlertsError):
        project.refresh()
    failed_checks = "SELECT source, observed FROM meta.checks WHERE NOT is_passed"
    assert project.fetch_rows(failed_checks) == [("turnout", "1 of 1 rows unexpected, such as 1922")]
    assert "such as 1922" in run_cli("status", cwd=project.directory).stdout.partition("Failed checks")[2]

    project.serve_turnout(50)
    project.refresh()
    assert project.fetch_rows(failed_checks) == []


def test_backfill_skips_file_of_another_cycle(project):
    project.append_settings("cycle = 2022\n")
    request_count = len(project.server.get_requests("/turnout.csv"))
    assert "Skipped (outside the backfill): turnout" in project.refresh(cycles=[2020])
    assert len(project.server.get_requests("/turnout.csv")) == request_count
    assert project.turnout_pct == 50


def test_fetch_retries_only_transient_errors(project, monkeypatch):
    monkeypatch.setattr(fetch, "exponential_backoff", lambda _: 0)
    flaky_url = project.server.set_responses(
        "/flaky.csv",
        Response(502),
        Response(429, headers={"Retry-After": "1"}),
        StaticFile(make_polls_csv({2020: 31, 2022: 30})),
    )
    project.write_settings([flaky_url], settings="download_attempts = 3")
    request_count = len(project.server.get_requests("/turnout.csv"))
    project.server.set_responses("/turnout.csv", Response(404))
    with pytest.raises(PublishedWithAlertsError, match="FAILED: turnout"):
        project.refresh()
    assert project.poll_count == 61
    assert len(project.server.get_requests("/turnout.csv")) == request_count + 1


def test_mirror_replaces_network_until_source_is_missing(project):
    process = run_cli("mirror", "usb", cwd=project.directory)
    assert (process.returncode, process.stdout) == (0, "usb has current files of 2 sources.\n")
    project.warehouse_path.unlink()
    request_count = len(project.server.requests)
    project.refresh(mirror=project.directory / "usb")
    assert (project.poll_count, project.turnout_pct) == (60, 50)
    assert len(project.server.requests) == request_count

    (project.directory / "usb/127.0.0.1/polls.csv").unlink()
    with pytest.raises(PublishedWithAlertsError, match=r"FAILED: feed.*missing from the mirror"):
        project.refresh(mirror=project.directory / "usb")
    assert project.poll_count == 60


def test_empty_mirror_raises_alert_on_first_run(empty_project):
    empty_project.workspace.settings_path.write_text("models = []")
    mirror_directory = empty_project.directory / "unmounted"
    mirror_directory.mkdir()
    path = empty_project.write_file("typed.csv", make_turnout_csv(60))
    with pytest.raises(PublishedWithAlertsError, match="holds no source"):
        empty_project.refresh(mirror=mirror_directory, add=[f"turnout={path}"])


@pytest.fixture(scope="module")
def notifications(create_project, list_flow_runs):
    """Return what each channel reports of a run with a failed feed, and then of a failed run."""
    project = create_project()
    webhook_url = project.server.set_responses("/hook", Response(200))
    project.write_settings(
        [f"{project.server.url}/polls.csv"], settings=f'download_attempts = 1\nwebhook = "{webhook_url}"'
    )
    initial_status = run_cli("status", "--check", cwd=project.directory)

    project.server.set_responses("/polls.csv", Response(503))
    refresh = run_cli("refresh", cwd=project.directory)
    (flow_run,) = list_flow_runs(1)
    status = run_cli("status", "--check", cwd=project.directory)
    with pytest.raises(InputError):
        project.refresh(add=[f"turnout={project.write_file('typed.csv', make_turnout_csv('high'))}"])
    messages = [json.loads(request.body)["text"] for request in project.server.get_requests("/hook")]
    return SimpleNamespace(
        initial_status=initial_status, refresh=refresh, flow_run=flow_run, status=status, messages=messages
    )


def test_refresh_command_reports_failed_source(notifications):
    assert notifications.refresh.returncode == 3
    assert "Traceback" not in notifications.refresh.stderr
    assert re.search("FAILED: feed.*503", notifications.refresh.stdout)


def test_flow_run_reports_failed_source(notifications):
    assert notifications.flow_run["state"]["type"] == "FAILED"
    assert re.search("FAILED: feed.*503", notifications.flow_run["state"]["message"])


def test_status_check_reports_failed_source(notifications):
    assert (notifications.initial_status.returncode, notifications.status.returncode) == (0, 3)
    assert re.search("FAILED: feed.*503", notifications.status.stdout)


def test_webhook_distinguishes_partial_from_failed_run(notifications):
    partial_message, failure_message = notifications.messages
    assert re.search("(?s)^pollhouse published with alerts.*FAILED: feed.*503", partial_message)
    assert re.search("(?s)^pollhouse failed.*typed.csv.*high", failure_message)


def create_dataverse_source(server, name, response, *fallback_locations):
    """Return a built-in source of turnout on its own Dataverse, which publishes an incorrect checksum."""
    checksum = {"type": "MD5", "value": hashlib.md5(name.encode()).hexdigest()}
    data_file = {"id": 7, "filename": "t.csv", "checksum": checksum}
    versions_path = f"/{name}/api/datasets/:persistentId/versions"
    server.set_responses(
        f"{versions_path}/:latest-published", make_json_response({"data": {"versionNumber": 1}})
    )
    server.set_responses(
        f"{versions_path}/1.0/files", make_json_response({"data": [{"dataFile": data_file}]})
    )
    server.set_responses(f"/{name}/api/access/datafile/7", response)
    dataset = {"server": f"{server.url}/{name}", "doi": "10.1/X", "file": "t.csv"}
    return Source(name=name, kind="turnout", locations=[dataset, *fallback_locations])


@pytest.fixture(scope="module")
def dataverse_refresh(create_project):
    project = create_project()
    guestbook = make_json_response({"message": "A Guestbook response is required"}, 400)
    rows = "".join(f"2024,{state},64\n" for state in (*CODES, "US"))
    all_states = StaticFile(f"cycle,state,vep_turnout_pct\n{rows}".encode())
    (source_with_totals,) = (source for source in load_built_in_sources() if source.name == "turnout_2024")
    mock_locations = create_dataverse_source(project.server, "turnout_2024", all_states).locations
    sources = [
        create_dataverse_source(
            project.server, "guestbook", guestbook, {"url": f"{project.server.url}/turnout.csv"}
        ),
        source_with_totals.model_copy(update={"locations": mock_locations}),
        create_dataverse_source(project.server, "no_totals", all_states),
    ]
    project.workspace.settings_path.write_text("models = []\ndownload_attempts = 1")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(PublishedWithAlertsError) as error_info:
        patch.setattr(selection, "load_built_in_sources", lambda: sources)
        patch.setattr(civicapi, "list_sources", list)
        project.refresh()
    row_counts = dict(project.fetch_rows("SELECT source, count(*) FROM raw.turnout GROUP BY ALL"))
    alert_subjects = project.fetch_column("SELECT subject FROM meta.alerts")
    return SimpleNamespace(
        summary=str(error_info.value), row_counts=row_counts, alert_subjects=alert_subjects
    )


def test_guestbook_falls_back_to_pinned_copy(dataverse_refresh):
    assert dataverse_refresh.row_counts["guestbook"] == 1
    assert "[guestbook] in pollhouse.toml" in dataverse_refresh.summary


def test_incorrect_checksum_is_accepted_with_known_totals(dataverse_refresh):
    assert dataverse_refresh.row_counts["turnout_2024"] == 52


def test_incorrect_checksum_is_rejected_without_known_totals(dataverse_refresh):
    assert re.search(r"FAILED: no_totals.*no known total", dataverse_refresh.summary)
    assert dataverse_refresh.alert_subjects == ["no_totals"]
    assert "no_totals" not in dataverse_refresh.row_counts
