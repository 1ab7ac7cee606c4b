"""The node that validates a source's rows, or a table."""

from collections.abc import Sequence

from prefect import get_run_logger

from pollhouse.expectations.suites import Suite
from pollhouse.pipeline.validation import validate_tables
from pollhouse.tasks.base import TaskContext, declare_cached_task
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.store import StoredTables


@declare_cached_task("validate")
def validate_rows(
    context: TaskContext, result: StoredTables, suites: Sequence[Suite], source_name: str | None
) -> list[Record]:
    """Run each suite on its table in `result`, and return the rows of meta.checks."""
    docs_directory = context.run.workspace.data_docs_directory
    checks = validate_tables(context.store, result, suites, source_name, docs_directory)
    get_run_logger().info("%d expectations passed.", len(checks))
    return checks
