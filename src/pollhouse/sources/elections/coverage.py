"""Rejection of the contests that the warehouse does not cover, such as primaries and territories."""

from dataclasses import replace

import polars as pl

from pollhouse.domain import states
from pollhouse.domain.election_calendar import get_election_day, has_regular_election
from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections.constituencies import parse_constituencies
from pollhouse.sources.elections.parties import parse_party
from pollhouse.sources.source_file import SourceFile

UNCOVERED_OFFICE_REASON = "office not covered"
_PRIMARY_REASON = "primary or caucus"
_TERRITORY_PATTERN = r"^((PR|VI|GU|AS|MP)(-\w+)?$|Puerto Rico|.*Virgin Islands|Guam|American Samoa|.*Mariana)"

_OFFICE = pl.col("office")
_ELECTION_DATE = pl.col("election_date")


def reject_uncovered_contests(file: SourceFile) -> None:
    """Reject every row that is not about a general election or runoff that the warehouse covers."""
    file.parser.require_columns("cycle", "office", "state")
    file.reject_rows(file.match_pattern("office", "mayor"), UNCOVERED_OFFICE_REASON)
    reject_territories(file)
    _relabel_all_party_rounds(file)
    is_primary_stage = file.match_pattern("stage", "primary|caucus|convention")
    is_party_primary = is_primary_stage & ~file.match_pattern("stage", "jungle")
    file.reject_rows(is_party_primary | file.match_pattern("office", "^Pres-P$"), _PRIMARY_REASON)
    file.parser.require_values("cycle", "office")
    file.reject_rows(_is_primary_runoff(file), _PRIMARY_REASON)
    _reject_incomplete_constituencies(file)


def reject_territories(file: SourceFile) -> None:
    """Reject the rows whose `state` is a US territory."""
    file.reject_rows(file.match_pattern("state", _TERRITORY_PATTERN), "outside the 50 states and DC")


def _relabel_all_party_rounds(file: SourceFile) -> None:
    """Relabel Louisiana's first round, which is called a primary but usually fills the seat."""
    is_louisiana = file.match_pattern("state", r"^(LA\b|Louisiana)")
    is_louisiana_primary = is_louisiana & file.match_pattern("stage", "^(open )?primary$")
    if not is_louisiana_primary.any():
        return
    first_rounds = _parse_contests(file.parser, is_louisiana_primary).filter(
        (_OFFICE == "governor") | _ELECTION_DATE.eq(get_election_day())
    )
    is_first_round = pl.col("line").is_in(first_rounds["line"].implode())
    file.set_columns(stage=pl.when(is_first_round).then(pl.lit("jungle primary")).otherwise("stage"))


def _is_primary_runoff(file: SourceFile) -> pl.Series:
    """Return whether each row is a party's runoff: one before the general election that is not special."""
    is_runoff = file.match_pattern("stage", "^runoff$")
    if not is_runoff.any():
        return is_runoff
    major_party_count = pl.col("party").filter(pl.col("party") != "other").n_unique()
    has_one_party = major_party_count.over("cycle", "office", "state", "district", "election_date") == 1
    # A special election for a House seat is often unmarked, so only its candidates' parties identify it.
    is_early_statewide_runoff = (_OFFICE != "house") & _ELECTION_DATE.lt(get_election_day())
    primary_runoffs = _parse_contests(file.parser, is_runoff).filter(
        has_one_party | is_early_statewide_runoff,
        _ELECTION_DATE.is_between(pl.date("cycle", 2, 1), get_election_day()),
        has_regular_election() & ~pl.col("is_special"),
    )
    return file.rows["line"].is_in(primary_runoffs["line"].implode())


def _parse_contests(parser: ColumnParser, is_selected: pl.Series) -> pl.DataFrame:
    """Return the constituency, date and party of the selected rows, without validating their races."""
    parser = replace(parser, frame=parser.frame.filter(is_selected))
    cycle = parser.parse_year("cycle")
    return parse_constituencies(parser).with_columns(
        cycle=cycle,
        election_date=parser.parse_date("election_date", month_first=True, reference_years=cycle),
        is_special=parser.parse_boolean("special").fill_null(False),
        party=parser.parse_with("party", parse_party, "a party"),
        line=parser.frame["line"],
    )


def _reject_incomplete_constituencies(file: SourceFile) -> None:
    constituencies = parse_constituencies(file.parser).with_columns(line=file.rows["line"])
    is_national = pl.col("state") == states.NATION
    lacks_state = is_national & _OFFICE.is_in(["senate", "governor"])
    is_state_blank = file.parser.get_text("state").is_null()
    file.parser.raise_if_invalid(
        constituencies.select(lacks_state).to_series() & is_state_blank, "state", "a state"
    )
    lacks_district = ~is_national & _OFFICE.is_in(["house", "generic_ballot"]) & pl.col("district").is_null()
    file.reject_lines(
        constituencies.filter(lacks_state)["line"], "Senate or governor, for the nation as a whole"
    )
    file.reject_lines(
        constituencies.filter(lacks_district)["line"], "House race in a state, with no district"
    )
