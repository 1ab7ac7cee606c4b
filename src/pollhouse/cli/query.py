"""The `query` command."""

import signal
from typing import Annotated

import typer

from pollhouse.cli.options import Format, FormatOption, WarehouseOption
from pollhouse.cli.output import print_message, print_rows
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE


def run_query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="The query, in DuckDB's dialect.")],
    format: FormatOption = Format.table,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Run a read-only query.

    \b
    Examples:
      pollhouse query "FROM marts.poll_accuracy WHERE cycle = 2024"
      pollhouse query "FROM core.polls" --format csv > polls.csv
    """
    from pollhouse.warehouse.published import SYNTHETIC_NOTICE, Warehouse

    # DuckDB can be slow to notice Ctrl-C, and a read-only connection needs no cleanup.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with Warehouse(warehouse) as published:
        columns, rows = published.stream_rows(sql)
        print_rows(columns, rows, format)
        if published.is_synthetic:
            print_message(SYNTHETIC_NOTICE)
