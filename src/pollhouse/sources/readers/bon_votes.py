"""Reader of the results of Bon, Ballard and Baffour (2019).

Each state's result group is read from this file, because their polling file has the groups' parties swapped.
"""

import polars as pl

from pollhouse.sources.elections import races
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DialectOptions, PublishedLayout, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

_COLUMNS = ColumnSet(("state", "dem_vote", "rep_vote", "result_margin6"), {"cycle": ("year",)})
_RESULT_GROUPS = {"Strong Dem.": "strong_dem", "Close margin": "close", "Strong Rep.": "strong_rep"}


def read_study_results(context: ReadContext[DialectOptions]) -> ParseResult:
    """Read raw.study_results."""
    return context.parse_rows(context.load_table(_COLUMNS), _parse_study_results)


def read_party_results(context: ReadContext[DialectOptions]) -> ParseResult:
    """Read raw.results, with each major party's share and no candidate names."""
    file = context.load_table(_COLUMNS)
    file.parser.require_values("cycle", "state", "dem_vote", "rep_vote")
    file.set_columns(office=pl.lit("president"))
    race_columns = races.parse_races(file.parser).with_columns(is_candidate=True, is_decided=True)
    rows = pl.concat(
        race_columns.with_columns(party=pl.lit(party), pct=file.parser.parse_number(column, 0, 100))
        for party, column in (("democrat", "dem_vote"), ("republican", "rep_vote"))
    )
    return file.build_result({"raw.results": rows.with_columns(layout=pl.lit(_LAYOUT.name))})


def _parse_study_results(file: SourceFile) -> ParseResult:
    file.parser.require_values("cycle", *_COLUMNS.names)
    file.set_columns(office=pl.lit("president"))
    parser = file.parser
    rows = races.parse_races(parser).select(
        "line",
        "race_id",
        "cycle",
        study=pl.lit("bon"),
        dem_result_pct=parser.parse_number("dem_vote", 0, 100),
        rep_result_pct=parser.parse_number("rep_vote", 0, 100),
        result_group=parser.parse_category("result_margin6", _RESULT_GROUPS),
    )
    return file.build_result({"raw.study_results": rows})


_LAYOUT = PublishedLayout("bon", "Bon, Ballard and Baffour's results", ("dem_vote", "rep_vote"))
READERS = (
    ReaderSpec("bon_votes", read_study_results, DialectOptions),
    ReaderSpec("results", read_party_results, DialectOptions, _LAYOUT),
)
