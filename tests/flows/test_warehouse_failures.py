"""However a run ends, a complete warehouse is in place, with every object that users created in it."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from itertools import cycle
from pathlib import Path

import duckdb
import psutil
import pytest

from pollhouse.errors import CheckError, PublishedWithAlertsError, WarehouseBusyError, WarehouseError
from pollhouse.expectations import suites
from pollhouse.expectations.suites import Suite
from pollhouse.flows.rollback import rollback
from tests.factories.project import make_polls_csv, make_turnout_csv
from tests.loopback import reserve_closed_port
from tests.processes import open_external_client, run_cli

CREATE_USER_OBJECTS = """
    CREATE SCHEMA analyst;
    CREATE TYPE analyst.mood AS ENUM ('calm', 'tense');
    CREATE SEQUENCE analyst.ids START 7;
    CREATE TABLE analyst.notes (id INTEGER PRIMARY KEY DEFAULT nextval('analyst.ids'), mood analyst.mood);
    INSERT INTO analyst.notes (mood) VALUES ('calm');
    CREATE MACRO analyst.twice(x) AS 2 * x;
    CREATE VIEW doubled AS SELECT analyst.twice(vep_turnout_pct) AS pct FROM core.turnout;
    CREATE TABLE marts.extra AS SELECT 1 AS one;
"""
# Runs a command, and sends itself SIGKILL on reaching the function that the first argument names.
KILL_SCRIPT = """
import importlib, os, sys
from pollhouse.cli import main
module, function = sys.argv.pop(1).rsplit(".", 1)
setattr(importlib.import_module(f"pollhouse.{module}"), function, lambda *_, **__: os.kill(os.getpid(), 9))
main()
"""
TABLE_HASHES = "SELECT table_name, content_hash FROM meta.tables"


def create_user_objects(project):
    with open_external_client(project.warehouse_path, CREATE_USER_OBJECTS):
        pass


def assert_user_objects_exist(project, turnout_pct):
    assert project.fetch_rows("FROM analyst.notes, doubled, marts.extra") == [(7, "calm", 2 * turnout_pct, 1)]
    assert project.fetch_rows("FROM duckdb_tables() WHERE schema_name = 'core' AND comment IS NULL") == []


def test_build_blocked_by_writer_is_published_by_next_run(project):
    path = project.write_file("typed.csv", make_turnout_csv(60))
    with (
        open_external_client(project.warehouse_path, CREATE_USER_OBJECTS) as writer,
        pytest.raises(WarehouseBusyError, match=f"PID {writer.pid}"),
    ):
        project.refresh(add=[f"turnout={path}"])
    assert project.turnout_pct == 50
    assert project.warehouse_path.with_suffix(".duckdb.wal").exists()

    with open_external_client(project.warehouse_path, read_only=True):
        project.refresh()
    assert_user_objects_exist(project, turnout_pct=60)
    assert project.fetch_value("SELECT count(*) FROM meta.sources WHERE status = 'loaded'") == 0
    assert project.fetch_column("SELECT outcome FROM meta.runs") == ["published", "failed", "published"]
    assert project.fetch_value("SELECT is_changed FROM meta.tables WHERE table_name = 'core.turnout'")


@pytest.mark.parametrize(
    ("function_name", "expected_pct"),
    [
        ("flows.refresh.fit_models", 50),
        ("warehouse.publish._swap_file", 50),
        ("warehouse.publish._release_backup", 51),
    ],
)
def test_killed_refresh_loses_nothing(project, function_name, expected_pct):
    create_user_objects(project)
    project.serve_turnout(51)
    process = subprocess.run(
        [sys.executable, "-c", KILL_SCRIPT, function_name, "refresh"], cwd=project.directory
    )
    assert process.returncode == -signal.SIGKILL
    assert project.turnout_pct == expected_pct

    project.refresh()
    assert_user_objects_exist(project, turnout_pct=51)


def test_full_disk_fails_run_without_change(project):
    original_bytes = project.warehouse_path.read_bytes()
    path = project.write_file("large.csv", make_polls_csv(dict.fromkeys(range(2000, 2018, 2), 2000)))
    max_file_size = len(original_bytes) + 1
    process = run_cli(
        "refresh",
        f"--add=polls={path}",
        cwd=project.directory,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, max_file_size)),
    )
    assert process.returncode == 1
    assert "File too large" in process.stderr
    assert "Traceback" not in process.stderr
    assert project.warehouse_path.read_bytes() == original_bytes


def test_concurrent_run_is_rejected(project):
    with project.workspace.acquire_lock():
        process = run_cli("refresh", cwd=project.directory)
    assert process.returncode == 1
    assert "Another run" in process.stderr


def test_table_that_fails_check_is_not_published(project, monkeypatch):
    expectation = {
        "type": "expect_column_max_to_be_between",
        "kwargs": {"column": "vep_turnout_pct", "max_value": 50},
    }
    load_default_suite = suites.load_table_suite

    def load_strict_suite(table_name, *, is_real):
        if table_name == "core.turnout":
            return Suite.from_expectations(table_name, [expectation])
        return load_default_suite(table_name, is_real=is_real)

    monkeypatch.setattr(suites, "load_table_suite", load_strict_suite)
    project.serve_turnout(51)
    with pytest.raises(CheckError, match=r"core\.turnout.*found 51.*See file://"):
        project.refresh()
    assert project.turnout_pct == 50
    assert "found 51" in run_cli("status", cwd=project.directory).stdout.partition("Failed checks")[2]

    project.serve_turnout(49)
    project.refresh()
    query = "SELECT table_name, observed, outcome FROM meta.checks JOIN meta.runs ON failed_run_id = run_id"
    assert project.fetch_rows(query) == [("core.turnout", "51.0", "failed")]


def increment_format_version(path):
    with duckdb.connect(path) as connection:
        connection.execute("UPDATE meta.warehouse SET format_version = format_version + 1")


def replace_with_other_database(path):
    path.unlink()
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE thesis AS SELECT 1")


@pytest.mark.parametrize(
    ("modify_file", "cause"),
    [
        (increment_format_version, "Upgrade pollhouse"),
        (replace_with_other_database, "not a pollhouse warehouse"),
        (lambda path: path.write_text("plain text"), "cannot be opened"),
    ],
)
def test_unrecognized_file_is_not_modified(project, modify_file, cause):
    modify_file(project.warehouse_path)
    original_bytes = project.warehouse_path.read_bytes()
    with pytest.raises(WarehouseError, match=cause):
        project.refresh()
    assert project.warehouse_path.read_bytes() == original_bytes


def test_sample_never_replaces_real_data(project):
    with pytest.raises(WarehouseError, match="real data"):
        project.refresh(sample=True)
    assert project.poll_count == 60


def test_rollback_reverts_one_change_and_preserves_user_objects(project):
    project.serve_turnout(51)
    project.refresh()
    assert project.fetch_column("SELECT table_name FROM meta.tables WHERE is_changed") == [
        "core.turnout",
        "raw.turnout",
    ]
    create_user_objects(project)
    project.refresh()

    rollback(project.warehouse_path)
    assert_user_objects_exist(project, turnout_pct=50)
    rollback(project.warehouse_path)
    assert_user_objects_exist(project, turnout_pct=51)
    assert project.fetch_value("SELECT count(*) FROM meta.runs") == 5


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE core.turnout SET vep_turnout_pct = 99; DROP TABLE core.polls; DROP TABLE raw.poll_answers",
        "UPDATE raw.turnout SET vep_turnout_pct = 99; ALTER TABLE core.turnout ADD COLUMN extra TEXT",
        "DROP TABLE meta.tables; DROP TABLE meta.sources; DROP TABLE meta.runs",
    ],
)
def test_refresh_reverts_edit_to_managed_table(project, edit):
    with duckdb.connect(project.warehouse_path) as connection:
        connection.execute(edit)
    project.refresh()
    assert project.turnout_pct == project.fetch_value("SELECT vep_turnout_pct FROM raw.turnout") == 50
    assert project.poll_count == 60


def test_pending_build_does_not_override_restored_backup(project):
    backup_bytes = project.warehouse_path.read_bytes()
    project.refresh()
    path = project.write_file("typed.csv", make_turnout_csv(60))
    with open_external_client(project.warehouse_path), pytest.raises(WarehouseBusyError):
        project.refresh(add=[f"turnout={path}"])
    project.warehouse_path.write_bytes(backup_bytes)
    project.refresh()
    assert project.turnout_pct == 50


def test_unreachable_prefect_server_is_reported(project):
    with reserve_closed_port() as closed_url:
        environment = os.environ | {"PREFECT_API_URL": f"{closed_url}/api"}
        process = run_cli("refresh", cwd=project.directory, env=environment)
    assert process.returncode == 1
    assert process.stderr.startswith("Error: The Prefect server in PREFECT_API_URL does not respond")


def test_edited_raw_rows_are_restored_from_cache_or_raise_alert(project):
    path = project.write_file("typed.csv", make_turnout_csv(60))
    project.refresh(add=[f"turnout={path}"])
    path.unlink()

    def edit_rows_and_delete(directory):
        with duckdb.connect(project.warehouse_path) as connection:
            connection.execute("UPDATE raw.turnout SET vep_turnout_pct = 70 WHERE source = 'turnout:typed'")
        shutil.rmtree(directory)

    edit_rows_and_delete(project.workspace.download_directory)
    project.refresh()
    assert project.turnout_pct == 60

    edit_rows_and_delete(project.workspace.state_directory)
    with pytest.raises(PublishedWithAlertsError, match=r"EDITED: .*raw.turnout.*turnout:typed"):
        project.refresh()


def truncate_file(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize(
    ("pattern", "damages"), [("tables/*", [truncate_file, Path.unlink]), ("**/*", [truncate_file])]
)
def test_refresh_rebuilds_damaged_cache(project, pattern, damages):
    expected_hashes = project.fetch_rows(TABLE_HASHES)
    paths = sorted(filter(Path.is_file, project.workspace.state_directory.glob(pattern)))
    for path, damage_file in zip(paths, cycle(damages)):
        damage_file(path)
    project.refresh()
    assert project.fetch_rows(TABLE_HASHES) == expected_hashes


def test_no_database_is_open_during_swap(project, monkeypatch):
    replace_path = Path.replace
    open_databases = []

    def record_open_databases(source_path, target_path):
        if target_path == project.warehouse_path:
            open_paths = [Path(file.path) for file in psutil.Process().open_files()]
            open_databases.append([path for path in open_paths if "duckdb" in path.name])
        return replace_path(source_path, target_path)

    create_user_objects(project)
    monkeypatch.setattr(Path, "replace", record_open_databases)
    project.refresh()
    assert open_databases == [[]]


def test_unwritable_report_raises_alert_after_publication(project):
    project.workspace.report_path.write_text("a user's own page")
    project.serve_turnout(51)
    with pytest.raises(PublishedWithAlertsError, match=r"FAILED: the report.*not overwritten"):
        project.refresh()
    assert project.turnout_pct == 51
    assert run_cli("status", "--check", cwd=project.directory).returncode == 3
