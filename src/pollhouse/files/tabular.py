"""Read a file of any supported format into a frame.

Each function takes `expected_columns`, which locate the header below any title rows, and raises InputError
for a file that it cannot read.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import polars as pl

from pollhouse.errors import InputError
from pollhouse.files import binary_formats, workbooks
from pollhouse.files.delimited import DelimitedReader
from pollhouse.files.formats import AUTO_DIALECT, Dialect, FileFormatError
from pollhouse.files.headers import ColumnNamesByIndex, HeaderMatcher, select_all_columns
from pollhouse.files.values import cast_to_text


class TableReader(Protocol):
    """The reader of one file format. It raises FileFormatError for invalid content."""

    header: list[str]
    # Whether a row of blank cells is to be dropped.
    skips_blank_rows: bool

    def read_batches(self, columns: ColumnNamesByIndex) -> Iterator[pl.DataFrame]:
        """Yield `columns` of the rows below the header, in batches."""

    def get_line_numbers(self, row_count: int) -> pl.Series:
        """Return the line number of each of the `row_count` rows that `read_batches` yielded."""


@dataclass(frozen=True)
class OriginalTable:
    """A file's rows under its own headers, with their line numbers."""

    # The values as stored, to be written back: codes remain codes.
    rows: pl.DataFrame
    lines: pl.Series
    # The values to interpret: Stata and SPSS labels replace codes, and missing-value codes are null.
    labelled_rows: pl.DataFrame


@dataclass(frozen=True)
class ColumnSelection:
    """The expected columns of a file, with access to the others on demand."""

    # In the form that `read_table` returns.
    rows: pl.DataFrame
    # Under their names in the file.
    unread_columns: tuple[str, ...]
    # Takes line numbers, and reads the file again to return the unread columns of those rows as text.
    read_other_columns: Callable[[pl.Series], pl.DataFrame]


def read_table(
    path: Path, *, expected_columns: Collection[str], dialect: Dialect = AUTO_DIALECT
) -> pl.DataFrame:
    """Read every column as trimmed text with null for blanks, and add the column `line`.

    A header that differs from an expected name only in case, spacing or punctuation takes that name, and
    the others are converted to lower_snake_case. Stata and SPSS value labels replace their codes.
    """
    matcher = HeaderMatcher(expected_columns)
    with _open_reader(path, matcher, dialect) as reader:
        columns = matcher.canonicalize_columns(select_all_columns(reader.header))
        content = _read_content(reader, columns)
        return content.convert_columns(cast_to_text)


def read_selected_columns(
    path: Path, *, expected_columns: Collection[str], dialect: Dialect = AUTO_DIALECT
) -> ColumnSelection:
    """Read only the expected columns, in the form that `read_table` returns, and list the others."""
    matcher = HeaderMatcher(expected_columns)
    with _open_reader(path, matcher, dialect) as reader:
        content = _read_content(reader, matcher.select_expected_columns(reader.header))
        rows = content.convert_columns(cast_to_text)
    other_columns = matcher.select_other_columns(reader.header)
    # A trailing separator on each row creates an unnamed column, which is not worth reporting.
    unread_columns = tuple(name for index, name in other_columns.items() if reader.header[index].strip())
    read_other_columns = partial(_read_lines, path, matcher, dialect, other_columns, content.all_lines)
    return ColumnSelection(rows, unread_columns, read_other_columns)


def read_coded_table(
    path: Path, *, expected_columns: Collection[str], dialect: Dialect = AUTO_DIALECT
) -> tuple[pl.DataFrame, dict[str, dict[str, str]]]:
    """Read the expected columns with their numeric codes, and the value labels by column and code."""
    matcher = HeaderMatcher(expected_columns)
    with _open_reader(path, matcher, dialect, use_labels=False) as reader:
        content = _read_content(reader, matcher.select_expected_columns(reader.header))
        rows = content.convert_columns(_cast_to_codes)
        labels = binary_formats.read_value_labels(path) if binary_formats.supports_value_labels(path) else {}
    labels_by_column = {
        matcher.get_canonical_name(name): labels_by_code
        for name, labels_by_code in labels.items()
        if matcher.is_expected(name)
    }
    return rows, labels_by_column


def read_original_table(path: Path, *, expected_columns: Collection[str]) -> OriginalTable:
    """Read every column with its name, type and values unchanged, so that the rows can be written back."""
    with _open_reader(path, HeaderMatcher(expected_columns), AUTO_DIALECT) as reader:
        content = _read_content(reader, select_all_columns(reader.header))
        has_labels = binary_formats.supports_value_labels(path)
        stored_rows = binary_formats.read_stored_codes(path) if has_labels else content.rows
        return OriginalTable(rows=stored_rows, lines=content.lines, labelled_rows=content.rows)


@contextmanager
def _open_reader(
    path: Path, matcher: HeaderMatcher, dialect: Dialect, *, use_labels: bool = True
) -> Iterator[TableReader]:
    """Yield the reader for the suffix of `path`, and convert any error in the block to InputError."""
    try:
        if path.stat().st_size == 0:
            raise FileFormatError("it is empty")
        if path.suffix.lower() in binary_formats.SUFFIXES:
            yield binary_formats.BinaryReader(path, use_labels=use_labels)
        elif path.suffix.lower() in workbooks.SUFFIXES:
            yield workbooks.WorkbookReader(path, matcher)
        else:
            yield DelimitedReader(path, matcher, dialect)
    # Each format's library has its own error types, and a Rust panic is not an Exception.
    except (Exception, pl.exceptions.PanicException) as error:
        raise InputError(f"Cannot read {path}: {_describe_error(error)}.") from error


def _describe_error(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    first_line = str(error).partition("\n")[0]
    if isinstance(error, FileFormatError):
        return first_line
    return f"it is damaged, truncated or not in the format that its suffix indicates ({first_line[:200]})"


@dataclass(frozen=True)
class _TableContent:
    rows: pl.DataFrame
    lines: pl.Series
    # This includes the lines of the blank rows that were dropped.
    all_lines: pl.Series

    def convert_columns(self, convert: Callable[[pl.Series], pl.Series]) -> pl.DataFrame:
        """Apply `convert` to each column, and add the column `line`."""
        return pl.DataFrame(map(convert, self.rows)).with_columns(line=self.lines)


def _read_content(reader: TableReader, columns: ColumnNamesByIndex) -> _TableContent:
    rows = pl.concat([pl.DataFrame(), *reader.read_batches(columns)], how="diagonal")
    all_lines = reader.get_line_numbers(rows.height)
    lines = all_lines
    if reader.skips_blank_rows:
        has_text = _has_text(rows)
        rows = rows.filter(has_text)
        lines = all_lines.filter(has_text)
    if rows.is_empty():
        raise FileFormatError("it has a header but no rows")
    return _TableContent(rows, lines, all_lines)


def _has_text(rows: pl.DataFrame) -> pl.Series:
    any_cell_has_text = pl.any_horizontal(pl.all().str.contains(r"\S")).fill_null(False)
    # The first column decides nearly every row, so the others are scanned only where it is blank.
    has_text = rows.select(pl.first()).select(any_cell_has_text).to_series()
    remaining_results = rows.filter(~has_text).select(any_cell_has_text).to_series()
    return has_text.scatter((~has_text).arg_true(), remaining_results)


def _read_lines(
    path: Path,
    matcher: HeaderMatcher,
    dialect: Dialect,
    columns: ColumnNamesByIndex,
    all_lines: pl.Series,
    lines: pl.Series,
) -> pl.DataFrame:
    """Read `columns` of the rows at `lines` as text, in that order, holding one batch at a time."""
    if not columns or lines.is_empty():
        return pl.DataFrame(schema=dict.fromkeys(columns.values(), pl.String), height=len(lines))
    is_requested = all_lines.is_in(lines.implode())
    batches = []
    offset = 0
    with _open_reader(path, matcher, dialect) as reader:
        for batch in reader.read_batches(columns):
            batches.append(batch.filter(is_requested.slice(offset, batch.height)))
            offset += batch.height
    rows = pl.DataFrame(map(cast_to_text, pl.concat(batches)))
    return rows[all_lines.filter(is_requested).search_sorted(lines)]


def _cast_to_codes(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None)
    return column if column.dtype.is_integer() else cast_to_text(column)
