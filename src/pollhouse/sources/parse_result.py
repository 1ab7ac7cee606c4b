"""The value that every reader returns."""

from dataclasses import dataclass, field

import polars as pl

# `record` has enough of the row's values for a user to recognise it.
REJECTED_ROW_SCHEMA = pl.Schema({"line": pl.Int64, "reason": pl.String, "record": pl.String})


@dataclass(frozen=True)
class ParseResult:
    """The content of one source file."""

    # Rows by raw table name, without `source` or the columns that do not apply.
    tables: dict[str, pl.DataFrame]
    # The columns of REJECTED_ROW_SCHEMA, and `row_count` if a record can represent other than one row.
    rejected_rows: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=REJECTED_ROW_SCHEMA))
    # Complete sentences to show to the user.
    notes: tuple[str, ...] = ()
    # The file's headers that the reader does not use.
    unread_columns: tuple[str, ...] = ()
