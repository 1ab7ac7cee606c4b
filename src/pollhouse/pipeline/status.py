"""The state of a warehouse and of the runs that have not published since."""

from collections.abc import Sequence
from dataclasses import dataclass

from pollhouse.pipeline.monitoring import list_time_alerts
from pollhouse.pipeline.summary import list_alerts
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace

_MAX_RUN_COUNT = 5
_RUN_COLUMNS = ("started_at", "command", "outcome", "seconds", "message")
_SOURCES = """
    SELECT source, status,
        (SELECT sum(row_count) FROM meta.partitions WHERE partitions.source = sources.source) AS rows,
        loaded_at::DATE AS loaded, checked_at::DATE AS checked, note
    FROM meta.sources ORDER BY status = 'skipped', source
"""
_FAILED_CHECKS = "FROM meta.checks WHERE NOT is_passed AND failed_run_id IS NULL ORDER BY ALL"
_CHANGED_TABLES = """
    SELECT table_name, previous_row_count AS rows_before, row_count AS rows_now
    FROM meta.tables WHERE is_changed ORDER BY table_name
"""
_ABSENT_FITS = "SELECT fit, absent_reason AS reason FROM meta.fits WHERE reason IS NOT NULL ORDER BY fit"
_REJECTED_ROWS = """
    SELECT sum(coalesce(row_count, 1)) AS rows, reason FROM meta.rejected_rows
    GROUP BY reason ORDER BY rows DESC, reason LIMIT 20
"""


@dataclass(frozen=True)
class Section:
    """One table of `pollhouse status`."""

    title: str
    records: Sequence[Record]

    @property
    def column_names(self) -> list[str]:
        return list(self.records[0]) if self.records else []

    @property
    def rows(self) -> list[list[object]]:
        return [list(record.values()) for record in self.records]


def list_failed_runs(unpublished_runs: Sequence[Record]) -> list[Record]:
    """Return the runs that have ended, omitting one that is still running."""
    return [run for run in unpublished_runs if run["outcome"] != "running"]


def list_current_alerts(
    warehouse: Warehouse, workspace: Workspace, unpublished_runs: Sequence[Record]
) -> list[str]:
    """Return the published alerts, the cause of the last failed run since, and what is overdue."""
    failed_runs = list_failed_runs(unpublished_runs)
    alerts = list_alerts(warehouse)
    alerts += [f"The last {run['command']}: {run['message']}" for run in failed_runs[-1:]]
    return alerts + list_time_alerts(warehouse, workspace, _merge_runs(warehouse, failed_runs))


def build_sections(
    warehouse: Warehouse, workspace: Workspace, unpublished_runs: Sequence[Record]
) -> dict[str, Section]:
    """Return the sections, by their keys in the JSON output."""
    alerts = [{"message": message} for message in list_current_alerts(warehouse, workspace, unpublished_runs)]
    recent_runs = _merge_runs(warehouse, unpublished_runs)[-_MAX_RUN_COUNT:]
    runs = [{column: run[column] for column in _RUN_COLUMNS} for run in recent_runs]
    checks = warehouse.fetch_records(_FAILED_CHECKS)
    for run in list_failed_runs(unpublished_runs)[-1:]:
        checks += [check for check in run.get("checks", ()) if not check["is_passed"]]
    check_template = "{table_name} {expectation} {arguments} found {observed}"
    check_notes = [{"source": check["source"], "note": check_template.format(**check)} for check in checks]
    return {
        "needs_a_person": Section("Alerts", alerts),
        "runs": Section("Runs", runs),
        "sources": Section("Sources", warehouse.fetch_records(_SOURCES)),
        "failed_checks": Section("Failed checks", check_notes),
        "changed_by_the_last_run": Section(
            "Changed by the last run", warehouse.fetch_records(_CHANGED_TABLES)
        ),
        "fits_without_a_result": Section("Fits without a result", warehouse.fetch_records(_ABSENT_FITS)),
        "rows_set_aside": Section("Rejected rows", warehouse.fetch_records(_REJECTED_ROWS)),
    }


def _merge_runs(warehouse: Warehouse, unpublished_runs: Sequence[Record]) -> list[Record]:
    """Return every run once, oldest first. An unpublished row replaces a published one with its id."""
    published_runs = warehouse.fetch_records("FROM meta.runs ORDER BY run_id")
    runs_by_id = {run["run_id"]: run for run in (*published_runs, *unpublished_runs)}
    return list(runs_by_id.values())
