"""Completing the tables of `meta`, and publishing a run's warehouse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pollhouse import sql
from pollhouse.pipeline import lineage
from pollhouse.pipeline.alerts import Alerts
from pollhouse.pipeline.dropped_rows import describe_removed_partitions
from pollhouse.pipeline.earlier_counts import EARLIER_COUNTS, find_earlier_counts
from pollhouse.pipeline.refresh_plan import RefreshPlan
from pollhouse.pipeline.run import Run
from pollhouse.pipeline.source_load import SourceLoad
from pollhouse.warehouse.assemble import WarehouseContent, assemble_warehouse
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.migrations import FORMAT_VERSION
from pollhouse.warehouse.publish import publish_build
from pollhouse.warehouse.snapshot import Snapshot
from pollhouse.warehouse.store import Store


@dataclass(frozen=True)
class RefreshLog:
    """What the stages of a refresh report, besides their tables."""

    loads: Sequence[SourceLoad]
    table_checks: Sequence[Record]
    fits: Sequence[Record]
    alerts: Alerts


def build_source_records(
    run: Run, plan: RefreshPlan, loads: Sequence[SourceLoad]
) -> Mapping[str, Sequence[Record]]:
    """Return the rows of the `meta` tables that queries can read, by table name."""
    source_records = [load.build_record(run.workspace.root_directory) for load in loads]
    return {
        "meta.sources": source_records,
        "meta.partitions": [record for load in loads for record in load.partition_records],
        EARLIER_COUNTS: find_earlier_counts(plan.previous_build, source_records),
    }


def build_meta_records(run: Run, plan: RefreshPlan, log: RefreshLog) -> Mapping[str, Sequence[Record]]:
    """Return the rows of the other `meta` tables that describe a refresh, by table name."""
    source_checks = [check for load in log.loads for check in load.checks]
    partition_records = [record for load in log.loads for record in load.partition_records]
    edges = lineage.add_source_edges(plan.edges, partition_records)
    return {
        "meta.alerts": [{"subject": subject, "message": message} for subject, message in log.alerts.items()],
        "meta.checks": [
            *source_checks,
            *log.table_checks,
            *_list_blocking_checks(run, plan.published_snapshot),
        ],
        "meta.dropped_rows": _list_dropped_rows(run, plan, log.loads),
        "meta.fits": log.fits,
        "meta.lineage": [{"node": node, "input": name} for node in sorted(edges) for name in edges[node]],
        "meta.warehouse": [{"format_version": FORMAT_VERSION, "is_synthetic": run.is_synthetic}],
    }


def publish_content(
    run: Run, content: WarehouseContent, published_snapshot: Snapshot, alert_subjects: Sequence[str]
) -> list[str]:
    """Add the run log to `content`, assemble the file and swap it in. Return notes for the user."""
    workspace = run.workspace
    run_record = run.build_record(
        "partial" if alert_subjects else "published", ", ".join(alert_subjects) or None
    )
    # A failure after the swap amends the row that its run published.
    records = [*published_snapshot.fetch_records("meta.runs"), *workspace.load_failed_runs(), run_record]
    records_by_id = {record["run_id"]: record for record in records}
    run_log = [
        record | {"started_at": datetime.fromisoformat(str(record["started_at"]))}
        for _, record in sorted(records_by_id.items())
    ]
    run_rows = Store(workspace.store_directory).write_records(sql.load_tables()["meta.runs"], run_log)
    content = replace(content, rows={**content.rows, "meta.runs": run_rows})

    has_new_content = assemble_warehouse(workspace, content, published_snapshot, run_record["run_id"])
    notes = publish_build(workspace, has_new_content=has_new_content)
    workspace.clear_failed_runs()
    return notes


def _list_dropped_rows(run: Run, plan: RefreshPlan, loads: Sequence[SourceLoad]) -> list[Record]:
    """Return the earlier rows of meta.dropped_rows, followed by this run's."""
    source_names = {load.name for load in loads}
    partition_records = plan.previous_build.fetch_records("meta.partitions")
    new_records = describe_removed_partitions(
        record for record in partition_records if record["source"] not in source_names
    )
    new_records += [record for load in loads for record in load.dropped_records]
    earlier_records = plan.previous_build.fetch_records("meta.dropped_rows")
    return earlier_records + [record | {"dropped_at": run.started_at} for record in new_records]


def _list_blocking_checks(run: Run, published_snapshot: Snapshot) -> list[Record]:
    """Return the failed checks that stopped earlier runs, whether or not they are published yet."""
    checks = [check for check in published_snapshot.fetch_records("meta.checks") if check["failed_run_id"]]
    published_run_ids = {check["failed_run_id"] for check in checks}
    for failed_run in run.workspace.load_failed_runs():
        if failed_run["run_id"] not in published_run_ids:
            failed_checks = [check for check in failed_run.get("checks", ()) if not check["is_passed"]]
            checks += [check | {"failed_run_id": failed_run["run_id"]} for check in failed_checks]
    return checks
