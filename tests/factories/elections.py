"""Synthetic core tables for the forecast, and the marts that its fits return for them.

The polling error has known components: national, east to west, partisan and sampling.
"""

import datetime
from collections import defaultdict
from contextlib import suppress
from functools import cache

import numpy as np
import polars as pl

from pollhouse import sql
from pollhouse.domain.states import STATES
from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import FitSettings
from pollhouse.models.forecast import MODEL
from pollhouse.models.forecast.outcomes import oracle
from pollhouse.models.forecast.preparation.inputs import ForecastInputs
from pollhouse.models.forecast.preparation.similarity import DEMOGRAPHIC_COLUMNS
from pollhouse.models.forecast.preparation.tables import read_core_tables
from pollhouse.warehouse.builder import TableBuilder
from tests.factories.warehouse import write_warehouse

STATE_CODES = sorted(state.code for state in STATES)
UNPOLLED_STATE = "WY"
SPONSOR_LEAN = 5
# The marts that SQL derives from the fits' output.
DERIVED_MARTS = ("marts.forecast_backtest", "marts.forecast_summary", "marts.forecast_calibration")

_CYCLES = range(2000, 2013, 2)
_UNDECIDED_CYCLE = 2012
_EVEN_SHARE_PCT = 47
_PARTY_BY_ABBREVIATION = {"dem": "democrat", "rep": "republican", "ind": "other"}


@cache
def build_core_tables():
    """Return core tables by name, with results for 2000-2010, and polls but no results for 2012."""
    rng = np.random.default_rng(1)
    state_count = len(STATE_CODES)
    eastings = rng.uniform(-1, 1, state_count)
    states = {
        "state": STATE_CODES,
        "latitude": rng.uniform(30, 48, state_count),
        "longitude": 25 * eastings - 95,
    }
    for column in DEMOGRAPHIC_COLUMNS + oracle.FEATURE_COLUMNS:
        states[column] = rng.normal(size=state_count)
    races, polls = _draw_races_and_polls(eastings, rng)
    records = {
        "races": races,
        "polls": polls,
        "states": states,
        "electors": _build_electors(),
        "candidates": [candidate for race in races for candidate in _build_candidates(race)],
        "senators": list(_build_senators(_UNDECIDED_CYCLE)),
    }
    return replace_tables(
        {}, **{name: pl.DataFrame(rows, infer_schema_length=None) for name, rows in records.items()}
    )


@cache
def build_marts():
    """Return the marts of all fits on `build_core_tables()`."""
    return run_all_fits(build_core_tables())


def replace_tables(core, **replacements):
    """Return `core` with tables replaced by unqualified name, and their computed columns recomputed."""
    replacements = {f"core.{name}": rows for name, rows in replacements.items()}
    with _load_builder(core | replacements) as builder:
        return core | {name: builder.read_table(name) for name in replacements}


def shift_results(core, predicate):
    """Return `core` with 9 more points and the win for the Democrat in the races that satisfy `predicate`."""
    shift = pl.when(predicate).then(9).otherwise(0)
    races = core["core.races"].with_columns(pl.col("dem_pct", "margin") + shift)
    is_shifted = pl.col("race_id").is_in(races.filter(predicate)["race_id"].implode())
    candidates = core["core.candidates"].with_columns(
        has_won=pl.when(is_shifted).then(pl.col("place") == 1).otherwise("has_won")
    )
    return replace_tables(core, races=races, candidates=candidates)


def shift_polls(core, predicate, points):
    """Return `core` with `points` more for the Democrat in the polls that satisfy `predicate`."""
    shift = pl.when(predicate).then(points).otherwise(0)
    return replace_tables(core, polls=core["core.polls"].with_columns(pl.col("dem_pct", "margin") + shift))


def build_inputs(core):
    return ForecastInputs(read_core_tables(core.__getitem__))


def plan_fits_by_name(core):
    return {fit.name: fit for fit in MODEL.plan_fits(core.__getitem__, FitSettings())}


def run_fit(core, fit_name):
    """Return one fit's marts, in key order."""
    return _concat_marts([plan_fits_by_name(core)[fit_name].run()])


def run_all_fits(core):
    """Return the marts of all the fits that have enough data, in key order."""
    fit_outputs = []
    for fit in plan_fits_by_name(core).values():
        with suppress(InsufficientDataError):
            fit_outputs.append(fit.run())
    return _concat_marts(fit_outputs)


def write_forecast_warehouse(path, tables, derived_tables=()):
    """Write `tables`, and the `derived_tables` that SQL builds from them, to a warehouse at `path`."""
    with _load_builder(tables) as builder:
        return write_warehouse(builder, path, *tables, *derived_tables)


def build_race(race_id, margin, is_matchup_known=True):
    """Return a dem_rep general election's record from its `race_id`. It is undecided if `margin` is None."""
    cycle, office, state, *suffixes = race_id.split("-")
    district = int(suffixes[0]) if suffixes and suffixes[0].isdigit() else None
    race = _build_race(int(cycle), office, state, margin or 0, district, is_special="special" in suffixes)
    if not is_matchup_known:
        race["matchup"] = None
    return _remove_result(race) if margin is None else race


def _load_builder(tables):
    builder = TableBuilder()
    for name, rows in tables.items():
        builder.append_rows(name, rows)
    return builder


def _concat_marts(fit_outputs):
    frames_by_table = defaultdict(list)
    for tables in fit_outputs:
        for name, rows in tables.items():
            frames_by_table[name].append(rows)
    return {
        name: pl.concat(frames).sort(sql.load_tables()[name].key) for name, frames in frames_by_table.items()
    }


def _draw_races_and_polls(eastings, rng):
    state_leans = rng.normal(0, 15, len(STATE_CODES))
    races = []
    polls = []
    for cycle in _CYCLES:
        state_errors = rng.normal(0, 2) + rng.choice([-6, 6]) * eastings
        for office, state, overrides in _iterate_contests(cycle):
            state_index = STATE_CODES.index(state)
            margin = state_leans[state_index] + rng.normal(0, 3 if office == "president" else 9)
            race = _build_race(cycle, office, state, margin, **overrides)
            if state != UNPOLLED_STATE and race["matchup"] != "dem_dem":
                polls += _draw_polls(race, margin + state_errors[state_index], rng)
            races.append(_remove_result(race) if cycle == _UNDECIDED_CYCLE else race)
    return races, polls


def _iterate_contests(cycle):
    """Yield each contest's office, its state, and further arguments for `_build_race`."""
    if cycle % 4 == 0:
        for state in STATE_CODES:
            yield "president", state, {}
        yield "president", "ME", {"district": 2}
    matchups = {"VT": "ind_rep", "CA": "dem_dem"}
    for index, state in enumerate(STATE_CODES):
        if index % 2 or state in ("GA", "PA", "VT", "CA"):
            yield "senate", state, {"matchup": matchups.get(state, "dem_rep")}
    yield "senate", "GA", {"is_special": True}
    yield "senate", "GA", {"stage": "runoff"}
    yield "governor", "PA", {}


def _build_race(
    cycle, office, state, margin, district=None, matchup="dem_rep", is_special=False, stage="general"
):
    race_id = f"{cycle}-{office}-{state}"
    if district:
        race_id += f"-{district}"
    if is_special:
        race_id += "-special"
    if stage == "runoff":
        race_id += "-runoff"
    return {
        "race_id": race_id,
        "cycle": cycle,
        "office": office,
        "state": state,
        "district": district,
        "stage": stage,
        "is_special": is_special,
        "is_statewide": state != "US" and district is None,
        "is_all_party": False,
        "election_date": datetime.date(cycle, 11 if stage == "general" else 12, 6),
        "is_decided": True,
        "is_settled": True,
        "is_provisional": False,
        "matchup": matchup,
        **_compute_shares(matchup, margin),
    }


def _remove_result(race):
    null_counts = dict.fromkeys(("dem_pct", "rep_pct", "ind_pct", "margin"))
    return race | null_counts | {"is_decided": False, "is_settled": False}


def _compute_shares(matchup, margin):
    return {
        "ind_pct" if matchup == "ind_rep" else "dem_pct": _EVEN_SHARE_PCT + margin / 2,
        "rep_pct": None if matchup == "dem_dem" else _EVEN_SHARE_PCT - margin / 2,
        "margin": margin if matchup == "dem_rep" else None,
    }


def _draw_polls(race, expected_margin, rng):
    for index, days_to_election in enumerate((3, 9, 16, 100)):
        is_late = days_to_election <= 21
        is_partisan = rng.random() < 0.15
        sponsor_lean = SPONSOR_LEAN if is_partisan else 0
        margin = expected_margin + sponsor_lean + rng.normal(0, 3.5 if is_late else 7)
        mid_date = race["election_date"] - datetime.timedelta(days_to_election)
        yield {
            "poll_id": f"{race['race_id']}-{index}",
            "race_id": race["race_id"],
            "pollster": f"Pollster {rng.integers(12)}",
            "partisan": "democrat" if is_partisan else None,
            "mid_date": mid_date,
            "end_date": mid_date + datetime.timedelta(1),
            "is_late": is_late,
            "is_in_averages": True,
            "sample_size": 800,
            **_compute_shares(race["matchup"], margin),
        }


def _build_candidates(race):
    """Yield the top two. Only Vermont's independent runs more than once, and a first round has a winner."""
    has_first_won = race["is_decided"] and (race.get("dem_pct") or race["ind_pct"]) > _EVEN_SHARE_PCT
    for place, abbreviation in enumerate(race["matchup"].split("_"), 1):
        party = _PARTY_BY_ABBREVIATION[abbreviation]
        name = "Independent A" if party == "other" else f"{party} {place} of {race['race_id']}"
        yield {
            "race_id": race["race_id"],
            "place": place,
            "person_id": name,
            "candidate": name,
            "party": party,
            "has_won": has_first_won == (place == 1) if race["is_decided"] else None,
        }


def _build_electors():
    units = [(state, None) for state in STATE_CODES] + [("ME", 1), ("ME", 2)]
    return [
        {"cycle": cycle, "state": state, "district": district, "electors": 1 if district else 4}
        for cycle in _CYCLES
        if cycle % 4 == 0
        for state, district in units
    ]


def _build_senators(cycle):
    """Yield a Democrat and a Republican for 50 of the 51 state codes. Class I is the one that is up."""
    contested_states = {state for office, state, _ in _iterate_contests(cycle) if office == "senate"}
    for state in STATE_CODES[1:]:
        dem_class = "I" if state in contested_states else "III"
        for senate_class, party in ((dem_class, "democrat"), ("II", "republican")):
            is_independent = (state, senate_class) == ("VT", "I")
            yield {
                "cycle": cycle,
                "state": state,
                "senate_class": senate_class,
                "senator": f"Senator {state} {senate_class}",
                "person_id": "Independent A" if is_independent else None,
                "party": "other" if is_independent else party,
                "caucus": party,
            }
