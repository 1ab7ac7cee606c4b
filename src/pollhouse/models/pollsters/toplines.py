"""Columns and filters of poll toplines that the pollster ratings and the total error model share.

The `margin` command imports this module, so it must not import NumPy or SciPy.
"""

import polars as pl

from pollhouse.domain.poll_statistics import MAX_DAYS_TO_ELECTION

# +1 for a poll that the Democrats sponsored, -1 for the Republicans, and 0 for a nonpartisan poll.
SPONSOR_SIGN = pl.col("partisan").replace_strict({"democrat": 1.0, "republican": -1.0}, default=0.0)

# The lean of a poll that has `sponsor_sign` and its pollster's columns of marts.pollster_ratings.
EXPECTED_LEAN = (
    pl.when(pl.col("sponsor_sign") > 0)
    .then("dem_sponsored_lean")
    .when(pl.col("sponsor_sign") < 0)
    .then("rep_sponsored_lean")
    .otherwise("lean")
)


def add_campaign_columns(polls: pl.DataFrame, races: pl.DataFrame) -> pl.DataFrame:
    """Add `cycle`, `election_date`, `days` to the election and `sponsor_sign` to rows of core.polls."""
    election_dates = races.select("race_id", "cycle", "election_date")
    return polls.join(election_dates, on="race_id", maintain_order="left").with_columns(
        days=(pl.col("election_date") - pl.col("mid_date")).dt.total_days(),
        sponsor_sign=SPONSOR_SIGN,
    )


def filter_campaign_polls(polls: pl.DataFrame) -> pl.DataFrame:
    """Keep the polls of a Democrat against a Republican from the year before their election."""
    return polls.filter(pl.col("margin").is_not_null(), pl.col("days").is_between(0, MAX_DAYS_TO_ELECTION))


def compute_late_poll_errors(polls: pl.DataFrame) -> pl.DataFrame:
    """Return the late polls that have an `actual_margin`, with their `error` and `absolute_error`."""
    error = pl.col("margin") - pl.col("actual_margin")
    late_polls = filter_campaign_polls(polls).filter("is_late").drop_nulls("actual_margin")
    return late_polls.with_columns(error=error, absolute_error=error.abs())
