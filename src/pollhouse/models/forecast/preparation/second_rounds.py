"""Races that the first round's leader may not win: runoffs, and ranked ballots with a split party.

Each gets a second row in its election, for the margin between the two sides alone. That row has the same
fundamentals and the same candidates' swing, but neither polls nor a result.
"""

import polars as pl

from pollhouse.domain.voting_rules import has_ranked_choice, requires_majority

# Appended to the `race_id` of the first round.
SECOND_ROUND_SUFFIX = "-second-round"

# Shares of the vote outside the top two: the medians in Georgia, and in all-party rounds, in 1998-2024.
_MINOR_PARTIES_PCT = 2.3
_SPLIT_FIELD_PCT = 21.0
# Of a poll's share for neither side, about this much is undecided and not for another candidate.
_UNDECIDED_PCT = 8.0

# The expected share for neither side. It is null if the first round always decides the race.
_OTHERS_PCT = (
    pl.when("has_split_party")
    .then((pl.col("undecided") - _UNDECIDED_PCT).clip(_MINOR_PARTIES_PCT).fill_null(_SPLIT_FIELD_PCT))
    .when("may_have_runoff")
    .then(_MINOR_PARTIES_PCT)
)


def add_second_round_flags(contests: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """Add `may_have_runoff`, and `has_split_party` where a second round would combine a party's vote."""
    same_party_rivals = candidates.filter(pl.col("party") != "other", pl.len().over("race_id", "party") > 1)
    has_rivals = pl.col("race_id").is_in(same_party_rivals["race_id"].implode())
    is_first_round = (pl.col("stage") == "general") & pl.col("office").is_in(["senate", "governor"])
    return contests.with_columns(
        may_have_runoff=is_first_round & (pl.col("is_all_party") | requires_majority()),
        has_split_party=is_first_round & (pl.col("is_all_party") | (has_ranked_choice() & has_rivals)),
    )


def append_second_rounds(races: pl.DataFrame) -> pl.DataFrame:
    """Append a row for each possible second round to `races`, which must have their poll averages."""
    first_rounds = races.with_columns(others_pct=_OTHERS_PCT, is_second_round=False, is_later_runoff=False)
    null_columns = {
        name: pl.lit(None, first_rounds.schema[name]) for name in ("margin", "result", "others_pct")
    }
    second_rounds = first_rounds.drop_nulls("others_pct").with_columns(
        **null_columns,
        race_id=pl.col("race_id") + SECOND_ROUND_SUFFIX,
        is_second_round=True,
        is_later_runoff="may_have_runoff",
    )
    return pl.concat([first_rounds, second_rounds])
