"""A source file's rows in memory, with a record of the rows that its reader has rejected."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import polars as pl

from pollhouse.files.formats import Dialect
from pollhouse.files.tabular import ColumnSelection, read_selected_columns
from pollhouse.files.values import ColumnParser
from pollhouse.sources.parse_result import REJECTED_ROW_SCHEMA, ParseResult

DUPLICATE_REASON = "duplicate of an earlier line"
# The columns whose values identify a rejected row to the user.
_RECORD_COLUMNS = ("cycle", "office", "state", "stage", "pollster", "end_date", "candidate", "non_candidate")


@dataclass(frozen=True)
class ColumnSet:
    """The columns that a reader loads from a table."""

    names: tuple[str, ...]
    # Further columns, each with its alternative headers in order of preference.
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def headers(self) -> set[str]:
        """Every header under which one of the columns can appear."""
        return set(self.names).union(self.synonyms, *self.synonyms.values())

    def map_headers(self, headers: Collection[str]) -> dict[str, str]:
        """Return column names by header. Of a column's synonyms in `headers`, only the first is included."""
        column_by_header = {name: name for name in self.names}
        for column, synonyms in self.synonyms.items():
            available_headers = [header for header in (column, *synonyms) if header in headers]
            if available_headers:
                column_by_header[available_headers[0]] = column
        return column_by_header


class UnreadColumns:
    """The columns of a table that its reader does not use.

    Their values matter only for rows that are equal in the other columns, so they are loaded on demand.
    """

    def __init__(self, selection: ColumnSelection, unused_headers: Sequence[str]) -> None:
        """`unused_headers` are columns of `selection` itself, such as a second synonym of one column."""
        self.names = (*selection.unread_columns, *unused_headers)
        self._selection = selection
        self._unused_headers = unused_headers
        self._cached_lines = pl.Series("line", dtype=pl.Int64)
        self._cached_values: pl.DataFrame | None = None

    def read_values(self, lines: pl.Series) -> list[pl.Series]:
        """Return each column's values at `lines`. The file is scanned only if a line is not cached."""
        if self._cached_values is None or not lines.is_in(self._cached_lines.implode()).all():
            self._cached_lines = pl.concat([self._cached_lines, lines.cast(pl.Int64)]).unique().sort()
            self._cached_values = self._selection.read_other_columns(self._cached_lines)
        cache_indices = self._cached_lines.search_sorted(lines)
        row_indices = self._selection.rows["line"].search_sorted(lines)
        scanned_values = [column.gather(cache_indices) for column in self._cached_values]
        loaded_values = [self._selection.rows[header].gather(row_indices) for header in self._unused_headers]
        return scanned_values + loaded_values


class SourceFile:
    """The rows that a reader is working on, as text with a `line` column.

    `set_columns` and the `reject_*` methods replace `parser`, so an earlier reference to it is out of date.
    """

    def __init__(self, parser: ColumnParser, unread: UnreadColumns | None = None) -> None:
        self.parser = parser
        self._unread = unread
        self._rejected_rows = pl.DataFrame(schema=REJECTED_ROW_SCHEMA)

    @classmethod
    def from_table(
        cls, path: Path, columns: ColumnSet, dialect: Dialect, extra_headers: Collection[str] = ()
    ) -> Self:
        """Load `columns` of the table at `path`.

        `extra_headers` also help to find the header row, but count as unread columns.
        """
        expected_headers = sorted(columns.headers.union(extra_headers))
        selection = read_selected_columns(path, expected_columns=expected_headers, dialect=dialect)
        headers = selection.rows.columns
        column_by_header = columns.map_headers(headers) | {"line": "line"}
        rows = selection.rows.select(
            pl.col(header).alias(column_by_header[header]) for header in headers if header in column_by_header
        )
        unused_headers = [header for header in headers if header not in column_by_header]
        return cls(ColumnParser(rows, path, dialect.date_order), UnreadColumns(selection, unused_headers))

    @property
    def rows(self) -> pl.DataFrame:
        """The rows that have not been rejected."""
        return self.parser.frame

    @property
    def unread_columns(self) -> tuple[str, ...]:
        return self._unread.names if self._unread else ()

    def has_column(self, column: str) -> bool:
        return column in self.rows.columns

    def filter_existing_columns(self, columns: Sequence[str]) -> list[str]:
        """Return those of `columns` that the file has."""
        return [column for column in columns if self.has_column(column)]

    def match_pattern(self, column: str, pattern: str) -> pl.Series:
        """Return whether each value contains the regular expression, in any case. A null does not."""
        return self.parser.get_text(column).str.contains(f"(?i){pattern}").fill_null(False)

    def set_columns(self, **columns: pl.Expr | pl.Series) -> None:
        """Add or replace text columns, for values that a layout implies or encodes in its own way."""
        self.parser = replace(self.parser, frame=self.rows.with_columns(**columns))

    def read_unread_values(self, lines: pl.Series) -> pl.DataFrame:
        """Return the values of `unread_columns` at `lines`."""
        return pl.DataFrame(self._unread.read_values(lines) if self._unread else [])

    def find_distinguishing_columns(self, lines: pl.Series, group_keys: pl.Series) -> list[str]:
        """Return the unread columns that differ between `lines` with equal `group_keys`."""
        differs_in_group = pl.all().n_unique().over(group_keys.rank("dense")) > 1
        differences = self.read_unread_values(lines).select(differs_in_group.any())
        return [column.name for column in differences if column.any()]

    def reject_rows(self, is_rejected: pl.Series, reason: str) -> None:
        """Remove the rows where `is_rejected` is true, and record them with `reason`."""
        is_rejected = is_rejected.fill_null(False)
        if not is_rejected.any():
            return
        record_columns = self.filter_existing_columns(_RECORD_COLUMNS) or self.rows.columns[:3]
        record = pl.concat_str(record_columns, separator=", ", ignore_nulls=True)
        rejected_rows = self.rows.filter(is_rejected).select("line", reason=pl.lit(reason), record=record)
        self._rejected_rows = pl.concat([self._rejected_rows, rejected_rows])
        self.parser = replace(self.parser, frame=self.rows.filter(~is_rejected))

    def reject_lines(self, lines: pl.Series, reason: str) -> None:
        self.reject_rows(self.rows["line"].is_in(lines.implode()), reason)

    def reject_duplicate_rows(self) -> None:
        """Reject each row that equals an earlier one in every column, including the unread columns."""
        similar_rows = self.rows.filter(self.rows.drop("line").is_duplicated())
        if similar_rows.is_empty():
            return
        unread_values = self.read_unread_values(similar_rows["line"]).rename(lambda name: f"unread {name}")
        is_first = pl.struct(pl.exclude("line")).is_first_distinct()
        duplicate_rows = similar_rows.with_columns(unread_values.get_columns()).remove(is_first)
        self.reject_lines(duplicate_rows["line"], DUPLICATE_REASON)

    def build_result(self, tables: dict[str, pl.DataFrame], notes: tuple[str, ...] = ()) -> ParseResult:
        """Return `tables` and `notes`, with this file's rejected rows and unread columns."""
        return ParseResult(tables, self._rejected_rows.sort("line"), notes, self.unread_columns)
