"""Opening DuckDB with the project's settings, and quoting values for SQL."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import duckdb

if TYPE_CHECKING:
    import polars as pl

Connection = duckdb.DuckDBPyConnection
# A row, by column name.
type Record = dict[str, Any]


class TableContent(NamedTuple):
    """The columns of meta.tables that identify a table's rows. An empty table has no hash."""

    row_count: int
    content_hash: str | None


def connect(path: Path | None = None, *, read_only: bool = False) -> Connection:
    """Open the database file at `path`, or an in-memory database."""
    return duckdb.connect(
        str(path) if path else ":memory:",
        read_only=read_only,
        config={
            # DuckDB would otherwise download extensions on demand.
            "autoinstall_known_extensions": False,
            # Any DuckDB client from 1.0 can open the file.
            "storage_compatibility_version": "v1.0.0",
        },
    )


def fetch_frame(connection: Connection, query: str, parameters: Sequence[object] = ()) -> pl.DataFrame:
    """Run `query`, and return its result as a Polars frame."""
    frame: pl.DataFrame = connection.sql(query, params=parameters or None).pl()
    return frame


def get_column_names(connection: Connection, relation: str) -> list[str]:
    """Return the column names of a table, a table function or a subquery in parentheses."""
    return connection.sql(f"FROM {relation}").columns


def compute_table_content(connection: Connection, table_name: str) -> TableContent | None:
    """Return the row count and an order-independent hash of a table, or None if it is missing or unreadable.

    The hash is the sum of the MD5 of each row's text. DuckDB's own `hash` changes between its versions.
    """
    row_text = "concat_ws(chr(31), UNPACK(coalesce(COLUMNS(*)::VARCHAR, chr(0))))"
    # The lower 64 bits are summed, so that the sum cannot overflow.
    query = (
        f"SELECT count(*), sum((md5_number({row_text}) & {2**64 - 1})::UBIGINT)::VARCHAR FROM {table_name}"
    )
    try:
        ((row_count, content_hash),) = connection.sql(query).fetchall()
    except duckdb.CatalogException, duckdb.IOException:
        return None
    return TableContent(row_count, content_hash)


def quote_identifier(name: str) -> str:
    """Return `name` as a quoted SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def quote_literal(text: str) -> str:
    """Return `text` as a SQL string literal, for statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def build_parquet_scan(path: Path) -> str:
    """Return a SQL relation that reads exactly the Parquet file at `path`."""
    pattern = quote_literal(glob.escape(str(path)))
    return f"read_parquet({pattern}, hive_partitioning = false)"
