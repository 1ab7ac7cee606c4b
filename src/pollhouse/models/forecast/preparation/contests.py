"""Races and polls as contests between two sides, whose margin is core's `side_margin`."""

import polars as pl

from pollhouse.domain.states import NATION

# By matchup, the party that wins if the margin is positive, and the party that wins if it is negative.
_PARTIES_BY_MATCHUP = {
    "dem_rep": ("democrat", "republican"),
    "ind_rep": ("independent", "republican"),
    "dem_ind": ("democrat", "independent"),
    "dem_dem": ("democrat", "democrat"),
    "dem_only": ("democrat", "democrat"),
    "rep_rep": ("republican", "republican"),
    "rep_only": ("republican", "republican"),
    "ind_ind": ("independent", "independent"),
}
_POSITIVE_PARTIES = {matchup: party for matchup, (party, _) in _PARTIES_BY_MATCHUP.items()}
_NEGATIVE_PARTIES = {matchup: party for matchup, (_, party) in _PARTIES_BY_MATCHUP.items()}

# Whether two different parties can win. No other contest has a margin.
IS_CONTESTED = pl.col("matchup").is_in(
    [matchup for matchup, (positive, negative) in _PARTIES_BY_MATCHUP.items() if positive != negative]
)
IS_NATIONAL = pl.col("state") == NATION
# The main day is the most common date of an office's general elections in a cycle.
IS_MAIN_DAY = (pl.col("stage") == "general") & (
    pl.col("election_date")
    == pl.col("election_date").filter(pl.col("stage") == "general").mode().max().over("cycle", "office")
)
# The same candidates may run both for a term's last weeks and for the next term, which is one seat.
IS_DUPLICATE_SEAT = (
    pl.col("is_special")
    & pl.coalesce("dem_candidate", "rep_candidate").is_not_null()
    & pl.struct("cycle", "office", "state", "dem_candidate", "rep_candidate").is_duplicated()
)
# `core.candidates.party`, with the values that the forecast's marts use.
CANDIDATE_PARTY = pl.col("party").replace("other", "independent")

# A poll without an `end_date` is assumed to end this many days after its `mid_date`.
_ASSUMED_DAYS_TO_END = 3


def build_contests(races: pl.DataFrame) -> pl.DataFrame:
    """Add each side's party to `races`, and rename `side_margin` to `result`.

    An unknown matchup counts as dem_rep.
    """
    return (
        races.rename({"side_margin": "result"})
        .with_columns(
            pl.col("matchup").fill_null("dem_rep"),
            # An undated special election or runoff is forecast separately from the main day.
            pl.col("election_date").fill_null(pl.date("cycle", 12, 31)),
        )
        .with_columns(
            positive_party=pl.col("matchup").replace_strict(_POSITIVE_PARTIES),
            negative_party=pl.col("matchup").replace_strict(_NEGATIVE_PARTIES),
        )
    )


def build_contest_polls(polls: pl.DataFrame, contests: pl.DataFrame) -> pl.DataFrame:
    """Return the `polls` that precede a contested race, with the columns that the averages read.

    `margin` is between the two sides. `undecided` is the share for neither side, which every source has.
    """
    race_columns = ("race_id", "cycle", "office", "state", "election_date", "result")
    assumed_end_date = pl.min_horizontal(
        pl.col("mid_date") + pl.duration(days=_ASSUMED_DAYS_TO_END), "election_date"
    )
    return (
        polls.join(contests.filter(IS_CONTESTED).select(race_columns), on="race_id", maintain_order="left")
        .with_columns(
            days_to_election=(pl.col("election_date") - pl.col("mid_date")).dt.total_days(),
            end_date=pl.coalesce("end_date", assumed_end_date),
            margin="side_margin",
            undecided=(100 - (pl.col("dem_side_pct") + pl.col("rep_side_pct"))).clip(0),
        )
        .filter(pl.col("days_to_election") > 0, pl.col("margin").is_not_null())
    )
