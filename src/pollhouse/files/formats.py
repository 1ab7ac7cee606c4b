"""Size limits, dialects and the error type that all file formats share. This module has no heavy imports."""

import re
from dataclasses import dataclass
from typing import Literal

MAX_FILE_BYTES = 2 * 10**9
# Text and workbooks are held in memory whole. In the other formats this limits the strings that are read.
MAX_UNCOMPRESSED_BYTES = 10**9
MAX_ROWS = 10_000_000
# The width of an Excel sheet.
MAX_COLUMNS = 16_384
# Rows times the columns that are read. A text cell takes 16 bytes or more. The whole CES has 77 million.
MAX_CELLS = 100_000_000
# Real tables compress by a factor of 5 to 50, and deflate reaches 1,000 on a repeated byte.
MAX_COMPRESSION_RATIO = 200
# A file may expand to this size at any ratio.
MAX_BYTES_AT_ANY_RATIO = 50 * 10**6
# The tags are listed because a Stata file also starts with one: `<stata_dta>`.
HTML_PATTERN = re.compile(
    rb"(\xef\xbb\xbf)?\s*<(!|\?xml|(html|head|body|script|meta|title|div|h1|p)\b)", re.IGNORECASE
)

type DateOrder = Literal["month_first", "day_first"]


class FileFormatError(ValueError):
    """A file's content is invalid. The message is a clause that can follow "Cannot read PATH: "."""


@dataclass(frozen=True)
class Dialect:
    """The declared format of a text file. A field that is None is detected from the content."""

    separator: str | None = None
    # A Python codec name, such as `utf-8` or `cp1252`.
    encoding: str | None = None
    date_order: DateOrder | None = None


AUTO_DIALECT = Dialect()


def check_limit(quantity: str, value: int, limit: int, advice: str = "") -> None:
    """Raise FileFormatError if `value` exceeds `limit`. `quantity` is a noun phrase, such as "row count"."""
    if value > limit:
        message = f"its {quantity} reaches {value:,}, over the limit of {limit:,}"
        raise FileFormatError(f"{message}; {advice}" if advice else message)


def check_uncompressed_size(size_bytes: int, file_bytes: int) -> None:
    """Raise FileFormatError if a file of `file_bytes` must not expand to `size_bytes`."""
    quantity = "uncompressed size in bytes"
    check_limit(quantity, size_bytes, MAX_UNCOMPRESSED_BYTES)
    limit = max(MAX_BYTES_AT_ANY_RATIO, file_bytes * MAX_COMPRESSION_RATIO)
    check_limit(quantity, size_bytes, limit, "if the content is intended, save it as uncompressed CSV")


def check_cell_count(row_count: int, column_count: int) -> None:
    """Raise FileFormatError if `column_count` columns of `row_count` rows are too many to read."""
    quantity = f"cell count ({row_count:,} rows by {column_count:,} columns)"
    check_limit(quantity, row_count * column_count, MAX_CELLS, "remove the columns that are not needed")
