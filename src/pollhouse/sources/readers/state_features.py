"""Reader of state demographics and centroids.

Only the columns listed here are read, so that no election result can leak into the features.
"""

from typing import NamedTuple

import polars as pl

from pollhouse.domain import states
from pollhouse.errors import InputError
from pollhouse.files.tabular import read_table
from pollhouse.files.values import ColumnParser
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import ReadContext, ReaderOptions, ReaderSpec
from pollhouse.sources.state_columns import parse_states


class _Feature(NamedTuple):
    name: str
    scale: float = 1


# For each file with a row per state, its features by header.
_FEATURE_SETS = (
    {
        "white_pct": _Feature("white_pct", 100),
        "black_pct": _Feature("black_pct", 100),
        "hisp_other_pct": _Feature("hispanic_other_pct", 100),
        "college_pct": _Feature("college_pct", 100),
        "wwc_pct": _Feature("white_working_class_pct", 100),
        "median_age": _Feature("median_age"),
    },
    {"average_log_pop_within_5_miles": _Feature("log_density")},
    {"pct_white_evangel": _Feature("white_evangelical_pct", 100)},
    {
        "latitude_center_of_state_degrees_n": _Feature("latitude"),
        "longitude_center_of_state_degrees_w": _Feature("longitude", -1),
        "median_household_income": _Feature("median_income"),
    },
)
# polistat's z-scores have a row per feature, labelled in the `state` column, and a column per state.
_FEATURE_BY_ROW_LABEL = {
    "zBlack%": "oracle_black",
    "zHispanic %": "oracle_hispanic",
    "zevangelical christians %": "oracle_evangelical",
    "z% rural": "oracle_rural",
    "zCollege White % of 25+ Population": "oracle_white_college",
    "zmedian household income": "oracle_income",
}


def read_state_features(context: ReadContext[ReaderOptions]) -> ParseResult:
    """Read raw.state_features."""
    feature_headers = [header for feature_set in _FEATURE_SETS for header in feature_set]
    table = read_table(context.path, expected_columns=["state", *feature_headers])
    ColumnParser(table, context.path).require_columns("state")
    has_state = pl.col("state").is_not_null()
    parser = ColumnParser(table.filter(has_state), context.path)
    has_state_columns = any(states.get_postal_code(column) for column in table.columns)
    frames = _parse_state_columns(parser) if has_state_columns else _parse_state_rows(parser)
    rows = pl.concat(frames).with_columns(
        name=pl.col("state").replace_strict(states.NAMES),
        region=pl.col("state").replace_strict(states.REGIONS),
        division=pl.col("state").replace_strict(states.DIVISIONS),
    )
    rejected_rows = table.filter(~has_state).select("line", reason=pl.lit("not a state"), record=pl.first())
    return ParseResult({"raw.state_features": rows}, rejected_rows)


def _parse_state_rows(parser: ColumnParser) -> list[pl.DataFrame]:
    feature_set = _find_feature_set(parser)
    state = parse_states(parser, "state")
    parser.require_unique(state)
    return [
        parser.frame.select(
            "line",
            state,
            feature=pl.lit(feature.name),
            value=(parser.parse_number(column) * feature.scale).round(10),
        )
        for column, feature in feature_set.items()
    ]


def _find_feature_set(parser: ColumnParser) -> dict[str, _Feature]:
    for feature_set in _FEATURE_SETS:
        if feature_set.keys() <= set(parser.frame.columns):
            return feature_set
    known_sets = "; ".join(", ".join(feature_set) for feature_set in _FEATURE_SETS)
    raise InputError(f"{parser.origin} has none of the known sets of state features: {known_sets}.")


def _parse_state_columns(parser: ColumnParser) -> list[pl.DataFrame]:
    feature = parser.parse_category("state", _FEATURE_BY_ROW_LABEL)
    parser.require_unique(feature)
    state_by_column = {column: states.get_postal_code(column) for column in parser.frame.columns}
    # The file's two extra copies of Oklahoma have headers that are not a state's name, so are skipped.
    return [
        parser.frame.select("line", state=pl.lit(state), feature=feature, value=parser.parse_number(column))
        for column, state in state_by_column.items()
        if state
    ]


READERS = (ReaderSpec("state_features", read_state_features, ReaderOptions),)
