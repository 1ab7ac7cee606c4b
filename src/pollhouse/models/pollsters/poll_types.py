"""Comparison of late polls of each mode, sponsor and population with the baseline type in the same races.

    error, or absolute error = race + slope x days + mode + sponsor + population

A pollster's methods and errors persist across its polls, so the intervals are clustered by pollster.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import stdtrit

from pollhouse.models.pollsters import toplines
from pollhouse.models.pollsters.track_records import FloatArray

# The minimum count of races, and of pollsters on each side of a comparison, for a reliable interval.
MIN_GROUP_SIZE = 5

# The poll type that each trait's other types are compared with.
_BASELINE_TYPES = {"mode": "live_phone", "sponsor": "nonpartisan", "population": "lv"}
_UNKNOWN_TYPE = "unknown"


def compare_poll_types(polls: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of marts.error_by_poll_type, for all cycles together and for each cycle."""
    late_polls = toplines.compute_late_poll_errors(polls).with_columns(
        pl.col("mode", "population").fill_null(_UNKNOWN_TYPE),
        sponsor=pl.col("partisan").fill_null(_BASELINE_TYPES["sponsor"]),
    )
    rows = list(_compare_in_period("all", late_polls))
    for (cycle,), cycle_polls in late_polls.group_by("cycle", maintain_order=True):
        rows.extend(_compare_in_period(str(cycle), cycle_polls))
    return pl.DataFrame(rows)


def _compare_in_period(period: str, polls: pl.DataFrame) -> Iterator[dict[str, object]]:
    poll_types = [
        (trait, poll_type)
        for trait, baseline_type in _BASELINE_TYPES.items()
        for poll_type in sorted(set(polls[trait]) - {baseline_type})
    ]
    if not poll_types:
        return
    effects, standard_errors = _estimate_type_effects(polls, poll_types)
    for (trait, poll_type), effect, standard_error in zip(poll_types, effects, standard_errors, strict=True):
        if poll_type == _UNKNOWN_TYPE or np.isnan(effect[0]):
            continue
        is_type = pl.col(trait) == poll_type
        is_baseline = pl.col(trait) == _BASELINE_TYPES[trait]
        shared_race_polls = polls.filter((is_type.any() & is_baseline.any()).over("race_id"))
        type_polls = shared_race_polls.filter(is_type)
        race_count = type_polls["race_id"].n_unique()
        pollster_count = type_polls["pollster"].n_unique()
        cluster_count = min(pollster_count, shared_race_polls.filter(is_baseline)["pollster"].n_unique())
        if min(cluster_count, race_count) < MIN_GROUP_SIZE:
            continue
        lean, excess_error = effect
        lean_half_width, excess_error_half_width = stdtrit(cluster_count - 1, 0.975) * standard_error
        yield {
            "period": period,
            "trait": trait,
            "poll_type": poll_type,
            "compared_with": _BASELINE_TYPES[trait],
            "polls": type_polls.height,
            "races": race_count,
            "pollsters": pollster_count,
            "lean": lean,
            "lean_lo95": lean - lean_half_width,
            "lean_hi95": lean + lean_half_width,
            "excess_error": excess_error,
            "excess_error_lo95": excess_error - excess_error_half_width,
            "excess_error_hi95": excess_error + excess_error_half_width,
            "is_provisional": shared_race_polls["is_provisional"].any(),
        }


def _estimate_type_effects(
    polls: pl.DataFrame, poll_types: list[tuple[str, str]]
) -> tuple[FloatArray, FloatArray]:
    """Return the effects and their standard errors, by poll type and by signed or absolute error."""
    indicators = [
        (pl.col(trait) == poll_type).alias(f"{trait} {poll_type}") for trait, poll_type in poll_types
    ]
    variables = pl.exclude("race_id")
    centered_by_race = (
        polls.select("race_id", "error", "absolute_error", *indicators, "days")
        .select(variables.cast(pl.Float64) - variables.mean().over("race_id"))
        .to_numpy()
    )
    responses, predictors = np.hsplit(centered_by_race, [2])
    pollster_indices = polls["pollster"].rank("dense").to_numpy() - 1
    coefficients, standard_errors = _fit_least_squares(predictors, responses, pollster_indices)
    # The last coefficient is that of `days`, which is not published.
    return coefficients[:-1], standard_errors[:-1]


def _fit_least_squares(
    predictors: FloatArray, responses: FloatArray, cluster_indices: NDArray[np.intp]
) -> tuple[FloatArray, FloatArray]:
    """Return least squares coefficients and their jackknife standard errors, by predictor and response.

    se^2 = (G - 1) / G x the sum over the G clusters of (estimate without the cluster - estimate)^2. A
    coefficient that is not identified is NaN.
    """
    cluster_masks = [cluster_indices == index for index in np.unique(cluster_indices)]
    # X'X and X'Y, by cluster and in total.
    cluster_grams = np.array([predictors[mask].T @ predictors[mask] for mask in cluster_masks])
    cluster_moments = np.array([predictors[mask].T @ responses[mask] for mask in cluster_masks])
    gram = cluster_grams.sum(axis=0)
    moments = cluster_moments.sum(axis=0)

    inverse_gram = np.linalg.pinv(gram, rtol=1e-10, hermitian=True)
    coefficients = inverse_gram @ moments
    leave_one_out_inverses = np.linalg.pinv(gram - cluster_grams, rtol=1e-10, hermitian=True)
    leave_one_out_coefficients = leave_one_out_inverses @ (moments - cluster_moments)
    mean_squared_change = ((leave_one_out_coefficients - coefficients) ** 2).mean(axis=0)
    standard_errors = np.sqrt((len(cluster_masks) - 1) * mean_squared_change)
    is_identified = np.isclose(np.diag(inverse_gram @ gram), 1)
    return np.where(is_identified[:, None], coefficients, np.nan), standard_errors
