"""Read delimited text. chardet detects the encoding, DuckDB the separator, and Arrow parses the rows."""

import codecs
import csv
import gzip
import io
import re
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl
import pyarrow as pa
from pyarrow import csv as arrow_csv

from pollhouse.files import formats
from pollhouse.files.formats import Dialect, FileFormatError
from pollhouse.files.headers import HEADER_SEARCH_ROWS, ColumnNamesByIndex, HeaderMatcher

# Without this list, chardet detects a file with a single ñ as Baltic or Chinese.
_CANDIDATE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_UTF8_ACCENT_OR_QUOTE_PATTERN = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]")
_GZIP_MAGIC = b"\x1f\x8b"
# This is also the maximum length of a row.
_BLOCK_BYTES = 1 << 22
_MIN_HEADER_SEARCH_BYTES = 1 << 18
_MAX_HEADER_SEARCH_BYTES = 1 << 22
# Each row of the wrong width, blank or not, costs a call from Arrow to Python.
_MAX_INVALID_ROWS = 200_000
_NOT_TEXT_MESSAGE = "it is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV UTF-8"


class DelimitedReader:
    """The TableReader of a text file, plain or gzip."""

    skips_blank_rows = True

    def __init__(self, path: Path, matcher: HeaderMatcher, dialect: Dialect) -> None:
        content = _read_utf8(path, dialect.encoding)
        # An unclosed quote absorbs these line breaks, which `get_line_numbers` detects.
        content += b"\n\n"
        self._line_feed_count = content.count(b"\n")
        carriage_return_count = content.count(b"\r") if b"\r" in content else 0
        self._line_count = max(self._line_feed_count - 2, carriage_return_count)
        formats.check_limit("line count", self._line_count, formats.MAX_ROWS)
        leading_lines = _read_leading_lines(content)
        self._separator = dialect.separator or _detect_separator(leading_lines, matcher)
        self.header, self._header_line_number = _find_header(leading_lines, self._separator, matcher)
        header_line = leading_lines[self._header_line_number - 1]

        # Dataverse escapes a quote as \", which becomes \"" in a CSV file converted from its .tab file.
        is_dataverse_file = path.suffix.lower() == ".tab"
        self._escape_character = "\\" if is_dataverse_file and self._separator == "\t" else None
        if is_dataverse_file and not self._escape_character:
            content = content.replace(b'\\""', b'""')
        # Arrow cannot skip spaces after a separator, and would miss an opening quote that follows them.
        if f"{self._separator} " in header_line:
            content = _remove_spaces_before_quotes(content, self._separator)
        self._content = content
        self._has_cr_line_endings = header_line.endswith("\r")
        self._blank_row_numbers: list[int] = []
        self._invalid_row_count = 0
        self._first_ragged_row: arrow_csv.InvalidRow | None = None

    def read_batches(self, columns: ColumnNamesByIndex) -> Iterator[pl.DataFrame]:
        self._check_cell_count(len(columns))
        arrow_names = [str(index) for index in range(len(self.header))]
        read_options = arrow_csv.ReadOptions(
            skip_rows=self._header_line_number,
            column_names=arrow_names,
            use_threads=False,
            block_size=_BLOCK_BYTES,
        )
        parse_options = arrow_csv.ParseOptions(
            delimiter=self._separator,
            escape_char=self._escape_character or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=self._record_invalid_row,
        )
        convert_options = arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(arrow_names, pa.string()),
            include_columns=[arrow_names[index] for index in columns],
            null_values=[""],
            strings_can_be_null=True,
        )
        stream = pa.BufferReader(self._content)
        try:
            for batch in arrow_csv.open_csv(stream, read_options, parse_options, convert_options):
                yield pl.DataFrame(batch.rename_columns(list(columns.values())))
        except pa.ArrowInvalid as error:
            self._raise_if_ragged()
            formats.check_limit("count of lines with only spaces", self._invalid_row_count, _MAX_INVALID_ROWS)
            _check_line_lengths(self._content)
            raise FileFormatError("a quote is never closed, or a row is longer than 4 MB") from error
        self._raise_if_ragged()

    def get_line_numbers(self, row_count: int) -> pl.Series:
        if row_count == 0:
            raise FileFormatError("a quote in or above the header is never closed")
        record_count = row_count + len(self._blank_row_numbers)
        row_numbers = pl.int_range(record_count, eager=True) + self._header_line_number + 1
        has_one_line_per_row = not self._has_cr_line_endings and row_numbers[-1] == self._line_feed_count
        line_numbers = row_numbers if has_one_line_per_row else pl.Series(self._iterate_start_lines())
        return line_numbers.filter(~row_numbers.is_in(self._blank_row_numbers))

    def _check_cell_count(self, column_count: int) -> None:
        """Check the cells that Arrow will allocate. The line count is an upper bound that avoids a scan."""
        if self._line_count * len(self.header) > formats.MAX_CELLS:
            # Arrow pads an empty line to the header's width. This finds at least half of those lines.
            empty_line_count = sum(map(self._content.count, (b"\n\n", b"\r\r", b"\n\r")))
            padding_cell_count = empty_line_count * len(self.header)
            formats.check_limit("cell count in empty lines", padding_cell_count, formats.MAX_CELLS)
        if self._line_count * column_count > formats.MAX_CELLS:
            formats.check_cell_count(sum(1 for _ in self._iterate_start_lines()), column_count)

    def _record_invalid_row(self, row: arrow_csv.InvalidRow) -> str:
        if not row.text.strip(f' "{self._separator}'):
            self._blank_row_numbers.append(row.number)
        elif not self._first_ragged_row:
            self._first_ragged_row = row
        self._invalid_row_count += 1
        # If Arrow stopped at once, its read-ahead thread could outlive the interpreter and abort the process.
        return "error" if self._invalid_row_count > _MAX_INVALID_ROWS else "skip"

    def _raise_if_ragged(self) -> None:
        if row := self._first_ragged_row:
            *_, line_number = islice(self._iterate_start_lines(), row.number - self._header_line_number)
            raise FileFormatError(
                f"line {line_number} should have {row.expected_columns} cells but has {row.actual_columns}, "
                f"so the file is truncated or a separator or quote is misplaced: {row.text[:60]!r}"
            )

    def _iterate_start_lines(self) -> Iterator[int]:
        """Yield the line number on which each row starts, which Arrow does not report."""
        text = io.TextIOWrapper(pa.BufferReader(self._content), "utf-8", newline="")
        # Only a quote can join lines, so the other lines need no parsing.
        lines = (line if '"' in line else "" for line in islice(text, self._header_line_number, None))
        records = csv.reader(lines, delimiter=self._separator, escapechar=self._escape_character, strict=True)
        line_number = self._header_line_number + 1
        try:
            for _ in records:
                yield line_number
                line_number = self._header_line_number + records.line_num + 1
        except csv.Error as error:
            raise FileFormatError(f"a quote on line {line_number} is never closed or is misplaced") from error


def convert_to_utf8(content: bytearray, encoding: str | None = None) -> bytearray:
    """Convert `content` from `encoding`, or the detected one, to UTF-8. An invalid byte becomes U+FFFD."""
    if content.isascii():
        return content
    blocks = (bytes(content[start : start + _BLOCK_BYTES]) for start in range(0, len(content), _BLOCK_BYTES))
    converted = bytearray()
    for text in codecs.iterdecode(blocks, encoding or _detect_encoding(content), errors="replace"):
        converted += text.encode()
        formats.check_limit("size in bytes as UTF-8", len(converted), formats.MAX_UNCOMPRESSED_BYTES)
    return converted


def _read_utf8(path: Path, encoding: str | None) -> bytearray:
    content = convert_to_utf8(_read_decompressed(path), encoding)
    if b"\0" in content[:100]:
        raise FileFormatError(_NOT_TEXT_MESSAGE)
    if formats.HTML_PATTERN.match(content):
        raise FileFormatError("it is a web page, not a table; download the data file itself")
    return content


def _read_decompressed(path: Path) -> bytearray:
    file_bytes = path.stat().st_size
    formats.check_limit("size in bytes", file_bytes, formats.MAX_UNCOMPRESSED_BYTES)
    content = bytearray()
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_MAGIC) else file
        while block := stream.read(_BLOCK_BYTES):
            content += block
            formats.check_uncompressed_size(len(content), file_bytes)
    return content


def _read_leading_lines(content: bytearray) -> list[str]:
    """Return the lines in which to search for the header. Only the last can be incomplete."""
    has_enough_lines = content.count(b"\n", 0, _MIN_HEADER_SEARCH_BYTES) > HEADER_SEARCH_ROWS
    prefix = content[: _MIN_HEADER_SEARCH_BYTES if has_enough_lines else _MAX_HEADER_SEARCH_BYTES]
    lines = io.StringIO(prefix.decode("utf-8-sig", "ignore"), newline="").readlines()
    if len(lines) == 1:
        _check_line_lengths(content)
    return lines


def _check_line_lengths(content: bytearray) -> None:
    """Raise FileFormatError if a line that spans the start of a block is longer than a block."""
    for offset in range(0, len(content), _BLOCK_BYTES):
        start = max(content.rfind(ending, max(offset - _BLOCK_BYTES, 0), offset) for ending in b"\r\n") + 1
        line_feed_offset = content.find(b"\n", offset)
        carriage_return_offset = content.find(b"\r", offset, line_feed_offset)
        end = line_feed_offset if carriage_return_offset < 0 else carriage_return_offset
        formats.check_limit("line length in bytes", end - start, _BLOCK_BYTES)


def _remove_spaces_before_quotes(content: bytearray, separator: str) -> bytearray:
    """Remove the spaces between a separator and an opening quote, holding one block's matches at a time."""
    pattern = re.compile(f'(?<=[{separator}]) +"(?!")'.encode())
    result = bytearray()
    stream = io.BufferedReader(pa.BufferReader(content))
    while block := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES):
        result += pattern.sub(b'"', block)
    return result


def _detect_encoding(content: bytearray) -> str:
    """Detect the encoding from the first block that is not ASCII, and the block after it."""
    # This is slow to import, and not needed for a declared dialect.
    import chardet

    offsets = range(0, len(content), _BLOCK_BYTES)
    start = next(offset for offset in offsets if not content[offset : offset + _BLOCK_BYTES].isascii())
    sample = content[start : start + 2 * _BLOCK_BYTES]
    detection = chardet.detect(sample, max_bytes=len(sample), include_encodings=_CANDIDATE_ENCODINGS)
    if detection["encoding"] is None:
        raise FileFormatError(_NOT_TEXT_MESSAGE)
    encoding = str(detection["encoding"])
    if encoding == "Windows-1252" and (utf8_match := _UTF8_ACCENT_OR_QUOTE_PATTERN.search(content)):
        line_number = content.count(b"\n", 0, utf8_match.start()) + 1
        raise FileFormatError(
            f"line {line_number} is in UTF-8 but other lines are not; save the file in one encoding"
        )
    return encoding


def _detect_separator(lines: list[str], matcher: HeaderMatcher) -> str:
    """Detect the separator from the header's expected names alone.

    Titles, notes and decimal commas mislead a sniffer that is given the whole file.
    """
    # This is not needed for a declared dialect.
    import duckdb

    tokenized_lines = [
        re.split(r"([,;|\t])", line.rstrip("\r\n"), maxsplit=formats.MAX_COLUMNS)
        for line in lines[:HEADER_SEARCH_ROWS]
    ]
    header_tokens = tokenized_lines[matcher.find_header_index(tokenized_lines)]
    names_and_separators = [
        token
        for index, token in enumerate(header_tokens)
        if matcher.count_matches(header_tokens[max(index - 1, 0) : index + 2])
    ]
    with tempfile.TemporaryDirectory() as directory, duckdb.cursor() as connection:
        sample_path = Path(directory, "header.csv")
        sample_path.write_text("".join(names_and_separators or header_tokens), "utf-8")
        query = "SELECT delimiter FROM sniff_csv(?, all_varchar = true, ignore_errors = true)"
        return str(connection.execute(query, [str(sample_path)]).fetchall()[0][0])


def _find_header(lines: list[str], separator: str, matcher: HeaderMatcher) -> tuple[list[str], int]:
    """Return the header's cells, and the number of the line on which it ends."""
    csv.field_size_limit(max(csv.field_size_limit(), _BLOCK_BYTES))
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    candidates = [(cells, records.line_num) for cells in islice(records, HEADER_SEARCH_ROWS)]
    formats.check_limit("column count", max(len(cells) for cells, _ in candidates), formats.MAX_COLUMNS)
    return candidates[matcher.find_header_index([cells for cells, _ in candidates])]
