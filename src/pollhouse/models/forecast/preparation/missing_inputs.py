"""What one office's forecast lacks, as sentences for the marts, `simulate` and the report.

Control is withheld unless every seat or elector is accounted for. Any other gap is stated.
"""

from collections.abc import Iterator

import polars as pl

from pollhouse.models.forecast.preparation import similarity
from pollhouse.models.forecast.preparation.contests import IS_DUPLICATE_SEAT, IS_MAIN_DAY
from pollhouse.models.forecast.preparation.fundamentals import TERM_YEARS, get_previous_presidential_year
from pollhouse.models.forecast.preparation.inputs import ForecastInputs

_SENATE_SEAT_COUNT = 100
_MAX_NAMED_STATES = 5


def can_forecast_control(inputs: ForecastInputs, cycle: int, office: str) -> bool:
    """Return whether the election decides control, and every seat or elector is accounted for."""
    return _decides_control(cycle, office) and not _find_control_gap(inputs, cycle, office)


def has_tie_breaker(inputs: ForecastInputs, cycle: int) -> bool:
    """Return whether the party of the vice president after `cycle` is known, or can be simulated."""
    if cycle % 4 == 0:
        return can_forecast_control(inputs, cycle, "president")
    return _is_white_house_known(inputs, cycle)


def list_missing_inputs(inputs: ForecastInputs, cycle: int, office: str) -> list[str]:
    """Return a sentence for each missing input, which says what the forecast does without it."""
    contests = inputs.contests.filter(cycle=cycle, office=office)
    return [
        *_describe_control_inputs(inputs, cycle, office),
        *_describe_presidential_results(inputs, contests, cycle),
        *_describe_previous_races(inputs, contests, cycle, office),
        *_describe_state_features(inputs.states),
    ]


def tabulate_missing_inputs(inputs: ForecastInputs, contests: pl.DataFrame) -> pl.DataFrame:
    """Return the column `missing_inputs`, for each `cycle` and `office` of `contests`."""
    elections = contests.select("cycle", "office").unique(maintain_order=True)
    texts = [" ".join(list_missing_inputs(inputs, *key)) or None for key in elections.rows()]
    return elections.with_columns(missing_inputs=pl.Series(texts, dtype=pl.String))


def _decides_control(cycle: int, office: str) -> bool:
    return office == "president" or (office == "senate" and cycle % 2 == 0)


def _is_white_house_known(inputs: ForecastInputs, cycle: int) -> bool:
    return (inputs.contests.filter(cycle=cycle)["white_house"] != 0).any()


def _describe_control_inputs(inputs: ForecastInputs, cycle: int, office: str) -> Iterator[str]:
    if not _decides_control(cycle, office):
        return
    if gap := _find_control_gap(inputs, cycle, office):
        subject = "The presidency" if office == "president" else "Control of the Senate"
        yield f"{subject} is not forecast, since {gap}."
    elif office == "senate":
        if inputs.senate_seats.filter(cycle=cycle)["is_carried_forward"].any():
            yield (
                f"No list of senators is loaded for {cycle}, so the list and the winners of {cycle - 2} are "
                "used, without later appointments or special elections."
            )
        if not has_tie_breaker(inputs, cycle):
            yield "The vice president's party is unknown, so a tied Senate counts for neither party."


def _find_control_gap(inputs: ForecastInputs, cycle: int, office: str) -> str | None:
    """Return a clause that names the seats or electors that are unaccounted for, or None without any."""
    contests = inputs.contests.filter(cycle=cycle, office=office).filter(IS_MAIN_DAY)
    if office == "president":
        electors = inputs.electors.filter(cycle=cycle)
        if electors.is_empty():
            return f"no electoral votes are loaded for {cycle}"
        states = set(electors["state"]) - set(contests.filter("is_statewide")["state"])
        return f"no race is loaded for {_format_states(states)}" if states else None

    seats = inputs.senate_seats.filter(cycle=cycle)
    if seats.is_empty():
        return f"no list of senators is loaded for {cycle}"
    seats_without_race = seats.filter(pl.col("race_id").is_null())
    if states := set(seats_without_race.filter(~pl.col("is_holder_known"))["state"]):
        return f"the winner of {cycle - 2} is unknown in {_format_states(states)}"
    if states := set(seats_without_race.filter("is_up")["state"]):
        return f"a seat is up but no race is loaded in {_format_states(states)}"
    seat_count = len(seats_without_race) + len(contests.filter(~IS_DUPLICATE_SEAT))
    if seat_count != _SENATE_SEAT_COUNT:
        return f"the races and the list of senators cover {seat_count} seats, not {_SENATE_SEAT_COUNT}"
    return None


def _describe_presidential_results(
    inputs: ForecastInputs, contests: pl.DataFrame, cycle: int
) -> Iterator[str]:
    year = get_previous_presidential_year(cycle)
    results = inputs.contests.filter("is_statewide", cycle=year, office="president").drop_nulls("result")
    if states := set(contests["state"]) - set(results["state"]):
        yield (
            f"No settled presidential result of {year} is loaded for {_format_states(states)}, so the "
            "partisan lean there is from earlier elections, or else zero."
        )
    if cycle % 4 and not _is_white_house_known(inputs, cycle):
        yield f"The presidential winner of {year} is unknown, so no midterm effect is applied."


def _describe_previous_races(
    inputs: ForecastInputs, contests: pl.DataFrame, cycle: int, office: str
) -> Iterator[str]:
    """Describe the gaps in the races that give a seat's incumbent, and their personal vote."""
    if office not in TERM_YEARS:
        return
    term_start = cycle - TERM_YEARS[office]
    is_term_start = pl.col("cycle") == term_start
    # A state's regular Senate races within the term are for its other seat.
    is_same_seat = is_term_start | pl.col("is_special") | (office == "governor")
    previous_races = inputs.contests.filter(
        is_same_seat,
        pl.col("cycle").is_between(term_start, cycle - 1),
        pl.col("state").is_in(contests["state"].implode()),
        office=office,
        stage="general",
    )
    is_complete = pl.col("is_decided") & pl.col("winning_party").is_not_null()
    regular_states = set(contests.filter(~pl.col("is_special"))["state"])
    absent_states = regular_states - set(previous_races.filter(is_term_start)["state"])
    if states := absent_states | set(previous_races.filter(~is_complete)["state"]):
        yield (
            f"The seat's last election has no settled winner in {_format_states(states)}, so the forecast "
            "may omit an incumbent's advantage there."
        )
    federal_years = set(previous_races.filter(is_complete, pl.col("cycle") % 2 == 0)["cycle"])
    house_results = inputs.all_contests.filter(office="generic_ballot").drop_nulls("result")
    if years := sorted(federal_years - set(house_results["cycle"])):
        yield (
            f"No settled national House vote is loaded for {', '.join(map(str, years))}, so it is taken as "
            "tied in measuring incumbents' personal vote."
        )


def _describe_state_features(states: pl.DataFrame) -> Iterator[str]:
    features = pl.col(similarity.DEMOGRAPHIC_COLUMNS + similarity.COORDINATE_COLUMNS)
    if incomplete_states := set(states.filter(pl.any_horizontal(features.is_null()))["state"]):
        yield f"core.states lacks a feature of {_format_states(incomplete_states)}, so the mean is used."


def _format_states(states: set[str]) -> str:
    return ", ".join(sorted(states)) if len(states) <= _MAX_NAMED_STATES else f"{len(states)} states"
