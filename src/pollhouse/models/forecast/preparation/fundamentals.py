"""Features of each contest from earlier cycles: the fundamentals, and the state's past polling error."""

import polars as pl

from pollhouse.models.forecast.preparation.contests import CANDIDATE_PARTY, IS_NATIONAL
from pollhouse.models.sums import average_rows, sum_rows

# The weight of a presidential election relative to the one after it. Chosen on the cycles up to 2024.
_LEAN_DISCOUNT_PER_ELECTION = 0.1
TERM_YEARS = {"senate": 6, "governor": 4}
# Of the sitting senators and governors who could run again in 2000-2024, this share were nominees.
_INCUMBENT_NOMINATION_RATE = 0.75
# These two were chosen on the development cycles.
# Each year of age multiplies the weight of a past polling error by this.
_ERROR_DISCOUNT_PER_YEAR = 0.85
# With this many polls, a state's error in a cycle has half of the full weight.
_HALF_WEIGHT_POLL_COUNT = 4

_YEARS_ELAPSED = pl.col("cycle") - pl.col("cycle_past")


def get_previous_presidential_year[Year: (int, pl.Expr)](cycle: Year) -> Year:
    """Return the latest presidential year before `cycle`."""
    return (cycle - 1) // 4 * 4


def add_fundamentals(contests: pl.DataFrame, sides: pl.DataFrame, electors: pl.DataFrame) -> pl.DataFrame:
    """Add `lean`, `has_lean`, `white_house`, `midterm`, `incumbent`, `personal_vote` and `independent`.

    The signed columns are positive for the Democrat's side. `white_house` is 1 or -1, or 0 if unknown.
    `midterm` equals `white_house`, but is 0 in a presidential year.
    """
    presidential_results = contests.filter(office="president").drop_nulls("result")
    contests = contests.with_columns(
        lean=_compute_leans(contests, presidential_results),
        # This includes the cycle's own presidential result, for measuring its candidates' personal vote.
        lean_after=_compute_leans(contests.with_columns(pl.col("cycle") + 1), presidential_results),
        white_house=_compute_white_house_sign(contests, presidential_results, electors),
    ).with_columns(
        pl.col("lean", "lean_after").fill_null(0.0),
        has_lean=pl.col("lean").is_not_null(),
        midterm=pl.col("white_house") * (pl.col("cycle") % 4 != 0),
    )
    candidate_features = _compute_candidate_features(contests, sides)
    return contests.join(candidate_features, on="race_id", how="left", maintain_order="left").with_columns(
        pl.col("incumbent", "personal_vote", "independent").fill_null(0.0)
    )


def compute_state_errors(polls: pl.DataFrame) -> pl.DataFrame:
    """Return, by `state` and `cycle_past`, the late polls' mean `error` beyond the cycle's, and its `weight`.

    One cycle's polls share much of their error, so `weight` stays below 1.
    """
    error = pl.col("margin") - pl.col("result")
    return (
        polls.filter("is_late")
        .drop_nulls("result")
        .with_columns(error=error - error.mean().over("cycle"))
        .group_by("state", cycle_past="cycle", maintain_order=True)
        .agg(average_rows(pl.col("error")), weight=pl.len() / (pl.len() + _HALF_WEIGHT_POLL_COUNT))
    )


def add_past_error(contests: pl.DataFrame, state_errors: pl.DataFrame) -> pl.DataFrame:
    """Add the state's mean error in earlier cycles, shrunk towards zero as if by one more cycle.

    past_error = sum(w x error) / (sum(w) + 1), where w = weight x discount^years.
    """
    weight = pl.col("weight") * _ERROR_DISCOUNT_PER_YEAR**_YEARS_ELAPSED
    past_errors = (
        contests.select("state", "cycle")
        .unique()
        .join(state_errors, on="state", maintain_order="right")
        .filter(_YEARS_ELAPSED > 0)
        .group_by("state", "cycle")
        .agg(past_error=sum_rows(weight * pl.col("error")) / (sum_rows(weight) + 1))
    )
    return contests.join(past_errors, on=["state", "cycle"], how="left", maintain_order="left").with_columns(
        pl.col("past_error").fill_null(0.0)
    )


def _compute_leans(contests: pl.DataFrame, presidential_results: pl.DataFrame) -> pl.Series:
    """Return each contest's lean: earlier presidential margins minus the national margin.

    lean = sum(w x gap) / sum(w), where w = discount^(years since that election / 4). A district adds its gap
    from its state to the state's lean.
    """
    result = pl.col("result")
    votes = pl.col("total_votes").fill_null(1) * pl.col("is_statewide")
    national_margin = pl.coalesce(result.filter(IS_NATIONAL).first(), (votes * result).sum() / votes.sum())
    state_margin = result.filter("is_statewide").first().over("cycle", "state")
    baseline = (
        pl.when(pl.col("district").is_null()).then(national_margin.over("cycle")).otherwise(state_margin)
    )
    gaps = presidential_results.select("state", "district", cycle_past="cycle", gap=result - baseline)
    weight = _LEAN_DISCOUNT_PER_ELECTION ** (_YEARS_ELAPSED / 4)
    mean_gaps = (
        contests.select(pl.col("cycle").unique())
        .join(gaps.drop_nulls("gap"), how="cross", maintain_order="right")
        .filter(_YEARS_ELAPSED > 0)
        .group_by("cycle", "state", "district")
        .agg(gap=(sum_rows(weight * pl.col("gap")) / sum_rows(weight)).round(6))
    )
    state_leans = mean_gaps.filter(pl.col("district").is_null()).select("cycle", "state", lean="gap")
    return (
        contests.select("cycle", "state", "office", "district")
        .join(state_leans, on=["cycle", "state"], how="left", maintain_order="left")
        .join(mean_gaps, on=["cycle", "state", "district"], how="left", maintain_order="left")
        .select(pl.col("lean") + pl.col("gap").fill_null(0) * (pl.col("office") == "president"))
        .to_series()
    )


def _compute_white_house_sign(
    contests: pl.DataFrame, presidential_results: pl.DataFrame, electors: pl.DataFrame
) -> pl.Series:
    """Return the sign of the side that won the presidential election before each contest.

    It is 0 unless one side has won over half of all electors. A district with no result follows its state.
    """
    results = presidential_results.select("cycle", "state", "district", "result")
    state_result = pl.col("result").filter(pl.col("district").is_null()).first().over("cycle", "state")

    def has_majority(is_won: pl.Expr) -> pl.Expr:
        return (2 * pl.col("electors").filter(is_won).sum() > pl.col("electors").sum()).cast(pl.Float64)

    winner_signs = (
        electors.join(results, on=["cycle", "state", "district"], how="left", nulls_equal=True)
        .with_columns(pl.col("result").fill_null(state_result))
        .group_by("cycle")
        .agg(winner_sign=has_majority(pl.col("result") > 0) - has_majority(pl.col("result") < 0))
    )
    previous_years = contests.select(get_previous_presidential_year(pl.col("cycle")))
    previous_winners = previous_years.join(winner_signs, on="cycle", how="left", maintain_order="left")
    return previous_winners["winner_sign"].fill_null(0.0)


def _compute_candidate_features(contests: pl.DataFrame, sides: pl.DataFrame) -> pl.DataFrame:
    """Return `incumbent`, `personal_vote` and `independent` (a challenger) by race, summed over its sides.

    personal vote = a past winner's last margin - the state's lean then - that year's national House margin.
    """
    house_margin = pl.col("result").filter(pl.col("office") == "generic_ballot").first().over("cycle")
    races = contests.select(
        "race_id",
        "cycle",
        "office",
        "state",
        "election_date",
        overperformance=pl.col("result") - pl.col("lean_after") - house_margin.fill_null(0),
    )
    sides = sides.join(races.filter(pl.col("office").is_in(list(TERM_YEARS))), on="race_id")
    sign = pl.col("sign")
    is_incumbent = pl.col("is_incumbent").fill_null(False)
    nomination_probability = pl.when("is_assumed").then(_INCUMBENT_NOMINATION_RATE).otherwise(1.0)
    return (
        sides.join(_summarize_past_races(sides), on=["race_id", "sign"], how="left")
        .group_by("race_id")
        .agg(
            incumbent=(sign * nomination_probability * is_incumbent).sum(),
            personal_vote=(sign * nomination_probability * pl.col("personal_vote")).sum(),
            independent=sign.filter(CANDIDATE_PARTY == "independent", ~is_incumbent).sum(),
        )
    )


def _summarize_past_races(sides: pl.DataFrame) -> pl.DataFrame:
    """Return each side's `is_incumbent` and `personal_vote`, from its candidate's races in the same state."""
    past_races = (
        sides.join(sides, on=["state", "person_id"], suffix="_past")
        .filter(_YEARS_ELAPSED.is_between(1, max(TERM_YEARS.values())))
        .sort("election_date_past", "race_id_past")
    )
    is_current_term = (pl.col("office") == pl.col("office_past")) & (
        pl.col("office").replace_strict(TERM_YEARS) >= _YEARS_ELAPSED
    )
    winner_overperformance = pl.col("sign_past") * pl.col("overperformance_past") * pl.col("has_won_past")
    return past_races.group_by("race_id", "sign").agg(
        is_incumbent=pl.col("has_won_past").filter(is_current_term).last(),
        personal_vote=winner_overperformance.drop_nulls().last(),
    )
