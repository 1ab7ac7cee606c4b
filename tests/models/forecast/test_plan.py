import datetime
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pollhouse.errors import InsufficientDataError
from pollhouse.expectations import suites
from pollhouse.expectations.checkpoint import validate_relation
from pollhouse.fingerprints import compute_fingerprint
from pollhouse.warehouse.published import Warehouse
from tests.factories.elections import (
    DERIVED_MARTS,
    plan_fits_by_name,
    replace_tables,
    run_all_fits,
    run_fit,
    shift_results,
    write_forecast_warehouse,
)

# The marts that have no column derived from their own cycle's results.
PREDICTION_MARTS = (
    "marts.forecast_parameters",
    "marts.race_forecasts",
    "marts.correlation_matrices",
    "marts.poll_averages",
    "marts.control_forecasts",
)
IS_UP_TO_2008 = pl.col("cycle") <= 2008


@pytest.fixture(scope="module")
def shifted_marts(core):
    """Return the marts after some results of 2008 are changed."""
    return run_all_fits(shift_results(core, (pl.col("cycle") == 2008) & (pl.col("state") < "M")))


@pytest.fixture(scope="module")
def odd_year_marts(core):
    """Return the marts of the fit for 2010, after one of its races is moved to 2011."""
    is_moved = pl.col("race_id") == "2010-governor-PA"
    races = core["core.races"].with_columns(
        cycle=pl.col("cycle") + is_moved,
        election_date=pl.when(is_moved).then(datetime.date(2011, 11, 8)).otherwise("election_date"),
    )
    return run_fit(core | {"core.races": races}, "forecast_2010")


@pytest.fixture(scope="module")
def unsettled_core(core):
    """Return core tables in which the races of 2010 are decided, but their counts are not settled."""
    races = core["core.races"].with_columns(
        is_settled=pl.col("is_settled") & (pl.col("cycle") < 2010), total_votes=1000
    )
    return replace_tables(core, races=races)


@pytest.fixture(scope="module")
def warehouse(core, marts, tmp_path_factory):
    path = tmp_path_factory.mktemp("forecast") / "pollhouse.duckdb"
    with Warehouse(write_forecast_warehouse(path, core | marts, DERIVED_MARTS)) as warehouse:
        yield warehouse


def find_changed_fits(old_core, new_core):
    old_fits = plan_fits_by_name(old_core)
    new_fits = plan_fits_by_name(new_core)
    assert list(new_fits) == list(old_fits)
    return [
        name
        for name in old_fits
        if compute_fingerprint(old_fits[name]) != compute_fingerprint(new_fits[name])
    ]


@pytest.mark.slow
@pytest.mark.parametrize("table", PREDICTION_MARTS)
def test_results_do_not_affect_forecasts_of_same_or_earlier_cycles(marts, shifted_marts, table):
    expected = marts[table].filter(IS_UP_TO_2008)
    assert_frame_equal(shifted_marts[table].filter(IS_UP_TO_2008), expected, check_exact=True)


@pytest.mark.slow
def test_results_do_not_affect_outcome_probabilities_of_same_or_earlier_cycles(marts, shifted_marts):
    def select_probabilities(tables):
        distribution = tables["marts.outcome_distribution"]
        return distribution.filter(IS_UP_TO_2008, pl.col("probability") > 0).drop("is_actual")

    assert_frame_equal(select_probabilities(shifted_marts), select_probabilities(marts), check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize("table", PREDICTION_MARTS)
def test_results_affect_forecasts_of_later_cycles(marts, shifted_marts, table):
    assert not shifted_marts[table].filter(~IS_UP_TO_2008).equals(marts[table].filter(~IS_UP_TO_2008))


def test_forecast_intervals_have_about_nominal_coverage(warehouse):
    query = "SELECT weighted_avg(coverage80_pct, races) FROM marts.forecast_summary"
    assert 72 < warehouse.query(query).item() < 90


@pytest.mark.slow
def test_marts_pass_their_expectation_suites(marts, warehouse):
    for table in (*marts, *DERIVED_MARTS):
        checks = validate_relation(warehouse.connection, table, suites.load_table_suite(table, is_real=False))
        assert [str(check) for check in checks if not check.is_passed] == []


def test_fit_forecasts_following_odd_year(odd_year_marts):
    forecasts = odd_year_marts["marts.race_forecasts"]
    assert forecasts.filter(cycle=2011)["race_id"].to_list() == ["2010-governor-PA"]


@pytest.mark.parametrize("table", ["marts.forecast_parameters", "marts.correlation_backtest"])
def test_fit_has_no_parameters_or_correlation_backtest_for_odd_year(odd_year_marts, table):
    assert set(odd_year_marts[table]["cycle"]) == {2010}


@pytest.mark.parametrize(
    ("table", "predicate", "message"),
    [
        ("core.races", pl.col("cycle") >= 2008, "needs 2 elections before 2010"),
        ("core.polls", False, "needs 2 elections before 2010"),
        ("core.states", False, "core.states has no"),
    ],
)
def test_fit_raises_on_insufficient_data(core, table, predicate, message):
    with pytest.raises(InsufficientDataError, match=message):
        run_fit(core | {table: core[table].filter(predicate)}, "forecast_2010")


def test_fits_return_no_marts_for_empty_tables(core):
    assert run_all_fits({name: rows.clear() for name, rows in core.items()}) == {}


def test_fit_receives_no_rows_of_later_cycles(core):
    tables = plan_fits_by_name(core)["forecast_2006"].arguments["tables"]
    assert tables.races["cycle"].max() == tables.polls["mid_date"].max().year == 2006


def test_plan_treats_unsettled_cycle_as_upcoming(unsettled_core):
    assert list(plan_fits_by_name(unsettled_core))[-1] == "forecast_2010"


def test_fit_receives_no_unsettled_result(unsettled_core):
    races = plan_fits_by_name(unsettled_core)["forecast_2010"].arguments["tables"].races.filter(cycle=2010)
    counts = races.select(pl.col("side_margin", "total_votes").count(), pl.col("is_decided").sum())
    assert counts.row(0) == (0, 0, 0)


def test_unsettled_count_update_changes_no_fit(unsettled_core):
    update = pl.when(cycle=2010).then(1).otherwise(0)
    counts = pl.col("dem_pct", "rep_pct", "ind_pct", "margin", "total_votes")
    races = unsettled_core["core.races"].with_columns(counts + update, is_provisional=update == 1)
    assert find_changed_fits(unsettled_core, replace_tables(unsettled_core, races=races)) == []


def test_unread_poll_columns_change_no_fit(core):
    polls = core["core.polls"].with_columns(
        line=pl.int_range(pl.len()), source=pl.lit("feed"), url=pl.lit("polls.csv"), methodology=pl.lit("IVR")
    )
    assert find_changed_fits(core, core | {"core.polls": polls}) == []


def test_new_poll_changes_only_fit_of_its_cycle(core):
    polls = core["core.polls"]
    new_polls = polls.filter(race_id="2012-senate-PA").with_columns(poll_id="new " + pl.col("poll_id"))
    assert find_changed_fits(core, core | {"core.polls": pl.concat([polls, new_polls])}) == ["forecast_2012"]


def test_person_id_spelling_changes_no_fit(core):
    candidates = core["core.candidates"].with_columns(pl.col("person_id").str.replace("democrat", "d"))
    assert find_changed_fits(core, core | {"core.candidates": candidates}) == []


def test_package_import_loads_no_numerical_library():
    script = "import sys, pollhouse.models.forecast; print(*{'numpy', 'polars', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
