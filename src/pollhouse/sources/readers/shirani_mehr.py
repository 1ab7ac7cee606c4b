"""Reader of the polls of Shirani-Mehr, Rothschild, Goel and Gelman (2018), with their two-party results."""

import polars as pl

from pollhouse.sources.elections import races
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DialectOptions, PublishedLayout, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

_COLUMNS = ColumnSet(
    ("state", "democratic", "republican", "end_date", "election_date"),
    {
        "cycle": ("year",),
        "office": ("election",),
        "pollster": ("poll_name",),
        "sample_size": ("number_of_respondents",),
        "dem_result": ("final_two_party_vs_democratic",),
        "rep_result": ("final_two_party_vs_republican",),
    },
)


def read_study_polls(context: ReadContext[DialectOptions]) -> ParseResult:
    """Read raw.study_polls."""
    return context.parse_rows(context.load_table(_COLUMNS), _parse_polls)


def _parse_polls(file: SourceFile) -> ParseResult:
    parser = file.parser
    parser.require_values(*_COLUMNS.names, *_COLUMNS.synonyms)
    # The paper identifies a race by state, year and office, even where that covers two contests.
    race_columns = races.parse_races(parser).with_columns(is_special=False, stage=pl.lit("general"))
    rows = race_columns.select(
        "line",
        "cycle",
        "office",
        "state",
        race_id=races.build_race_id(),
        study=pl.lit("shirani_mehr"),
        pollster=parser.get_text("pollster"),
        days_to_election=(pl.col("election_date") - parser.parse_date("end_date")).dt.total_days(),
        sample_size=parser.parse_number("sample_size", 1),
        dem_pct=parser.parse_number("democratic", 0, 100),
        rep_pct=parser.parse_number("republican", 0, 100),
        dem_result_pct=parser.parse_number("dem_result", 0, 100),
        rep_result_pct=parser.parse_number("rep_result", 0, 100),
    )
    return file.build_result({"raw.study_polls": rows})


_LAYOUT = PublishedLayout("shirani_mehr", "Shirani-Mehr's polls", ("final_two_party_vs_democratic",))
READERS = (
    ReaderSpec("shirani_mehr", read_study_polls, DialectOptions),
    ReaderSpec("polls", read_study_polls, DialectOptions, _LAYOUT),
)
