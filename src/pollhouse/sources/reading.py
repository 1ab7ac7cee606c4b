"""Reading a source's file into rows of `raw` tables."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from pollhouse.errors import InputError
from pollhouse.files.values import format_name_list
from pollhouse.sources.catalog import Source
from pollhouse.sources.invalid_rows import InvalidRowPolicy
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import ReadContext
from pollhouse.sources.registry import OptionValues, select_reader

__all__ = ["ParseResult", "parse_file", "read_source"]

_MAX_LISTED_REASONS = 3


def read_source(source: Source, path: Path) -> ParseResult:
    """Read the file at `path` as `source`, and return the tables that have rows.

    An invalid row fails a source that a user added, and is rejected in a built-in source. Raise `InputError`
    if the file cannot be read or has no usable rows.
    """
    policy = InvalidRowPolicy.RAISE if source.is_added else InvalidRowPolicy.REJECT
    try:
        result = parse_file(source.kind, path, source.options, policy)
    except pl.exceptions.PolarsError as error:
        # A case that a reader does not handle must fail only this source, not the refresh.
        raise InputError(f"{path} cannot be read as {source.kind}. {error}") from error
    tables = {table_name: rows for table_name, rows in result.tables.items() if not rows.is_empty()}
    if not tables:
        reasons = result.rejected_rows["reason"].unique(maintain_order=True).head(_MAX_LISTED_REASONS)
        raise InputError(f"{path} has no usable rows. {'; '.join(reasons)}".strip())
    notes = result.notes
    if source.is_added and result.unread_columns:
        notes += (f"Columns not read: {format_name_list(result.unread_columns)}.",)
    return replace(result, tables=tables, notes=notes)


def parse_file(
    kind: str,
    path: Path,
    options: OptionValues | None = None,
    invalid_row_policy: InvalidRowPolicy = InvalidRowPolicy.RAISE,
) -> ParseResult:
    """Run the reader of `kind` that matches the file's layout. The result's tables may be empty."""
    selection = select_reader(kind, path, options or {})
    context = ReadContext(path, selection.options, invalid_row_policy, selection.preloaded_file)
    return selection.reader.read(context)
