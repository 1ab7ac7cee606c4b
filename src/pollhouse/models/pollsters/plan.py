"""The family's three fits: the ratings, the comparison of poll types, and herding by cycle."""

from collections.abc import Iterator

import polars as pl
import polars.selectors as cs

from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import Fit, FitSettings, ReadTable, Tables
from pollhouse.models.pollsters import herding, poll_types, ratings, toplines

# A fit's cache key covers its arguments, so other columns, such as line numbers and URLs, are left out.
_FIT_COLUMNS = (
    "race_id",
    "cycle",
    "pollster",
    "mid_date",
    "days",
    "is_late",
    "margin",
    "sampling_variance",
    "mode",
    "population",
    "partisan",
    "sponsor_sign",
    "actual_margin",
    "is_settled",
    "is_provisional",
)


def plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterator[Fit]:
    """Yield the family's fits, or none if no poll is in the averages."""
    races = read_table("core.races")
    results = races.select("race_id", "is_settled", "is_provisional", actual_margin="margin")
    polls = (
        toplines.add_campaign_columns(read_table("core.polls").filter("is_in_averages"), races)
        .join(results, on="race_id", maintain_order="left")
        .select(_FIT_COLUMNS)
    )
    if polls.is_empty():
        return
    late_polls = polls.filter("is_late")
    yield Fit("ratings", fit_ratings, {"polls": polls, "last_cycle": _find_last_rated_cycle(polls, races)})
    yield Fit("poll_types", fit_poll_types, {"polls": late_polls}, cost=0.5)
    yield Fit("herding", fit_herding, {"polls": late_polls}, cost=0.1)


def fit_ratings(polls: pl.DataFrame, last_cycle: int) -> Tables:
    """Return marts.pollster_ratings. Only settled results count towards a pollster's accuracy."""
    polls = polls.with_columns(actual_margin=pl.when("is_settled").then("actual_margin"))
    return {"marts.pollster_ratings": _round_floats(ratings.compute_ratings(polls, last_cycle))}


def fit_poll_types(polls: pl.DataFrame) -> Tables:
    """Return marts.error_by_poll_type."""
    comparisons = poll_types.compare_poll_types(polls)
    if comparisons.is_empty():
        raise InsufficientDataError(
            f"No poll type can be compared: expected late polls of at least {poll_types.MIN_GROUP_SIZE} "
            f"decided races, by at least {poll_types.MIN_GROUP_SIZE} pollsters of each of two types."
        )
    return {"marts.error_by_poll_type": _round_floats(comparisons)}


def fit_herding(polls: pl.DataFrame) -> Tables:
    """Return marts.herding_by_cycle."""
    cycles = herding.summarize_cycles(polls)
    if cycles.is_empty():
        raise InsufficientDataError(
            f"No cycle has at least {herding.MIN_RACES_PER_CYCLE} races with late polls by at least "
            f"{herding.MIN_POLLSTERS_PER_RACE} pollsters."
        )
    return {"marts.herding_by_cycle": _round_floats(cycles)}


def _find_last_rated_cycle(polls: pl.DataFrame, races: pl.DataFrame) -> int:
    """Return the later of the last polled cycle and the even year after the last settled race."""
    polled_cycles: list[int] = polls["cycle"].unique().to_list()
    settled_cycles: list[int] = races.filter("is_settled")["cycle"].unique().to_list()
    next_even_years = [cycle + 2 - cycle % 2 for cycle in settled_cycles]
    return max(polled_cycles + next_even_years)


def _round_floats(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(cs.float().round(6))
