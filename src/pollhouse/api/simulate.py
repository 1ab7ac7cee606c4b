"""Simulating the correlated outcomes of one office's contests."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from pollhouse.api.error_model import read_inputs, read_parameters
from pollhouse.api.race_names import SHORT_NAME, resolve_given_margins
from pollhouse.domain.offices import STATEWIDE_OFFICES
from pollhouse.errors import InsufficientDataError, UsageError
from pollhouse.models.forecast.error_model.prediction import forecast_margins
from pollhouse.models.forecast.outcomes import offices
from pollhouse.models.forecast.outcomes.scenarios import OracleScenario, Scenario
from pollhouse.models.forecast.preparation import missing_inputs
from pollhouse.models.forecast.preparation.contests import IS_CONTESTED
from pollhouse.models.forecast.preparation.tables import filter_by_races
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, StrPath

_METHODS = ("combined", "oracle")
_MAX_DRAWS = 250_000
_PARTY_BY_SIGN = {1: "democrat", -1: "republican"}
_TOTAL_QUANTILES = {"median": 0.5, "lo80": 0.1, "hi80": 0.9, "lo95": 0.025, "hi95": 0.975}
_CYCLES_QUERY = """
    SELECT DISTINCT cycle FROM core.races WHERE office = ? AND is_statewide_general_stage ORDER BY cycle
"""
# The undecided races whose candidates come from a poll, since no result source lists the nominees.
_ASSUMED_MATCHUPS_QUERY = """
    SELECT race_id FROM core.races WHERE NOT is_decided AND source IN (SELECT source FROM core.polls)
"""


@dataclass(frozen=True)
class Simulation:
    """The result of `simulate`."""

    # One row per contest: the columns of marts.race_forecasts, with `race` (its short name), `prize` (a
    # seat or its electoral votes) and `is_given`.
    races: pl.DataFrame
    # One row per `party` and `total` of prizes, with its `probability`.
    totals: pl.DataFrame
    # One row each for democrat, republican and neither, as in marts.control_forecasts: `seats_not_up` and
    # `p_control`. It has no rows for governors, or if a seat or an elector is unaccounted for.
    control: pl.DataFrame
    # The party of the vice president, who breaks a tie in the Senate; None if that day's vote decides it,
    # or if it is unknown.
    vice_president: str | None
    election_date: datetime.date
    # The end date of the newest poll used in these contests; None if there is none.
    last_poll: datetime.date | None
    # The `race_id` of the office's other races in the cycle, which are runoffs or are on another day.
    left_out: list[str]
    # The short names of the contests whose nominees are unknown, so the latest poll's candidates are assumed.
    assumed_matchups: list[str]
    is_synthetic: bool
    # A sentence for each missing input, which says what is assumed or withheld instead.
    missing_inputs: list[str]
    # False if the vice president's party is neither known nor simulated, so that nobody wins a tied Senate.
    has_tie_breaker: bool

    @property
    def parties(self) -> pl.DataFrame:
        """Each party's mean total, its quantiles, and its probability of winning over half of the prizes."""
        total = pl.col("total")
        probability = pl.col("probability")
        quantiles = {
            name: total.filter(probability.cum_sum() >= level).first()
            for name, level in _TOTAL_QUANTILES.items()
        }
        return self.totals.group_by("party", maintain_order=True).agg(
            mean=(total * probability).sum(),
            **quantiles,
            p_majority=probability.filter(2 * total > self.races["prize"].sum()).sum(),
        )


def simulate(
    cycle: int,
    office: str = "president",
    *,
    given: Mapping[str, float] | Iterable[tuple[str, float]] = (),
    as_of: datetime.date | str | None = None,
    method: str = "combined",
    draws: int = 100_000,
    seed: int = 0,
    warehouse: StrPath = DEFAULT_WAREHOUSE,
) -> Simulation:
    """Forecast an office's contests on the cycle's main election day, without any of the cycle's results.

    `given` holds known margins, Democrat minus Republican, under names such as PA, ME-2, GA-special,
    governor:PA or a race_id. `as_of` keeps only the polls that had ended by that date.
    """
    _validate_arguments(cycle, office, method, draws, seed)
    with Warehouse(warehouse) as published:
        published.require_current_format()
        _require_races(published, cycle, office)
        inputs = read_inputs(published, cycle)
        parameters = read_parameters(published, cycle)
        assumed_races = published.query(_ASSUMED_MATCHUPS_QUERY)
    contests = offices.select_main_contests(inputs, cycle, office)
    if contests.filter(IS_CONTESTED).is_empty():
        raise InsufficientDataError(
            f"Only one party can win each contest for {office} in {cycle}, so there is nothing to simulate."
        )
    election_date = contests["election_date"][0]
    cutoff_date = election_date if as_of is None else min(_parse_as_of(as_of, cycle), election_date)
    is_same_day = pl.col("election_date") == election_date
    (election,) = inputs.build_elections(is_same_day, days_before=(election_date - cutoff_date).days)
    given_pairs = given.items() if isinstance(given, Mapping) else given
    given_margins = resolve_given_margins(given_pairs, inputs.contests.filter(is_same_day), office)

    forecast = forecast_margins(election, parameters)
    if method == "oracle":
        scenario: Scenario = OracleScenario(election, forecast, given_margins, inputs.states, draws, seed)
    else:
        scenario = Scenario(election, forecast, given_margins)
    outcome = offices.simulate_office(inputs, scenario, contests, draws, seed)
    race_forecasts = offices.build_race_forecasts(
        contests, scenario.summarize_races(), outcome.tipping_points
    )
    is_given = pl.col("race_id").is_in(list(given_margins))
    polls_used = filter_by_races(inputs.polls.filter(pl.col("end_date") <= cutoff_date), contests)
    office_race_ids = inputs.contests.filter(cycle=cycle, office=office)["race_id"]
    gaps = missing_inputs.list_missing_inputs(inputs, cycle, office)
    race_columns = contests.select(
        "prize", race=SHORT_NAME, is_given=is_given, missing_inputs=pl.lit(" ".join(gaps) or None, pl.String)
    )
    return Simulation(
        races=race_forecasts.hstack(race_columns),
        totals=outcome.totals,
        control=outcome.control,
        vice_president=_PARTY_BY_SIGN.get(contests["midterm"][0]),
        election_date=election_date,
        last_poll=polls_used.select(pl.col("end_date").max()).item(),
        left_out=sorted(set(office_race_ids) - set(contests["race_id"])),
        assumed_matchups=filter_by_races(contests, assumed_races).select(SHORT_NAME).to_series().to_list(),
        is_synthetic=published.is_synthetic,
        missing_inputs=gaps,
        has_tie_breaker=missing_inputs.has_tie_breaker(inputs, cycle),
    )


def _validate_arguments(cycle: int, office: str, method: str, draws: int, seed: int) -> None:
    if not 1000 <= cycle <= 9999:
        raise UsageError(f"Invalid cycle={cycle}: expected a year, such as 2024.")
    if office not in STATEWIDE_OFFICES:
        raise UsageError(f"Invalid office={office!r}: expected one of {', '.join(STATEWIDE_OFFICES)}.")
    if method not in _METHODS:
        raise UsageError(f"Invalid method={method!r}: expected {' or '.join(_METHODS)}.")
    if not 1 <= draws <= _MAX_DRAWS:
        raise UsageError(f"Invalid draws={draws}: expected 1 to {_MAX_DRAWS:,}.")
    if seed < 0:
        raise UsageError(f"Invalid seed={seed}: expected 0 or more.")


def _require_races(warehouse: Warehouse, cycle: int, office: str) -> None:
    cycles = warehouse.query(_CYCLES_QUERY, [office])["cycle"]
    if cycle not in cycles:
        latest_cycles = ", ".join(map(str, cycles.tail(6))) or "none"
        raise UsageError(
            f"Invalid cycle={cycle}: the warehouse has no race for {office} in {cycle}. "
            f"Its latest cycles are: {latest_cycles}."
        )


def _parse_as_of(as_of: datetime.date | str, cycle: int) -> datetime.date:
    try:
        as_of_date = datetime.datetime.fromisoformat(str(as_of)).date()
    except ValueError:
        raise UsageError(f"Invalid as_of={as_of!r}: expected a date such as {cycle}-10-01.") from None
    # With an earlier date, the forecast would use results that were not yet known.
    if as_of_date.year < cycle:
        raise UsageError(f"Invalid as_of={as_of_date} for cycle={cycle}: expected {cycle}-01-01 or later.")
    return as_of_date
