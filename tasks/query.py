"""The nodes that run SQL."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from prefect import get_run_logger

from pollhouse import sql
from pollhouse.tasks.base import TaskContext, declare_cached_task, declare_uncached_task
from pollhouse.warehouse import custom_queries, executor
from pollhouse.warehouse.store import StoredRows, StoredTables


@declare_cached_task("query")
def run_query(
    context: TaskContext, table_name: str, query: str, inputs: Mapping[str, StoredTables]
) -> StoredTables:
    """Build a built-in table from its query."""
    input_rows = {name: result.tables[name] for name, result in inputs.items()}
    return log_result(executor.run_query(context.store, table_name, query, input_rows))


@declare_cached_task("stack")
def stack_rows(
    context: TaskContext, table: sql.Table, parts: Sequence[tuple[StoredTables, str]]
) -> StoredTables:
    """Build `table` from several nodes' rows of it, each filtered by a SQL condition."""
    part_rows = [(result.tables[table.name], condition) for result, condition in parts]
    return log_result({table.name: executor.stack_rows(context.store, table, part_rows)})


@declare_uncached_task("recover")
def recover_rows(context: TaskContext, warehouse_path: Path, conditions: Mapping[str, str]) -> StoredTables:
    """Copy rows that no file can provide again out of an earlier warehouse.

    A custom table is copied whole, whatever its condition.
    """
    custom_names = [name for name in conditions if sql.get_schema(name) == "custom"]
    built_in_conditions = {name: conditions[name] for name in conditions if name not in custom_names}
    tables = executor.recover_rows(context.store, warehouse_path, built_in_conditions)
    for name in custom_names:
        if rows := custom_queries.recover_custom_rows(context.store, warehouse_path, name):
            tables[name] = rows
    return log_result(tables)


def log_result(tables: dict[str, StoredRows]) -> StoredTables:
    """Log the row count of each of `tables`, and return them as a node's result."""
    for table_name, rows in tables.items():
        get_run_logger().info("%s has %s rows.", table_name, f"{rows.row_count:,}")
    return StoredTables(tables)
