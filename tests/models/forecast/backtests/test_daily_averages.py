import datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.factories.elections import run_fit, shift_polls


@pytest.fixture
def averages(marts):
    return marts["marts.poll_averages"]


@pytest.fixture
def race_averages(averages):
    """Return the rows of a race whose polls end 99, 15, 8 and 2 days before November 6."""
    return averages.filter(race_id="2008-senate-PA")


def test_last_daily_average_equals_forecast_poll_average(marts, averages):
    last_averages = averages.group_by("race_id").agg(pl.col("polls", "average").last()).sort("race_id")
    polled_forecasts = marts["marts.race_forecasts"].drop_nulls("poll_average")
    expected = polled_forecasts.select("race_id", "polls", average="poll_average")
    assert_frame_equal(last_averages, expected, check_dtypes=False)


def test_daily_averages_span_first_poll_to_election_day(race_averages):
    expected_days = pl.date_range(pl.date(2008, 7, 30), pl.date(2008, 11, 6), eager=True)
    assert race_averages["day"].to_list() == expected_days.to_list()


def test_daily_averages_count_poll_from_its_end_date(race_averages):
    assert race_averages["polls"].rle().struct.field("len").to_list() == [84, 7, 6, 3]


def test_daily_interval_narrows_towards_election_day(race_averages):
    widths = race_averages["hi80"] - race_averages["lo80"]
    assert widths[0] > 1.2 * widths[-1]


def test_daily_averages_of_undecided_race_end_at_last_poll(averages):
    assert averages.filter(race_id="2012-senate-PA")["day"].max() == datetime.date(2012, 11, 4)


def test_daily_averages_ignore_later_polls(core, averages):
    shifted_core = shift_polls(core, pl.col("mid_date") == pl.date(2008, 11, 3), points=9)
    new_averages = run_fit(shifted_core, "forecast_2008")["marts.poll_averages"]
    changed = new_averages.join(averages, on=["race_id", "day", "average", "hi95"], how="anti")
    assert changed["day"].min() == datetime.date(2008, 11, 4)
