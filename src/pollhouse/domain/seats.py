"""House apportionment from seats.toml, as Polars expressions over the columns `cycle` and `state`."""

import tomllib
from importlib import resources

import polars as pl

# The content of seats.toml: the House's apportionment, and the terms from which the calendar is derived.
SEAT_DATA = tomllib.loads(resources.files("pollhouse.domain").joinpath("seats.toml").read_text("utf-8"))

# A list per state, with one count for each census.
_HOUSE_SEAT_COUNTS: dict[str, list[int]] = SEAT_DATA["house"]
_FIRST_CENSUS_YEAR = 1970
# No state has gained or lost more seats at one census since 1970.
_MAX_SEATS_GAINED = 7

_CYCLE = pl.col("cycle")
_STATE = pl.col("state")


def count_house_seats(cycle: pl.Expr = _CYCLE) -> pl.Expr:
    """Return the state's number of districts in `cycle`, or null if seats.toml lacks that census."""
    # A census first apportions the election two years after it.
    census_index = (cycle - 2 - _FIRST_CENSUS_YEAR) // 10
    seat_counts = _STATE.replace_strict(_HOUSE_SEAT_COUNTS, default=None, return_dtype=pl.List(pl.Int32))
    return seat_counts.list.get(pl.when(census_index >= 0).then(census_index), null_on_oob=True)


def estimate_house_seats() -> pl.Expr:
    """Return `count_house_seats`, with the latest known count in place of null."""
    latest_counts = {state: counts[-1] for state, counts in _HOUSE_SEAT_COUNTS.items()}
    return count_house_seats().fill_null(_STATE.replace_strict(latest_counts, default=None))


def get_max_house_seats() -> pl.Expr:
    """Return `count_house_seats`, with an upper bound in place of null."""
    max_counts = {state: max(counts) for state, counts in _HOUSE_SEAT_COUNTS.items()}
    upper_bound = _STATE.replace_strict(max_counts, default=None) + _MAX_SEATS_GAINED
    return count_house_seats().fill_null(upper_bound)
