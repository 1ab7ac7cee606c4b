"""Building tables on demand in a temporary store, without Prefect."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import polars as pl

from pollhouse import sql
from pollhouse.sql.parsing import find_input_tables
from pollhouse.warehouse import executor, statements
from pollhouse.warehouse.connection import Connection, fetch_frame
from pollhouse.warehouse.store import Store, StoredRows


class TableBuilder:
    """Runs the production queries over rows that the caller supplies.

    A table with appended rows consists of those rows. Any other table is the result of its query, or is
    empty if it has none. Each table is built on first use, and again after rows are appended.
    """

    def __init__(self) -> None:
        self._directory = TemporaryDirectory(prefix="pollhouse-")
        self._store = Store(Path(self._directory.name))
        self._appended_rows: dict[str, list[StoredRows]] = {}
        self._results: dict[str, dict[str, StoredRows]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Delete the temporary store."""
        self._directory.cleanup()

    def append_rows(self, table_name: str, rows: pl.DataFrame) -> None:
        """Append `rows` to a published table. A missing column is null, and computed columns are filled."""
        self._appended_rows.setdefault(table_name, []).append(self._store.write_frame(rows))
        self._results.clear()

    def append_records(self, table_name: str, records: Sequence[Mapping[str, object]]) -> None:
        """Append rows that are given as mappings."""
        self.append_rows(table_name, pl.DataFrame(records, infer_schema_length=None))

    def load_source(self, source_name: str, tables: Mapping[str, pl.DataFrame]) -> None:
        """Append the raw tables that a reader returned for one source."""
        for table_name, rows in tables.items():
            self.append_rows(table_name, rows.with_columns(source=pl.lit(source_name)))

    def read_table(self, table_name: str) -> pl.DataFrame:
        """Return a whole table. Every table outside `raw` is in key order."""
        return self._store.read_frame(self._build_table(table_name))

    def query(self, query: str, parameters: Sequence[object] = ()) -> pl.DataFrame:
        """Build the tables that `query` reads, and return its result."""
        with self.connect(*find_input_tables(query)) as connection:
            return fetch_frame(connection, query, parameters)

    @contextmanager
    def connect(self, *table_names: str) -> Iterator[Connection]:
        """Build the tables, and open a database that has a view of each.

        meta.rejected_rows has the rejections of the staging tables that are built by then.
        """
        ordered_names = sorted(table_names, key=lambda name: name == statements.REJECTED_ROWS)
        with self._store.open_database(
            {name: self._build_table(name) for name in ordered_names}
        ) as connection:
            yield connection

    def _build_table(self, table_name: str) -> StoredRows:
        if table_name == statements.REJECTED_ROWS:
            return self._stack_rows(table_name)
        if table_name not in self._results:
            if table_name in sql.load_queries() and table_name not in self._appended_rows:
                self._results[table_name] = self._run_query(
                    table_name, statements.build_table_query(table_name), {}
                )
            else:
                self._results[table_name] = {table_name: self._stack_rows(table_name)}
        return self._results[table_name][table_name]

    def _stack_rows(self, table_name: str) -> StoredRows:
        table = sql.load_tables()[table_name]
        parts = self._appended_rows.get(table_name, []) + [
            tables[table_name] for tables in self._results.values() if table_name in tables
        ]
        rows = executor.stack_rows(self._store, table, [(part, executor.ALL_ROWS) for part in parts])
        if not table.computed_columns:
            return rows
        query = statements.build_sorted_query(statements.add_computed_columns(table, table_name), table.key)
        return self._run_query(table_name, query, {table_name: rows})[table_name]

    def _run_query(
        self, table_name: str, query: str, inputs: Mapping[str, StoredRows]
    ) -> dict[str, StoredRows]:
        all_inputs = {name: inputs.get(name) or self._build_table(name) for name in find_input_tables(query)}
        return executor.run_query(self._store, table_name, query, all_inputs)
