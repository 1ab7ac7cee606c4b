"""Presenting a warehouse of an earlier format as the current one, without writing to its file.

Each table that lacks columns is shadowed by a view in an in-memory database. The next refresh writes the
current format.

| Format | Change |
|---|---|
| 2 | New tables in every schema. An added file's path is relative to the warehouse's directory. |
| 3 | The computed columns of `core`, new columns elsewhere, stable hashes, and no path of an added URL. |
"""

from contextlib import suppress
from typing import TYPE_CHECKING
from uuid import uuid4

import duckdb

from pollhouse.warehouse.connection import Connection, get_column_names, quote_identifier

if TYPE_CHECKING:
    from pollhouse.sql import Table

FORMAT_VERSION = 3
# The `core` and `marts` of earlier formats lack results that only a refresh can compute.
MIN_COMPLETE_FORMAT_VERSION = 2
# Earlier formats stored hashes that depend on the version of DuckDB, so theirs are computed again.
MIN_STABLE_HASH_FORMAT_VERSION = 3

# The steps from each format to the next. `{rows}` is the table before the step, and `{stored}` is the file.
_MIGRATIONS = {
    1: {
        "meta.alerts": """
            SELECT source AS subject, 'FAILED: ' || source || '. ' || note AS message
            FROM {stored}.meta.sources WHERE status = 'failed'
        """,
        # An absolute path to an inbox file would lead from a copy of the directory back to the original.
        "meta.sources": r"""
            SELECT * REPLACE (
                regexp_replace(
                    entry, '"[^"]*/(inbox/(?:polls|results|turnout|respondents|ces)/[^"/]+")', '"\1', 'g'
                ) AS entry
            )
            FROM {rows}
        """,
    },
    2: {
        "meta.sources": """
            SELECT * REPLACE (
                if(is_added AND location LIKE 'http%', regexp_extract(location, '^https?://[^/]+'), location)
                AS location
            )
            FROM {rows}
        """,
    },
}
_STORED_COLUMNS = """
    SELECT schema_name || '.' || table_name, list(column_name) FROM duckdb_columns()
    WHERE database_name = current_database() GROUP BY ALL
"""


def migrate_connection(connection: Connection, format_version: int) -> None:
    """Make the names on a read-only `connection` resolve to the tables of the current format."""
    from pollhouse import sql

    ((database_name,),) = connection.execute("SELECT current_database()").fetchall()
    stored_columns = dict(connection.execute(_STORED_COLUMNS).fetchall())
    stored_database = quote_identifier(database_name)
    # Connections to one file share their attached databases, so each needs a name of its own.
    view_database = f"migrated_{uuid4().hex}"
    connection.execute(f"ATTACH ':memory:' AS {view_database} (READ_WRITE)")

    schemas = ("meta", "core", "marts") if format_version >= MIN_COMPLETE_FORMAT_VERSION else ("meta",)
    search_path = [f"{stored_database}.main"]
    for schema in schemas:
        connection.execute(f"CREATE SCHEMA {view_database}.{schema}")
        search_path.append(f"{view_database}.{schema}")
        if any(sql.get_schema(table_name) == schema for table_name in stored_columns):
            search_path.append(f"{stored_database}.{schema}")
    connection.execute("SET search_path = ?", [",".join(search_path)])

    for table in sql.load_tables().values():
        if table.schema not in schemas:
            continue
        columns = stored_columns.get(table.name, [])
        # A table that a client has dropped or altered stays as it is, until a refresh restores it.
        with suppress(duckdb.CatalogException, duckdb.BinderException):
            if query := _build_migrated_query(connection, table, stored_database, columns, format_version):
                connection.execute(f"CREATE VIEW {view_database}.{table.name} AS {query}")


def _build_migrated_query(
    connection: Connection, table: Table, stored_database: str, columns: list[str], format_version: int
) -> str | None:
    """Return the query that gives `table` in the current format, or None if it needs no migration."""
    from pollhouse.warehouse import statements

    steps = [
        queries[table.name]
        for version, queries in _MIGRATIONS.items()
        if version >= format_version and table.name in queries
    ]
    if not steps and set(table.column_names) <= set(columns):
        return None
    if table.is_view and format_version >= MIN_COMPLETE_FORMAT_VERSION:
        return statements.build_view_query(table)
    if table.schema == "meta" and not (columns or steps):
        return statements.build_empty_query(table)
    relation = f"{stored_database}.{table.name}"
    for step in steps:
        relation = f"({step.format(rows=relation, stored=stored_database)})"
    relation = statements.build_cast_query(table, relation, get_column_names(connection, relation))
    relation = statements.add_computed_columns(table, relation)
    return statements.build_sorted_query(relation, table.key) if table.computed_join else relation
