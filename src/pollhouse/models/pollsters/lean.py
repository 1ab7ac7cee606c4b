"""A pollster's lean: the points of margin by which it favours Democrats more than others in the same races.

The ratings, `margin` and the forecast share this definition. It needs no election result.
"""

import polars as pl

from pollhouse.models.pollsters import comparisons, toplines, traits
from pollhouse.models.pollsters.track_records import GapModel, compute_expected_gap, predict_components
from pollhouse.models.pollsters.traits import MODE_GROUPS, RATING_KEY

# The priors and `_MAX_GAP` are round figures from 2006-2024.
_MODEL = GapModel(
    trait_prior_sds={"sponsor_sign": 5.0, "affiliation": 3.0, **dict.fromkeys(MODE_GROUPS, 0.7)},
    prior_sd=1.2,
    persistence=0.9,
)
# In points. A larger gap is more often a data entry error or a different ballot than a lean.
_MAX_GAP = 10


def add_expected_lean(polls: pl.DataFrame, races: pl.DataFrame) -> pl.DataFrame:
    """Add `expected_lean`, for each poll's pollster and sponsor, and its standard deviation `lean_sd`.

    `polls` are the rows of core.polls that are in the averages, and `races` those of core.races. Pass every
    office, since all of a pollster's polls are in its record. Both columns are in points, and are estimated
    from the margins of earlier cycles.
    """
    campaign_polls = toplines.add_campaign_columns(polls, races)
    pollster_cycles = traits.add_traits(traits.list_pollster_cycles(campaign_polls), campaign_polls)
    leans = rate_pollsters(pollster_cycles, build_records(pollster_cycles, campaign_polls))
    return campaign_polls.join(leans, on=RATING_KEY, maintain_order="left").select(
        *polls.columns, expected_lean=toplines.EXPECTED_LEAN, lean_sd="lean_sd"
    )


def build_records(pollster_cycles: pl.DataFrame, polls: pl.DataFrame) -> pl.DataFrame:
    """Return each pollster's gap in margin in each cycle, with the mean traits of its polls."""
    trait_names = list(_MODEL.trait_prior_sds)
    affiliations = pollster_cycles.select(*RATING_KEY, "affiliation")
    polls_with_traits = (
        traits.add_mode_indicators(toplines.filter_campaign_polls(polls))
        .join(affiliations, on=RATING_KEY, maintain_order="left")
        # A pollster's affiliation applies only to a poll that has no partisan sponsor.
        .with_columns(pl.col("affiliation") * (pl.col("sponsor_sign") == 0))
    )
    period_means = comparisons.average_by_period(polls_with_traits, ["margin", *trait_names])
    period_means = comparisons.add_house_effects(period_means)
    gaps = comparisons.add_gaps(period_means, "margin", offset=pl.col("house_effect"))
    clipped_gaps = gaps.with_columns(pl.col("gap").clip(-_MAX_GAP, _MAX_GAP))
    return comparisons.aggregate_records(clipped_gaps, trait_names)


def rate_pollsters(pollster_cycles: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """Return each row's `lean` for a nonpartisan poll, and its lean for a poll that each party sponsors."""
    return predict_components(_MODEL, records, pollster_cycles).select(
        *RATING_KEY,
        lean=compute_expected_gap(_MODEL, sponsor_sign=0),
        dem_sponsored_lean=compute_expected_gap(_MODEL, sponsor_sign=1, affiliation=0),
        rep_sponsored_lean=compute_expected_gap(_MODEL, sponsor_sign=-1, affiliation=0),
        lean_sd="predictive_sd",
        lean_se="standard_error",
    )
