"""Each pollster's lean, excess error and herding ratio, as estimated before each cycle."""

import polars as pl
import polars.selectors as cs

from pollhouse.models.pollsters import accuracy, herding, lean, traits
from pollhouse.models.pollsters.traits import RATING_KEY

_Z_95 = 1.96


def compute_ratings(polls: pl.DataFrame, last_cycle: int) -> pl.DataFrame:
    """Return the rows of marts.pollster_ratings: every year from a pollster's first poll to `last_cycle`."""
    pollster_cycles = (
        polls.group_by("pollster", maintain_order=True)
        .agg(pl.min("cycle"))
        .with_columns(cycle=pl.int_ranges("cycle", last_cycle + 1, dtype=pl.Int32))
        .explode("cycle")
        .pipe(traits.add_traits, polls)
    )
    lean_records = lean.build_records(pollster_cycles, polls)
    accuracy_records = accuracy.build_records(pollster_cycles, polls)
    column_groups = [
        _count_earlier_polls(pollster_cycles, lean_records, output_column="polls"),
        _count_earlier_polls(pollster_cycles, accuracy_records, output_column="late_polls"),
        _find_last_polled_cycle(pollster_cycles, polls),
        lean.rate_pollsters(pollster_cycles, lean_records),
        accuracy.rate_pollsters(pollster_cycles, accuracy_records),
        herding.rate_pollsters(pollster_cycles, herding.build_records(polls)),
    ]
    ratings = pl.concat(column_groups, how="align_left")
    for column in ("lean", "excess_error", "herding_ratio"):
        ratings = _replace_standard_error_with_interval(ratings, column)
    return ratings.with_columns(
        cs.starts_with("herding_ratio").clip(0),
        lean_verdict=_classify_interval("lean", below_zero="republican", above_zero="democrat"),
        accuracy_verdict=_classify_interval("excess_error", below_zero="better", above_zero="worse"),
    )


def _count_earlier_polls(
    pollster_cycles: pl.DataFrame, records: pl.DataFrame, *, output_column: str
) -> pl.DataFrame:
    poll_count = pl.col("poll_count").fill_null(0)
    earlier_count = (poll_count.cum_sum() - poll_count).over("pollster", order_by="cycle")
    return pollster_cycles.join(records, on=RATING_KEY, how="left").select(
        *RATING_KEY, earlier_count.alias(output_column)
    )


def _find_last_polled_cycle(pollster_cycles: pl.DataFrame, polls: pl.DataFrame) -> pl.DataFrame:
    polled_cycles = traits.list_pollster_cycles(polls).with_columns(last_polled="cycle")
    return pollster_cycles.join(polled_cycles, on=RATING_KEY, how="left").select(
        *RATING_KEY, pl.col("last_polled").forward_fill().shift().over("pollster", order_by="cycle")
    )


def _replace_standard_error_with_interval(ratings: pl.DataFrame, column: str) -> pl.DataFrame:
    half_width = _Z_95 * pl.col(f"{column}_se")
    return ratings.with_columns(
        (pl.col(column) - half_width).alias(f"{column}_lo95"),
        (pl.col(column) + half_width).alias(f"{column}_hi95"),
    ).drop(f"{column}_se")


def _classify_interval(column: str, *, below_zero: str, above_zero: str) -> pl.Expr:
    return (
        pl.when(pl.col(f"{column}_hi95") < 0)
        .then(pl.lit(below_zero))
        .when(pl.col(f"{column}_lo95") > 0)
        .then(pl.lit(above_zero))
        .otherwise(pl.lit("cannot tell"))
    )
