"""Choosing what a rollback publishes."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pollhouse import sql
from pollhouse.errors import WarehouseError
from pollhouse.pipeline.run import Run
from pollhouse.warehouse.executor import ALL_ROWS
from pollhouse.warehouse.snapshot import Snapshot, copy_published_warehouse

# These describe the run that publishes, so they are not rolled back.
_RUN_TABLES = {"meta.runs", "meta.tables"}


@dataclass(frozen=True)
class RollbackPlan:
    """The tables to restore, and the rows to recover for them from the file at `previous_path`."""

    published_snapshot: Snapshot
    previous_path: Path
    tables: Sequence[sql.Table]
    conditions: dict[str, str]


def plan_rollback(run: Run) -> RollbackPlan:
    """Copy the previous version, and list its tables. The run must hold the warehouse's lock."""
    workspace = run.workspace
    previous_path = shutil.copyfile(workspace.rollback_path, workspace.scratch_directory / "previous.duckdb")
    previous_snapshot = Snapshot(previous_path)
    if any(
        row["is_synthetic"] != run.is_synthetic for row in previous_snapshot.fetch_records("meta.warehouse")
    ):
        raise WarehouseError("The previous version is the synthetic sample, which never replaces real data.")
    tables = previous_snapshot.load_tables()
    conditions = {
        table.name: ALL_ROWS for table in tables if not table.is_view and table.name not in _RUN_TABLES
    }
    published_snapshot = copy_published_warehouse(workspace, is_synthetic=run.is_synthetic)
    return RollbackPlan(published_snapshot, previous_path, tables, conditions)
