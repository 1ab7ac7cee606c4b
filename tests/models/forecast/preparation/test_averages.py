"""Poll averages, on few enough polls to verify manually."""

import datetime

import polars as pl
import pytest

from pollhouse.models.forecast.preparation.averages import CampaignPolls
from pollhouse.models.forecast.preparation.contests import build_contest_polls, build_contests
from pollhouse.models.forecast.preparation.tables import read_core_tables
from tests.factories.elections import build_race, replace_tables

RACE_ID = "2020-senate-PA"
ELECTION_DATE = datetime.date(2020, 11, 6)
DEFAULT_POLL = {
    "race_id": RACE_ID,
    "days": 5,
    "dem_pct": 50.0,
    "rep_pct": 50.0,
    "sample_size": 1000,
    "expected_lean": 0.0,
}


@pytest.fixture
def build_campaign(core):
    """Return a function that builds `CampaignPolls` from each poll's differences from `DEFAULT_POLL`."""

    def build_campaign(*overrides):
        polls = pl.DataFrame(
            DEFAULT_POLL | {"poll_id": str(index), "pollster": str(index)} | override
            for index, override in enumerate(overrides)
        )
        field_date = pl.lit(ELECTION_DATE) - pl.duration(days="days")
        tables = replace_tables(
            core,
            polls=polls.with_columns(mid_date=field_date, end_date=field_date).drop("days", "expected_lean"),
            races=pl.DataFrame([build_race(race_id, None) for race_id in polls["race_id"].unique()]),
        )
        tables = read_core_tables(tables.__getitem__)
        polls = tables.polls.join(polls.select("poll_id", "expected_lean"), on="poll_id")
        return CampaignPolls.from_frame(build_contest_polls(polls, build_contests(tables.races)))

    return build_campaign


@pytest.fixture
def compute_average(build_campaign):
    """Return a function from the arguments of `build_campaign` to the adjusted average of `RACE_ID`."""

    def compute_average(*overrides):
        averages = build_campaign(*overrides).compute_adjusted_averages()
        return averages.races.filter(race_id=RACE_ID)["margin"].item()

    return compute_average


def repeat_in_other_races(polls, race_count):
    return [
        {"race_id": f"2020-house-CA-{number}"} | poll for number in range(1, race_count + 1) for poll in polls
    ]


def test_plain_average_matches_manual_calculation(build_campaign):
    campaign = build_campaign({"days": 2, "dem_pct": 48.0, "rep_pct": 44.0}, {"days": 10})
    (race,) = campaign.compute_plain_averages().races.to_dicts()
    assert (race["polls"], race["margin"], race["undecided"]) == (2, 2, 4)
    assert race["sampling_variance"] == pytest.approx((9.184 + 10) / 4)
    # Both polls miss the last 2 days, and half of the weight misses the 8 days before those.
    assert race["drift"] == pytest.approx(2 + 8 / 4)


def test_adjusted_average_downweights_outlier(compute_average):
    # The plain mean is 6.
    assert 0 < compute_average({"dem_pct": 65.0, "rep_pct": 35.0}, {}, {}, {}, {}) < 3


def test_adjusted_average_removes_most_of_expected_lean(compute_average):
    assert compute_average({"expected_lean": 5.0}) == pytest.approx(-3)


@pytest.mark.parametrize("override", [{"days": 20}, {"sample_size": 300}])
def test_adjusted_average_downweights_old_or_small_poll(compute_average, override):
    dem_lead = {"dem_pct": 52.0, "rep_pct": 48.0}
    rep_lead = {"dem_pct": 48.0, "rep_pct": 52.0}
    assert compute_average(dem_lead, rep_lead | override) > 0.3


def test_adjusted_average_removes_house_effect_estimated_from_other_races(compute_average):
    biased_poll = {"pollster": "biased", "dem_pct": 53.0, "rep_pct": 47.0}
    other_polls = repeat_in_other_races([biased_poll, {}, {}], race_count=9)
    assert 0 < compute_average(biased_poll, *other_polls) < 3


def test_adjusted_average_updates_old_poll_with_trend_from_other_races(compute_average):
    old_poll = {"days": 20}
    new_poll = {"days": 2, "dem_pct": 52.0, "rep_pct": 48.0}
    other_polls = repeat_in_other_races([old_poll, new_poll], race_count=60)
    assert 1.5 < compute_average(old_poll, *other_polls) < 4
