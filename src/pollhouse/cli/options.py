"""The options and the exit status that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

ALERT_EXIT_STATUS = 3


class Format(StrEnum):
    """The formats in which rows are printed."""

    table = "table"
    csv = "csv"
    json = "json"


WarehouseOption = Annotated[
    Path, typer.Option("--warehouse", "-w", metavar="FILE", help="The warehouse's DuckDB file.")
]
FormatOption = Annotated[Format, typer.Option("--format", "-f", help="How to print rows.")]
SampleOption = Annotated[bool, typer.Option("--sample", help="Use small synthetic sources, and no network.")]
MirrorOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Read DIR/<host>/<path> in place of the network."),
]
