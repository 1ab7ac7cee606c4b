"""Single sequences of operations that could lose, misdate or expose rows, run without Prefect."""

import json
from datetime import datetime

import pytest

from pollhouse import clock
from pollhouse.fingerprints import hash_file
from pollhouse.sources.fetching.mirror import save_fetch_time
from tests.factories.inline_runs import run_refresh
from tests.factories.project import Project, make_polls_csv, make_results_csv
from tests.loopback import LoopbackServer, Response, StaticFile

pytestmark = pytest.mark.slow

ADDED_POLL_COUNT = "SELECT count(DISTINCT line) FROM raw.poll_answers"
SECRET = "opensesame"


@pytest.fixture
def project(tmp_path):
    with LoopbackServer() as server:
        project = Project(tmp_path, server)
        project.workspace.settings_path.write_text("use_built_in_sources = false\ndownload_attempts = 1\n")
        yield project


def add_file(project, kind, content, **parameters):
    path = project.write_file(f"{kind}.csv", content)
    return run_refresh(project.workspace, add=[f"{kind}={path}"], **parameters)


def make_survey_csv(ages):
    return "cycle,state,voted,intent,age\n" + "".join(f"2022,PA,yes,definitely,{age}\n" for age in ages)


def test_overwritten_file_retains_rows_with_advice(project):
    add_file(project, "polls", make_polls_csv({2022: 10}))
    project.write_file("polls.csv", make_polls_csv({2022: 10}).replace(b"10-28", b"11-04"))
    alerts = run_refresh(project.workspace)
    assert "lacks 10 of the 10 stored polls of 2022" in alerts["polls:polls"]
    assert "--add polls=FILE --replace" in alerts["polls:polls"]
    assert project.fetch_column("SELECT DISTINCT end_date::VARCHAR FROM raw.poll_answers") == ["2022-10-28"]


def test_other_survey_of_same_size_does_not_replace_stored_one(project):
    add_file(project, "respondents", make_survey_csv(range(20, 40)))
    alerts = add_file(project, "respondents", make_survey_csv(range(50, 70)))
    assert "lacks 20 of the 20 stored respondents" in alerts["respondents:respondents"]
    assert project.fetch_value("SELECT max(age) FROM raw.respondents") == 39


def test_small_correction_is_recorded_with_previous_values(project):
    add_file(project, "polls", make_polls_csv({2022: 10}))
    assert add_file(project, "polls", make_polls_csv({2022: 9})) == {}
    assert project.fetch_rows("SELECT reason, record, row_count FROM meta.dropped_rows") == [
        (
            "missing",
            "2022-governor-NH, Synthetic Pollster 9, 2022-10-28: democrat 48.0 n=800; republican 45.0 n=800",
            2,
        )
    ]


def test_updated_result_is_recorded_as_changed(project):
    add_file(project, "results", make_results_csv(2022, "OH", 40))
    assert add_file(project, "results", make_results_csv(2022, "OH", 41)) == {}
    assert project.fetch_column("SELECT reason FROM meta.dropped_rows") == ["changed"]


def test_replace_applies_only_to_its_own_run(project):
    add_file(project, "polls", make_polls_csv({2020: 1, 2022: 1}), replace=True)
    project.write_file("polls.csv", make_polls_csv({2022: 1}))
    run_refresh(project.workspace)
    assert project.fetch_column("SELECT DISTINCT cycle FROM raw.poll_answers ORDER BY cycle") == [2020, 2022]
    assert project.fetch_value("SELECT may_replace FROM meta.sources") is False


def test_restored_backup_survives_next_refresh(project):
    add_file(project, "polls", make_polls_csv({2022: 2}))
    backup_bytes = project.warehouse_path.read_bytes()
    (project.directory / "polls.csv").unlink()
    run_refresh(project.workspace, remove=["polls:polls"])
    project.warehouse_path.write_bytes(backup_bytes)
    run_refresh(project.workspace)
    assert project.fetch_value(ADDED_POLL_COUNT) == 2


def test_sources_of_one_run_share_load_time(project):
    for name in "abc":
        project.write_file(f"inbox/results/{name}.csv", make_results_csv(2022, "OH", 40))
    run_refresh(project.workspace)
    assert project.fetch_rows("SELECT count(*), count(DISTINCT loaded_at) FROM meta.sources") == [(3, 1)]


def test_misplaced_file_raises_alert_unless_blank_template(project):
    project.write_file("inbox/results-2026.csv", "cycle,office,votes,pct\n2026,senate,,\n")
    paths = [
        project.write_file("inbox/county-results-2024-final.csv", make_results_csv(2022, "OH", 40)),
        project.write_file("inbox/results-2024.csv", "cycle,office,votes,pct\n2024,senate,,51\n"),
    ]
    assert set(run_refresh(project.workspace)) == set(map(str, paths))


@pytest.mark.parametrize("fetched_at", [datetime(2026, 11, 4), None])
def test_reading_mirror_does_not_renew_fetch_time(project, monkeypatch, fetched_at):
    project.append_settings(
        '[sources.night]\nkind = "results"\nlocations = [{ url = "https://feed.test/r.csv" }]'
    )
    path = project.write_file("mirror/feed.test/r.csv", make_results_csv(2022, "OH", 40))
    if fetched_at:
        save_fetch_time(project.directory / "mirror", hash_file(path), fetched_at)
    monkeypatch.setattr(clock, "get_utc_now", lambda: datetime(2026, 12, 10))
    run_refresh(project.workspace, mirror=project.directory / "mirror")
    assert project.fetch_column("SELECT fetched_at FROM meta.partitions") == [fetched_at]


def test_added_url_is_fetched_again_without_storing_its_path(project):
    path = f"/{SECRET}/{SECRET}.csv"
    url = project.server.set_responses(path, StaticFile(make_polls_csv({2022: 1})))
    run_refresh(project.workspace, add=[f"polls={url}"])
    project.server.set_responses(
        path, StaticFile(make_polls_csv({2022: 2})), StaticFile(b"a,b\n1,2"), Response(503)
    )
    alerts = [run_refresh(project.workspace) for _ in range(3)]
    assert project.fetch_value(ADDED_POLL_COUNT) == 2
    assert [len(run_alerts) for run_alerts in alerts] == [0, 1, 1]
    assert SECRET not in json.dumps(alerts) + str(project.fetch_rows("FROM meta.sources, meta.runs"))
    assert (project.workspace.state_directory / "added-urls.json").stat().st_mode & 0o077 == 0
