"""The variants of the model, and the selection of the polls that each one is fitted on."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from pollhouse.domain.poll_statistics import ASSUMED_SAMPLE_SIZE

# As in Bon et al., a pollster with fewer polls has no house effect.
_MIN_POLLS_PER_HOUSE = 8
# A cycle with fewer undecided shares in the window has no undecided term.
_MIN_UNDECIDED_POLLS_PER_CYCLE = 10

_DEM_PCT = pl.col("dem_pct")
_REP_PCT = pl.col("rep_pct")
_UNDECIDED_PCT = pl.col("undecided_pct")
_TOTAL_PCT = _DEM_PCT + _REP_PCT + _UNDECIDED_PCT


@dataclass(frozen=True)
class Variant:
    """The options of one fit. Most of them change only its input data."""

    name: str
    # The basic model has neither house effects nor undecided voters.
    is_basic: bool = False
    # Whether each cycle has its own mean bias.
    has_cycle_means: bool = False
    # How undecided respondents are allocated to the two parties.
    allocation: Literal["proportional", "even"] = "proportional"
    window_days: int = 35
    # Whether the fit has rows in marts.race_bias.
    publishes_races: bool = True


def select_polls(variant: Variant, all_polls: pl.DataFrame) -> pl.DataFrame:
    """Return the `polls` of `build_design`, from rows with the columns of core.replication_polls."""
    if variant.allocation == "even":
        share = (_REP_PCT + _UNDECIDED_PCT / 2) / _TOTAL_PCT
    else:
        share = _REP_PCT / (_DEM_PCT + _REP_PCT)
    has_enough_polls = pl.len().over("pollster") >= _MIN_POLLS_PER_HOUSE
    return (
        _filter_window(variant, all_polls)
        .filter(pl.col("dem_result_pct") > 0, pl.col("rep_result_pct") > 0)
        .select(
            "race_id",
            "cycle",
            "result_group",
            pollster=pl.when(has_enough_polls, not variant.is_basic).then("pollster"),
            time="time",
            sample_size=pl.when(pl.col("sample_size") > 0).then("sample_size").otherwise(ASSUMED_SAMPLE_SIZE),
            share=share,
            result=pl.col("rep_result_pct") / (pl.col("dem_result_pct") + pl.col("rep_result_pct")),
        )
        .drop_nulls("share")
    )


def select_undecided_polls(
    variant: Variant, all_undecided_polls: pl.DataFrame, polls: pl.DataFrame
) -> pl.DataFrame:
    """Return the `undecided_polls` of `build_design`, for the races in `polls`."""
    return (
        _filter_window(variant, all_undecided_polls)
        .filter(_UNDECIDED_PCT.is_not_null(), not variant.is_basic)
        .join(polls, on="race_id", how="semi", maintain_order="left")
        .filter(pl.len().over("cycle") >= _MIN_UNDECIDED_POLLS_PER_CYCLE)
        .select("race_id", "time", share=_UNDECIDED_PCT / _TOTAL_PCT)
    )


def _filter_window(variant: Variant, polls: pl.DataFrame) -> pl.DataFrame:
    """Keep the polls in the variant's window that have a two-party share, and add `time`, from 0 to 1."""
    days_to_election = pl.col("days_to_election")
    is_in_window = days_to_election.is_between(0, variant.window_days)
    window_polls = polls.filter(is_in_window, _DEM_PCT + _REP_PCT > 0)
    return window_polls.with_columns(time=days_to_election / variant.window_days)
