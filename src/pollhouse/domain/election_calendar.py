"""When each election is held, as Polars expressions over the columns `cycle`, `office` and `state`."""

from typing import NotRequired, TypedDict

import polars as pl

from pollhouse.domain.seats import SEAT_DATA

# A `[[regular]]` entry of seats.toml. `class` is a keyword, so this needs the functional syntax.
_Schedule = TypedDict(
    "_Schedule", {"office": str, "class": NotRequired[str], "term": int, "year": int, "states": str}
)

# seats.toml lists every special election in this range of years.
FIRST_KNOWN_YEAR: int = SEAT_DATA["known_years"][0]
LAST_KNOWN_YEAR: int = SEAT_DATA["known_years"][1]

_SCHEDULES: list[_Schedule] = SEAT_DATA["regular"]
# Space-separated postal codes, by office and year.
_SPECIAL_ELECTIONS: dict[str, dict[str, str]] = SEAT_DATA["special"]
# ISO weekday numbers, which Polars uses.
_TUESDAY = 2
_SATURDAY = 6

_CYCLE = pl.col("cycle")
_OFFICE = pl.col("office")
_STATE = pl.col("state")


def get_election_day() -> pl.Expr:
    """Return the Tuesday after the first Monday in November of `cycle`."""
    return _find_weekday_on_or_after(_TUESDAY, month=11, day=2)


def get_first_round_day() -> pl.Expr:
    """Return election day, or the second Saturday in October for Louisiana's governor since 2019."""
    second_saturday = _find_weekday_on_or_after(_SATURDAY, month=10, day=8)
    is_in_october = (_STATE == "LA") & (_OFFICE == "governor") & (_CYCLE >= 2019)
    return pl.when(is_in_october).then(second_saturday).otherwise(get_election_day())


def has_regular_election() -> pl.Expr:
    """Return whether `state` has a regular election for `office` in `cycle`."""
    scheduled_elections = [
        _OFFICE.eq(schedule["office"])
        & _is_election_year(schedule)
        & _STATE.is_in(schedule["states"].split())
        for schedule in _SCHEDULES
    ]
    return pl.any_horizontal(
        *scheduled_elections,
        (_OFFICE == "president") & (_CYCLE % 4 == 0),
        _OFFICE.is_in(["house", "generic_ballot"]) & (_CYCLE % 2 == 0),
    )


def has_known_special_election() -> pl.Expr:
    """Return whether seats.toml lists a special election, which it does only without a regular one."""
    return pl.any_horizontal(
        _OFFICE.eq(office) & _CYCLE.eq(int(year)) & _STATE.is_in(state_codes.split())
        for office, states_by_year in _SPECIAL_ELECTIONS.items()
        for year, state_codes in states_by_year.items()
    )


def get_regular_senate_class() -> pl.Expr:
    """Return the Senate class that is elected in `cycle`: I, II or III, or null in an odd year."""
    return pl.coalesce(
        pl.when(_is_election_year(schedule)).then(pl.lit(schedule["class"]))
        for schedule in _SCHEDULES
        if schedule["office"] == "senate"
    )


def _find_weekday_on_or_after(weekday: int, month: int, day: int) -> pl.Expr:
    day_offset = (7 + weekday - pl.date("cycle", month, day).dt.weekday()) % 7
    return pl.date("cycle", month, day + day_offset)


def _is_election_year(schedule: _Schedule) -> pl.Expr:
    return (_CYCLE - schedule["year"]) % schedule["term"] == 0
