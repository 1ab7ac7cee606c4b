"""Synthetic races: their results, and the error that all polls of each race share."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from pollhouse.domain.election_calendar import get_election_day
from pollhouse.domain.states import CODES, NATION
from pollhouse.sample.geography import SPLIT_STATE_ELECTORS
from pollhouse.sample.truth import TRUTH, UPCOMING_CYCLE
from pollhouse.sources.elections.races import build_race_id

IS_STATEWIDE = (pl.col("state") != NATION) & pl.col("district").is_null()
IS_PRESIDENTIAL = pl.col("office") == "president"
_IS_RUNOFF = pl.col("stage") == "runoff"

# A subset of the states that hold each election, by the cycle modulo 6 and modulo 4.
_SENATE_STATES = {
    2: "AZ FL MI MT NY OH PA VT",
    4: "CO GA IA ME MI NC TX",
    0: "AZ GA NC NV NY PA WI",
}
_GOVERNOR_STATES = {0: "MO NC NH WA", 2: "AZ FL GA NY OH PA"}
_RUNOFF_DATE = date(2021, 1, 5)
_VOTES_PER_ELECTOR = 250_000
_BATTLEGROUND_COUNT = 22


class _RaceKey(NamedTuple):
    cycle: int
    office: str
    state: str
    district: int | None = None
    stage: str = "general"


def simulate_races(states: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Return one row per race, including the upcoming cycle's.

    `error` is the polling error that the race adds to its cycle's. `dem` is the share of the Republican's
    main opponent, who is an independent in Vermont's Senate races.
    """
    race_keys = pl.DataFrame([key for cycle in TRUTH.cycles for key in _list_race_keys(cycle)])
    state_effects = pl.concat(_simulate_state_effects(cycle, states, rng) for cycle in TRUTH.cycles)
    races = race_keys.join(state_effects, on=["cycle", "state"], maintain_order="left")

    candidate_effect_sd = pl.when(IS_PRESIDENTIAL).then(2.5).when(state=NATION).then(0).otherwise(7)
    margin = (pl.col("margin") + candidate_effect_sd * rng.normal(size=races.height)).clip(-60, 60)
    # A runoff requires that no candidate won half of the votes.
    has_runoff = _IS_RUNOFF.any().over("cycle", "office", "state")
    races = races.with_columns(
        margin=pl.when(has_runoff).then(margin.clip(-1, 1)).otherwise(margin),
        other=pl.when(_IS_RUNOFF).then(0).otherwise(pl.Series(rng.uniform(1.5, 3.5, races.height))),
        error=pl.col("error") + rng.normal(0, TRUTH.state_errors.race, races.height),
        votes=pl.when(pl.col("district").is_null()).then("votes").otherwise(_VOTES_PER_ELECTOR),
        election_date=pl.when(_IS_RUNOFF).then(_RUNOFF_DATE).otherwise(get_election_day()),
        is_special=False,
        is_decided=pl.col("cycle") < UPCOMING_CYCLE,
        dem_party=pl.when(office="senate", state="VT").then(pl.lit("IND")).otherwise(pl.lit("DEM")),
    )
    races = races.with_columns(_aggregate_national_vote("margin"), _aggregate_national_vote("other"))
    return races.with_row_index("race_number", offset=1).with_columns(
        race_id=build_race_id(),
        dem=(100 - pl.col("other") + pl.col("margin")) / 2,
        rep=(100 - pl.col("other") - pl.col("margin")) / 2,
    )


def _list_race_keys(cycle: int) -> Iterator[_RaceKey]:
    yield _RaceKey(cycle, "generic_ballot", NATION)
    if cycle % 4 == 0:
        for state in (NATION, *CODES):
            yield _RaceKey(cycle, "president", state)
        for state, elector_count in SPLIT_STATE_ELECTORS.items():
            district_count = elector_count - 2
            for district in range(1, district_count + 1):
                yield _RaceKey(cycle, "president", state, district)
    for state in _SENATE_STATES[cycle % 6].split():
        yield _RaceKey(cycle, "senate", state)
    for state in _GOVERNOR_STATES[cycle % 4].split():
        yield _RaceKey(cycle, "governor", state)
    if cycle == _RUNOFF_DATE.year - 1:
        yield _RaceKey(cycle, "senate", "GA", stage="runoff")


def _simulate_state_effects(cycle: int, states: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Return the `margin` and `error` that the races of each state, and of the nation, share in `cycle`."""
    scales = TRUTH.state_errors
    national_margin = rng.normal(0, 3)
    regions, region_index = np.unique(states["region"].to_list(), return_inverse=True)
    error = (
        rng.normal(0, scales.region, len(regions))[region_index]
        + rng.normal(0, scales.demographic) * states["working_class_score"].to_numpy()
        + rng.normal(0, scales.state, states.height)
    )
    state_rows = states.select(
        "state",
        margin=pl.col("lean") + national_margin,
        # Centred, so that the cycle's bias is the mean error of its states.
        error=pl.Series(error - error.mean()),
        votes=pl.col("electors") * _VOTES_PER_ELECTOR,
        is_battleground=pl.col("lean").abs().rank() <= _BATTLEGROUND_COUNT,
    )
    national_row = state_rows.select(
        state=pl.lit(NATION), margin=national_margin, error=0.0, votes=pl.sum("votes"), is_battleground=True
    )
    return pl.concat([national_row, state_rows]).with_columns(cycle=pl.lit(cycle, pl.Int64))


def _aggregate_national_vote(column: str) -> pl.Expr:
    """Replace `column` in each national presidential race with the states' vote-weighted mean."""
    state_votes = pl.col("votes") * IS_STATEWIDE
    weighted_mean = (
        ((pl.col(column) * state_votes).sum() / state_votes.sum()).over("cycle", "office").round(6)
    )
    return pl.when(IS_PRESIDENTIAL, state=NATION).then(weighted_mean).otherwise(column).alias(column)
