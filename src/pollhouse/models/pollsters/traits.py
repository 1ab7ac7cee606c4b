"""A pollster's traits, which do not depend on its margins: its modes, its sponsors and its experience."""

import polars as pl

from pollhouse.models.sums import sum_rows

# Each rare mode is grouped with the most similar common one. Any other or null mode is in no group.
MODE_GROUPS = {
    "live_phone": ["live_phone"],
    "automated_phone": ["automated_phone"],
    "online": ["online", "probability_panel"],
    "mixed": ["mixed", "text"],
}
# The key of a rating, and of a pollster's record in one cycle.
RATING_KEY = ("cycle", "pollster")

# Both constants were chosen on 2006-2024.
# The factor by which a poll's weight in the traits decays each year.
_DISCOUNT_PER_YEAR = 0.85
# The discounted poll count at which `inexperience` is half that of a new pollster.
_HALF_INEXPERIENCE_POLL_COUNT = 5

_COUNT_COLUMNS = pl.col("poll_count", "grouped_poll_count", "sponsor_sign", *MODE_GROUPS)


def add_mode_indicators(polls: pl.DataFrame) -> pl.DataFrame:
    """Add a column of 0 or 1 for each of `MODE_GROUPS`."""
    return polls.with_columns(
        pl.col("mode").is_in(modes).fill_null(False).cast(pl.Float64).alias(group_name)
        for group_name, modes in MODE_GROUPS.items()
    )


def list_pollster_cycles(polls: pl.DataFrame) -> pl.DataFrame:
    """Return each distinct `cycle` and `pollster` of `polls`."""
    return polls.select(RATING_KEY).unique(maintain_order=True)


def add_traits(pollster_cycles: pl.DataFrame, polls: pl.DataFrame) -> pl.DataFrame:
    """Add each pollster's traits, from earlier cycles or, in its first cycle, from its first day of polls.

    The traits are its share of polls in each of `MODE_GROUPS`; `affiliation`, the share that Democrats
    sponsored minus the share that Republicans did; and `inexperience`, which falls from 1 towards 0.
    """
    traits = _sum_discounted_counts(pollster_cycles, polls).select(
        *RATING_KEY,
        (pl.col(*MODE_GROUPS) / pl.col("grouped_poll_count")).fill_nan(0.0),
        # One additional nonpartisan poll shrinks the share towards zero.
        affiliation=pl.col("sponsor_sign") / (pl.col("poll_count") + 1),
        inexperience=_HALF_INEXPERIENCE_POLL_COUNT / (_HALF_INEXPERIENCE_POLL_COUNT + pl.col("experience")),
    )
    return pollster_cycles.join(traits, on=RATING_KEY, how="left", maintain_order="left").with_columns(
        pl.col(*MODE_GROUPS, "affiliation").fill_null(0.0), pl.col("inexperience").fill_null(1.0)
    )


def _sum_discounted_counts(pollster_cycles: pl.DataFrame, polls: pl.DataFrame) -> pl.DataFrame:
    """Sum `_COUNT_COLUMNS` over the polls behind each row's traits. `experience` counts earlier cycles'."""
    polls = add_mode_indicators(polls).with_columns(
        poll_count=1.0, grouped_poll_count=pl.sum_horizontal(*MODE_GROUPS)
    )
    first_cycle_polls = polls.filter(pl.col("cycle") == pl.col("cycle").min().over("pollster"))
    first_day_polls = first_cycle_polls.filter(
        pl.col("mid_date") == pl.col("mid_date").min().over("pollster")
    )

    def join_counts(counted_polls: pl.DataFrame) -> pl.DataFrame:
        groups = counted_polls.group_by("pollster", poll_cycle="cycle", maintain_order=True)
        counts = groups.agg(_COUNT_COLUMNS.sum())
        return pollster_cycles.select(RATING_KEY).join(counts, on="pollster", maintain_order="left_right")

    age_years = pl.col("cycle") - pl.col("poll_cycle")
    earlier_counts = join_counts(polls).filter(age_years > 0)
    first_day_counts = join_counts(first_day_polls).filter(age_years == 0)
    return (
        pl.concat([earlier_counts, first_day_counts])
        .with_columns(_COUNT_COLUMNS * _DISCOUNT_PER_YEAR ** (age_years - 2).clip(0))
        .group_by(RATING_KEY)
        .agg(sum_rows(_COUNT_COLUMNS), experience=sum_rows(pl.col("poll_count").filter(age_years > 0)))
    )
