"""Row checks that are declared as expressions over parsed rows."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from pollhouse.files.values import ColumnParser


class RowCheck(NamedTuple):
    """A condition that makes a row invalid, with the column and expectation that its error names."""

    is_invalid: pl.Expr
    column: str
    expected: str


def run_checks(parser: ColumnParser, rows: pl.DataFrame, checks: Iterable[RowCheck]) -> None:
    """Raise `RowError` for the first of `checks` that fails. `rows` has one row for each of `parser`'s."""
    for check in checks:
        parser.raise_if_invalid(rows.select(check.is_invalid).to_series(), check.column, check.expected)
