"""Escape text that a spreadsheet would run as a formula when it opens a CSV file."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

# A signed number is not a formula.
_FORMULA_PATTERN = re.compile(r"^(?:[=@\t\r]|[+-].*[^\d.,eE%\s+-])")


def escape_formula[T](value: T) -> T | str:
    """Prefix `value` with an apostrophe if it is a formula, and return any other value unchanged."""
    if isinstance(value, str) and _FORMULA_PATTERN.match(value):
        return f"'{value}"
    return value


def escape_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    """Escape the formulas in the string columns and the column names of `frame`."""
    import polars as pl

    escaped_columns = pl.col(pl.String).str.replace(f"({_FORMULA_PATTERN.pattern})", "'$1")
    return frame.with_columns(escaped_columns).rename(escape_formula)
