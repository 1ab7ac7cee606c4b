"""Parse a table's text columns strictly into numbers, dates and categories."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NoReturn

import polars as pl

from pollhouse.domain.normalization import normalize_label
from pollhouse.errors import InputError, RowError
from pollhouse.files import dates, numbers
from pollhouse.files.formats import DateOrder

_NULL_WORDS = ["NA", "N/A", "n/a", "N/a", "N.A.", "n.a.", "#N/A", "NaN", "nan", "NULL", "null", "__NA__"]
# Published tables mark an empty cell with hyphens, a dash or a minus sign.
_NULL_DASHES = ["-", "--", "---", "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2015", "\u2212"]
_NULL_VALUES = ["", ".", *_NULL_WORDS, *_NULL_DASHES]
_WHITESPACE = " \t\r\n\u00a0\u200b\u3000\ufeff"
_BOOLEANS_BY_LABEL = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0"), False),
}
_MIN_YEAR = 1788
_MAX_YEAR = 2200
_MAX_LISTED_NAMES = 20
_MAX_VALUE_CHARACTERS = 80


def format_name_list(names: Sequence[str]) -> str:
    """Join `names` for a message, truncating a long list with "and more"."""
    text = ", ".join(names[:_MAX_LISTED_NAMES])
    return f"{text}, and more" if len(names) > _MAX_LISTED_NAMES else text


def cast_to_text(column: pl.Series) -> pl.Series:
    """Convert a column of any type to trimmed text, with null for every spelling of a missing value."""
    # R writes labelled integers as an extension type.
    if isinstance(column.dtype, pl.BaseExtension):
        column = column.ext.storage()
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        return pl.Series(
            column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String
        )
    text = column.cast(pl.String)
    # A stray cell in a sheet adds thousands of empty columns.
    if text.null_count() == len(text):
        return text
    if column.dtype.is_float():
        text = text.str.strip_suffix(".0")
    # Most columns are already trimmed, and a scan is faster than a copy.
    elif text.str.contains(f"^[{_WHITESPACE}]|[{_WHITESPACE}]$").any():
        text = text.str.strip_chars(_WHITESPACE)
    is_missing = text.is_in(_NULL_VALUES)
    return text.set(is_missing, None) if is_missing.any() else text


def count_text_bytes(column: pl.Series) -> int:
    """Return the total length of the strings in `column`, counting a shared string at each use."""
    if column.null_count() == len(column):
        return 0
    if isinstance(column.dtype, pl.BaseExtension):
        return count_text_bytes(column.ext.storage())
    if column.dtype == pl.Struct:
        return sum(map(count_text_bytes, column.struct.unnest()))
    if column.dtype.is_nested():
        return count_text_bytes(column.explode())
    if column.dtype in (pl.Categorical, pl.Enum):
        lengths = column.cat.len_bytes()
    elif column.dtype in (pl.String, pl.Binary):
        lengths = column.cast(pl.Binary).bin.size()
    else:
        return 0
    return int(lengths.cast(pl.Int64).sum())


@dataclass(frozen=True)
class ColumnParser:
    """Parses the columns of `frame`, which holds trimmed text or numbers, one at a time.

    Each `parse_` method returns a series in row order. A blank is null, and a missing column is all null. An
    invalid value raises RowError with its line number, or its row number if `frame` has no column `line`.
    """

    frame: pl.DataFrame
    # The name of the data in error messages, usually a path.
    origin: object
    # If None, the order is detected from the dates.
    date_order: DateOrder | None = None

    def require_columns(self, *columns: str) -> None:
        """Raise InputError if the frame lacks any of `columns`."""
        if missing_columns := [column for column in columns if column not in self.frame.columns]:
            available_columns = format_name_list(self.frame.drop("line", strict=False).columns) or "none"
            raise InputError(
                f"{self.origin} has no column {' or '.join(missing_columns)}. "
                f"Columns read: {available_columns}."
            )

    def require_values(self, *columns: str) -> None:
        """Raise InputError if any of `columns` is missing or has a blank."""
        self.require_columns(*columns)
        for column in columns:
            self.raise_if_invalid(self.frame[column].is_null(), column, "a value")

    def require_unique(self, *key_columns: pl.Series) -> None:
        """Raise RowError for the rows whose parsed `key_columns` equal those of an earlier row."""
        is_first = pl.DataFrame(key_columns).select(pl.struct(pl.all()).is_first_distinct()).to_series()
        key_names = " and ".join(column.name for column in key_columns)
        self.raise_if_invalid(~is_first, key_columns[-1].name, f"one row for each {key_names}")

    def raise_if_invalid(self, is_invalid: pl.Series, column: str, expected: str) -> None:
        """Raise RowError for the rows where `is_invalid` is true. `expected` describes a valid value."""
        if is_invalid.any():
            self._raise_row_error(is_invalid.arg_true(), column, expected)

    def get_text(self, column: str) -> pl.Series:
        return _ensure_text(self._get_column(column))

    def parse_number(
        self, column: str, minimum: float | None = None, maximum: float | None = None
    ) -> pl.Series:
        """Parse floats, including `1,234.5`, `45,9` and `45.9%`, which is 45.9."""
        cells = self._get_column(column)
        values = cells.cast(pl.Float64, strict=False)
        if values.null_count() > cells.null_count() or numbers.has_ambiguous_point(cells).any():
            values = self._parse_formatted_numbers(column, values)
        self.raise_if_invalid(cells.is_not_null() & ~values.is_finite().fill_null(False), column, "a number")
        if minimum is not None:
            self.raise_if_invalid(values < minimum, column, f"a number of at least {minimum:g}")
        if maximum is not None:
            self.raise_if_invalid(values > maximum, column, f"a number of at most {maximum:g}")
        return values

    def parse_integer(self, column: str, minimum: float = -1e15, maximum: float = 1e15) -> pl.Series:
        """Parse integers. `1.000` is invalid unless the file shows that the point separates thousands."""
        values = self.parse_number(column, minimum, maximum)
        is_ambiguous = numbers.has_ambiguous_point(self._get_column(column)) & (values < 1000)
        is_fractional = values != values.round()
        self.raise_if_invalid(is_fractional | is_ambiguous, column, "a whole number, in digits only")
        return values.cast(pl.Int64)

    def parse_year(self, column: str) -> pl.Series:
        return self.parse_integer(column, _MIN_YEAR, _MAX_YEAR).cast(pl.Int32)

    def parse_boolean(self, column: str) -> pl.Series:
        return self.parse_labels(column, _BOOLEANS_BY_LABEL, "true or false", pl.Boolean)

    def parse_category(self, column: str, categories: Mapping[str, str | None] | Iterable[str]) -> pl.Series:
        """Parse one of `categories`, in any case or spacing. A mapping gives the category of each label."""
        if not isinstance(categories, Mapping):
            categories = {category: category for category in categories}
        categories_by_label = {normalize_label(label): category for label, category in categories.items()}
        choices = ", ".join(dict.fromkeys(category for category in categories.values() if category))
        return self.parse_labels(column, categories_by_label, f"one of {choices}")

    def parse_labels(
        self,
        column: str,
        values_by_label: Mapping[str, object],
        expected: str,
        dtype: type[pl.DataType] = pl.String,
    ) -> pl.Series:
        """Look up each cell in `values_by_label`, whose keys have passed through `normalize_label`."""
        return self.parse_with(column, lambda text: values_by_label[normalize_label(text)], expected, dtype)

    def parse_date(
        self, column: str, *, month_first: bool = False, reference_years: pl.Series | None = None
    ) -> pl.Series:
        """Parse dates in any mix of formats.

        The frame's other dates decide whether 3/4/24 is in March. If none does, it is an error unless
        `month_first` is set. A two-digit year falls in 1970-2069, or in the century closest to its row's
        value in `reference_years`.
        """
        text = self.get_text(column)
        candidates = dates.parse_in_both_orders(text)
        order = self.date_order or dates.detect_date_order(candidates)
        ambiguous_values = candidates["text"].filter(candidates["month_first"] != candidates["day_first"])
        if order is None and len(ambiguous_values):
            all_values = pl.concat([text, *self.frame.select(pl.col(pl.String))]).unique()
            order = dates.detect_date_order(dates.parse_in_both_orders(all_values))
        if order is None and not month_first:
            self._raise_for_values(
                ambiguous_values, column, "YYYY-MM-DD, as day and month could be either way"
            )
        distinct_dates = candidates[order or "month_first"]
        example = "5/11/2024" if order == "day_first" else "11/5/2024"
        invalid_values = candidates["text"].filter(distinct_dates.is_null())
        self._raise_for_values(invalid_values, column, f"a date such as 2024-11-05 or {example}")
        values = text.replace_strict(candidates["text"], distinct_dates, default=None, return_dtype=pl.Date)
        if reference_years is None:
            return values
        return dates.resolve_centuries(values, text, reference_years)

    def parse_with(
        self,
        column: str,
        parse_value: Callable[[str], object],
        expected: str,
        dtype: type[pl.DataType] = pl.String,
    ) -> pl.Series:
        """Call `parse_value` once per distinct value. It raises KeyError or ValueError for an invalid one."""
        cells = self._get_column(column)
        distinct_cells = cells.unique(maintain_order=True).drop_nulls()
        parsed_values = []
        invalid_values = []
        for text in _ensure_text(distinct_cells):
            try:
                parsed_values.append(parse_value(text))
            except KeyError, ValueError:
                invalid_values.append(text)
        self._raise_for_values(pl.Series(invalid_values, dtype=pl.String), column, expected)
        indexes = cells.replace_strict(
            distinct_cells, range(len(parsed_values)), default=None, return_dtype=pl.UInt32
        )
        return pl.Series(column, parsed_values, dtype).gather(indexes)

    def _get_column(self, column: str) -> pl.Series:
        if column in self.frame.columns:
            return self.frame[column]
        return pl.repeat(None, self.frame.height, dtype=pl.String, eager=True).alias(column)

    def _parse_formatted_numbers(self, column: str, plain_values: pl.Series) -> pl.Series:
        """Parse a column that a plain cast, whose result is `plain_values`, cannot parse unambiguously."""
        text = self.get_text(column)
        # Only the other columns can show whether 1.234 is greater than a thousand.
        numeric_columns = filter(numbers.is_numeric_column, self.frame.select(pl.col(pl.String)))
        decimal_mark = numbers.detect_decimal_mark([text]) or numbers.detect_decimal_mark(numeric_columns)
        if decimal_mark == ",":
            return numbers.parse_numbers(text, ",")
        unparsed_text = text.set(plain_values.is_not_null(), None)
        values = plain_values.fill_null(numbers.parse_numbers(unparsed_text, "."))
        if values.null_count() > text.null_count():
            has_decimal_comma = values.is_null() & numbers.is_number(unparsed_text, ",")
            self.raise_if_invalid(has_decimal_comma, column, "a decimal point, as in other rows")
        return values

    def _raise_for_values(self, invalid_values: pl.Series, column: str, expected: str) -> None:
        """Raise one RowError that lists `invalid_values`, if any, so that all can be corrected at once."""
        if invalid_values.is_empty():
            return
        other_values = [_quote_value(value) for value in invalid_values[1 : _MAX_LISTED_NAMES + 2]]
        suffix = f". Also wrong: {format_name_list(other_values)}" if other_values else ""
        row_indexes = self.get_text(column).is_in(invalid_values.implode()).arg_true()
        self._raise_row_error(row_indexes, column, expected, suffix)

    def _raise_row_error(
        self, row_indexes: pl.Series, column: str, expected: str, suffix: str = ""
    ) -> NoReturn:
        if "line" in self.frame.columns:
            lines = self.frame["line"].gather(row_indexes)
            position = f"line {lines[0]}"
        else:
            lines = row_indexes + 1
            position = f"row {lines[0]}"
        value = self.get_text(column)[row_indexes[0]]
        description = "blank" if value is None else _quote_value(value)
        if len(lines) > 1:
            description += f" ({len(lines):,} rows in all)"
        message = f"{self.origin}, {position}: {column} is {description}; expected {expected}{suffix}."
        raise RowError(message, lines.to_list(), f"{column} not understood: expected {expected}")


def _ensure_text(column: pl.Series) -> pl.Series:
    return column if column.dtype == pl.String else cast_to_text(column)


def _quote_value(value: str) -> str:
    return repr(value[:_MAX_VALUE_CHARACTERS])
