"""A replication of polistat's test of the oracle method, on 15 Senate races of 2018."""

import polars as pl

from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import Tables
from pollhouse.models.forecast.outcomes import oracle
from pollhouse.models.forecast.preparation.contests import build_contest_polls, build_contests
from pollhouse.models.sums import average_rows

_CYCLE = 2018
# From their article "Hindsight is 2018", in points of share.
_PUBLISHED_GAINS = {
    "AZ": -0.072, "CA": -0.177, "CT": -0.239, "FL": 0.008, "IN": 1.745,
    "MD": 0.173, "MO": 1.258, "NV": -0.040, "NY": -0.291, "ND": -1.011,
    "OH": 2.775, "PA": 0.189, "UT": 0.611, "WA": -0.546, "WI": -0.857,
}  # fmt: skip
# Counted back from a race's newest poll, since some of the 15 had none in the last three weeks.
_POLL_WINDOW_DAYS = 21
_MIN_RACES = 2


def select_replicated_races(races: pl.DataFrame) -> pl.DataFrame:
    """Return the article's races that were between a Democrat and a Republican."""
    is_in_article = pl.col("state").is_in(list(_PUBLISHED_GAINS))
    return races.filter(
        is_in_article, "is_statewide_general_stage", cycle=_CYCLE, office="senate", matchup="dem_rep"
    )


def replicate_oracle(races: pl.DataFrame, polls: pl.DataFrame, states: pl.DataFrame) -> Tables:
    """Return marts.oracle_replication, for `races` from `select_replicated_races`."""
    days_to_election = pl.col("days_to_election")
    errors = (
        build_contest_polls(polls, build_contests(races).drop_nulls("result"))
        .filter(days_to_election < days_to_election.min().over("race_id") + _POLL_WINDOW_DAYS)
        .group_by("state")
        .agg(error_before=average_rows(pl.col("margin") - pl.col("result")).round(6))
        .join(states.with_row_index("state_index"), on="state")
        .sort("state")
    )
    if len(errors) < _MIN_RACES:
        raise InsufficientDataError(
            f"The replication needs polls and results of {_MIN_RACES} of the article's Senate races of "
            f"{_CYCLE}, and the warehouse has {len(errors)}."
        )
    weights = oracle.compute_race_weights(errors, states)
    error_before = errors["error_before"].to_numpy()
    error_after = error_before - oracle.compute_shifts(weights, error_before)
    error_if_absolute = error_before - weights @ error_before / abs(weights).sum(axis=1)
    replicated = errors.select(
        "state",
        "error_before",
        error_after=error_after,
        correlation_sum=weights.sum(axis=1),
        gain=(abs(error_before) - abs(error_after)) / 2,
        gain_if_absolute=(abs(error_before) - abs(error_if_absolute)) / 2,
    )
    published = pl.DataFrame({"state": _PUBLISHED_GAINS.keys(), "published_gain": _PUBLISHED_GAINS.values()})
    return {"marts.oracle_replication": published.join(replicated, on="state", how="left")}
