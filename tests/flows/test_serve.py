"""`pollhouse serve`, with the real server that it starts."""

import asyncio
import re
import socket
import subprocess
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from itertools import islice
from types import SimpleNamespace

import httpx
import psutil
import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings

from pollhouse.errors import PollhouseError, UsageError
from pollhouse.flows import schedule
from pollhouse.pipeline.request import Request
from tests.loopback import Response, reserve_closed_port
from tests.processes import (
    POLLHOUSE,
    build_environment_without_prefect,
    find_free_port,
    is_responding,
    run_cli,
    start_process,
    wait_until,
)


def test_morning_after_schedule_follows_each_november_election():
    morning_after = schedule.build_schedules("0 6 * * 1")["morning-after"]
    times = [datetime(2027, 1, 1, tzinfo=UTC)]
    for _ in range(3):
        times.append(schedule.get_next_run_time(morning_after, times[-1]))
    assert [time.date() for time in times[1:]] == [date(2027, 11, 3), date(2028, 11, 8), date(2029, 11, 7)]
    assert {time.hour for time in times[1:]} == {6}


@pytest.mark.parametrize("cron", ["every monday", "0 0 31 2 *"])
def test_build_schedules_rejects_invalid_cron(cron):
    with pytest.raises(UsageError, match=re.escape(cron)):
        schedule.build_schedules(cron)


def test_serve_announces_no_schedule_without_server(tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "_SERVER_TIMEOUT_SECONDS", 0)
    messages = []
    request = Request(warehouse=tmp_path / "a.duckdb")
    with (
        reserve_closed_port() as closed_url,
        temporary_settings({PREFECT_API_URL: f"{closed_url}/api"}),
        pytest.raises(PollhouseError, match="Nothing is scheduled"),
    ):
        asyncio.run(schedule.serve_schedules(request, schedule.build_schedules("* * * * *"), messages.append))
    assert messages == []


def test_serve_reports_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        process = run_cli("serve", "--port", port, cwd=tmp_path, env=build_environment_without_prefect())
    assert process.returncode == 1
    assert "--port" in process.stderr


class ServedProject:
    """A project that `serve` runs on a fixed port, and a client of that server's API."""

    def __init__(self, project):
        self.project = project
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.login_path = project.workspace.state_directory / "prefect-server" / "login"

    @contextmanager
    def serve(self, cron):
        """Start `serve`, and yield its process and the two lines that announce its schedules."""
        command = (*POLLHOUSE, "serve", "--port", self.port)
        environment = build_environment_without_prefect(POLLHOUSE_CRON=cron)
        with start_process(
            *command, cwd=self.project.directory, env=environment, stderr=subprocess.PIPE, text=True
        ) as process:
            announcements = (line for line in process.stderr if line.startswith("Scheduled"))
            yield process, "".join(islice(announcements, 2))

    def list_records(self, kind, name=None):
        login = tuple(self.login_path.read_text().split(":"))
        filters = {kind: {"name": {"like_": name}}} if name else {}
        return httpx.post(f"{self.url}/api/{kind}/filter", json=filters, auth=login, timeout=60).json()

    def has_completed_scheduled_run(self):
        return any(
            run["auto_scheduled"] and run["state_type"] == "COMPLETED"
            for run in self.list_records("flow_runs")
        )

    def get_feed_tasks(self):
        return {task["name"]: task for task in self.list_records("task_runs", "feed")}


@pytest.fixture(scope="module")
def first_session(create_project):
    """Serve every minute, from a damaged Prefect database, until a scheduled run completes."""
    served = ServedProject(create_project())
    served.project.write_file(served.login_path.with_name("prefect.db"), b"SQLite format 3\0" + bytes(500))
    with served.serve("* * * * *") as (_, announcements):
        wait_until(served.has_completed_scheduled_run)
        wait_until(lambda: len(served.get_feed_tasks()) == 3)
        wait_until(
            lambda: any(
                task["state_name"] == "Cached" for task in served.list_records("task_runs", "read feed")
            )
        )
        return SimpleNamespace(
            served=served,
            announcements=announcements,
            anonymous_response=httpx.post(f"{served.url}/api/flow_runs/filter", json={}),
            ui_settings=httpx.get(f"{served.url}/ui-settings").json(),
            feed_tasks=served.get_feed_tasks(),
            artifacts={artifact["key"]: artifact["data"] for artifact in served.list_records("artifacts")},
        )


def test_serve_announces_both_schedules(first_session):
    assert re.search(
        r"check-sources: next run .*\n.*morning-after: next run 20\d\d-11-0", first_session.announcements
    )


def test_server_requires_private_login(first_session):
    assert first_session.anonymous_response.status_code == 401
    assert first_session.served.login_path.stat().st_mode & 0o077 == 0


def test_ui_calls_its_own_port(first_session):
    assert first_session.ui_settings["api_url"] == "/api"


def test_server_records_task_edges(first_session):
    assert first_session.feed_tasks["validate feed"]["task_inputs"]["result"]


def test_server_records_artifacts(first_session):
    assert "holds 60 polls" in first_session.artifacts["pollhouse-summary"]
    assert "core.polls" in first_session.artifacts["pollhouse-checks"]


def test_server_stops_with_serve(first_session):
    assert not is_responding(f"{first_session.served.url}/api/health")


def test_serve_records_its_cron(first_session):
    assert first_session.served.project.workspace.served_cron_path.exists()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="module")
def second_session(first_session):
    """Restart `serve` with a failing feed, and kill it once its first run has published."""
    served = first_session.served
    served.project.serve_turnout(51)
    served.project.server.set_responses("/polls.csv", Response(503))
    # The engine waits for this response, so it is still running when `serve` is killed.
    with socket.create_server(("127.0.0.1", 0)) as webhook:
        webhook.settimeout(240)
        settings_path = served.project.workspace.settings_path
        webhook_setting = f'webhook = "http://127.0.0.1:{webhook.getsockname()[1]}"\n'
        settings_path.write_text(webhook_setting + settings_path.read_text())
        with served.serve("0 0 29 2 *") as (process, announcements):
            deployments = served.list_records("deployments")
            failure_line = next(line for line in process.stderr if "FAILED: feed" in line)
            with webhook.accept()[0]:
                children = psutil.Process(process.pid).children(recursive=True)
                process.kill()
                # The webhook's timeout is 10 s, after which the engine could exit by itself.
                with suppress(AssertionError):
                    wait_until(lambda: not any(map(is_alive, children)), timeout_seconds=6)
                surviving_children = list(filter(is_alive, children))
    for child in surviving_children:
        child.kill()
    return SimpleNamespace(
        announcements=announcements,
        deployments=deployments,
        failure_line=failure_line,
        turnout_pct=served.project.turnout_pct,
        children=children,
        surviving_children=surviving_children,
    )


def test_restarted_serve_refreshes_at_once(second_session):
    assert "503" in second_session.failure_line
    assert second_session.turnout_pct == 51


def test_restarted_serve_has_active_schedules(second_session):
    assert re.search(r"next run 20\d\d-02-2[89]", second_session.announcements)
    schedules = [entry for deployment in second_session.deployments for entry in deployment["schedules"]]
    assert [entry["active"] for entry in schedules] == [True, True]


def test_server_and_engine_exit_with_killed_serve(second_session):
    assert len(second_session.children) >= 2
    assert second_session.surviving_children == []
