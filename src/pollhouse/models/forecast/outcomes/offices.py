"""The outcomes for one office: each race's win probabilities, totals of prizes, and control.

A contest's `prize` is one seat, or its electoral votes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pollhouse.errors import InsufficientDataError
from pollhouse.models.forecast.arrays import FloatArray, IndexArray
from pollhouse.models.forecast.outcomes.scenarios import MARGIN_COLUMNS, Scenario
from pollhouse.models.forecast.preparation.contests import IS_CONTESTED, IS_DUPLICATE_SEAT, IS_MAIN_DAY
from pollhouse.models.forecast.preparation.inputs import ForecastInputs
from pollhouse.models.forecast.preparation.missing_inputs import can_forecast_control

type _Counts = NDArray[np.int64]

_PROBABILITY_COLUMNS = {"democrat": "p_dem", "republican": "p_rep", "independent": "p_ind"}
PARTIES = tuple(_PROBABILITY_COLUMNS)
_PARTY_SIGNS = {"democrat": 1, "republican": -1}
_CONTROL_SCHEMA = {"party": pl.String, "seats_not_up": pl.Int64, "p_control": pl.Float64}
# Sorting every draw would double the run time, for a probability that needs only two digits.
_MAX_TIPPING_POINT_DRAWS = 20_000


@dataclass(frozen=True)
class OfficeOutcome:
    """The simulated outcome of one office's contests on its main day."""

    # The `probability` of each `party` and `total` of prizes.
    totals: pl.DataFrame
    # `seats_not_up` and `p_control` by `party`, which may be "neither". Empty if control is not forecast.
    control: pl.DataFrame
    # `p_tipping_point` by `race_id`. It is null if control is not forecast.
    tipping_points: pl.DataFrame


def build_race_forecasts(
    contests: pl.DataFrame, race_summaries: pl.DataFrame, tipping_points: pl.DataFrame
) -> pl.DataFrame:
    """Return the columns of marts.race_forecasts for every contest, even one that only one party can win."""
    forecasts = race_summaries.select("race_id", "polls", "margin", "p_positive", *MARGIN_COLUMNS)
    p_positive = pl.when(IS_CONTESTED).then("p_positive").otherwise(1.0)
    win_probabilities = {
        column: p_positive * (pl.col("positive_party") == party)
        + (1 - p_positive) * (pl.col("negative_party") == party)
        for party, column in _PROBABILITY_COLUMNS.items()
    }
    return (
        contests.join(forecasts, on="race_id", how="left", maintain_order="left")
        .join(tipping_points, on="race_id", how="left", maintain_order="left")
        .select(
            "race_id",
            "cycle",
            "office",
            "state",
            "district",
            "matchup",
            "dem_candidate",
            "rep_candidate",
            "ind_candidate",
            "assumed_incumbent",
            pl.col("polls").fill_null(0),
            pl.col("margin").alias("poll_average"),
            pl.col(MARGIN_COLUMNS).clip(-100, 100),
            **win_probabilities,
            p_tipping_point="p_tipping_point",
        )
    )


def select_main_contests(inputs: ForecastInputs, cycle: int, office: str) -> pl.DataFrame:
    """Return the first rounds on the main day of `office`, each with its `prize`.

    The electoral vote of a district that has no contest is added to its state's.
    """
    contests = inputs.contests.filter(cycle=cycle, office=office).filter(IS_MAIN_DAY)
    if office != "president":
        return contests.with_columns(prize=(~IS_DUPLICATE_SEAT).cast(pl.Int32))
    electors = inputs.electors.filter(cycle=cycle)
    if electors.is_empty():
        raise InsufficientDataError(f"core.electors has no electoral votes for {cycle}.")
    unit_key = ["state", "district"]
    prizes = (
        electors.join(contests.select(*unit_key, contest_district="district"), on=unit_key, how="left")
        .group_by("state", district="contest_district")
        .agg(prize=pl.col("electors").sum())
    )
    contests = contests.join(prizes, on=unit_key, how="left", nulls_equal=True, maintain_order="left")
    return contests.with_columns(pl.col("prize").fill_null(0))


def simulate_office(
    inputs: ForecastInputs, scenario: Scenario, contests: pl.DataFrame, draw_count: int, seed: int
) -> OfficeOutcome:
    """Simulate `contests`, from `select_main_contests`. Control is of the presidency or of the Senate."""
    cycle, office = contests.select("cycle", "office").row(0)
    has_control = can_forecast_control(inputs, cycle, office)
    presidential_contests = contests.clear()
    # The vice president, who breaks a tie in the Senate, is elected by the same voters on the same day.
    if has_control and office == "senate" and can_forecast_control(inputs, cycle, "president"):
        presidential_contests = select_main_contests(inputs, cycle, "president")
    race_ids = contests["race_id"].to_list() + presidential_contests["race_id"].to_list()
    all_margins = scenario.draw_deciding_margins(race_ids, draw_count, seed)
    margins, presidential_margins = np.hsplit(all_margins, [len(contests)])

    if not has_control:
        control = pl.DataFrame(schema=_CONTROL_SCHEMA)
        tipping_points = contests.select("race_id", p_tipping_point=pl.lit(None, pl.Float64))
    elif office == "president":
        control, tipping_points = _compute_control(contests, margins, [], np.zeros(draw_count))
    else:
        if presidential_contests.is_empty():
            tie_breaker_signs = np.full(draw_count, contests["midterm"][0])
        else:
            tie_breaker_signs = _compute_winner_signs(presidential_contests, presidential_margins)
        senate_seats = inputs.senate_seats.filter(cycle=cycle)
        caucuses_not_up = senate_seats.filter(pl.col("race_id").is_null())["caucus"].fill_null("neither")
        control, tipping_points = _compute_control(
            _replace_independents_with_caucus(contests), margins, caucuses_not_up.to_list(), tie_breaker_signs
        )
    totals = pl.concat(_tabulate_totals(contests, margins, party) for party in PARTIES)
    return OfficeOutcome(totals, control, tipping_points)


def _replace_independents_with_caucus(contests: pl.DataFrame) -> pl.DataFrame:
    return contests.with_columns(
        pl.when(pl.col(column) == "independent")
        .then("ind_caucus")
        .otherwise(column)
        .fill_null("neither")
        .alias(column)
        for column in ("positive_party", "negative_party")
    )


def _compute_winner_signs(contests: pl.DataFrame, margins: FloatArray) -> FloatArray:
    """Return, for each draw, the sign of the Democrat's prizes minus the Republican's."""
    dem_prizes = _count_prizes_won(contests, margins, "democrat")
    rep_prizes = _count_prizes_won(contests, margins, "republican")
    return np.sign(dem_prizes - rep_prizes).astype(float)


def _compute_control(
    contests: pl.DataFrame, margins: FloatArray, caucuses_not_up: Sequence[str], tie_breaker_signs: FloatArray
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the `control` and `tipping_points` of an `OfficeOutcome`.

    A party has control with over half of the prizes, or with half in a draw whose tie-breaker has its sign.
    """
    prize_count = int(contests["prize"].sum()) + len(caucuses_not_up)
    at_least_half = (prize_count + 1) // 2
    over_half = prize_count // 2 + 1
    probabilities: dict[str, float] = {}
    tipping_counts = np.zeros(len(contests))
    for party, sign in _PARTY_SIGNS.items():
        threshold = np.where(tie_breaker_signs == sign, at_least_half, over_half)
        prizes_needed = threshold - caucuses_not_up.count(party)
        has_control = _count_prizes_won(contests, margins, party) >= prizes_needed
        probabilities[party] = has_control.mean()
        has_tipping_point = has_control & (prizes_needed > 0)
        draw_indexes = np.flatnonzero(has_tipping_point[:_MAX_TIPPING_POINT_DRAWS])
        contest_indexes = _find_tipping_points(
            contests, margins[draw_indexes], party, prizes_needed[draw_indexes]
        )
        tipping_counts += np.bincount(contest_indexes, minlength=len(contests))
    probabilities["neither"] = max(0.0, 1 - sum(probabilities.values()))
    control_rows = [
        (party, caucuses_not_up.count(party), p_control) for party, p_control in probabilities.items()
    ]
    p_tipping_point = tipping_counts / min(len(margins), _MAX_TIPPING_POINT_DRAWS)
    return (
        pl.DataFrame(control_rows, _CONTROL_SCHEMA, orient="row"),
        contests.select("race_id", p_tipping_point=p_tipping_point),
    )


def _find_tipping_points(
    contests: pl.DataFrame, margins: FloatArray, party: str, prizes_needed: _Counts
) -> IndexArray:
    """Return each draw's contest at which `party` reaches `prizes_needed`, from its widest lead down."""
    is_positive_side = (contests["positive_party"] == party).to_numpy()
    is_negative_side = (contests["negative_party"] == party).to_numpy()
    leads = np.maximum(
        np.where(is_positive_side, margins, -np.inf), np.where(is_negative_side, -margins, -np.inf)
    )
    leads[:, is_positive_side & is_negative_side] = np.inf
    order = np.argsort(-leads, axis=1)
    has_enough_prizes = contests["prize"].to_numpy()[order].cumsum(axis=1) >= prizes_needed[:, None]
    return order[np.arange(len(order)), has_enough_prizes.argmax(axis=1)]


def _count_prizes_won(contests: pl.DataFrame, margins: FloatArray, party: str) -> _Counts:
    """Return `party`'s prizes by draw: those if all margins are negative, plus each positive one's change."""
    prizes_if_positive = (contests["prize"] * (contests["positive_party"] == party)).to_numpy()
    prizes_if_negative = (contests["prize"] * (contests["negative_party"] == party)).to_numpy()
    changes = (prizes_if_positive - prizes_if_negative).astype(np.float32)
    totals: FloatArray = prizes_if_negative.sum() + (margins > 0).astype(np.float32) @ changes
    return totals.astype(np.int64)


def _tabulate_totals(contests: pl.DataFrame, margins: FloatArray, party: str) -> pl.DataFrame:
    totals, draw_counts = np.unique(_count_prizes_won(contests, margins, party), return_counts=True)
    return pl.DataFrame({"party": party, "total": totals, "probability": draw_counts / len(margins)})
