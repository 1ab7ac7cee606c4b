"""Herding: whether late polls agree with each other more than random samples of their sizes would.

    ratio = |poll - mean of other pollsters' polls of the race| / its expected value under sampling alone

House effects and movement in opinion both raise it, so independent random samples give 1 or more.
"""

import math

import polars as pl
from scipy.special import stdtrit

from pollhouse.models.pollsters import comparisons, toplines
from pollhouse.models.pollsters.track_records import GapModel, compute_expected_gap, predict_components
from pollhouse.models.pollsters.traits import RATING_KEY
from pollhouse.models.sums import sum_rows

MIN_POLLSTERS_PER_RACE = 3
MIN_RACES_PER_CYCLE = 5

# The priors are round figures from 2006-2024.
_MODEL = GapModel(trait_prior_sds={"intercept": 0.3}, prior_sd=0.15, persistence=0.9)
# E|z| and Var(|z| / E|z|), for a standard normal z.
_MEAN_ABSOLUTE_Z = math.sqrt(2 / math.pi)
_RATIO_VARIANCE = math.pi / 2 - 1
# The cap stops one data entry error from masking a pollster's herding. Sampling exceeds it in 1 poll of 700.
_MAX_RATIO = 4


def summarize_cycles(polls: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of marts.herding_by_cycle: each cycle's mean ratio, with its 95% interval.

    A race's ratios are computed from the same polls, so the variance is clustered by race. For R races, it is
    R / (R - 1) x sum((a race's ratio sum - mean x its poll count)^2) / (total poll count)^2.
    """
    races = (
        _compute_ratios(polls)
        .group_by("cycle", "race_id", maintain_order=True)
        .agg(ratio_sum=sum_rows(pl.col("ratio")), poll_count=pl.len())
    )
    race_count = pl.len()
    total_poll_count = pl.sum("poll_count")
    mean_ratio = sum_rows(pl.col("ratio_sum")) / total_poll_count
    residual = pl.col("ratio_sum") - mean_ratio * pl.col("poll_count")
    standard_error = (sum_rows(residual**2) * race_count / (race_count - 1)).sqrt() / total_poll_count
    cycles = (
        races.group_by("cycle", maintain_order=True)
        .agg(
            races=race_count, polls=total_poll_count, herding_ratio=mean_ratio, standard_error=standard_error
        )
        .filter(pl.col("races") >= MIN_RACES_PER_CYCLE)
    )
    t_quantile = pl.Series(stdtrit(cycles["races"].to_numpy() - 1, 0.975))
    half_width = pl.col("standard_error") * t_quantile
    return cycles.with_columns(
        lo95=(pl.col("herding_ratio") - half_width).clip(0), hi95=pl.col("herding_ratio") + half_width
    ).drop("standard_error")


def build_records(polls: pl.DataFrame) -> pl.DataFrame:
    """Return each pollster's gap in each cycle, which is its mean ratio minus 1."""
    gaps = _compute_ratios(polls).with_columns(
        gap=pl.col("ratio") - 1, precision=1 / _RATIO_VARIANCE, poll_count=1
    )
    return comparisons.aggregate_records(gaps).with_columns(intercept=1.0)


def rate_pollsters(pollster_cycles: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """Return each row's expected `herding_ratio`."""
    return predict_components(_MODEL, records, pollster_cycles).select(
        *RATING_KEY,
        herding_ratio=1 + compute_expected_gap(_MODEL, intercept=1),
        herding_ratio_se="standard_error",
    )


def _compute_ratios(polls: pl.DataFrame) -> pl.DataFrame:
    """Return the late polls of races with enough pollsters, each with its `ratio`."""
    margin = pl.col("margin")
    sampling_variance = pl.col("sampling_variance")
    others_count = pl.len().over("race_id") - pl.len().over("race_id", "pollster")
    distance = (margin - _sum_other_pollsters(margin) / others_count).abs()
    others_mean_variance = _sum_other_pollsters(sampling_variance) / others_count / others_count
    expected_distance = _MEAN_ABSOLUTE_Z * (sampling_variance + others_mean_variance).sqrt()
    return (
        toplines.filter_campaign_polls(polls)
        .filter("is_late", sampling_variance > 0)
        .filter(pl.col("pollster").n_unique().over("race_id") >= MIN_POLLSTERS_PER_RACE)
        .with_columns(ratio=(distance / expected_distance).clip(upper_bound=_MAX_RATIO))
    )


def _sum_other_pollsters(value: pl.Expr) -> pl.Expr:
    return value.sum().over("race_id") - value.sum().over("race_id", "pollster")
