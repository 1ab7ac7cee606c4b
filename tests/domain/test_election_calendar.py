import calendar

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.domain import states
from pollhouse.domain.election_calendar import get_election_day, has_regular_election


@given(st.integers(1900, 2200))
def test_get_election_day_returns_tuesday_after_first_monday(cycle):
    date = pl.select(cycle=cycle).select(get_election_day()).item()
    assert (date.year, date.month, date.weekday()) == (cycle, 11, calendar.TUESDAY)
    assert 2 <= date.day <= 8


@pytest.mark.parametrize(
    ("office", "term_years", "expected_counts"), [("senate", 6, {2}), ("governor", 4, {1, 2})]
)
def test_has_regular_election_fills_every_seat_within_a_term(office, term_years, expected_counts):
    state_rows = pl.DataFrame({"state": states.CODES}).remove(state="DC")
    cycles = pl.DataFrame({"cycle": range(1972, 1972 + term_years)})
    rows = state_rows.join(cycles, how="cross").with_columns(office=pl.lit(office))
    counts = rows.group_by("state").agg(election_count=has_regular_election().sum())
    assert set(counts["election_count"]) == expected_counts
