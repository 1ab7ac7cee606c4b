"""Convert a survey's table to the respondent schema: one row per person, with canonical names and values."""

from functools import partial

import polars as pl

from pollhouse.domain.respondents import answers
from pollhouse.domain.respondents.answers import CATEGORIES
from pollhouse.domain.respondents.columns import RESPONDENT_COLUMNS, describe_allowed_values
from pollhouse.errors import InputError
from pollhouse.files.values import ColumnParser, cast_to_text
from pollhouse.sources.state_columns import parse_states
from pollhouse.sources.surveys import non_data_rows
from pollhouse.sources.surveys.mapping import ColumnMapping, find_column, format_suggestion

RESPONDENT_SCHEMA: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(RESPONDENT_COLUMNS, pl.String),
    "age_band": pl.String,
    "cycle": pl.Int32,
    "weight": pl.Float64,
    "age": pl.Int32,
    "voted": pl.Boolean,
}
_INTENT_ADVICE = "For a survey with other wordings or a voter file's columns, see `pollhouse score --train`"


def list_expected_headers(mapping: ColumnMapping | None = None) -> list[str]:
    """List the headers under which a file stores the schema's columns."""
    vendor_names = mapping.columns if mapping else {}
    headers = [vendor_names.get(column, column) for column in RESPONDENT_COLUMNS]
    return [header for header in headers if header]


def classify_non_respondents(
    frame: pl.DataFrame, origin: str, mapping: ColumnMapping | None = None
) -> pl.Series:
    """Return the reason why each row is not a respondent, or null for a respondent."""
    mapping = mapping or ColumnMapping()
    intent_header = find_column(frame.columns, mapping.columns.get("intent", "intent"), origin)
    weight_header = find_column(frame.columns, mapping.columns.get("weight", "weight"), origin)
    return non_data_rows.classify_rows(frame, intent_header, weight_header, mapping)


def normalize_respondents(
    frame: pl.DataFrame, *, origin: str, mapping: ColumnMapping | None = None, lines: pl.Series | None = None
) -> pl.DataFrame:
    """Return the schema's columns that `frame` has, with canonical values, in the same row order.

    `age` is accompanied by `age_band`. An error names `origin` and the row, or the row's value in `lines`.
    """
    text_by_column = _select_and_recode(frame, origin, mapping or ColumnMapping())
    parser_columns = text_by_column if lines is None else text_by_column | {"line": lines}
    parser = ColumnParser(pl.DataFrame(parser_columns), origin)
    return pl.DataFrame([series for column in text_by_column for series in parse_column(parser, column)])


def parse_column(parser: ColumnParser, column: str) -> list[pl.Series]:
    """Parse one column of the schema. `age` gives two series, `age` and `age_band`, and the others one."""
    match column:
        case "cycle":
            return [parser.parse_year(column)]
        case "respondent_id":
            return [parser.get_text(column)]
        case "state":
            return [parse_states(parser, column)]
        case "weight":
            # The CES gives some respondents a weight of zero.
            return [parser.parse_number(column, minimum=0)]
        case "age":
            expected = describe_allowed_values(column)
            years = parser.parse_with(column, lambda text: answers.parse_age(text).years, expected, pl.Int32)
            bands = parser.parse_with(column, lambda text: answers.parse_age(text).band, expected)
            return [years, bands.alias("age_band")]
        case "voted":
            return [_parse_categories(parser, column) == "yes"]
        case _:
            return [_parse_categories(parser, column)]


def _parse_categories(parser: ColumnParser, column: str) -> pl.Series:
    expected = f"one of {', '.join(CATEGORIES[column])} (a mapping file can translate other codes)"
    if column == "intent":
        expected += f". {_INTENT_ADVICE}"
    return parser.parse_with(column, partial(answers.parse_category, column), expected)


def _select_and_recode(frame: pl.DataFrame, origin: str, mapping: ColumnMapping) -> dict[str, pl.Series]:
    """Return the schema's columns that `frame` has, as text with `mapping` applied, by canonical name."""
    for name in mapping.values:
        if name not in RESPONDENT_COLUMNS and name not in mapping.columns.values():
            raise InputError(f"The mapping has values for {name!r}, which is not a column of the format.")
    text_by_column = {}
    for column in RESPONDENT_COLUMNS:
        vendor_name = mapping.columns.get(column, column)
        if not vendor_name:
            continue
        if header := find_column(frame.columns, vendor_name, origin):
            text_by_column[column] = mapping.recode(cast_to_text(frame[header]), column)
        elif column in mapping.columns:
            suggestion = format_suggestion(vendor_name, frame.columns)
            raise InputError(
                f"{origin} has no column {vendor_name!r}, which the mapping names for {column}.{suggestion}"
            )
    return text_by_column
