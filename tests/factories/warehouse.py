"""Warehouse files for tests that need no refresh."""

import lzma
from pathlib import Path

from pollhouse import sql
from pollhouse.warehouse import statements
from pollhouse.warehouse.connection import connect
from pollhouse.warehouse.migrations import FORMAT_VERSION


def write_warehouse(builder, path, *table_names, is_synthetic=True):
    """Write `table_names` from `builder` to `path`. Every other published table is empty."""
    with connect(path) as connection:
        for schema in sql.SCHEMAS:
            connection.execute(f"CREATE SCHEMA {schema}")
        for name, table in sql.load_tables().items():
            connection.execute(f"CREATE TABLE {name} AS {statements.build_empty_query(table)}")
        for name in table_names:
            connection.register("incoming", builder.read_table(name).to_arrow())
            connection.execute(f"INSERT INTO {name} BY NAME FROM incoming")
        connection.execute(
            "INSERT INTO meta.warehouse (format_version, is_synthetic) VALUES (?, ?)",
            [FORMAT_VERSION, is_synthetic],
        )
    return path


def extract_released_warehouse(format_version, directory):
    """Write the synthetic warehouse that the release of `format_version` built, and return its path."""
    archive_path = (
        Path(__file__).parents[1] / f"warehouse/released/synthetic-format-{format_version}.duckdb.xz"
    )
    path = directory / "pollhouse.duckdb"
    path.write_bytes(lzma.decompress(archive_path.read_bytes()))
    return path
