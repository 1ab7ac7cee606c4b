"""The `export` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pollhouse.cli.options import WarehouseOption
from pollhouse.cli.output import print_result
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE


class FileFormat(StrEnum):
    """The formats of exported files."""

    parquet = "parquet"
    csv = "csv"


def run_export(
    output_directory: Annotated[
        Path, typer.Argument(metavar="DIR", file_okay=False, help="Where to write a file per table.")
    ],
    table: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A table, view or schema. Default: core and marts."),
    ] = None,
    format: Annotated[FileFormat, typer.Option("--format", "-f")] = FileFormat.parquet,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Write tables as Parquet or CSV files.

    \b
    Examples:
      pollhouse export tables
      pollhouse export tables --table marts.poll_accuracy --format csv
    """
    from pollhouse.api.export import DEFAULT_TABLES, export

    paths = export(output_directory, table or DEFAULT_TABLES, format=format.value, warehouse=warehouse)
    for path in paths:
        print_result(str(path))
