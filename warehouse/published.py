"""The read-only client of a published warehouse."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb

from pollhouse.errors import QueryError, WarehouseBusyError, WarehouseError
from pollhouse.warehouse.connection import Record, build_parquet_scan, connect, fetch_frame
from pollhouse.warehouse.migrations import FORMAT_VERSION, MIN_COMPLETE_FORMAT_VERSION, migrate_connection
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, StrPath, Workspace

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

SYNTHETIC_NOTICE = "SYNTHETIC DATA: this warehouse was built from a generated sample."
_FETCH_ROW_COUNT = 10_000


class Warehouse:
    """A read-only connection to a warehouse. While it is open, no other process can write to the file."""

    def __init__(self, path: StrPath = DEFAULT_WAREHOUSE) -> None:
        self.path = Path(path).expanduser()
        if not self.path.exists():
            raise WarehouseError(
                f"There is no warehouse at {self.path}. Build one with `pollhouse refresh`, "
                "or name another with --warehouse."
            )
        try:
            self.connection = connect(self.path, read_only=True)
        except duckdb.Error as error:
            raise _build_open_error(self.path, error) from None
        try:
            self.format_version, self.is_synthetic = self._read_marker()
        except WarehouseError:
            self.close()
            raise
        if self.format_version < FORMAT_VERSION:
            migrate_connection(self.connection, self.format_version)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection."""
        self.connection.close()

    @property
    def fingerprint(self) -> str:
        """A hash that is equal for two warehouses with the same rows."""
        (record,) = self.fetch_records("SELECT arg_max(fingerprint, run_id) AS fingerprint FROM meta.runs")
        return str(record["fingerprint"])

    @property
    def upgrade_advice(self) -> str | None:
        """The instruction for adding this release's tables, or None if the warehouse has them."""
        if self.format_version >= MIN_COMPLETE_FORMAT_VERSION:
            return None
        command = "pollhouse refresh --sample" if self.is_synthetic else "pollhouse refresh"
        return f"{self.path} is from an earlier release. Run `{command}` to add the missing tables."

    def require_current_format(self) -> None:
        """Raise `WarehouseError` if the warehouse lacks this release's tables."""
        if self.upgrade_advice:
            raise WarehouseError(self.upgrade_advice)

    def query(self, sql: str, parameters: Sequence[object] = ()) -> pl.DataFrame:
        """Run a query, and return its result as a Polars frame."""
        with self._translate_errors():
            self._attach_staging_tables(sql)
            return fetch_frame(self.connection, sql, parameters)

    def query_pandas(self, sql: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
        """Run a query, and return its result as a pandas frame."""
        with self._translate_errors():
            self._attach_staging_tables(sql)
            frame: pd.DataFrame = self.connection.sql(sql, params=parameters or None).df()
            return frame

    def read(self, table: str) -> pl.DataFrame:
        """Return a whole table, in key order."""
        return self.query(f"FROM {table}")

    def stream_rows(
        self, sql: str, parameters: Sequence[object] = ()
    ) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """Run a query, and return its column names and an iterator of rows. Polars is not imported."""

        def iterate_rows() -> Iterator[tuple[Any, ...]]:
            with self._translate_errors():
                while batch := result.fetchmany(_FETCH_ROW_COUNT):
                    yield from batch

        with self._translate_errors():
            self._attach_staging_tables(sql)
            result = self.connection.execute(sql, parameters)
        if not result:
            raise QueryError("The query is empty.")
        return [column[0] for column in result.description], iterate_rows()

    def fetch_records(self, sql: str, parameters: Sequence[object] = ()) -> list[Record]:
        """Run a query, and return its rows as dictionaries."""
        column_names, rows = self.stream_rows(sql, parameters)
        return [dict(zip(column_names, row, strict=True)) for row in rows]

    def has_table(self, table_name: str) -> bool:
        """Return whether a table or view of this qualified name exists."""
        query = "FROM information_schema.tables WHERE table_schema || '.' || table_name = ?"
        return bool(self.connection.execute(query, [table_name]).fetchall())

    def _attach_staging_tables(self, sql: str) -> None:
        """Create a view over the last run's cached file for each staging table that `sql` reads."""
        # This test spares other queries the parser's start-up.
        if "staging" not in sql.lower():
            return
        from pollhouse.sql.parsing import find_input_tables

        query = "SELECT node, file FROM meta.nodes WHERE node LIKE 'staging.%' AND list_contains(?, node)"
        for table_name, file_name in self.connection.execute(query, [find_input_tables(sql)]).fetchall():
            path = Workspace(self.path).store_directory / file_name
            if not path.exists():
                raise QueryError(f"{table_name} is not in the cache. Run `pollhouse refresh` to rebuild it.")
            self.connection.execute("ATTACH IF NOT EXISTS ':memory:' AS staging (READ_WRITE)")
            self.connection.execute(f"CREATE OR REPLACE VIEW {table_name} AS FROM {build_parquet_scan(path)}")

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise QueryError(f"{error}\n{self.upgrade_advice or ''}".rstrip()) from None
        except (duckdb.Error, RuntimeError) as error:
            # DuckDB reports Ctrl-C as InterruptException, or as a RuntimeError with only this text.
            if isinstance(error, duckdb.InterruptException) or error.args == ("Query interrupted",):
                raise KeyboardInterrupt from None
            raise QueryError(str(error)) from None

    def _read_marker(self) -> tuple[int, bool]:
        """Return the format version, and whether the data are synthetic."""
        query = "SELECT format_version, is_synthetic FROM meta.warehouse"
        try:
            ((format_version, is_synthetic),) = self.connection.execute(query).fetchall()
        except duckdb.Error, ValueError:
            raise WarehouseError(f"{self.path} is not a pollhouse warehouse. It was not modified.") from None
        if format_version > FORMAT_VERSION:
            raise WarehouseError(
                f"{self.path} has format_version={format_version}, and this release supports up to "
                f"{FORMAT_VERSION}. Upgrade pollhouse. The file was not modified."
            )
        return format_version, is_synthetic


def _build_open_error(path: Path, error: duckdb.Error) -> WarehouseError:
    # DuckDB raises IOException for every failure to open, and reports a lock conflict only in the text.
    if lock_holder := re.search(r"Conflicting lock is held in (.*?\(PID \d+\))", str(error)):
        return WarehouseBusyError(
            f"{path} is open for writing in {lock_holder[1]}. Close it there, or reopen it read-only."
        )
    return WarehouseError(f"{path} cannot be opened as a pollhouse warehouse. It was not modified. {error}")
