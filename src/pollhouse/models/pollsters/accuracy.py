"""A pollster's excess error: its late polls' absolute error minus others' in the same races, in points."""

import polars as pl

from pollhouse.models.pollsters import comparisons, toplines, traits
from pollhouse.models.pollsters.track_records import GapModel, compute_expected_gap, predict_components
from pollhouse.models.pollsters.traits import MODE_GROUPS, RATING_KEY

# Causes of error that are not the pollster's: a small sample, an early date and a partisan sponsor. Each is
# measured against the race's other polls.
_CONTROLS = ("sampling_sd", "weeks", "is_sponsored")
# The priors are round figures from 2006-2024.
_MODEL = GapModel(
    trait_prior_sds={
        "intercept": 0.5,
        "inexperience": 1.0,
        **dict.fromkeys(MODE_GROUPS, 0.1),
        **dict.fromkeys(_CONTROLS, 0.5),
    },
    prior_sd=0.7,
    persistence=0.95,
)


def build_records(pollster_cycles: pl.DataFrame, polls: pl.DataFrame) -> pl.DataFrame:
    """Return each pollster's gap in absolute error in each cycle, with the mean traits of its polls."""
    poll_traits = [*_CONTROLS, *MODE_GROUPS]
    late_polls = traits.add_mode_indicators(toplines.compute_late_poll_errors(polls)).with_columns(
        sampling_sd=pl.col("sampling_variance").sqrt(),
        weeks=pl.col("days") / 7,
        is_sponsored=pl.col("sponsor_sign").abs(),
    )
    period_means = comparisons.average_by_period(late_polls, ["absolute_error", *poll_traits])
    for control in _CONTROLS:
        period_means = comparisons.add_gaps(period_means, control).with_columns(pl.col("gap").alias(control))
    gaps = comparisons.add_gaps(period_means, "absolute_error")
    return (
        comparisons.aggregate_records(gaps, poll_traits)
        .join(pollster_cycles.select(*RATING_KEY, "inexperience"), on=RATING_KEY, maintain_order="left")
        .with_columns(intercept=1.0)
    )


def rate_pollsters(pollster_cycles: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """Return each row's `excess_error` for a poll that equals the race's others in every control."""
    equal_controls = dict.fromkeys(_CONTROLS, 0)
    return predict_components(_MODEL, records, pollster_cycles).select(
        *RATING_KEY,
        excess_error=compute_expected_gap(_MODEL, intercept=1, **equal_controls),
        excess_error_se="standard_error",
    )
