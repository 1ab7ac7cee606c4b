"""What is logged and reported of a run that dies, is interrupted or fails, before and after the swap."""

import shutil
from contextlib import suppress

import pytest
from typer.testing import CliRunner

from pollhouse.cli import app
from pollhouse.errors import PublishedWithAlertsError, WarehouseError
from pollhouse.pipeline.run import Run
from pollhouse.pipeline.run_log import list_unpublished_runs
from pollhouse.settings import Settings
from pollhouse.warehouse.connection import connect
from pollhouse.warehouse.workspace import Workspace
from tests.factories.warehouse import write_warehouse


@pytest.fixture(scope="module")
def empty_path(tmp_path_factory):
    return write_warehouse(None, tmp_path_factory.mktemp("empty") / "pollhouse.duckdb")


@pytest.fixture
def workspace(empty_path, tmp_path):
    return Workspace(shutil.copy(empty_path, tmp_path))


def create_run(workspace):
    return Run(workspace, "refresh", True, Settings(), [])


def publish_run(run):
    """Add the row that a swap would publish, and return its id."""
    record = run.build_record("published", None)
    with connect(run.workspace.warehouse_path) as connection:
        connection.execute(
            "INSERT INTO meta.runs (run_id, command, started_at, outcome, fingerprint) "
            "VALUES (?, ?, ?, ?, 'a')",
            [record[column] for column in ("run_id", "command", "started_at", "outcome")],
        )
    return record["run_id"]


def simulate_process_death(workspace, *, is_published=False):
    """Leave the files that a killed run leaves."""
    run = create_run(workspace)
    with run.lock_warehouse():
        start_record = workspace.start_record_path.read_bytes()
        if is_published:
            publish_run(run)
    workspace.start_record_path.write_bytes(start_record)


def check_status(workspace):
    return CliRunner().invoke(app, ["status", "--check", "--warehouse", str(workspace.warehouse_path)])


def list_outcomes(workspace):
    return [run["outcome"] for run in list_unpublished_runs(workspace)]


def test_running_run_is_listed_without_alert(workspace):
    with create_run(workspace).lock_warehouse():
        assert list_outcomes(workspace) == ["running"]
        assert check_status(workspace).exit_code == 0


def test_completed_run_leaves_no_record(workspace):
    with create_run(workspace).lock_warehouse():
        pass
    assert list_outcomes(workspace) == []


@pytest.mark.parametrize("has_warehouse", [True, False])
def test_dead_run_fails_status_check(workspace, has_warehouse):
    simulate_process_death(workspace)
    if not has_warehouse:
        workspace.warehouse_path.unlink()
    result = check_status(workspace)
    assert result.exit_code == 3
    assert "process died" in result.output


def test_next_run_saves_dead_run_for_publication(workspace):
    simulate_process_death(workspace)
    with create_run(workspace).lock_warehouse():
        assert [run["outcome"] for run in workspace.load_failed_runs()] == ["failed"]


def test_run_that_died_after_swap_is_partial(workspace):
    simulate_process_death(workspace, is_published=True)
    assert list_outcomes(workspace) == ["partial"]


def test_interrupt_before_swap_is_failure_despite_earlier_publication(workspace):
    publish_run(create_run(workspace))
    with suppress(KeyboardInterrupt), create_run(workspace).lock_warehouse():
        raise KeyboardInterrupt
    assert list_outcomes(workspace) == ["failed"]


def test_interrupt_after_swap_amends_published_row(workspace):
    run = create_run(workspace)
    with pytest.raises(KeyboardInterrupt), run.lock_warehouse():
        run_id = publish_run(run)
        raise KeyboardInterrupt
    (record,) = list_unpublished_runs(workspace)
    assert (record["run_id"], record["outcome"]) == (run_id, "partial")


def test_storage_error_before_swap_says_that_nothing_changed(workspace):
    with pytest.raises(WarehouseError, match="unchanged"), create_run(workspace).lock_warehouse():
        raise OSError("disk full")


def test_storage_error_after_swap_is_alert(workspace):
    run = create_run(workspace)
    with pytest.raises(PublishedWithAlertsError, match=r"is published.*disk full"), run.lock_warehouse():
        publish_run(run)
        raise OSError("disk full")
