"""The forecast's poll averages as of each day of the election year."""

import datetime
from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.special import stdtrit

from pollhouse.models.fits import Tables
from pollhouse.models.forecast.arrays import FloatArray
from pollhouse.models.forecast.error_model.components import POLL_BIAS, POLL_ERROR
from pollhouse.models.forecast.error_model.distribution import (
    DEGREES_OF_FREEDOM,
    INTERVAL_BOUNDS,
    SHAPE_PER_VARIANCE,
    compute_bound_probability,
)
from pollhouse.models.forecast.error_model.terms import ForecastParameters, compute_mean, evaluate_expressions
from pollhouse.models.forecast.preparation.contests import IS_NATIONAL
from pollhouse.models.forecast.preparation.inputs import ForecastInputs
from pollhouse.models.forecast.preparation.similarity import Similarity

_RACE_COLUMNS = ("race_id", "cycle", "office", "state", "district")
# The contest's columns that POLL_ERROR and POLL_BIAS read.
_FEATURE_COLUMNS = ("matchup", "is_all_party", "lean", "past_error", "personal_vote")


def compute_daily_averages(
    inputs: ForecastInputs, parameters: ForecastParameters, first_cycle: int
) -> Tables:
    """Return marts.poll_averages from `first_cycle` on. An election without results ends at its last poll."""
    has_results = pl.col("result").count() > 0
    date_ranges = (
        inputs.polls.filter(pl.col("cycle") >= first_cycle)
        .group_by("election_date")
        .agg(
            start_date=pl.date(pl.col("cycle").min(), 1, 1),
            end_date=pl.when(has_results).then(pl.first("election_date")).otherwise(pl.max("end_date")),
        )
        .sort("election_date")
    )
    frames: list[pl.DataFrame] = []
    for election_date, start_date, end_date in date_ranges.rows():
        frames += _iterate_daily_averages(inputs, election_date, start_date, end_date)
    if not frames:
        return {}
    contests = inputs.all_contests.select(_RACE_COLUMNS + _FEATURE_COLUMNS)
    averages = pl.concat(frames).join(contests, on="race_id", maintain_order="left")
    scale = np.sqrt(SHAPE_PER_VARIANCE * _compute_mean_squared_error(averages, inputs, parameters))
    bounds = {}
    for name, (sign, level) in INTERVAL_BOUNDS.items():
        t_quantile = stdtrit(DEGREES_OF_FREEDOM, compute_bound_probability(1, level))
        bounds[name] = (pl.col("margin") + sign * scale * t_quantile).clip(-100, 100)
    return {
        "marts.poll_averages": averages.select(*_RACE_COLUMNS, "day", "polls", average="margin", **bounds)
    }


def _iterate_daily_averages(
    inputs: ForecastInputs, election_date: datetime.date, start_date: datetime.date, end_date: datetime.date
) -> Iterator[pl.DataFrame]:
    """Yield each day's averages, from `start_date` or the end of the first poll, whichever is later."""
    polls = inputs.get_campaign_polls(election_date)
    poll_end_days = set(polls.days_from_end_to_election.tolist())
    max_days_before = min((election_date - min(start_date, end_date)).days, max(poll_end_days))
    min_days_before = max((election_date - end_date).days, 0)
    races = None
    for days_before in range(max_days_before, min_days_before - 1, -1):
        # The averages change only on a day when a poll ends.
        if races is None or days_before in poll_end_days:
            averages = polls.select_ended_polls(days_before).compute_adjusted_averages()
            concentration = (averages.pollster_shares**2).sum(axis=1)
            races = averages.races.with_columns(pollster_concentration=concentration)
        yield races.with_columns(day=election_date - datetime.timedelta(days_before))


def _compute_mean_squared_error(
    averages: pl.DataFrame, inputs: ForecastInputs, parameters: ForecastParameters
) -> FloatArray:
    """Return each average's polling error variance plus its squared bias, as an estimate of the result."""
    # The diagonal of each similarity matrix, where it is not 1.
    self_similarities = {
        Similarity.POLLSTER: pl.col("pollster_concentration"),
        Similarity.POLLSTER_IN_STATE: pl.col("pollster_concentration"),
    }
    for kind, state_matrix in inputs.state_similarities.items():
        # A national race averages many states, whose errors partly cancel.
        self_similarities[kind] = pl.when(IS_NATIONAL).then(state_matrix.mean()).otherwise(1.0)
    kernel_diagonals = [
        component.loading.cast(pl.Float64) ** 2 * self_similarities.get(component.similarity, 1.0)
        for component in POLL_ERROR
    ]
    variance = evaluate_expressions(averages, kernel_diagonals) @ parameters.get_variances(POLL_ERROR)
    return variance + compute_mean(averages, POLL_BIAS, parameters) ** 2
