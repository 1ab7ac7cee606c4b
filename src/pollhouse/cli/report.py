"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from pollhouse.cli.options import WarehouseOption
from pollhouse.cli.output import print_message, print_result
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, Workspace


def run_report(
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: the warehouse's name, with .html."),
    ] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Write the report, as one HTML file that works offline.

    \b
    Examples:
      pollhouse report
      pollhouse report --output polls.html
    """
    from pollhouse.report import write_report
    from pollhouse.warehouse.published import SYNTHETIC_NOTICE, Warehouse

    output_path = output or Workspace(warehouse).report_path
    with Warehouse(warehouse) as published_warehouse:
        if published_warehouse.is_synthetic:
            print_message(SYNTHETIC_NOTICE)
        write_report(published_warehouse, output_path)
    print_result(str(output_path))
