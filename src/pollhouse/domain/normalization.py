"""Normalization of names, labels and headers, so that case, spacing and punctuation do not matter."""

import re
import unicodedata
from functools import lru_cache

_INTEGER = re.compile(r"(?P<sign>-?)0*(?P<digits>\d+)(?:[.,]0+)?")
# Punctuation between digits and range operators are significant: 1.2 is not 12, and <50k is not 50k+.
_IGNORED_PUNCTUATION = re.compile(r"(?<!\d)[^\w+<>≤≥]+|[^\w+<>≤≥]+(?!\d)")


def normalize_label(text: str) -> str:
    """Return a comparison key, equal for `Don't know` and `dont_know`, or for `06` and `6.0`."""
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    if integer := _INTEGER.fullmatch(text):
        return integer["sign"] + integer["digits"]
    return _IGNORED_PUNCTUATION.sub("", text.replace("_", " ")) or text


def normalize_name(name: str) -> str:
    """Return `name` as it is stored: with single spaces and composed accents (NFC)."""
    return " ".join(unicodedata.normalize("NFC", name.replace("\0", " ")).split())


def to_snake_case(text: str) -> str:
    """Convert `text` to lower case, with one underscore for each run of spaces and punctuation."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", text).casefold()).strip("_")


@lru_cache(maxsize=10_000)
def normalize_header(text: str) -> str:
    """Return a comparison key, equal for `End Date`, `endDate` and `end_date`."""
    return to_snake_case(text).replace("_", "")
