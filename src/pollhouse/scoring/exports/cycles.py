"""Inferring which election a poll is for, and how long before it the poll was taken."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from pollhouse import clock
from pollhouse.domain.election_calendar import get_election_day
from pollhouse.errors import InputError, UsageError
from pollhouse.models.likely_voters.respondents import is_presidential
from pollhouse.scoring.exports.headers import infer_office
from pollhouse.scoring.exports.poll_export import PollExport


@dataclass(frozen=True)
class CycleChoice:
    """The election that a poll is scored for, and how it was determined."""

    cycle: int
    # Completes "scored for CYCLE, ...". None if the user or the `cycle` column gave it.
    explanation: str | None = None
    # True if there was no requested cycle, `cycle` column or interview date.
    is_guess: bool = False


def choose_cycle(requested_cycle: int | None, export: PollExport) -> CycleChoice:
    """Return `requested_cycle`, or else infer the cycle from the poll's columns and today's date."""
    if requested_cycle:
        return CycleChoice(requested_cycle)
    if export.cycles:
        return CycleChoice(export.cycles[-1])
    if export.interview_date:
        explanation = f"the first election after its interviews in {export.interview_date:%B %Y}"
        return CycleChoice(_get_next_cycle(export.interview_date), explanation)
    upcoming_cycle = _get_next_cycle(date(clock.get_utc_now().year, 1, 1))
    last_turnout_year = max(export.turnout_headers, default=upcoming_cycle)
    # A vendor takes months to add an election, so a current file may lack the last one but not the last two.
    if last_turnout_year >= upcoming_cycle - 4:
        return CycleChoice(upcoming_cycle, "the coming even year", is_guess=True)
    if any(infer_office(header) == "president" for header in export.unused_headers):
        cycle = last_turnout_year if is_presidential(last_turnout_year) else last_turnout_year + 2
        return CycleChoice(cycle, "as its columns show", is_guess=True)
    raise UsageError(
        f"Cannot infer the cycle of {export.origin}: it records turnout up to {last_turnout_year}, so it may "
        f"be a poll of {last_turnout_year} or of {last_turnout_year + 2}. Pass --cycle."
    )


def infer_training_cycles(export: PollExport) -> list[int]:
    """Return the cycles of a training survey, from its `cycle` column, dates or latest turnout column."""
    if export.cycles:
        return export.cycles
    if export.interview_date:
        return [_get_next_cycle(export.interview_date)]
    if export.turnout_headers and "voted" not in export.header_by_column:
        return [max(export.turnout_headers)]
    raise InputError(f"Cannot train on {export.origin}: it has no cycle column to identify its election.")


def count_days_to_election(export: PollExport, cycle: int) -> int | None:
    """Count the days to the election from the interviews, or else from today. Return None if negative."""
    start_date = export.interview_date or clock.get_utc_now().date()
    day_count = (_get_election_date(cycle) - start_date).days
    return day_count if day_count >= 0 else None


def _get_election_date(cycle: int) -> date:
    election_date: date = pl.select(cycle=cycle).select(get_election_day()).item()
    return election_date


def _get_next_cycle(start_date: date) -> int:
    """Return the year of the first even-year general election on or after `start_date`."""
    even_year = start_date.year + start_date.year % 2
    return even_year if start_date <= _get_election_date(even_year) else even_year + 2
