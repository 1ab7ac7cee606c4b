"""Parse formatted numbers: `1,234.5`, `1.234,5`, `1 234` and `45.9%`, which is 45.9."""

from collections.abc import Iterable
from typing import Literal

import polars as pl

type DecimalMark = Literal[".", ","]

_NUMBER_TEMPLATE = (
    r"^[+-]?(([1-9]\d{{0,2}}([{group} ']\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)? ?%?$"
)
_PATTERNS_BY_DECIMAL_MARK = {
    ".": _NUMBER_TEMPLATE.format(mark=".", group=","),
    ",": _NUMBER_TEMPLATE.format(mark=",", group="."),
}


def is_number(text: pl.Series, decimal_mark: DecimalMark) -> pl.Series:
    """Return whether each value is a valid number with `decimal_mark`."""
    return _normalize_characters(text).str.contains(_PATTERNS_BY_DECIMAL_MARK[decimal_mark])


def is_numeric_column(column: pl.Series) -> bool:
    """Return whether every value of `column` is a number with either decimal mark."""
    values = column.unique()
    return bool((is_number(values, ".") | is_number(values, ",")).all())


def has_ambiguous_point(column: pl.Series) -> pl.Series:
    """Return whether each value has a point that may be a thousands separator, as in `1.200`."""
    if column.dtype != pl.String:
        return pl.repeat(False, len(column), eager=True)
    return column.str.contains(r"^[1-9]\d{0,2}\.\d{3}$")


def parse_numbers(text: pl.Series, decimal_mark: DecimalMark) -> pl.Series:
    """Parse `text` as floats, with null for each value that is not a number with `decimal_mark`."""
    digits = _normalize_characters(text).str.replace_all(rf"[^\deE+\-{decimal_mark}]", "")
    values = digits.str.replace(",", ".").cast(pl.Float64, strict=False)
    return values.set(~is_number(text, decimal_mark), None)


def detect_decimal_mark(columns: Iterable[pl.Series]) -> DecimalMark | None:
    """Return the decimal mark of the values that are valid with one mark only. The point wins a conflict."""
    distinct_values = [column.unique() for column in columns]
    text = pl.concat([pl.Series(dtype=pl.String), *distinct_values])
    is_valid_with_point = is_number(text, ".")
    is_valid_with_comma = is_number(text, ",")
    if (is_valid_with_point & ~is_valid_with_comma).any():
        return "."
    if (is_valid_with_comma & ~is_valid_with_point).any():
        return ","
    return None


def _normalize_characters(text: pl.Series) -> pl.Series:
    """Replace Unicode digits, spaces and minus signs with their ASCII forms."""
    return text.str.normalize("NFKC").str.replace("\u2212", "-")
