"""The pipeline's own rules for loading and publishing sources, run in one thread without Prefect.

Only the raw tables that users add to, and `meta`, are published. No suite or query runs.
"""

from contextlib import contextmanager

import polars as pl

from pollhouse import sql
from pollhouse.pipeline.alerts import find_source_alerts
from pollhouse.pipeline.cache import prune_cache, repair_cache
from pollhouse.pipeline.publication import (
    RefreshLog,
    build_meta_records,
    build_source_records,
    publish_content,
)
from pollhouse.pipeline.refresh_plan import plan_refresh
from pollhouse.pipeline.request import Request
from pollhouse.pipeline.rollback import plan_rollback
from pollhouse.pipeline.run import start_run
from pollhouse.pipeline.source_load import load_source, merge_retained_conditions
from pollhouse.pipeline.source_rows import store_source_rows
from pollhouse.sources.fetching.cache import DownloadCache
from pollhouse.sources.fetching.fetch import fetch_location
from pollhouse.warehouse import executor
from pollhouse.warehouse.assemble import WarehouseContent
from pollhouse.warehouse.statements import REJECTED_ROWS
from pollhouse.warehouse.store import Store

_RAW_TABLES = ("raw.poll_answers", "raw.results", "raw.respondents")
_META_TABLES = ("alerts", "dropped_rows", "partitions", "runs", "sources", "tables", "warehouse")
_TABLES = [sql.load_tables()[name] for name in (*_RAW_TABLES, *(f"meta.{name}" for name in _META_TABLES))]
_read_cache = {}


class _InlineLoader:
    def __init__(self, run, store, plan, mirror):
        self._run = run
        self._store = store
        self._plan = plan
        self._mirror = mirror

    def fetch_file(self, location):
        cache = DownloadCache(self._run.workspace.download_directory)
        return fetch_location(location, self._plan.source.kind, cache, self._run.settings, self._mirror)

    def read_file(self, file):
        # Like the `read` task, this is cached by content. The cache outlives a deleted store.
        key = (self._plan.source.name, file.sha256)
        if key not in _read_cache:
            rows = store_source_rows(self._store, self._plan.reader_source, file.path, file.sha256)
            paths = [self._store.directory / stored.file_name for stored in rows.tables.values()]
            _read_cache[key] = rows, {path.name: path.read_bytes() for path in paths}
        rows, contents = _read_cache[key]
        for file_name, content in contents.items():
            (self._store.directory / file_name).write_bytes(content)
        return rows, []


def run_refresh(workspace, **parameters):
    """Run a refresh or a backfill, and return its alerts by subject."""
    request = Request(warehouse=workspace.warehouse_path, **parameters)
    with _open_run(workspace, request.command) as (run, store):
        plan = plan_refresh(request, run)
        loads = [
            load_source(load, _InlineLoader(run, store, load, plan.mirror), store) for load in plan.loads
        ]
        for load in loads:
            if load.plan.is_just_added:
                load.raise_if_unusable()
        rows = _stack_raw_tables(store, plan, loads)
        alerts = find_source_alerts(
            plan, loads, pl.DataFrame(schema={"source": pl.String, "is_refusal": pl.Boolean})
        )
        records = {
            **build_source_records(run, plan, loads),
            **build_meta_records(run, plan, RefreshLog(loads, [], [], alerts)),
        }
        rows |= {
            table.name: store.write_records(table, records[table.name])
            for table in _TABLES
            if table.name in records
        }
        publish_content(
            run, WarehouseContent(_TABLES, rows, is_synthetic=False), plan.published_snapshot, list(alerts)
        )
        prune_cache(workspace, plan.published_snapshot, [load.file.sha256 for load in loads if load.file])
    return alerts


def run_rollback(workspace):
    with _open_run(workspace, "rollback") as (run, store):
        plan = plan_rollback(run)
        rows = executor.recover_rows(store, plan.previous_path, plan.conditions)
        publish_content(
            run, WarehouseContent(plan.tables, rows, is_synthetic=False), plan.published_snapshot, []
        )


@contextmanager
def _open_run(workspace, command):
    run = start_run(workspace, command, is_synthetic=False)
    with run.lock_warehouse():
        repair_cache(workspace)
        yield run, Store(workspace.store_directory)


def _stack_raw_tables(store, plan, loads):
    parts = {name: [] for name in (*_RAW_TABLES, REJECTED_ROWS)}
    for load in loads:
        for name, condition in load.build_incoming_conditions().items():
            parts[name].append((load.accepted.rows.tables[name], condition))
    if conditions := merge_retained_conditions(loads):
        for name, rows in executor.recover_rows(store, plan.previous_build.path, conditions).items():
            parts[name].append((rows, executor.ALL_ROWS))
    return {
        name: executor.stack_rows(store, sql.load_tables()[name], parts[name])
        for name in _RAW_TABLES
        if parts[name]
    }
