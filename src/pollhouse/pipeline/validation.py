"""Validating stored rows against their suites."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import duckdb

from pollhouse import sql
from pollhouse.errors import InputError
from pollhouse.expectations import checkpoint, suites
from pollhouse.expectations.suites import Suite
from pollhouse.sources.catalog import Source
from pollhouse.warehouse.connection import Connection, Record, get_column_names
from pollhouse.warehouse.statements import REJECTED_ROWS, build_cast_query
from pollhouse.warehouse.store import Store, StoredTables


def load_source_suites(source: Source, result: StoredTables) -> list[Suite]:
    """Return the suite for each raw table that a source's reader filled."""
    return [suites.load_source_suite(source, name) for name in result.tables if name != REJECTED_ROWS]


def validate_tables(
    store: Store,
    result: StoredTables,
    table_suites: Sequence[Suite],
    source_name: str | None,
    docs_directory: Path | None = None,
) -> list[Record]:
    """Return the rows of meta.checks for `result`, or raise `CheckError` if any check fails."""
    checks = []
    with store.open_database() as connection:
        for suite in table_suites:
            relation = store.build_scan(result.tables[suite.table])
            if source_name:
                relation = _cast_source_rows(connection, sql.load_tables()[suite.table], relation)
            checks += checkpoint.validate_relation(connection, relation, suite, source_name, docs_directory)
    checkpoint.require_passed(checks)
    return [asdict(check) for check in checks]


def _cast_source_rows(connection: Connection, table: sql.Table, relation: str) -> str:
    """Return a reader's rows in the types of `table`. Raise `InputError` if a value cannot be cast."""
    cast_relation = build_cast_query(table, relation, get_column_names(connection, relation))
    try:
        connection.sql(f"SELECT count(COLUMNS(*)) FROM {cast_relation}").fetchall()
    except duckdb.ConversionException as error:
        raise InputError(f"A value does not fit its column. {error}") from None
    return cast_relation
