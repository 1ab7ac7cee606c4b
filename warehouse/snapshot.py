"""The earlier warehouses from which a run starts."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pollhouse import sql
from pollhouse.errors import QueryError, WarehouseBusyError, WarehouseError
from pollhouse.warehouse.build_record import load_build_record
from pollhouse.warehouse.connection import Record, TableContent, compute_table_content
from pollhouse.warehouse.migrations import MIN_STABLE_HASH_FORMAT_VERSION
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace

# These tables record which rows a user added.
_REQUIRED_TABLES = ("meta.sources", "meta.partitions")
# A run reads these repeatedly, and opening the file takes longer than reading them all.
_PRELOADED_TABLES = (*_REQUIRED_TABLES, "meta.checks", "meta.runs", "meta.tables", "meta.warehouse")
_TABLE_DEFINITIONS = """(
    WITH objects AS (
        SELECT database_name, schema_name, table_name, comment, NULL AS definition FROM duckdb_tables()
        UNION ALL SELECT database_name, schema_name, view_name, comment, sql FROM duckdb_views()
    )
    SELECT schema_name || '.' || table_name AS name, objects.comment, definition,
        list([column_name, data_type, coalesce(columns.comment, '')] ORDER BY column_index) AS columns
    FROM objects JOIN duckdb_columns() AS columns USING (database_name, schema_name, table_name)
    WHERE database_name = current_database() AND name IN (SELECT table_name FROM meta.tables)
    GROUP BY ALL ORDER BY name
)"""


@dataclass(frozen=True)
class Snapshot:
    """A warehouse file that no client has open. A snapshot without a `path` is empty."""

    path: Path | None = None

    def fetch_records(self, relation: str) -> list[Record]:
        """Return the rows of a small table or subquery, or none if it does not exist."""
        if relation in _PRELOADED_TABLES:
            return list(self._preloaded_records[relation])
        return self._query_relations(relation)[relation]

    @cached_property
    def _preloaded_records(self) -> dict[str, list[Record]]:
        return self._query_relations(*_PRELOADED_TABLES)

    def _query_relations(self, *relations: str) -> dict[str, list[Record]]:
        records: dict[str, list[Record]] = {relation: [] for relation in relations}
        if self.path:
            with Warehouse(self.path) as warehouse:
                for relation in relations:
                    with suppress(QueryError):
                        records[relation] = warehouse.fetch_records(f"FROM {relation}")
        return records

    def load_table_contents(self) -> dict[str, TableContent]:
        """Return the row count and hash that each stored table had when it was published."""
        records = [record for record in self.fetch_records("meta.tables") if record["row_count"] is not None]
        contents = {row["table_name"]: TableContent(row["row_count"], row["content_hash"]) for row in records}
        format_versions = [marker["format_version"] for marker in self.fetch_records("meta.warehouse")]
        if self.path and min(format_versions) < MIN_STABLE_HASH_FORMAT_VERSION:
            with Warehouse(self.path) as warehouse:
                for table_name, content in contents.items():
                    current_content = compute_table_content(warehouse.connection, table_name)
                    contents[table_name] = content._replace(
                        content_hash=current_content and current_content.content_hash
                    )
        return contents

    def find_edited_tables(self, schema: str) -> set[str]:
        """Return the tables of `schema` that a client has changed or dropped since publication."""
        if not self.path:
            return set()
        published_contents = self.load_table_contents()
        with Warehouse(self.path) as warehouse:
            return {
                table_name
                for table_name, published_content in published_contents.items()
                if sql.get_schema(table_name) == schema
                and compute_table_content(warehouse.connection, table_name) != published_content
            }

    def load_tables(self) -> list[sql.Table]:
        """Return pollhouse's tables and views, as this file declares them."""
        return [
            sql.Table(
                name=record["name"],
                description=record["comment"] or "",
                columns=tuple(sql.ColumnDescription(*column) for column in record["columns"]),
                is_view=bool(record["definition"]),
                query=record["definition"] and record["definition"].partition(" AS ")[2].rstrip("; "),
            )
            for record in self.fetch_records(_TABLE_DEFINITIONS)
        ]

    def list_published_run_ids(self) -> list[str]:
        """Return the ids of the runs that assembled a warehouse, oldest first."""
        return sorted(run["run_id"] for run in self.fetch_records("meta.runs") if run["fingerprint"])


def copy_published_warehouse(workspace: Workspace, *, is_synthetic: bool) -> Snapshot:
    """Copy the published warehouse, so that clients can use it during the run.

    The snapshot is empty if there is no warehouse, or if a real run replaces a synthetic one.
    """
    published_path = workspace.warehouse_path
    if not published_path.exists():
        return Snapshot()
    with suppress(WarehouseBusyError):
        Warehouse(published_path).close()
    copy_path = shutil.copyfile(published_path, workspace.scratch_directory / "published.duckdb")
    try:
        with Warehouse(copy_path) as warehouse:
            was_synthetic = warehouse.is_synthetic
    except WarehouseError as error:
        raise WarehouseError(str(error).replace(str(copy_path), str(published_path))) from None
    if is_synthetic and not was_synthetic:
        raise WarehouseError(
            f"{published_path} holds real data, which the sample never replaces. "
            "Use --warehouse sample.duckdb."
        )
    return Snapshot(copy_path if was_synthetic == is_synthetic else None)


def find_previous_build(workspace: Workspace, published_snapshot: Snapshot) -> Snapshot:
    """Return the snapshot from which to recover retained rows.

    The last assembled build is preferred, because no client has edited it and it may await publication.
    """
    if not published_snapshot.path:
        return published_snapshot
    if build_record := load_build_record(workspace):
        build = Snapshot(workspace.build_path)
        build_run_ids = build.list_published_run_ids()
        published_run_ids = published_snapshot.list_published_run_ids()
        is_next_version = build_record.is_pending and published_run_ids == build_run_ids[:-1]
        # With any other history, the warehouse has been replaced, for example by a backup.
        if is_next_version or published_run_ids in (build_run_ids, []):
            return build
    for table_name in _REQUIRED_TABLES:
        if not published_snapshot.fetch_records(table_name):
            raise WarehouseError(
                f"{workspace.warehouse_path} lacks {table_name}, so a refresh could lose added rows. "
                "Run `pollhouse rollback`, restore a backup, or move the file away to rebuild it."
            )
    return published_snapshot
