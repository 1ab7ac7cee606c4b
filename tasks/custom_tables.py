"""The nodes that build and validate a user's own tables."""

from collections.abc import Mapping
from dataclasses import asdict

from pollhouse.expectations import checkpoint
from pollhouse.expectations.suites import Suite
from pollhouse.tasks.base import TaskContext, declare_cached_task
from pollhouse.tasks.query import log_result
from pollhouse.warehouse import custom_queries
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.custom_rows import build_decoded_query
from pollhouse.warehouse.store import StoredTables


@declare_cached_task("custom query")
def run_custom_query(
    context: TaskContext, table_name: str, query: str, inputs: Mapping[str, StoredTables], nonce: str | None
) -> StoredTables:
    """Build a custom table from its query. `nonce` only changes the cache key."""
    input_rows = {name: result.tables[name] for name, result in inputs.items()}
    return log_result({table_name: custom_queries.run_custom_query(context.store, query, input_rows)})


@declare_cached_task("validate custom table")
def validate_custom_rows(context: TaskContext, result: StoredTables, suite: Suite) -> list[Record]:
    """Run `suite` on a custom table, and return the rows of meta.checks."""
    docs_directory = context.run.workspace.data_docs_directory
    # An internal error of DuckDB invalidates its engine, which must not be the shared one.
    with context.store.open_database(is_isolated=True) as connection:
        query = build_decoded_query(connection, context.store.build_scan(result.tables[suite.table]))
        checks = checkpoint.validate_relation(connection, f"({query})", suite, None, docs_directory)
    checkpoint.require_passed(checks)
    return [asdict(check) for check in checks]
