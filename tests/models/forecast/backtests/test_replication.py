import datetime

import numpy as np
import polars as pl
import pytest

from pollhouse.models.forecast.outcomes import oracle
from tests.factories.elections import build_race, replace_tables, run_fit


@pytest.fixture(scope="module")
def replication(core):
    """Return marts.oracle_replication for tied races in Arizona and Florida, polled at +4 and +3."""
    races = pl.DataFrame([build_race("2018-senate-AZ", 0), build_race("2018-senate-FL", 0)])
    # Arizona's second poll is over three weeks older than its newest, so it is excluded.
    dates = [races["election_date"][0] - datetime.timedelta(days) for days in (30, 60, 5)]
    polls = pl.DataFrame(
        {
            "poll_id": ["1", "2", "3"],
            "race_id": ["2018-senate-AZ", "2018-senate-AZ", "2018-senate-FL"],
            "mid_date": dates,
            "end_date": dates,
            "dem_pct": [49.0, 30.0, 48.0],
            "rep_pct": 45.0,
        }
    )
    # The two states' features are opposite, so their correlation is -1.
    features = {column: [z_score, -z_score] for z_score, column in enumerate(oracle.FEATURE_COLUMNS)}
    states = pl.DataFrame({"state": ["AZ", "FL"]} | features)
    tables = replace_tables(core, races=races, polls=polls, states=states)
    return run_fit(tables, "oracle_replication")["marts.oracle_replication"]


def test_replication_has_row_for_each_published_race(replication):
    assert replication.height == 15


def test_replication_shifts_each_of_two_races_by_error_of_other(replication):
    rows = replication.drop_nulls("gain").select("error_before", "error_after", "gain", "gain_if_absolute")
    assert rows.to_numpy() == pytest.approx(np.array([[4, 1, 1.5, -1.5], [3, -1, 1, -2]]))
