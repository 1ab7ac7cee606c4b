"""Conversion of one fit's polls to the arrays that the compiled density reads."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from pollhouse.models.poll_bias.parameters import Sizes
from pollhouse.models.sums import average_rows, sum_rows

# Added to the variance of undecided shares. Without it, four equal shares in a race have no proper posterior.
MIN_UNDECIDED_VARIANCE = 0.001**2

# The paper's gamma is the effect of ten points of undecided voters.
GAMMA_UNIT = 10.0

# The mean tau2 of presidential races. It weights the rough estimates, and does not affect the posterior.
_TYPICAL_EXCESS_VARIANCE = 0.012**2
_POLL_WEIGHT = 1 / (pl.col("sampling_variance") + _TYPICAL_EXCESS_VARIANCE)


class PollArrays(NamedTuple):
    """One element per poll, in race order."""

    race_index: np.ndarray
    # A poll without a house effect has the index after the last pollster's.
    house_index: np.ndarray
    time: np.ndarray
    share: np.ndarray
    result_odds: np.ndarray
    inverse_size: np.ndarray


class ModelArrays(NamedTuple):
    """All the data that the density reads."""

    sizes: Sizes
    polls: PollArrays
    # One record of `_fit_race_lines` per race: for its poll errors, and for its undecided shares.
    error_lines: np.ndarray
    undecided_lines: np.ndarray
    # One record of `_summarize_houses` per pollster.
    houses: np.ndarray


@dataclass(frozen=True)
class Design:
    """The arrays of a fit, and the labels of its races, result groups and pollsters in index order."""

    arrays: ModelArrays
    races: pl.DataFrame
    groups: pl.DataFrame
    houses: pl.DataFrame


def build_design(polls: pl.DataFrame, undecided_polls: pl.DataFrame, *, has_cycle_means: bool) -> Design:
    """Index the races, result groups and pollsters, and summarize the data of each.

    `polls` has race_id, cycle, result_group, pollster, time, sample_size, share and result. A null pollster
    has no house effect. `undecided_polls` has race_id, time and share. A cycle without any has no undecided
    term.
    """
    # Races with the same `mean_index` share a mean intercept.
    cycle_index = _encode_labels(pl.col("cycle"))
    races = _index_races(polls, undecided_polls).with_columns(
        mean_index=cycle_index if has_cycle_means else 0, group_index=0
    )
    undecided_races = races.filter("has_undecided").with_columns(
        mean_index=cycle_index, group_index=_encode_labels(pl.struct("cycle", "result_group"))
    )
    groups = (
        undecided_races.group_by("cycle", "result_group").agg(races=pl.len()).sort("cycle", "result_group")
    )
    polls = _estimate_poll_errors(_sort_by_race(polls, races))
    undecided_polls = _sort_by_race(undecided_polls, races).with_columns(
        value="share",
        house_index=None,
        house_lean=0.0,
        sampling_variance=MIN_UNDECIDED_VARIANCE,
        precision_factor=1.0,
    )
    houses = _summarize_houses(polls)

    sizes = Sizes(
        race_count=races.height,
        bias_mean_count=races["mean_index"].n_unique(),
        undecided_race_count=undecided_races.height,
        undecided_cycle_count=undecided_races["cycle"].n_unique(),
        group_count=groups.height,
        house_count=houses.height,
    )
    arrays = ModelArrays(
        sizes,
        polls=_build_poll_arrays(polls, houses.height),
        error_lines=_convert_to_records(_fit_race_lines(polls, races)),
        undecided_lines=_convert_to_records(_fit_race_lines(undecided_polls, undecided_races)),
        houses=_convert_to_records(houses.drop("pollster", "polls")),
    )
    return Design(
        arrays, races.select("race_id", "cycle", "polls"), groups, houses.select("pollster", "polls")
    )


def _index_races(polls: pl.DataFrame, undecided_polls: pl.DataFrame) -> pl.DataFrame:
    has_undecided_share = pl.col("race_id").is_in(undecided_polls["race_id"].implode())
    return (
        polls.group_by("race_id")
        .agg(pl.col("cycle", "result_group").first(), polls=pl.len())
        .with_columns(has_undecided=has_undecided_share.any().over("cycle"))
        .sort(~pl.col("has_undecided"), "race_id")
        .with_row_index("race_index")
    )


def _sort_by_race(polls: pl.DataFrame, races: pl.DataFrame) -> pl.DataFrame:
    """Sort by race and then by every column, so that the order of the input cannot change the draws."""
    return polls.join(races.select("race_id", "race_index"), on="race_id").sort("race_index", *polls.columns)


def _estimate_poll_errors(polls: pl.DataFrame) -> pl.DataFrame:
    """Add each poll's error in log odds as `value`, and its pollster's lean relative to other pollsters.

    By the delta method, `value` has variance (sampling_variance + tau2) / precision_factor, where
    sampling_variance is p (1 - p) / n and precision_factor is (p (1 - p))^2.
    """
    share = pl.col("share").clip(0.01, 0.99)
    bernoulli_variance = (share * (1 - share)).mean().over("race_index")
    return (
        polls.with_columns(
            house_index=_encode_labels(pl.col("pollster")),
            value=_compute_logit(share) - _compute_logit(pl.col("result")),
            sampling_variance=bernoulli_variance / pl.col("sample_size"),
            precision_factor=bernoulli_variance**2,
        )
        .with_columns(residual=pl.col("value") - _compute_weighted_mean(pl.col("value")).over("race_index"))
        .with_columns(
            house_lean=pl.when(pl.col("house_index").is_not_null())
            .then(_compute_weighted_mean(pl.col("residual")).over("house_index"))
            .otherwise(0.0)
        )
    )


def _build_poll_arrays(polls: pl.DataFrame, house_count: int) -> PollArrays:
    def evaluate_column(expression: pl.Expr) -> np.ndarray:
        return polls.select(expression).to_series().to_numpy(writable=True)

    return PollArrays(
        race_index=evaluate_column(pl.col("race_index").cast(pl.UInt32)),
        house_index=evaluate_column(pl.col("house_index").fill_null(house_count).cast(pl.UInt32)),
        time=evaluate_column(pl.col("time").cast(pl.Float64)),
        share=evaluate_column(pl.col("share").cast(pl.Float64)),
        result_odds=evaluate_column(pl.col("result") / (1 - pl.col("result"))),
        inverse_size=evaluate_column(1 / pl.col("sample_size").cast(pl.Float64)),
    )


def _summarize_houses(polls: pl.DataFrame) -> pl.DataFrame:
    """Return each pollster's rough `lean`, its `precision`, and its `weight` in the average house effect."""
    # A poll has no information on its pollster's lean if no other pollster polled the race.
    house_weight = _POLL_WEIGHT.sum().over("race_index", "house_index")
    other_pollsters_share = 1 - house_weight / _POLL_WEIGHT.sum().over("race_index")
    return (
        polls.with_columns(precision=_POLL_WEIGHT * pl.col("precision_factor") * other_pollsters_share)
        .drop_nulls("pollster")
        .group_by("pollster")
        .agg(sum_rows(pl.col("precision")), lean=pl.col("house_lean").first(), polls=pl.len())
        .sort("pollster")
        .with_columns(weight=pl.col("polls") / pl.col("polls").sum())
    )


def _fit_race_lines(polls: pl.DataFrame, races: pl.DataFrame) -> pl.DataFrame:
    """Fit each race's weighted regression of `value` on time.

    The line passes through `level` at `mean_time`. `house_share` is the weighted share of polls with a house
    effect. `excess_variance` estimates the race's variance parameter, and `information` is the data's Fisher
    information on that parameter's logarithm, relative to the prior's. For undecided shares, the result holds
    the sufficient statistics.
    """
    weight = _POLL_WEIGHT / average_rows(_POLL_WEIGHT)
    centered_time = pl.col("time") - _compute_weighted_mean(pl.col("time"))
    adjusted_value = pl.col("value") - pl.col("house_lean")
    centered_value = adjusted_value - _compute_weighted_mean(adjusted_value)
    time_sum_squares = sum_rows(weight * centered_time**2)
    cross_product = sum_rows(weight * centered_time * centered_value)
    slope = pl.when(time_sum_squares > 1e-12).then(cross_product / time_sum_squares).otherwise(0.0)
    regressions = polls.group_by("race_index").agg(
        poll_count=pl.len().cast(pl.Float64),
        mean_time=_compute_weighted_mean(pl.col("time")),
        level=_compute_weighted_mean(pl.col("value")),
        time_sum_squares=time_sum_squares,
        slope=slope,
        residual_sum_squares=sum_rows(weight * (centered_value - slope * centered_time) ** 2),
        sampling_variance=1 / average_rows(_POLL_WEIGHT) - _TYPICAL_EXCESS_VARIANCE,
        precision_factor=pl.col("precision_factor").first(),
        house_share=_compute_weighted_mean(pl.col("house_index").is_not_null()),
    )
    degrees_of_freedom = (pl.col("poll_count") - 2).clip(0.0)
    residual_variance = (
        pl.col("residual_sum_squares") * pl.col("precision_factor") / degrees_of_freedom.clip(1.0)
    )
    return (
        races.select("race_index", "mean_index", "group_index")
        .join(regressions, on="race_index", how="left", maintain_order="left")
        .with_columns(pl.col("sampling_variance").fill_null(MIN_UNDECIDED_VARIANCE))
        .fill_null(0)
        .with_columns(
            excess_variance=(residual_variance - pl.col("sampling_variance")).clip(0.0),
            # A log variance has information 1/2 per degree of freedom, and about 2 from a half-normal prior.
            information=degrees_of_freedom / 4,
        )
        .drop("race_index")
    )


def _compute_weighted_mean(values: pl.Expr) -> pl.Expr:
    return sum_rows(_POLL_WEIGHT * values) / sum_rows(_POLL_WEIGHT)


def _encode_labels(labels: pl.Expr) -> pl.Expr:
    """Encode `labels` as 0, 1, 2, ... in sorted order."""
    return labels.rank("dense").cast(pl.Int64) - 1


def _compute_logit(share: pl.Expr) -> pl.Expr:
    return (share / (1 - share)).log()


def _convert_to_records(rows: pl.DataFrame) -> np.ndarray:
    """Return a structured array with fixed field types, so that every fit uses the same compiled code."""
    fields = [(name, "u8" if dtype.is_integer() else "f8") for name, dtype in rows.schema.items()]
    return rows.to_numpy(structured=True).astype(np.dtype(fields, align=True))
