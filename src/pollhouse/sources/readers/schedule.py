"""Reader of the elections that seats.toml implies, so that a race is known before a publisher lists it."""

import polars as pl

from pollhouse.domain import election_calendar, states, voting_rules
from pollhouse.domain.offices import STATEWIDE_OFFICES
from pollhouse.sources.elections.races import build_race_id
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import ReadContext, ReaderOptions, ReaderSpec

# MIT's returns start in 1976. The suites allow years up to 2100, but those need not be listed yet.
_CYCLES = range(1976, 2061)
# Every statewide race before this cycle has a result.
_FIRST_STATEWIDE_CYCLE = 2025
_ELECTOR_DISTRICTS = (("ME", 1), ("ME", 2), ("NE", 1), ("NE", 2), ("NE", 3))
_CONSTITUENCY_SCHEMA = pl.Schema({"office": pl.String, "state": pl.String, "district": pl.Int32})


def read_schedule(_context: ReadContext[ReaderOptions]) -> ParseResult:
    """Return raw.race_calendar: all national races, and the statewide races from 2025.

    The source's file is seats.toml, which `election_calendar` has already loaded.
    """
    cycles = pl.DataFrame({"cycle": _CYCLES}, {"cycle": pl.Int32})
    rows = (
        cycles.join(_list_constituencies(), how="cross", maintain_order="left_right")
        .filter(
            election_calendar.has_regular_election() | election_calendar.has_known_special_election(),
            (pl.col("state") == states.NATION) | (pl.col("cycle") >= _FIRST_STATEWIDE_CYCLE),
        )
        .with_columns(
            stage=pl.lit("general"),
            is_special=election_calendar.has_known_special_election(),
            is_all_party=voting_rules.has_no_party_primaries(),
            election_date=election_calendar.get_first_round_day(),
            line=pl.int_range(1, pl.len() + 1),
        )
    )
    return ParseResult({"raw.race_calendar": rows.with_columns(race_id=build_race_id())})


def _list_constituencies() -> pl.DataFrame:
    national = [(office, states.NATION, None) for office in ("president", "generic_ballot")]
    statewide = [(office, state, None) for office in STATEWIDE_OFFICES for state in states.CODES]
    elector_districts = [("president", state, district) for state, district in _ELECTOR_DISTRICTS]
    return pl.DataFrame([*national, *statewide, *elector_districts], _CONSTITUENCY_SCHEMA, orient="row")


READERS = (ReaderSpec("schedule", read_schedule, ReaderOptions),)
