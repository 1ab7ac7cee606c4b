"""Running a user's own query, and recovering its rows from an earlier warehouse."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import duckdb
from duckdb.sqltypes import DuckDBPyType

from pollhouse import sql
from pollhouse.errors import QueryError
from pollhouse.sql.parsing import find_input_tables, strip_terminator
from pollhouse.warehouse.connection import (
    Connection,
    compute_table_content,
    connect,
    quote_identifier,
    quote_literal,
)
from pollhouse.warehouse.custom_rows import build_decoded_query, write_custom_rows
from pollhouse.warehouse.store import Store, StoredRows

# DuckDB expands a PIVOT into several statements.
_ROW_RETURNING_STATEMENTS = {duckdb.StatementType.SELECT, duckdb.StatementType.MULTI}
_NESTED_TYPE_IDS = {"list", "array", "struct", "map", "union"}
_DUCKDB_1_0_TYPE_IDS = _NESTED_TYPE_IDS | {
    "tinyint", "smallint", "integer", "bigint", "hugeint", "float", "double", "decimal",
    "utinyint", "usmallint", "uinteger", "ubigint", "uhugeint",
    "null", "boolean", "varchar", "blob", "bit", "uuid", "enum",
    "date", "interval", "time", "time with time zone",
    "timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns", "timestamp with time zone",
}  # fmt: skip


def run_custom_query(store: Store, query: str, inputs: Mapping[str, StoredRows]) -> StoredRows:
    """Run a user's query, which can read only `inputs`. Raise `QueryError` if DuckDB rejects it."""
    with store.open_database(inputs, is_isolated=True) as connection:
        for name, input_rows in inputs.items():
            if sql.get_schema(name) == "custom":
                decoded_query = build_decoded_query(connection, store.build_scan(input_rows))
                connection.execute(f"CREATE OR REPLACE VIEW {name} AS {decoded_query}")
        # The cache key could not cover a file that the query reads.
        connection.execute(f"SET allowed_directories = [{quote_literal(str(store.directory))}]")
        connection.execute("SET enable_external_access = false")
        try:
            result_name = _create_result_table(connection, query)
            _validate_column_types(connection, result_name)
            rows = write_custom_rows(store, connection, result_name)
        except duckdb.PermissionException:
            raise QueryError("A custom query can read the warehouse's tables, but no file.") from None
        except duckdb.CatalogException as error:
            raise QueryError(_describe_catalog_error(error, query, inputs)) from None
        except duckdb.Error as error:
            raise QueryError(str(error)) from None
    _validate_assembly(store, rows)
    return rows


def recover_custom_rows(store: Store, warehouse_path: Path, table_name: str) -> StoredRows | None:
    """Copy a custom table out of an earlier warehouse. Return None if it is missing there."""
    with store.open_database(is_isolated=True) as connection:
        connection.execute(f"ATTACH {quote_literal(str(warehouse_path))} AS earlier (READ_ONLY)")
        try:
            return write_custom_rows(store, connection, f"earlier.{table_name}")
        except duckdb.CatalogException:
            return None


def _create_result_table(connection: Connection, query: str) -> str:
    """Run `query` into a new table, and return its name. DuckDB adds a suffix to a repeated column name."""
    parsed_statements = connection.extract_statements(query)
    if not parsed_statements or parsed_statements[-1].type not in _ROW_RETURNING_STATEMENTS:
        raise QueryError("The last statement must be a query that returns rows, such as a SELECT.")
    table_name = f"result_{uuid4().hex}"
    connection.sql(strip_terminator(query)).to_table(table_name)
    return table_name


def _describe_catalog_error(error: duckdb.Error, query: str, input_names: Collection[str]) -> str:
    missing_names = [name for name in find_input_tables(query) if name not in input_names]
    cause = f"Not available to a custom query: {', '.join(missing_names)}." if missing_names else str(error)
    return (
        f"{cause} A query can read the tables of raw, staging, core and marts, the sources' tables in meta, "
        "and the custom tables that have been built, each as SCHEMA.NAME."
    )


def _validate_column_types(connection: Connection, table_name: str) -> None:
    """Raise `QueryError` for a column of a type that DuckDB 1.0 lacks, since it must open the warehouse."""
    table = connection.table(table_name)
    for name, column_type in zip(table.columns, table.types, strict=True):
        if not _DUCKDB_1_0_TYPE_IDS.issuperset(_iterate_type_ids(column_type)):
            raise QueryError(
                f"Column {quote_identifier(name)} has type {column_type}, which DuckDB 1.0 cannot read. "
                "Cast it to another type, such as VARCHAR."
            )


def _iterate_type_ids(column_type: DuckDBPyType) -> Iterator[str]:
    yield column_type.id
    if column_type.id in _NESTED_TYPE_IDS:
        for _, child in column_type.children:
            if isinstance(child, DuckDBPyType):
                yield from _iterate_type_ids(child)


def _validate_assembly(store: Store, rows: StoredRows) -> None:
    """Write `rows` to a temporary database, so that an error fails this table and not the publication."""
    with (
        TemporaryDirectory(dir=store.directory) as directory,
        connect(Path(directory, "trial.duckdb")) as connection,
    ):
        try:
            query = build_decoded_query(connection, store.build_scan(rows))
            connection.execute(f"CREATE TABLE result AS {query}")
            compute_table_content(connection, "result")
            connection.execute("CHECKPOINT")
        except duckdb.Error as error:
            raise QueryError(f"Its rows cannot be written to the warehouse. {error}") from None
