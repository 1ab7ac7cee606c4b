"""Read the formats that store their own column names and types: Stata, SPSS, Parquet and Feather."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
from polars_readstat import ScanReadstat, scan_readstat

from pollhouse.domain.normalization import normalize_label
from pollhouse.files import declared_sizes, formats
from pollhouse.files.headers import ColumnNamesByIndex
from pollhouse.files.values import count_text_bytes

_SPSS_SUFFIXES = {".sav", ".zsav"}
_LABELLED_SUFFIXES = {".dta", *_SPSS_SUFFIXES}
_PARQUET_SUFFIXES = {".parquet", ".pq"}
_FEATHER_SUFFIXES = {".feather", ".arrow"}
SUFFIXES = _LABELLED_SUFFIXES | _PARQUET_SUFFIXES | _FEATHER_SUFFIXES
_CELLS_PER_BATCH = 20_000_000
_TEXT_BYTES_PER_BATCH = 50 * 10**6


class BinaryReader:
    """The TableReader of a binary file. With `use_labels`, Stata and SPSS value labels replace codes."""

    # A row of nulls is a record here, unlike an empty line of text.
    skips_blank_rows = False

    def __init__(self, path: Path, *, use_labels: bool) -> None:
        formats.check_limit("size in bytes", path.stat().st_size, formats.MAX_FILE_BYTES)
        self._path = path
        self._use_labels = use_labels
        self._metadata: dict[str, Any] = {}
        suffix = path.suffix.lower()
        if suffix in _SPSS_SUFFIXES:
            declared_sizes.check_spss_file(path)
        if suffix in _FEATHER_SUFFIXES:
            declared_sizes.check_feather_file(path)
        self._scan: pl.LazyFrame
        if suffix in _LABELLED_SUFFIXES:
            reader = self._open_labelled_file()
            self._scan = scan_readstat(path, reader=reader)
            self._metadata = reader.metadata
            self._row_count = self._metadata["row_count"]
        else:
            scan_file = pl.scan_parquet if suffix in _PARQUET_SUFFIXES else pl.scan_ipc
            self._scan = scan_file(path, glob=False)
            self._row_count = self._scan.select(pl.len()).collect().item()
        formats.check_limit("row count", self._row_count, formats.MAX_ROWS)
        self.header = self._scan.collect_schema().names()
        formats.check_limit("column count", len(self.header), formats.MAX_COLUMNS)

    def read_batches(self, columns: ColumnNamesByIndex) -> Iterator[pl.DataFrame]:
        formats.check_cell_count(self._row_count, len(columns))
        scan, batch_size = self._plan_scan({self.header[index] for index in columns})
        rows = scan.select(pl.nth(index).alias(name) for index, name in columns.items())
        text_bytes = 0
        for batch in rows.collect_batches(chunk_size=batch_size):
            text_bytes += sum(map(count_text_bytes, batch))
            formats.check_limit("text size in bytes", text_bytes, formats.MAX_UNCOMPRESSED_BYTES)
            yield batch

    def get_line_numbers(self, row_count: int) -> pl.Series:
        return pl.int_range(1, row_count + 1, eager=True)

    def _plan_scan(self, names: set[str]) -> tuple[pl.LazyFrame, int]:
        """Return a scan and a batch size with which the columns `names` expand to a bounded size."""
        batch_size = _CELLS_PER_BATCH // len(names)
        if self._path.suffix.lower() in _PARQUET_SUFFIXES:
            declared_sizes.check_parquet_columns(self._path, names)
        elif self._metadata:
            row_bytes = declared_sizes.estimate_max_row_bytes(self._path, self._metadata, names)
            formats.check_limit("longest possible row in bytes", row_bytes, formats.MAX_UNCOMPRESSED_BYTES)
            if row_bytes * self._row_count > formats.MAX_UNCOMPRESSED_BYTES:
                batch_size = max(_TEXT_BYTES_PER_BATCH // row_bytes, 1)
                return self._open_labelled_file(batch_size).df, batch_size
        return self._scan, batch_size

    def _open_labelled_file(self, batch_size: int | None = None) -> ScanReadstat:
        return ScanReadstat(
            self._path, value_labels_as_strings=self._use_labels, preserve_order=True, batch_size=batch_size
        )


def supports_value_labels(path: Path) -> bool:
    """Return whether `path` names a Stata or SPSS file."""
    return path.suffix.lower() in _LABELLED_SUFFIXES


def read_value_labels(path: Path) -> dict[str, dict[str, str]]:
    """Return the value labels of a Stata or SPSS file, by variable and normalized code."""
    variables = ScanReadstat(str(path)).metadata_df.select("name", "value_label_codes", "value_label_labels")
    return {
        name: dict(zip(map(normalize_label, codes), labels, strict=True))
        for name, codes, labels in variables.drop_nulls().rows()
    }


def read_stored_codes(path: Path) -> pl.DataFrame:
    """Read a Stata or SPSS file with its missing-value codes retained, and whole numbers as integers."""
    null_options = {"mode": "struct", "use_value_labels": False}
    rows = scan_readstat(path, informative_nulls=null_options, preserve_order=True).collect()
    return pl.DataFrame(map(_restore_codes, rows))


def _restore_codes(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Struct:
        values, missing_codes = column.struct.unnest()
        # Stata's .a to .z are not numbers, and stay null.
        column = values.fill_null(missing_codes.cast(values.dtype, strict=False)).alias(column.name)
    if column.dtype.is_float():
        integers = column.cast(pl.Int64, strict=False)
        if integers.eq_missing(column).all():
            return integers
    return column
