"""The sample through the whole flow: what is recomputed, and that the order of runs does not matter."""

import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import distributed
import psutil
import pytest

from pollhouse.flows import publication
from pollhouse.pipeline.fitting import FitRunner
from tests.processes import (
    POLLHOUSE,
    build_environment_without_prefect,
    find_free_port,
    start_process,
    wait_until,
)

DERIVED_TABLE_HASHES = """
    SELECT table_name, row_count, content_hash FROM meta.tables
    WHERE content_hash IS NOT NULL AND table_name NOT LIKE 'raw.%'
"""
COMPUTED_FITS = "SELECT fit FROM meta.fits WHERE NOT is_reused"
ROWS_OF_2026 = {
    "accuracy": "FROM marts.poll_accuracy WHERE cycle = 2026",
    "bias": "FROM marts.bias_summary WHERE cycle = 2026",
    "correlation": "FROM marts.correlation_backtest WHERE race_id LIKE '2026%'",
    "forecast": "FROM marts.forecast_backtest WHERE race_id LIKE '2026%'",
}


def delete_cached_fits(project, model_name, fit_count):
    """Delete the cached results of a family's cheapest fits, and return their names."""
    cpu_seconds_by_fit = dict(
        project.fetch_rows(f"""
            SELECT fit, cpu_seconds FROM meta.fits WHERE fit LIKE '{model_name}/%' AND absent_reason IS NULL
            ORDER BY cpu_seconds LIMIT {fit_count}
        """)
    )
    for result_path in project.workspace.result_directory.iterdir():
        text = result_path.read_text().replace("\\", "").replace(" ", "")
        if any(f'"cpu_seconds":{seconds}' in text for seconds in cpu_seconds_by_fit.values()):
            result_path.unlink()
    return set(cpu_seconds_by_fit)


def fill_template(path):
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        for index, row in enumerate(rows):
            dem_lead = index // 2 % 7 if row["party"] == "DEM" else 0
            writer.writerow(row | {"pct": 47 + dem_lead})


def test_unchanged_refresh_plans_no_fit(sample_project, monkeypatch):
    expected_hashes = sample_project.fetch_rows(DERIVED_TABLE_HASHES)
    monkeypatch.setattr(FitRunner, "plan_fits", None)
    sample_project.refresh(sample=True)
    assert sample_project.fetch_rows(DERIVED_TABLE_HASHES) == expected_hashes
    assert sample_project.fetch_column("SELECT DISTINCT status FROM meta.sources") == ["unchanged"]
    assert sample_project.fetch_column(COMPUTED_FITS) == []


@pytest.fixture(scope="module")
def new_election(create_sample_project):
    """Return the sample after its template for 2026 was filled in and added, and that run's summary."""
    project = create_sample_project()
    assert [name for name, query in ROWS_OF_2026.items() if project.fetch_rows(query)] == []
    template_path = project.workspace.inbox_directory / "synthetic-results-2026.csv"
    fill_template(template_path)
    return project, project.refresh(sample=True, add=[f"results={template_path}"])


@pytest.mark.parametrize("name", ROWS_OF_2026)
def test_added_results_reach_each_mart(new_election, name):
    project, _ = new_election
    assert project.fetch_rows(ROWS_OF_2026[name])


def test_added_results_are_not_awaited(new_election):
    _, summary = new_election
    assert "awaited" not in summary


def test_added_results_do_not_retrain_likely_voters(new_election):
    project, _ = new_election
    model_names = {name.partition("/")[0] for name in project.fetch_column(COMPUTED_FITS)}
    assert model_names == {"poll_bias", "forecast", "margin", "pollsters"}


def test_backfills_in_any_order_match_one_refresh(sample_project, monkeypatch):
    project = sample_project
    expected_hashes = project.fetch_rows(DERIVED_TABLE_HASHES)
    project.warehouse_path.unlink()
    # The last backfill reuses the full refresh's fits only if its inputs are the same.
    monkeypatch.setattr(publication, "prune_cache", lambda *_: None)
    monkeypatch.setenv("POLLHOUSE_MODELS", "[]")
    project.refresh(sample=True, cycles=list(range(2016, 2040)))
    assert project.fetch_value("SELECT min(cycle) FROM marts.poll_errors") == 2016
    later_rows = project.fetch_rows("FROM raw.poll_answers ORDER BY ALL")

    project.refresh(sample=True, cycles=list(range(1900, 2008)))
    assert project.fetch_rows("FROM raw.poll_answers WHERE cycle >= 2016 ORDER BY ALL") == later_rows
    assert project.fetch_value("SELECT count(*) FROM core.polls WHERE left(race_id, 4) = '2012'") == 0

    monkeypatch.delenv("POLLHOUSE_MODELS")
    project.refresh(sample=True, cycles=list(range(2008, 2019)))
    assert project.fetch_rows(DERIVED_TABLE_HASHES) == expected_hashes
    assert project.fetch_column(COMPUTED_FITS) == []


def test_interrupted_refresh_resumes_on_dask_with_identical_tables(sample_project, monkeypatch):
    project = sample_project
    expected_hashes = project.fetch_rows(DERIVED_TABLE_HASHES)
    deleted_fits = set()
    for model_name in ("likely_voters", "poll_bias", "forecast"):
        deleted_fits |= delete_cached_fits(project, model_name, 2)
    project.warehouse_path.unlink()

    dask = Path(sys.executable).with_name("dask")
    address = f"tcp://127.0.0.1:{find_free_port()}"
    no_dashboard = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    worker_command = (
        dask,
        "worker",
        address,
        "--host",
        "127.0.0.1",
        "--nthreads",
        1,
        "--no-nanny",
        *no_dashboard,
    )
    with (
        start_process(dask, "scheduler", "--host", address, *no_dashboard),
        start_process(*worker_command),
        start_process(*worker_command),
        distributed.Client(address, timeout=120, set_as_default=False) as client,
    ):
        wait_until(lambda: len(client.nthreads()) == 2)
        monkeypatch.setenv("POLLHOUSE_DASK_SCHEDULER", address)
        project.refresh(sample=True)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert set(project.fetch_column(COMPUTED_FITS)) == deleted_fits
    assert project.fetch_rows(DERIVED_TABLE_HASHES) == expected_hashes


def test_real_refresh_retains_no_synthetic_row(sample_project):
    sample_project.write_settings([f"{sample_project.server.url}/polls.csv"])
    sample_project.refresh()
    assert sample_project.fetch_column("SELECT source FROM meta.sources") == ["feed", "turnout"]
    assert sample_project.poll_count == 60
    assert sample_project.fetch_value("SELECT is_synthetic FROM meta.warehouse") is False


def test_single_cycle_backfill_records_why_fits_are_absent(empty_project):
    empty_project.workspace.settings_path.write_text('models = ["poll_bias", "forecast"]\nworkers = 1')
    empty_project.refresh(sample=True, cycles=[2010])
    assert empty_project.fetch_column("SELECT DISTINCT cycle FROM marts.race_bias") == [2010]
    reason = empty_project.fetch_value("SELECT absent_reason FROM meta.fits WHERE fit LIKE '%_2010'")
    assert "needs 2 elections" in reason


def test_interrupt_during_fits_stops_every_process(sample_project):
    project = sample_project
    original_bytes = project.warehouse_path.read_bytes()
    with start_process(
        *POLLHOUSE,
        "refresh",
        "--sample",
        cwd=project.directory,
        env=build_environment_without_prefect(POLLHOUSE_DRAWS="1000000"),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        list_children = psutil.Process(process.pid).children
        workers = wait_until(
            lambda: [child for child in list_children() if "spawn_main" in " ".join(child.cmdline())]
        )
        wait_until(lambda: workers[0].cpu_times().user > 4)
        descendants = list_children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    wait_until(
        lambda: not any(child.is_running() and child.status() != "zombie" for child in descendants), 30
    )
    assert project.warehouse_path.read_bytes() == original_bytes
