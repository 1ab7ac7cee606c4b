"""Reader of one release of FiveThirtyEight's pollster ratings, from 2016 to 2023."""

from pathlib import Path

import polars as pl

from pollhouse.domain.normalization import normalize_name, to_snake_case
from pollhouse.files.values import ColumnParser, cast_to_text
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import ReadContext, ReaderOptions, ReaderSpec

_COLUMN_BY_HEADER = {"of_polls": "polls", "polls_analyzed": "polls"}
_MARGIN_COLUMNS = ("bias", "mean_reverted_bias", "house_effect")


class RatingsOptions(ReaderOptions):
    """The year of the release, which the file does not state."""

    release_year: int


def read_pollster_ratings(context: ReadContext[RatingsOptions]) -> ParseResult:
    """Read raw.pollster_ratings."""
    parser = ColumnParser(_load_table(context.path), context.path)
    parser.require_values("pollster", "polls", "banned_by_538", "predictive_plus_minus")
    rows = parser.frame.select(
        "line",
        release_year=pl.lit(context.options.release_year),
        pollster_rating_id=parser.get_text("pollster_rating_id"),
        rated_name=parser.parse_with("pollster", normalize_name, "a name"),
        polls=parser.parse_integer("polls", 0),
        grade=parser.get_text("538_grade"),
        is_banned=parser.parse_boolean("banned_by_538"),
        predictive_plus_minus=parser.parse_number("predictive_plus_minus"),
    )
    margins = [
        parser.parse_with(column, _parse_margin, "a margin such as D +1.4", pl.Float64).alias(column)
        for column in _MARGIN_COLUMNS
    ]
    return ParseResult({"raw.pollster_ratings": rows.with_columns(margins)})


def _load_table(path: Path) -> pl.DataFrame:
    """Load the first column of each name. Early releases repeat headers, which `read_table` rejects."""
    columns: dict[str, pl.Series] = {}
    for column in pl.read_csv(path, infer_schema=False, glob=False):
        header = to_snake_case(column.name)
        columns.setdefault(_COLUMN_BY_HEADER.get(header, header), cast_to_text(column))
    return pl.DataFrame(columns).with_row_index("line", offset=2)


def _parse_margin(text: str) -> float:
    return float(text.replace("D +", "").replace("R +", "-"))


READERS = (ReaderSpec("pollster_ratings", read_pollster_ratings, RatingsOptions),)
