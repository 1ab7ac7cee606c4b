"""The last nodes, which publish the warehouse and write its report."""

from collections.abc import Mapping, Sequence

from prefect import get_run_logger

from pollhouse import sql
from pollhouse.pipeline.publication import publish_content
from pollhouse.report import write_report
from pollhouse.tasks.base import TaskContext, declare_uncached_task
from pollhouse.warehouse.assemble import WarehouseContent
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.snapshot import Snapshot
from pollhouse.warehouse.store import StoredTables


@declare_uncached_task("publish")
def publish_warehouse(
    context: TaskContext,
    tables: Sequence[sql.Table],
    results: Mapping[str, StoredTables],
    published_snapshot: Snapshot,
    alert_subjects: Sequence[str],
) -> list[str]:
    """Assemble the warehouse from `results` and swap it in. Return notes for the user."""
    rows = {table_name: result.tables[table_name] for table_name, result in results.items()}
    content = WarehouseContent(tables, rows, context.run.is_synthetic)
    notes = publish_content(context.run, content, published_snapshot, alert_subjects)
    get_run_logger().info("Published %d tables in %s.", len(tables), context.run.workspace.warehouse_path)
    return notes


@declare_uncached_task("report")
def publish_report(context: TaskContext) -> None:
    """Write the report of the published warehouse."""
    workspace = context.run.workspace
    with Warehouse(workspace.warehouse_path) as warehouse:
        write_report(warehouse, workspace.report_path)
    get_run_logger().info("Wrote %s.", workspace.report_path)
