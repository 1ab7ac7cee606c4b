"""Comparison of a pollster's polls with other pollsters' polls of the same race and period.

Any error that those polls share cancels, so a race or cycle with a large error penalizes no pollster.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pollhouse.models.pollsters.traits import RATING_KEY
from pollhouse.models.sums import sum_rows

# The inclusive upper bound of each period, in days to the election. Early periods are long, as polls are few.
_PERIOD_MAX_DAYS = (21, 42, 70, 105, 150, 210, 280)
_PERIOD_KEY = ("race_id", "period")

# These variances, in squared points, set only the polls' relative weights: track_records.py fits their scale.
# They are round figures from 2006-2024, and halving or tripling one moves the backtest by under 0.01.
_NON_SAMPLING_VARIANCE = 4.0
_DRIFT_VARIANCE_PER_MONTH = 4.0
_POLLSTER_RACE_VARIANCE = 2.25
_HOUSE_EFFECT_VARIANCE = 6.0
_SPONSOR_EFFECT_VARIANCE = 25.0

_BACKFITTING_ITERATIONS = 25


def average_by_period(polls: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """Return each pollster's mean of `columns`, and its `weight`, in each race and period with another's.

    A pollster's polls of one race have correlated errors, so `weight` is bounded whatever their count.
    """
    drift_variance = _DRIFT_VARIANCE_PER_MONTH * pl.col("days") / 30
    precision = 1 / (pl.col("sampling_variance") + _NON_SAMPLING_VARIANCE + drift_variance)
    total_precision = sum_rows(pl.col("precision"))
    return (
        polls.with_columns(precision=precision, period=np.searchsorted(_PERIOD_MAX_DAYS, polls["days"]))
        .group_by("cycle", *_PERIOD_KEY, "pollster", maintain_order=True)
        .agg(
            sum_rows(pl.col(columns) * pl.col("precision")) / total_precision,
            poll_count=pl.len(),
            weight=1 / (1 / total_precision + _POLLSTER_RACE_VARIANCE),
        )
        .filter(pl.len().over(_PERIOD_KEY) > 1)
    )


def add_gaps(period_means: pl.DataFrame, column: str, offset: pl.Expr | float = 0.0) -> pl.DataFrame:
    """Add `gap`, a row's `column` minus the other pollsters' mean, and `precision`, its inverse variance.

    `offset` is subtracted from the other pollsters' values first, such as their house effects.
    """
    weight = pl.col("weight")
    weighted_value = weight * (pl.col(column) - offset)
    others_weight = weight.sum().over(_PERIOD_KEY) - weight
    others_mean = (weighted_value.sum().over(_PERIOD_KEY) - weighted_value) / others_weight
    return period_means.with_columns(
        gap=pl.col(column) - others_mean, precision=1 / (1 / weight + 1 / others_weight)
    )


def add_house_effects(period_means: pl.DataFrame) -> pl.DataFrame:
    """Add `house_effect`: the part of a row's margin that its pollster and sponsor explain in its cycle.

    Backfitting solves the ridge regression
    margin = level(race, period) + effect(pollster, cycle) + slope(cycle) x sponsor_sign.
    """
    period_index = _index_groups(period_means, _PERIOD_KEY)
    pollster_index = _index_groups(period_means, RATING_KEY)
    cycle_index = _index_groups(period_means, ["cycle"])
    margin = period_means["margin"].to_numpy()
    weight = period_means["weight"].to_numpy()
    sponsor_sign = period_means["sponsor_sign"].to_numpy()
    # The precision of a group's effect is that of its rows plus that of its prior.
    level_precision = np.bincount(period_index, weight)
    pollster_precision = np.bincount(pollster_index, weight) + 1 / _HOUSE_EFFECT_VARIANCE
    slope_precision = np.bincount(cycle_index, weight * sponsor_sign**2) + 1 / _SPONSOR_EFFECT_VARIANCE

    pollster_effect = np.zeros(period_means.height)
    sponsor_effect = np.zeros(period_means.height)
    for _ in range(_BACKFITTING_ITERATIONS):
        residual = margin - pollster_effect - sponsor_effect
        level = (np.bincount(period_index, weight * residual) / level_precision)[period_index]
        residual = margin - level - pollster_effect
        slope = (np.bincount(cycle_index, weight * sponsor_sign * residual) / slope_precision)[cycle_index]
        sponsor_effect = slope * sponsor_sign
        residual = margin - level - sponsor_effect
        pollster_effect = (np.bincount(pollster_index, weight * residual) / pollster_precision)[
            pollster_index
        ]
    return period_means.with_columns(house_effect=pollster_effect + sponsor_effect)


def aggregate_records(gaps: pl.DataFrame, columns: Sequence[str] = ()) -> pl.DataFrame:
    """Return one record per cycle and pollster.

    A record has the precision-weighted means of `gap` and `columns`, `poll_count`, and the gap's `variance`.
    """
    precision = pl.col("precision")
    return gaps.group_by(RATING_KEY, maintain_order=True).agg(
        sum_rows(pl.col("gap", *columns) * precision) / sum_rows(precision),
        pl.col("poll_count").sum(),
        variance=1 / sum_rows(precision),
    )


def _index_groups(rows: pl.DataFrame, key_columns: Sequence[str]) -> NDArray[np.intp]:
    return rows.select(pl.struct(key_columns).rank("dense") - 1).to_series().to_numpy().astype(np.intp)
