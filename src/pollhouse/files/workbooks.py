"""Read Excel workbooks through calamine, with each cell as the text that it displays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import batched, chain
from pathlib import Path
from types import NoneType
from zipfile import ZipFile

import polars as pl
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_col_to_name

from pollhouse.files import formats
from pollhouse.files.formats import FileFormatError
from pollhouse.files.headers import HEADER_SEARCH_ROWS, ColumnNamesByIndex, HeaderMatcher
from pollhouse.files.values import count_text_bytes
from pollhouse.files.workbook_xml import (
    MAX_WORKBOOK_CELLS,
    MAX_WORKBOOK_TEXT_BYTES,
    PERCENT_FORMAT,
    WorkbookScanner,
)

SUFFIXES = {".xlsx", ".xlsm"}

_EXCEL_SIGNIFICANT_DIGITS = 15
# Texas has 254 counties.
_MAX_SHEETS = 500


@dataclass(frozen=True)
class _Sheet:
    """A loaded sheet. Row indexes count from its first row, and column indexes from its first used column."""

    cells: CalamineSheet
    # The result of `scan_sheet`.
    annotations: pl.DataFrame

    @property
    def column_offset(self) -> int:
        return self.cells.start[1] if self.cells.start else 0

    def read_rows(self, limit: int | None = None) -> list[Sequence[object]]:
        leading_row_count = self.cells.start[0] if self.cells.start else 0
        rows: list[Sequence[object]] = [[None] * self.cells.width] * leading_row_count
        rows += self.cells.to_python(nrows=limit, preserve_errors=True, empty_as_none=True)
        return rows[:limit]

    def format_leading_rows(self) -> list[Sequence[str]]:
        """Return the text of the rows that can be the header."""
        values = list(chain.from_iterable(self.read_rows(HEADER_SEARCH_ROWS)))
        return list(batched(_format_header(values), max(self.cells.width, 1), strict=True))

    def list_merged_cells(self) -> pl.DataFrame:
        """List each cell in the left column of a merged range, with the `top` row that holds its value."""
        ranges = [
            (left - self.column_offset, top, bottom)
            for (top, left), (bottom, _) in self.cells.merged_cell_ranges
        ]
        frame = pl.DataFrame(ranges, dict.fromkeys(("column_index", "top", "bottom"), pl.Int64), orient="row")
        last_row_index, _ = self.cells.end or (-1, -1)
        frame = frame.with_columns(pl.col("bottom").clip(upper_bound=last_row_index))
        frame = frame.filter(pl.col("top") <= pl.col("bottom"))
        cell_count = int((frame["bottom"] - frame["top"] + 1).sum())
        formats.check_limit("merged cell count", cell_count, MAX_WORKBOOK_CELLS)
        row_indexes = pl.int_ranges("top", pl.col("bottom") + 1)
        return frame.select("column_index", "top", row_index=row_indexes).explode("row_index")


class WorkbookReader:
    """The TableReader of the visible sheet that has the most expected column names."""

    skips_blank_rows = True

    def __init__(self, path: Path, matcher: HeaderMatcher) -> None:
        sheet, header_index = _find_table(_load_visible_sheets(path), matcher)
        self._rows = sheet.read_rows()
        self._column_offset = sheet.column_offset
        self._annotations = _locate_annotations(sheet.annotations)
        self._annotated_columns = set(self._annotations["letters"].unique())
        self._merged_cells = sheet.list_merged_cells()
        self._header_index = self._find_last_header_row(header_index, matcher)
        merged_header_cells = self._merged_cells.filter(row_index=self._header_index)
        tops_by_column = dict(merged_header_cells.select("column_index", "top").rows())
        header_values = [
            self._rows[tops_by_column.get(index, self._header_index)][index]
            for index in range(sheet.cells.width)
        ]
        self.header = _format_header(header_values)

    def read_batches(self, columns: ColumnNamesByIndex) -> Iterator[pl.DataFrame]:
        rows = pl.DataFrame({name: self._read_column(index) for index, name in columns.items()})
        formats.check_limit("text size in bytes", sum(map(count_text_bytes, rows)), MAX_WORKBOOK_TEXT_BYTES)
        yield rows.slice(self._header_index + 1)

    def get_line_numbers(self, row_count: int) -> pl.Series:
        return pl.int_range(row_count, eager=True) + self._header_index + 2

    def _find_last_header_row(self, header_index: int, matcher: HeaderMatcher) -> int:
        """Return the last row over which the names in row `header_index` are merged."""
        names = _format_header(self._rows[header_index])
        # A note that is merged down the side of the table is not part of its header.
        expected_indexes = [index for index, name in enumerate(names) if matcher.is_expected(name)]
        is_name = pl.col("column_index").is_in(expected_indexes or range(len(names)))
        row_indexes = self._merged_cells.filter(is_name, top=header_index)["row_index"]
        return int(max(row_indexes, default=header_index))

    def _read_column(self, index: int) -> pl.Series:
        values = [row[index] for row in self._rows]
        letters = xl_col_to_name(self._column_offset + index)
        # A stray cell adds thousands of empty columns.
        if letters not in self._annotated_columns and values.count(None) == len(values):
            return pl.Series(values, dtype=pl.String)
        cells = _split_values(values).with_row_index("row_index")
        annotations = self._annotations.filter(letters=letters)
        cells = cells.join(annotations, on="row_index", how="left", maintain_order="left")
        displayed_text = _format_cells(pl.col("number_format")).fill_null("=" + pl.col("formula"))
        text = cells.select(displayed_text).to_series()
        merged_cells = self._merged_cells.filter(column_index=index)
        # `gather` shares a merged cell's string among its rows, while `scatter` would copy it.
        row_indexes = pl.int_range(len(text), eager=True)
        return text.gather(row_indexes.scatter(merged_cells["row_index"], merged_cells["top"]))


def _load_visible_sheets(path: Path) -> list[_Sheet]:
    with ZipFile(path) as archive:
        uncompressed_bytes = sum(member.file_size for member in archive.infolist())
        formats.check_uncompressed_size(uncompressed_bytes, path.stat().st_size)
        scanner = WorkbookScanner(archive)
        sheets = []
        with CalamineWorkbook.from_path(path) as workbook:
            formats.check_limit("sheet count", len(workbook.sheet_names), _MAX_SHEETS)
            for metadata in workbook.sheets_metadata:
                if metadata.visible != SheetVisibleEnum.Visible or metadata.typ != SheetTypeEnum.WorkSheet:
                    continue
                # The scan comes first, since it rejects a sheet that is too large to allocate.
                annotations = scanner.scan_sheet(metadata.name)
                cells = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
                sheets.append(_Sheet(cells, annotations))
    return sheets


def _find_table(sheets: list[_Sheet], matcher: HeaderMatcher) -> tuple[_Sheet, int]:
    """Return the sheet that holds the table, and the index of its header row."""
    candidates = [
        (sheet, row_index, cells)
        for sheet in sheets
        for row_index, cells in enumerate(sheet.format_leading_rows())
    ]
    best_index = matcher.find_header_index([cells for _, _, cells in candidates])
    best_sheet, header_index, header = candidates[best_index]
    match_count = matcher.count_matches(header)
    for sheet, row_index, cells in candidates:
        has_same_header = match_count > 1 and matcher.count_matches(cells) == match_count
        last_row_index, _ = sheet.cells.end or (0, 0)
        if sheet is not best_sheet and has_same_header and last_row_index > row_index:
            raise FileFormatError(
                f"sheets {best_sheet.cells.name!r} and {sheet.cells.name!r} both hold a table with the "
                "expected columns; combine them, or hide one"
            )
    return best_sheet, header_index


def _locate_annotations(annotations: pl.DataFrame) -> pl.DataFrame:
    """Add each address's column `letters` and zero-based `row_index`."""
    if annotations["address"].has_nulls():
        raise FileFormatError(
            "its cells have no addresses, so their formats are lost; save it again in Excel"
        )
    address = pl.col("address").str
    return annotations.with_columns(
        letters=address.extract("([A-Z]+)"), row_index=address.extract(r"(\d+)").cast(pl.UInt32) - 1
    )


def _format_header(values: Sequence[object]) -> list[str]:
    text = _split_values(values).select(_format_cells(number_format=pl.lit(None, pl.String))).to_series()
    return text.fill_null("").to_list()


def _split_values(values: Sequence[object]) -> pl.DataFrame:
    """Put each value in the column `number` or `text`, so that Polars can format the numbers in bulk."""
    numbers = [value if type(value) is float else None for value in values]
    texts = [None if type(value) is float else value for value in values]
    if not set(map(type, texts)) <= {str, NoneType}:
        texts = [None if value is None else _format_value(value) for value in texts]
    return pl.DataFrame([pl.Series("number", numbers, pl.Float64), pl.Series("text", texts, pl.String)])


def _format_value(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _format_cells(number_format: pl.Expr) -> pl.Expr:
    """Format the result of `_split_values` as text, with a percent sign or leading zeros where displayed."""
    is_percent = number_format == PERCENT_FORMAT
    number = pl.when(is_percent).then(pl.col("number") * 100).otherwise("number")
    # An integer retains every digit, since it may be an id.
    integer = pl.when(number == number.round()).then(number.cast(pl.Int128, strict=False))
    rounded = number.round_sig_figs(_EXCEL_SIGNIFICANT_DIGITS)
    digits = pl.coalesce(integer.cast(pl.String), rounded.cast(pl.String).str.strip_suffix(".0"))
    padded_digits = digits.str.zfill(number_format.str.len_bytes().fill_null(0))
    return pl.coalesce("text", pl.when(is_percent).then(digits + "%").otherwise(padded_digits))
