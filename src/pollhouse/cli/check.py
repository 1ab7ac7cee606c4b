"""The `check` command."""

from pathlib import Path
from typing import Annotated

import typer

from pollhouse.cli.options import Format, FormatOption
from pollhouse.cli.output import print_frame, print_message
from pollhouse.sources.kinds import ADDABLE_KINDS


def run_check(
    kind: Annotated[str, typer.Argument(help=f"One of {', '.join(ADDABLE_KINDS)}.")],
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The file to read.")],
    mapping: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Your own names and codes, for respondents."),
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Read a file as a refresh would, and print its rows.

    It needs no warehouse, and changes nothing.

    \b
    Example:
      pollhouse check results results-2026.csv
    """
    from pollhouse.pipeline.check import check_file

    result = check_file(kind.lower(), file, mapping)
    print_frame(result.rows, format)
    print_message(f"{file} passes its checks. Rows for {result.table_name}: {result.rows.height:,}.")
    for reason, row_count, first_line in result.rejection_counts.iter_rows():
        scope = (
            f"line {first_line}" if row_count == 1 else f"{row_count:,} rows, the first at line {first_line}"
        )
        print_message(f"Rejected {scope}: {reason}")
    for note in result.notes:
        print_message(note)
