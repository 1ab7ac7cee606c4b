"""Parse dates against a fixed list of formats.

A lenient parser is unsafe here: dateutil reads the date range `Oct 14-18, 2026` as a day in 2018.
"""

import polars as pl

from pollhouse.files.formats import DateOrder

_UNAMBIGUOUS_FORMATS = ("%Y/%m/%d", "%B/%d/%Y", "%d/%B/%y", "%d/%B/%Y")
_FORMATS_BY_ORDER = {
    "month_first": ("%m/%d/%y", "%m/%d/%Y", *_UNAMBIGUOUS_FORMATS),
    "day_first": ("%d/%m/%y", "%d/%m/%Y", *_UNAMBIGUOUS_FORMATS),
}
# These would match a format: the range 10/14-18, and the truncated date 11/3/2.
_RANGE_OR_TRUNCATED_PATTERN = r"^\d+/\d+ ?[-\u2013]|^\d\d?\W\w+\W\d$"
_WEEKDAY_OR_TIME_PATTERN = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|[ t]+\d{1,2}:\d{2}.*"
_SERIAL_NUMBER_PATTERN = r"^([2-6][0-9]{4})(?:\.\d+)?$"
_TWO_DIGIT_YEAR_PATTERN = r"^\d{1,2}[/.-]\w+[/.-]\d{2}(?:[ T]|$)"
_SPREADSHEET_EPOCH = pl.date(1899, 12, 30)
# %Y accepts a year of any length, so a truncated year needs a bound.
_MIN_YEAR = 1701


def parse_in_both_orders(text: pl.Series) -> pl.DataFrame:
    """Return each distinct `text` with its date as `month_first` and `day_first`, or null where invalid."""
    value = pl.col("text").str
    slash_separated = (
        value.to_lowercase()
        .str.replace_all(_WEEKDAY_OR_TIME_PATTERN, "")
        .str.replace_all(r"(\d)(?:st|nd|rd|th)\b|(sep)t\b", "$1$2")
        .str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1 $2 $3")
        .str.extract_all(r"\d+|[a-z]+")
        .list.join("/")
    )
    normalized = pl.when(~value.contains(_RANGE_OR_TRUNCATED_PATTERN)).then(slash_separated)
    serial_date = _SPREADSHEET_EPOCH + pl.duration(days=value.extract(_SERIAL_NUMBER_PATTERN).cast(pl.Int32))
    dates_by_order = {}
    for order, date_formats in _FORMATS_BY_ORDER.items():
        attempts = [pl.col("normalized").str.to_date(pattern, strict=False) for pattern in date_formats]
        dates_by_order[order] = pl.coalesce(*attempts, serial_date)
    distinct_values = pl.DataFrame({"text": text.unique(maintain_order=True).drop_nulls()})
    candidates = distinct_values.with_columns(normalized=normalized).select("text", **dates_by_order)
    return candidates.with_columns(
        pl.when(pl.col(order).dt.year() >= _MIN_YEAR).then(order) for order in _FORMATS_BY_ORDER
    )


def detect_date_order(candidates: pl.DataFrame) -> DateOrder | None:
    """Return the order with more valid dates in a result of `parse_in_both_orders`, or None for a tie."""
    day_first_count = candidates["day_first"].count()
    month_first_count = candidates["month_first"].count()
    if day_first_count == month_first_count:
        return None
    return "day_first" if day_first_count > month_first_count else "month_first"


def resolve_centuries(dates: pl.Series, text: pl.Series, reference_years: pl.Series) -> pl.Series:
    """Move each date whose `text` has a two-digit year to the century closest to its reference year."""
    century_offsets = ((reference_years - dates.dt.year()) / 100).round().cast(pl.Int32).fill_null(0)
    has_two_digit_year = text.str.contains(_TWO_DIGIT_YEAR_PATTERN).fill_null(False)
    year_offsets = century_offsets.set(~has_two_digit_year, 0) * 100
    return dates.dt.offset_by(year_offsets.cast(pl.String) + "y")
