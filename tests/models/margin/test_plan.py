import datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pollhouse.errors import InsufficientDataError
from pollhouse.fingerprints import compute_fingerprint
from tests.models.margin.factories import SPONSOR_BIAS, fit_marts, fit_ratings, plan_margin_fits


@pytest.fixture(scope="module")
def latest_parameters(marts):
    return dict(marts["marts.margin_parameters"].filter(cycle=2012).select("name", "value").rows())


@pytest.fixture(scope="module")
def marts_with_shifted_2008_results(core_tables):
    shift = pl.when(cycle=2008).then(9).otherwise(0)
    races = core_tables["core.races"].with_columns(margin=pl.col("margin") + shift)
    return fit_marts(core_tables | {"core.races": races})


def compute_argument_fingerprint(core_tables):
    (fit,) = plan_margin_fits(core_tables | fit_ratings(core_tables))
    return compute_fingerprint(fit.arguments)


def test_fit_recovers_sponsor_bias(latest_parameters):
    assert latest_parameters["sponsor"] == pytest.approx(SPONSOR_BIAS, abs=0.5)


def test_fit_recovers_order_of_race_kind_variances(latest_parameters):
    assert latest_parameters["any_race"] < 3 < latest_parameters["senate"] < 20 < latest_parameters["house"]


@pytest.mark.parametrize("table_name", ["marts.margin_parameters", "marts.margin_backtest"])
def test_fit_uses_results_only_for_later_cycles(marts, marts_with_shifted_2008_results, table_name):
    baseline = marts[table_name].drop("actual_margin", strict=False)
    shifted = marts_with_shifted_2008_results[table_name].drop("actual_margin", strict=False)
    is_later = pl.col("cycle") > 2008
    assert_frame_equal(baseline.remove(is_later), shifted.remove(is_later), check_exact=True)
    assert not baseline.filter(is_later).equals(shifted.filter(is_later))


def test_backtest_subtracts_published_lean(core_tables, marts):
    rows = (
        marts["marts.margin_backtest"]
        .filter(pl.col("partisan").is_null())
        .join(core_tables["core.polls"].select("poll_id", "pollster"), on="poll_id")
        .join(marts["marts.pollster_ratings"], on=["cycle", "pollster"])
    )
    adjustment = rows["poll_margin"] - rows["pollster_expected_margin"]
    assert adjustment.max() > 1
    assert adjustment.to_numpy() == pytest.approx(rows["lean"].to_numpy(), abs=1e-5)


def test_fit_reads_ratings_from_mart(core_tables, marts):
    ratings = marts["marts.pollster_ratings"].with_columns(lean=7.0)
    (fit,) = plan_margin_fits(core_tables | {"marts.pollster_ratings": ratings})
    rows = fit.run()["marts.margin_backtest"].filter(pl.col("partisan").is_null())
    assert (rows["poll_margin"] - rows["pollster_expected_margin"]).to_numpy() == pytest.approx(7, abs=1e-5)


@pytest.mark.parametrize("cycle", [2010, 2012])
def test_plan_fits_ignores_new_poll_of_undecided_race(core_tables, cycle):
    election_date = datetime.date(cycle, 11, 6)
    race = (
        core_tables["core.races"]
        .head(1)
        .with_columns(
            race_id=pl.lit("undecided"),
            cycle=cycle,
            election_date=election_date,
            is_settled=False,
            margin=None,
        )
    )
    races = pl.concat([core_tables["core.races"], race], how="vertical_relaxed")
    poll = (
        core_tables["core.polls"]
        .head(1)
        .with_columns(race_id=pl.lit("undecided"), pollster=pl.lit("New Pollster"), mid_date=election_date)
    )
    polls = pl.concat([core_tables["core.polls"], poll])
    without_poll = core_tables | {"core.races": races}
    with_poll = without_poll | {"core.polls": polls}
    assert compute_argument_fingerprint(with_poll) == compute_argument_fingerprint(without_poll)


def test_fit_ignores_unsettled_results(core_tables):
    races = core_tables["core.races"].with_columns(is_settled=pl.col("cycle") < 2010)
    marts = fit_marts(core_tables | {"core.races": races})
    assert marts["marts.margin_parameters"]["cycle"].max() == 2010
    assert marts["marts.margin_backtest"]["cycle"].max() == 2008


def test_backtest_of_odd_year_uses_previous_years_parameters(core_tables, marts):
    is_moved = pl.col("race_id") == "2010-senate-1"
    races = core_tables["core.races"].with_columns(cycle=pl.when(is_moved).then(2011).otherwise("cycle"))
    even_year_rows = marts["marts.margin_backtest"].filter(is_moved)
    odd_year_rows = fit_marts(core_tables | {"core.races": races})["marts.margin_backtest"].filter(is_moved)
    assert set(odd_year_rows["cycle"]) == {2011}
    assert odd_year_rows["total_moe95"].equals(even_year_rows["total_moe95"])


def test_fit_with_one_election_raises_insufficient_data(core_tables):
    with pytest.raises(InsufficientDataError, match="needs 2 elections before 2012"):
        fit_marts(core_tables | {"core.races": core_tables["core.races"].filter(cycle=2010)})


def test_plan_fits_without_polls_yields_nothing(core_tables, marts):
    empty_tables = {table_name: rows.clear() for table_name, rows in (core_tables | marts).items()}
    assert plan_margin_fits(empty_tables) == []
