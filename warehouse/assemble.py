"""Assembling a warehouse file from the graph's Parquet files."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from pollhouse import sql
from pollhouse.fingerprints import compute_fingerprint, hash_file
from pollhouse.sql.parsing import find_input_tables
from pollhouse.warehouse import statements
from pollhouse.warehouse.build_record import BuildRecord, load_build_record, save_build_record
from pollhouse.warehouse.connection import (
    Connection,
    Record,
    TableContent,
    compute_table_content,
    connect,
    get_column_names,
    quote_identifier,
    quote_literal,
)
from pollhouse.warehouse.custom_rows import build_decoded_query
from pollhouse.warehouse.snapshot import Snapshot
from pollhouse.warehouse.store import Store, StoredRows
from pollhouse.warehouse.workspace import Workspace

_SYNTHETIC_LABEL = "SYNTHETIC DATA. "


@dataclass(frozen=True)
class WarehouseContent:
    """The declarations and rows of a warehouse. A table that has no entry in `rows` is empty."""

    tables: Sequence[sql.Table]
    rows: Mapping[str, StoredRows]
    is_synthetic: bool


def assemble_warehouse(
    workspace: Workspace, content: WarehouseContent, published_snapshot: Snapshot, run_id: str
) -> bool:
    """Write `content` to `workspace.build_path`, and return whether any row differs from the snapshot's."""
    store = Store(workspace.store_directory)
    output_path = workspace.scratch_directory / "build.duckdb"
    table_keys = {
        table.name: compute_fingerprint(table, content.rows.get(table.name), content.is_synthetic)
        for table in content.tables
        if table.schema != "meta"
    }
    last_build = load_build_record(workspace)
    known_contents = {}
    tables = _sort_by_dependency(content.tables)
    if last_build:
        unchanged_names = {name for name, _ in table_keys.items() & last_build.table_keys.items()}
        known_contents = {
            name: value for name, value in last_build.table_contents.items() if name in unchanged_names
        }
        if table_keys == last_build.table_keys:
            shutil.copyfile(workspace.build_path, output_path)
            tables = [table for table in tables if table.schema == "meta"]

    previous_contents = published_snapshot.load_table_contents()
    with connect(output_path) as connection:
        connection.begin()
        for table in tables:
            rows = content.rows.get(table.name)
            _create_table(connection, table, store.build_scan(rows) if rows else None)
            _add_comments(connection, table, _SYNTHETIC_LABEL if content.is_synthetic else "")
        contents = _compute_contents(connection, content.tables, known_contents)
        records = [_build_table_record(table.name, contents, previous_contents) for table in content.tables]
        records.sort(key=lambda record: record["table_name"])
        stored_records = store.write_records(sql.load_tables()["meta.tables"], records)
        connection.execute(f"INSERT INTO meta.tables BY NAME FROM {store.build_scan(stored_records)}")
        fingerprint = compute_fingerprint(contents)
        connection.execute("UPDATE meta.runs SET fingerprint = ? WHERE run_id = ?", [fingerprint, run_id])
        connection.commit()
        # Closing without a checkpoint would hide a full disk.
        connection.execute("CHECKPOINT")
    build_record = BuildRecord(
        file_hash=hash_file(output_path), table_keys=table_keys, table_contents=contents
    )
    output_path.replace(workspace.build_path)
    save_build_record(workspace, build_record)
    return contents != previous_contents


def _sort_by_dependency(tables: Sequence[sql.Table]) -> list[sql.Table]:
    """Order `tables` so that each view follows those that it reads."""
    tables_by_name = {table.name: table for table in tables}
    inputs = {table.name: find_input_tables(str(table.query)) if table.is_view else () for table in tables}
    return [tables_by_name[name] for name in TopologicalSorter(inputs).static_order()]


def _create_table(connection: Connection, table: sql.Table, relation: str | None) -> None:
    connection.execute(f"CREATE SCHEMA IF NOT EXISTS {table.schema}")
    if table.is_view:
        connection.execute(f"CREATE OR REPLACE VIEW {table.name} AS {statements.build_view_query(table)}")
        return
    if relation is None:
        query = statements.build_empty_query(table)
    elif table.schema == "custom":
        query = build_decoded_query(connection, relation)
    else:
        query = statements.build_cast_query(table, relation, get_column_names(connection, relation))
    connection.execute(f"CREATE OR REPLACE TABLE {table.name} AS {query}")


def _add_comments(connection: Connection, table: sql.Table, label: str) -> None:
    object_type = "VIEW" if table.is_view else "TABLE"
    description = label + table.description.removeprefix(_SYNTHETIC_LABEL)
    comments = [f"COMMENT ON {object_type} {table.name} IS {quote_literal(description)}"]
    # A custom table's description may name a column that its query does not return.
    column_names = connection.table(table.name).columns if table.schema == "custom" else table.column_names
    for column in table.columns:
        if column.name in column_names:
            qualified_name = f"{table.name}.{quote_identifier(column.name)}"
            comments.append(f"COMMENT ON COLUMN {qualified_name} IS {quote_literal(column.description)}")
    connection.execute(";".join(comments))


def _compute_contents(
    connection: Connection, tables: Sequence[sql.Table], known_contents: Mapping[str, TableContent]
) -> dict[str, TableContent]:
    """Return the row count and hash of each stored table outside `meta`."""
    contents = {}
    for table in tables:
        if table.schema != "meta" and not table.is_view:
            content = known_contents.get(table.name) or compute_table_content(connection, table.name)
            if content:
                contents[table.name] = content
    return contents


def _build_table_record(
    table_name: str, contents: Mapping[str, TableContent], previous_contents: Mapping[str, TableContent]
) -> Record:
    """Return a row of meta.tables."""
    if table_name not in contents:
        return {"table_name": table_name}
    previous_content = previous_contents.get(table_name, TableContent(0, None))
    return {
        "table_name": table_name,
        **contents[table_name]._asdict(),
        "previous_row_count": previous_content.row_count,
        "is_changed": contents[table_name] != previous_content,
    }
