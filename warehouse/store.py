"""The Parquet files that the graph's nodes exchange, each named by the SHA-256 of its bytes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from uuid import uuid4

import polars as pl

from pollhouse import sql
from pollhouse.fingerprints import hash_file
from pollhouse.warehouse.connection import Connection, build_parquet_scan, connect, quote_literal

# Equal rows give equal bytes only if they are written in equal batches.
_BATCH_ROW_COUNT = 100_000
# Above this limit, running queries spill to disk.
_MEMORY_LIMIT = "3GB"
_POLARS_TYPES = {
    "VARCHAR": pl.String,
    "BOOLEAN": pl.Boolean,
    "INTEGER": pl.Int32,
    "BIGINT": pl.Int64,
    "DOUBLE": pl.Float64,
    "TIMESTAMP": pl.Datetime,
}


@dataclass(frozen=True)
class StoredRows:
    """A reference to one Parquet file in a `Store`."""

    file_name: str
    row_count: int


@dataclass(frozen=True)
class StoredTables:
    """The result of a node: its rows, by table name."""

    tables: dict[str, StoredRows]


@dataclass(frozen=True)
class Store:
    """A directory of content-addressed Parquet files."""

    directory: Path

    def build_scan(self, rows: StoredRows) -> str:
        """Return a SQL relation that reads `rows`."""
        return build_parquet_scan(self.directory / rows.file_name)

    def read_frame(self, rows: StoredRows) -> pl.DataFrame:
        """Return `rows` as a frame."""
        return pl.read_parquet(self.directory / rows.file_name, glob=False)

    def write_frame(self, frame: pl.DataFrame) -> StoredRows:
        """Store a frame."""
        return StoredRows(self._add_file(frame.rechunk().write_parquet), frame.height)

    def write_records(self, table: sql.Table, records: Sequence[Mapping[str, object]]) -> StoredRows:
        """Store `records` in the columns and types of `table`. A missing key is null."""
        schema = {column.name: _POLARS_TYPES[column.type] for column in table.columns}
        rows = [[record.get(name) for name in schema] for record in records]
        return self.write_frame(pl.DataFrame(rows, schema, orient="row"))

    def write_query(self, connection: Connection, query: str) -> StoredRows:
        """Run `query`, and store its result."""
        from pyarrow import parquet

        batches = connection.sql(query).to_arrow_reader(_BATCH_ROW_COUNT)
        batch_sizes = []

        def write_batches(path: Path) -> None:
            with parquet.ParquetWriter(path, batches.schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
                    batch_sizes.append(batch.num_rows)

        file_name = self._add_file(write_batches)
        return StoredRows(file_name, sum(batch_sizes))

    @contextmanager
    def open_database(
        self, tables: Mapping[str, StoredRows] | None = None, *, is_isolated: bool = False
    ) -> Iterator[Connection]:
        """Open a private in-memory database with a view of each of `tables`.

        Starting DuckDB takes longer than most queries do, so callers share one engine and its memory limit.
        A caller that changes the engine's settings or attaches a file must pass `is_isolated`.
        """
        database_name = f"node_{uuid4().hex}"
        with self._start_engine() if is_isolated else self._shared_engine.cursor() as connection:
            connection.execute(f"ATTACH ':memory:' AS {database_name}; USE {database_name}")
            try:
                for table_name, rows in (tables or {}).items():
                    connection.execute(f"CREATE SCHEMA IF NOT EXISTS {sql.get_schema(table_name)}")
                    connection.execute(f"CREATE VIEW {table_name} AS FROM {self.build_scan(rows)}")
                yield connection
            finally:
                connection.execute(f"USE memory; DETACH {database_name}")

    @cached_property
    def _shared_engine(self) -> Connection:
        return self._start_engine()

    def _start_engine(self) -> Connection:
        engine = connect()
        spill_directory = quote_literal(str(self.directory / uuid4().hex))
        engine.execute(f"SET memory_limit = '{_MEMORY_LIMIT}'; SET temp_directory = {spill_directory}")
        # A file is read once or twice, so caching it would only hold memory that the fits need.
        engine.execute("SET enable_external_file_cache = false")
        return engine

    def _add_file(self, write_file: Callable[[Path], None]) -> str:
        """Write a file under a temporary name, and rename it to its content hash."""
        partial_path = self.directory / f"{uuid4().hex}.partial"
        write_file(partial_path)
        final_path = self.directory / f"{hash_file(partial_path)}.parquet"
        if final_path.exists():
            partial_path.unlink()
        else:
            partial_path.replace(final_path)
        return final_path.name
