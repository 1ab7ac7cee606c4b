"""The candidate on each side of a contest, and the holder of each Senate seat.

Until a nominee is known, the incumbent is assumed to be the candidate.
"""

import polars as pl

from pollhouse.domain.election_calendar import get_regular_senate_class
from pollhouse.domain.offices import STATEWIDE_OFFICES
from pollhouse.models.forecast.preparation.contests import (
    CANDIDATE_PARTY,
    IS_CONTESTED,
    IS_DUPLICATE_SEAT,
    IS_MAIN_DAY,
)

# Limits on a governor's consecutive terms. Most other states allow two.
_ONE_TERM_STATES = ["VA"]
_UNLIMITED_TERM_STATES = ["CT", "IA", "ID", "IL", "MA", "MN", "NH", "NY", "TX", "UT", "VT", "WA", "WI"]


def build_senate_seats(
    senators: pl.DataFrame, contests: pl.DataFrame, candidates: pl.DataFrame
) -> pl.DataFrame:
    """Return `senators`, each with `is_up`, and the `race_id` that fills the seat in that cycle or null.

    Rows that are `is_carried_forward` are added for the cycle after the last one in `senators`, with that
    one's winners in their seats. A seat that was up and has no winner is empty, and not `is_holder_known`.
    """
    races = contests.filter(IS_MAIN_DAY, office="senate").filter(~IS_DUPLICATE_SEAT)
    senators = senators.with_columns(is_carried_forward=False, is_holder_known=True)
    seats = _match_seats_to_races(senators, races)
    is_reelected = (pl.col("person_id") == pl.col("person_id_winner")).fill_null(False)
    keeps_seat = ~pl.col("is_up") | is_reelected
    winner_columns = {
        "senator": pl.col("candidate"),
        "person_id": pl.col("person_id_winner"),
        "party": pl.col("party_winner"),
        "caucus": pl.when(pl.col("party_winner") != "other").then("party_winner"),
    }
    next_senators = (
        seats.filter(pl.col("cycle") == pl.col("cycle").max())
        .join(_select_winners(candidates), on="race_id", how="left", suffix="_winner")
        .with_columns(
            pl.when(~pl.col("is_up")).then("term_end"),
            cycle=pl.col("cycle") + 2,
            is_carried_forward=True,
            is_holder_known=~pl.col("is_up") | pl.col("has_won").is_not_null(),
            **{
                name: pl.when(keeps_seat).then(name).otherwise(value)
                for name, value in winner_columns.items()
            },
        )
        .select(senators.columns)
    )
    return pl.concat([seats, _match_seats_to_races(next_senators, races)])


def build_sides(contests: pl.DataFrame, candidates: pl.DataFrame, senate_seats: pl.DataFrame) -> pl.DataFrame:
    """Return each side's leading candidate, by `race_id` and `sign`. An incumbent may be `is_assumed`."""
    races = contests.filter(pl.col("office").is_in(STATEWIDE_OFFICES))
    sides = _match_sides_to_candidates(races, candidates)
    sitting_senators = senate_seats.select("race_id", "person_id", candidate="senator", party="caucus")
    incumbents = pl.concat([sitting_senators, _find_eligible_governors(contests, candidates)]).drop_nulls()

    # An incumbent who is known to be in another race, or on the other side of this one, is not assumed.
    race_cycles = races.select("race_id", "cycle")
    nominees = sides.join(race_cycles, on="race_id").select("cycle", "person_id")
    incumbents = incumbents.join(race_cycles, on="race_id").join(
        nominees, on=["cycle", "person_id"], how="anti"
    )
    is_assumed = (
        pl.col("person_id").is_null() & pl.col("person_id_incumbent").is_not_null() & pl.col("is_undecided")
    )
    return sides.join(incumbents, on=["race_id", "party"], how="left", suffix="_incumbent").select(
        "race_id",
        "sign",
        "party",
        "has_won",
        is_assumed=is_assumed,
        person_id=pl.when(is_assumed).then("person_id_incumbent").otherwise("person_id"),
        candidate=pl.when(is_assumed).then("candidate_incumbent").otherwise("candidate"),
    )


def add_candidates(
    contests: pl.DataFrame, sides: pl.DataFrame, candidates: pl.DataFrame, senate_seats: pl.DataFrame
) -> pl.DataFrame:
    """Fill in the assumed candidates, and add `winning_party`, `assumed_incumbent` and `ind_caucus`.

    `assumed_incumbent` is a party. `ind_caucus` is the caucus of an independent who holds the Senate seat.
    """
    winners = _select_winners(candidates).select("race_id", winning_party=CANDIDATE_PARTY)
    assumed_candidates = sides.filter("is_assumed").select(
        "race_id", assumed_name="candidate", assumed_incumbent="party"
    )
    caucuses = (
        sides.filter(party="independent")
        .join(senate_seats, on=["race_id", "person_id"])
        .select("race_id", ind_caucus="caucus")
    )
    for race_attributes in (winners, assumed_candidates, caucuses):
        contests = contests.join(race_attributes, on="race_id", how="left", maintain_order="left")
    return contests.with_columns(
        dem_candidate=pl.when(assumed_incumbent="democrat").then("assumed_name").otherwise("dem_candidate"),
        rep_candidate=pl.when(assumed_incumbent="republican").then("assumed_name").otherwise("rep_candidate"),
    )


def _match_seats_to_races(senators: pl.DataFrame, races: pl.DataFrame) -> pl.DataFrame:
    """Add `race_id`, and `is_up`, which is also true for a seat that should have a race and has none.

    A regular election fills the class that is up, and a special one a term that ends early. If no `term_end`
    identifies that seat, it is assumed to be the one with the latest `term_start`.
    """
    ends_this_cycle = (pl.col("term_end") < pl.date(pl.col("cycle") + 1, 2, 1)).fill_null(False)
    seat_key = ["cycle", "state", "is_special"]
    return (
        senators.with_columns(is_special=pl.col("senate_class") != get_regular_senate_class())
        .sort(ends_this_cycle, "term_start", "senate_class", descending=True)
        .with_columns(rank=pl.int_range(pl.len()).over(seat_key))
        .join(
            races.select("race_id", *seat_key, rank=pl.lit(0, pl.Int64)), on=[*seat_key, "rank"], how="left"
        )
        .with_columns(is_up=pl.col("race_id").is_not_null() | ~pl.col("is_special") | ends_this_cycle)
        .drop("is_special", "rank")
    )


def _match_sides_to_candidates(races: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """Return two rows per race, with the columns of the side's candidate, which are null if unknown."""
    races = races.with_columns(is_undecided=IS_CONTESTED & ~pl.col("is_decided"))
    positive_sides = races.select("race_id", "is_undecided", party="positive_party", sign=1.0, rank=pl.lit(1))
    # Between two candidates of one party, the negative side is that party's runner-up.
    negative_rank = pl.when(IS_CONTESTED).then(1).otherwise(2)
    negative_sides = races.select(
        "race_id", "is_undecided", party="negative_party", sign=-1.0, rank=negative_rank
    )
    ranked_candidates = candidates.with_columns(
        CANDIDATE_PARTY, rank=pl.col("place").rank("ordinal").over("race_id", "party")
    )
    sides = pl.concat([positive_sides, negative_sides])
    return sides.join(ranked_candidates, on=["race_id", "party", "rank"], how="left")


def _find_eligible_governors(contests: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """Return, by `race_id`, the winner of the state's previous election, unless they are term-limited."""
    races = contests.filter(office="governor", stage="general").sort("election_date", "race_id")
    winners = races.select("race_id", "state").join(
        _select_winners(candidates), on="race_id", how="left", maintain_order="left"
    )
    incumbents = winners.with_columns(pl.col("person_id", "candidate", "party").shift().over("state"))
    state = pl.col("state")
    is_second_term = pl.col("person_id").eq_missing(pl.col("person_id").shift().over("state"))
    is_term_limited = state.is_in(_ONE_TERM_STATES) | (is_second_term & ~state.is_in(_UNLIMITED_TERM_STATES))
    return incumbents.filter(~is_term_limited).select("race_id", "person_id", "candidate", "party")


def _select_winners(candidates: pl.DataFrame) -> pl.DataFrame:
    return candidates.filter("has_won").sort("place").unique("race_id", keep="first")
