"""What the webhook and the command report of a run that stops early."""

import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from pollhouse.flows.notifications import notify_webhook
from pollhouse.warehouse.workspace import Workspace
from tests.loopback import Response

# Runs a command, and sends itself the signal in the first argument while the report is being written.
SIGNAL_SCRIPT = """
import os, sys, time
from pollhouse import report
from pollhouse.cli import main
signal_number = int(sys.argv.pop(1))
report.write_report = lambda *_: (os.kill(os.getpid(), signal_number), time.sleep(60))
main()
"""


@pytest.mark.parametrize(
    ("cause", "expected_text"),
    [
        ("<!channel> <http://a.invalid|A & B>", "&lt;!channel&gt; &lt;http://a.invalid|A &amp; B&gt;"),
        ("{{subject}} {{ $HOME }} O'Brien", "{{subject}} {{ $HOME }} O'Brien"),
    ],
)
def test_webhook_shows_source_text_literally(tmp_path, feed_server, cause, expected_text):
    workspace = Workspace(tmp_path / "pollhouse.duckdb")
    workspace.settings_path.write_text(f'webhook = "{feed_server.set_responses("/literal", Response(200))}"')
    notify_webhook(workspace, cause, is_published=False)
    text = json.loads(feed_server.get_requests("/literal")[-1].body)["text"]
    assert text.splitlines()[1] == expected_text


@pytest.fixture(scope="module")
def interrupted_refresh(create_project):
    """Interrupt a refresh after its swap, in a project whose previous run died."""
    project = create_project()
    webhook_url = project.server.set_responses("/dead-run", Response(200))
    project.write_settings([f"{project.server.url}/polls.csv"], settings=f'webhook = "{webhook_url}"')
    (last_run_id,) = project.fetch_column("SELECT run_id FROM meta.runs")
    start_record = {"run_id": f"{last_run_id}1", "command": "refresh", "started_at": "2026-01-01 00:00:00"}
    project.workspace.start_record_path.write_text(json.dumps(start_record))
    command = [sys.executable, "-c", SIGNAL_SCRIPT, str(signal.SIGINT.value), "refresh"]
    process = subprocess.run(command, cwd=project.directory, capture_output=True, text=True)
    return SimpleNamespace(project=project, process=process)


def test_interrupted_refresh_says_that_it_published(interrupted_refresh):
    assert interrupted_refresh.process.returncode == 128 + signal.SIGINT
    assert interrupted_refresh.process.stderr.count("The new warehouse is published") == 1


def test_interrupt_after_swap_is_logged_as_partial(interrupted_refresh):
    (record,) = interrupted_refresh.project.workspace.load_failed_runs()
    assert record["outcome"] == "partial"
    assert "interrupted" in record["message"]


def test_next_refresh_publishes_dead_run(interrupted_refresh):
    query = "SELECT outcome FROM meta.runs WHERE message LIKE '%process died%'"
    assert interrupted_refresh.project.fetch_column(query) == ["failed"]


def test_next_refresh_posts_dead_run_to_webhook(interrupted_refresh):
    first_request, *_ = interrupted_refresh.project.server.get_requests("/dead-run")
    assert "process died" in json.loads(first_request.body)["text"]
