"""The one SQL executor, which `refresh`, `check` and the tests share.

Each function reads Parquet files from a `Store`, runs in a database of its own, and writes new files.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb

from pollhouse import sql
from pollhouse.warehouse import statements
from pollhouse.warehouse.connection import get_column_names, quote_literal
from pollhouse.warehouse.store import Store, StoredRows

# The SQL condition that selects every row.
ALL_ROWS = "true"


def run_query(
    store: Store, table_name: str, query: str, inputs: Mapping[str, StoredRows]
) -> dict[str, StoredRows]:
    """Run a built-in query, and return the rows of `table_name` and any of meta.rejected_rows."""
    with store.open_database(inputs) as connection:
        tables = {table_name: store.write_query(connection, query)}
        relation = store.build_scan(tables[table_name])
        columns = get_column_names(connection, relation)
        if rejection_query := statements.build_rejection_query(table_name, relation, columns):
            tables[statements.REJECTED_ROWS] = store.write_query(connection, rejection_query)
    return tables


def stack_rows(store: Store, table: sql.Table, parts: Sequence[tuple[StoredRows, str]]) -> StoredRows:
    """Concatenate `parts`, each filtered by its SQL condition, in the columns and types of `table`."""
    with store.open_database() as connection:
        subqueries = [statements.build_empty_query(table)]
        for rows, condition in parts:
            relation = f"(FROM {store.build_scan(rows)} WHERE {condition})"
            columns = get_column_names(connection, relation)
            if undeclared_columns := sorted(set(columns) - set(table.column_names)):
                raise ValueError(f"The description of {table.name} lacks the columns {undeclared_columns}.")
            subqueries.append(statements.build_cast_query(table, relation, columns))
        union = f"({' UNION ALL '.join(subqueries)})"
        # The raw tables are the largest, and no query depends on their order.
        query = f"FROM {union}" if table.schema == "raw" else statements.build_sorted_query(union, table.key)
        return store.write_query(connection, query)


def recover_rows(store: Store, warehouse_path: Path, conditions: Mapping[str, str]) -> dict[str, StoredRows]:
    """Copy the rows that meet each table's SQL condition out of an earlier warehouse.

    A table that is missing there is missing from the result.
    """
    tables = {}
    with store.open_database(is_isolated=True) as connection:
        connection.execute(f"ATTACH {quote_literal(str(warehouse_path))} AS earlier (READ_ONLY)")
        for table_name, condition in conditions.items():
            relation = f"(FROM earlier.{table_name} WHERE {condition})"
            try:
                columns = get_column_names(connection, relation)
            except duckdb.CatalogException, duckdb.BinderException:
                continue
            # Columns are matched by name, since another release may have written the file.
            if table := sql.load_tables().get(table_name):
                relation = statements.build_cast_query(table, relation, columns)
            tables[table_name] = store.write_query(connection, f"FROM {relation}")
    return tables
