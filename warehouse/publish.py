"""Atomic publication of a build. After an interruption at any point, a complete file is in place."""

import os
import shutil
from pathlib import Path
from typing import BinaryIO

from pollhouse.errors import WarehouseBusyError
from pollhouse.sql import SCHEMAS
from pollhouse.warehouse.build_record import mark_build_pending
from pollhouse.warehouse.connection import connect, quote_literal
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace

# `kind` is empty for an object that is neither a table nor a view.
_DATABASE_OBJECTS = f"""
    SELECT kind, schema_name || '.' || name AS name FROM (
        SELECT database_name, schema_name, table_name AS name, 'TABLE' AS kind FROM duckdb_tables()
        UNION ALL SELECT database_name, schema_name, view_name, 'VIEW' FROM duckdb_views() WHERE NOT internal
        UNION ALL SELECT database_name, schema_name, sequence_name, '' FROM duckdb_sequences()
        UNION ALL SELECT database_name, schema_name, type_name, '' FROM duckdb_types() WHERE NOT internal
        UNION ALL SELECT database_name, schema_name, function_name, '' FROM duckdb_functions()
            WHERE NOT internal
        UNION ALL SELECT database_name, schema_name, '', '' FROM duckdb_schemas()
            WHERE schema_name NOT IN {("main", "custom", *SCHEMAS)}
    ) WHERE database_name = current_database()
"""


def publish_build(workspace: Workspace, *, has_new_content: bool) -> list[str]:
    """Replace the warehouse with `workspace.build_path`, preserving the objects that users created in it.

    Return a note for each user's table that had to be renamed.
    """
    published_path = workspace.warehouse_path
    new_path = workspace.scratch_directory / "merged.duckdb"
    if not published_path.exists():
        if _get_wal_path(published_path).exists():
            # The log belongs to a deleted file, and would make the new one unopenable.
            _get_wal_path(published_path).replace(workspace.orphaned_wal_path)
        shutil.copyfile(workspace.build_path, new_path)
        _flush_file(new_path)
        _swap_file(new_path, published_path)
        return []
    try:
        notes = _prepare_swap(workspace, new_path)
        _swap_file(new_path, published_path)
    except WarehouseBusyError as error:
        recover_interrupted_swap(workspace)
        mark_build_pending(workspace)
        raise WarehouseBusyError(f"{error} The build is retained for the next run.") from None
    _release_backup(workspace, keep_for_rollback=has_new_content)
    return notes


def recover_interrupted_swap(workspace: Workspace) -> None:
    """Complete or undo a swap during which a run died."""
    published_path = workspace.warehouse_path
    if not workspace.backup_path.exists():
        return
    was_swapped = not (published_path.exists() and published_path.samefile(workspace.backup_path))
    backup_wal_path = _get_wal_path(workspace.backup_path)
    if not was_swapped and backup_wal_path.exists():
        wal_path = _get_wal_path(published_path)
        backup_wal_path.replace(workspace.orphaned_wal_path if wal_path.exists() else wal_path)
    _release_backup(workspace, keep_for_rollback=was_swapped)


def _prepare_swap(workspace: Workspace, new_path: Path) -> list[str]:
    """Write the next warehouse to `new_path` and back up the current one, under a lock against writers."""
    published_path = workspace.warehouse_path
    notes = []
    with Warehouse(workspace.build_path) as build:
        incoming_tables = _list_managed_tables(build)
    # Closing any descriptor of a file releases the process's lock on it, so `published_file` is closed last.
    with published_path.open("rb") as published_file, Warehouse(published_path) as published:
        managed_tables = _list_managed_tables(published) or incoming_tables
        object_names = {record["name"] for record in published.fetch_records(_DATABASE_OBJECTS)}
        if object_names <= managed_tables:
            shutil.copyfile(workspace.build_path, new_path)
        else:
            _copy_database(published_file, published_path, new_path)
            notes = _replace_managed_tables(new_path, workspace.build_path, managed_tables, incoming_tables)
        _flush_file(new_path)
        shutil.copymode(published_path, new_path)
        _create_backup(workspace)
    return notes


def _list_managed_tables(warehouse: Warehouse) -> set[str]:
    """Return the names in meta.tables, or none if a client has dropped that table."""
    if not warehouse.has_table("meta.tables"):
        return set()
    return {record["table_name"] for record in warehouse.fetch_records("FROM meta.tables")}


def _copy_database(source_file: BinaryIO, source_path: Path, target_path: Path) -> None:
    """Copy a database and its write-ahead log. Copying the bytes preserves objects of every kind."""
    with target_path.open("wb") as target_file:
        shutil.copyfileobj(source_file, target_file)
    if _get_wal_path(source_path).exists():
        shutil.copyfile(_get_wal_path(source_path), _get_wal_path(target_path))


def _replace_managed_tables(
    target_path: Path, build_path: Path, managed_tables: set[str], incoming_tables: set[str]
) -> list[str]:
    notes = []
    with connect(target_path) as connection:
        for kind, name in connection.execute(_DATABASE_OBJECTS).fetchall():
            if kind and name in managed_tables:
                connection.execute(f"DROP {kind} {name}")
            elif kind and name.lower() in incoming_tables:
                connection.execute(f"ALTER {kind} {name} RENAME TO {name.partition('.')[2]}_yours")
                notes.append(
                    f"Your {name} is now {name}_yours, since pollhouse creates a table of that name."
                )
        # The checkpoint frees the dropped tables' blocks, without which the file would double in size.
        connection.execute("CHECKPOINT")
        connection.execute(f"ATTACH {quote_literal(str(build_path))} AS pollhouse_build (READ_ONLY)")
        connection.execute(f"COPY FROM DATABASE pollhouse_build TO {target_path.stem}")
        connection.execute("CHECKPOINT")
    return notes


def _create_backup(workspace: Workspace) -> None:
    workspace.backup_path.hardlink_to(workspace.warehouse_path)
    # A crashed client's log has been merged, and would make the new file unopenable.
    wal_path = _get_wal_path(workspace.warehouse_path)
    if wal_path.exists():
        wal_path.replace(_get_wal_path(workspace.backup_path))


def _release_backup(workspace: Workspace, *, keep_for_rollback: bool) -> None:
    """Make the backup the rollback version or, if the run changed nothing, delete it."""
    _get_wal_path(workspace.backup_path).unlink(missing_ok=True)
    if keep_for_rollback:
        workspace.backup_path.replace(workspace.rollback_path)
    else:
        workspace.backup_path.unlink()


def _flush_file(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _swap_file(new_path: Path, published_path: Path) -> None:
    try:
        new_path.replace(published_path)
    except PermissionError as error:
        raise WarehouseBusyError(
            f"{published_path} cannot be replaced; another program may have it open. {error}"
        ) from None


def _get_wal_path(database_path: Path) -> Path:
    return database_path.with_name(database_path.name + ".wal")
