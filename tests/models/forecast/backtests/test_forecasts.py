import polars as pl
import pytest

from tests.factories.elections import UNPOLLED_STATE, run_fit, shift_polls


@pytest.fixture
def forecasts(marts):
    return marts["marts.race_forecasts"]


@pytest.fixture
def sums_by_party(marts):
    distribution = marts["marts.outcome_distribution"]
    return distribution.group_by("cycle", "office", "party").agg(pl.col("probability", "is_actual").sum())


def test_race_forecasts_include_every_race(core, forecasts):
    assert set(forecasts["race_id"]) == set(core["core.races"].filter(pl.col("cycle") >= 2006)["race_id"])


def test_race_probabilities_sum_to_one(forecasts):
    sums = forecasts.select(pl.sum_horizontal("p_dem", "p_rep", "p_ind"))
    assert sums.to_numpy() == pytest.approx(1, abs=1e-5)


def test_race_forecast_does_not_count_independent_as_democrat(forecasts):
    assert forecasts.filter(matchup="ind_rep")["p_dem"].max() == 0


def test_race_forecast_of_one_party_race_is_certain_and_has_no_margin(forecasts):
    rows = forecasts.filter(matchup="dem_dem").select("p_dem", "predicted_margin")
    assert rows.unique().rows() == [(1, None)]


def test_race_forecast_of_unpolled_state_has_widest_interval(forecasts):
    widest = forecasts.filter(office="president", cycle=2012).top_k(1, by=pl.col("hi95") - pl.col("lo95"))
    assert widest.select("state", "polls").row(0) == (UNPOLLED_STATE, 0)


def test_race_forecasts_of_general_election_ignore_runoff_polls(core, forecasts):
    shifted_core = shift_polls(core, pl.col("race_id") == "2008-senate-GA-runoff", points=20)
    new_forecasts = run_fit(shifted_core, "forecast_2008")["marts.race_forecasts"]
    changed = new_forecasts.join(forecasts, on=["race_id", "p_dem", "hi95"], how="anti", nulls_equal=True)
    assert changed["race_id"].to_list() == ["2008-senate-GA-runoff"]


def test_outcome_distribution_sums_to_one(sums_by_party):
    assert sums_by_party["probability"].to_numpy() == pytest.approx(1, abs=1e-3)


def test_outcome_distribution_marks_one_actual_total_once_decided(sums_by_party):
    assert set(sums_by_party.select(pl.col("cycle") < 2012, "is_actual").rows()) == {(True, 1), (False, 0)}


def test_outcome_distribution_omits_only_president_without_electors(core):
    tables = run_fit(core | {"core.electors": core["core.electors"].clear()}, "forecast_2008")
    assert set(tables["marts.outcome_distribution"]["office"]) == {"senate", "governor"}


@pytest.mark.parametrize("table", ["marts.race_forecasts", "marts.outcome_distribution"])
def test_mart_gives_reason_for_withheld_control(marts, table):
    reasons = marts[table].filter(cycle=2010, office="senate")["missing_inputs"].unique()
    assert "no list of senators is loaded for 2010" in reasons.item()


def test_control_forecasts_have_missing_inputs_of_their_office(marts):
    rows = marts["marts.control_forecasts"].filter(cycle=2012)
    has_gap = rows.select("office", pl.col("missing_inputs").is_not_null()).unique()
    # The synthetic tables have no national House vote, which the presidency does not need.
    assert dict(has_gap.rows()) == {"president": False, "senate": True}
