import shutil
import subprocess
import sys

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pollhouse.api.simulate import simulate
from pollhouse.errors import InsufficientDataError, UsageError, WarehouseError
from tests.factories.elections import build_core_tables, build_marts, build_race, write_forecast_warehouse

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tables():
    return build_core_tables() | build_marts()


@pytest.fixture(scope="module")
def warehouse_path(tables, tmp_path_factory):
    return write_forecast_warehouse(tmp_path_factory.mktemp("forecast") / "pollhouse.duckdb", tables)


@pytest.fixture(scope="module")
def run_simulation(warehouse_path):
    """Return `simulate`, with the synthetic warehouse and its undecided cycle as defaults."""
    defaults = {"cycle": 2012, "draws": 20_000, "warehouse": warehouse_path}
    return lambda **overrides: simulate(**defaults | overrides)


@pytest.fixture
def write_variant(tables, tmp_path):
    """Return a function that writes the warehouse with some tables replaced, and returns its path."""
    return lambda replacements: write_forecast_warehouse(tmp_path / "variant.duckdb", tables | replacements)


@pytest.fixture(scope="module")
def president(run_simulation):
    return run_simulation()


@pytest.fixture(scope="module")
def senate(run_simulation):
    return run_simulation(office="senate")


@pytest.fixture(scope="module")
def given_margin(president):
    return get_race(president, "PA")["predicted_margin"] - 6


@pytest.fixture(scope="module")
def conditioned_president(run_simulation, given_margin):
    return run_simulation(given={"Pennsylvania": given_margin})


@pytest.fixture(scope="module")
def race_by_as_of(run_simulation):
    """Return Pennsylvania's row before its first poll ends, on the day that it ends, and on election day."""
    return [get_race(run_simulation(as_of=date), "PA") for date in ("2012-07-29", "2012-07-30", "2012-11-06")]


def get_race(simulation, short_name):
    return simulation.races.row(by_predicate=pl.col("race") == short_name, named=True)


def count_wins_for_tie(senate):
    """Return the number of dem_rep races that Democrats must win to have 50 seats."""
    # California always elects a Democrat, and Vermont's independent caucuses with them.
    return 50 - senate.control.filter(party="democrat")["seats_not_up"].item() - 2


def build_given_margins(senate, president, dem_win_count, presidential_margin):
    """Return every race's margin. The dem_rep Senate races come first, in descending order of margin."""
    margins = {}
    for index, race_id in enumerate(senate.races.filter(matchup="dem_rep")["race_id"]):
        margins[race_id] = 40.0 - index if index < dem_win_count else -10.0 - index
    margins["VT"] = 50.0
    return margins | dict.fromkeys(president.races["race_id"], presidential_margin)


def test_simulate_matches_published_forecast(run_simulation, tables):
    expected = tables["marts.race_forecasts"].filter(cycle=2008, office="president")
    assert_frame_equal(run_simulation(cycle=2008).races.select(expected.columns), expected, abs_tol=0.01)


@pytest.mark.parametrize("method", ["combined", "oracle"])
@pytest.mark.parametrize("office", ["president", "senate"])
def test_mean_totals_match_race_probabilities(run_simulation, office, method):
    simulation = run_simulation(office=office, method=method, given={"PA": 3})
    expected = simulation.races.select(pl.col("p_dem", "p_rep", "p_ind").dot("prize")).row(0)
    assert simulation.parties["mean"].to_list() == pytest.approx(expected, rel=0.005, abs=0.02)


def test_prize_of_district_without_contest_is_added_to_state(president):
    assert [get_race(president, name)["prize"] for name in ("ME", "ME-2", "PA")] == [5, 1, 4]
    assert president.races["prize"].sum() == 51 * 4 + 2


def test_simulate_covers_only_main_day(senate):
    assert senate.left_out == ["2012-senate-GA-runoff"]
    assert {"GA-regular", "GA-special"} <= set(senate.races["race"])


def test_one_party_race_has_certain_winner(senate):
    assert get_race(senate, "CA")["p_dem"] == 1


def test_independent_has_separate_win_probability(senate):
    assert get_race(senate, "VT")["p_dem"] == 0 < get_race(senate, "VT")["p_ind"]


def test_given_race_keeps_its_margin(conditioned_president, given_margin):
    race = get_race(conditioned_president, "PA")
    assert (race["lo95"], race["is_given"]) == (given_margin, True)


def test_given_race_shifts_other_races(president, conditioned_president):
    is_lower = conditioned_president.races["predicted_margin"] < president.races["predicted_margin"]
    assert is_lower.mean() > 0.9


def test_given_accepts_race_of_another_office(run_simulation):
    after_dem_win = get_race(run_simulation(given={"senate:pa": 20}), "PA")
    after_rep_win = get_race(run_simulation(given={"2012-senate-PA": -20}), "PA")
    assert after_dem_win["predicted_margin"] > after_rep_win["predicted_margin"]


def test_totals_are_certain_when_every_race_is_given(run_simulation):
    totals = run_simulation(office="governor", given={"PA": -1}).totals
    assert totals.rows() == [("democrat", 0, 1), ("republican", 1, 1), ("independent", 0, 1)]


def test_state_margin_is_mean_of_its_given_districts(run_simulation, tables, write_variant):
    district_records = [build_race(f"2012-president-NE-{number}", None) for number in (1, 2, 3)]
    races = pl.concat([tables["core.races"], pl.DataFrame(district_records, tables["core.races"].schema)])
    given = {"NE-1": 19, "NE-2": 10, "NE-3": 1}
    simulation = run_simulation(given=given, draws=10, warehouse=write_variant({"core.races": races}))
    assert get_race(simulation, "NE")["predicted_margin"] == pytest.approx(10, abs=1.5)


def test_earlier_as_of_uses_fewer_polls(race_by_as_of):
    assert [race["polls"] for race in race_by_as_of] == [0, 1, 4]


def test_earlier_as_of_widens_interval(race_by_as_of):
    widths = [race["hi95"] - race["lo95"] for race in race_by_as_of]
    assert widths == sorted(widths, reverse=True)


def test_as_of_ignores_later_polls(run_simulation, tables, write_variant):
    earlier_polls = tables["core.polls"].filter(pl.col("end_date") <= pl.date(2012, 10, 25))
    expected = run_simulation(warehouse=write_variant({"core.polls": earlier_polls})).races
    assert_frame_equal(run_simulation(as_of="2012-10-25").races, expected)


def test_simulate_forecasts_cycle_without_polls(run_simulation):
    simulation = run_simulation(office="senate", as_of="2012-01-01")
    assert simulation.races["polls"].sum() == 0
    assert simulation.races.filter(matchup="dem_rep")["predicted_margin"].std() > 5
    assert simulation.control["p_control"].sum() == pytest.approx(1)


@pytest.mark.parametrize(("seed", "expected_equal"), [(1, True), (2, False)])
def test_seed_determines_draws(run_simulation, seed, expected_equal):
    assert run_simulation(seed=seed).totals.equals(run_simulation(seed=1).totals) == expected_equal


def test_senate_seats_sum_to_100(senate):
    assert senate.control["seats_not_up"].sum() + senate.races["prize"].sum() == 100


@pytest.mark.parametrize(
    ("extra_wins", "presidential_margin", "expected_party", "tipping_offset"),
    [(0, 5.0, "democrat", -1), (0, -5.0, "republican", 0), (1, -5.0, "democrat", 0)],
)
def test_vice_president_breaks_senate_tie(
    run_simulation, senate, president, extra_wins, presidential_margin, expected_party, tipping_offset
):
    wins_for_tie = count_wins_for_tie(senate)
    given = build_given_margins(senate, president, wins_for_tie + extra_wins, presidential_margin)
    simulation = run_simulation(office="senate", given=given, draws=10)
    expected_tipping_point = list(given)[wins_for_tie + tipping_offset]
    assert simulation.control.filter(p_control=1)["party"].item() == expected_party
    assert simulation.races.filter(p_tipping_point=1)["race_id"].item() == expected_tipping_point


def test_neither_party_has_control_when_new_independent_is_pivotal(
    run_simulation, senate, president, tables, write_variant
):
    senators = tables["core.senators"].with_columns(person_id=pl.lit(None, pl.String))
    given = build_given_margins(senate, president, count_wins_for_tie(senate), presidential_margin=5.0)
    warehouse_path = write_variant({"core.senators": senators})
    control = run_simulation(office="senate", given=given, draws=10, warehouse=warehouse_path).control
    assert control.filter(p_control=1)["party"].to_list() == ["neither"]


def test_presidential_control_equals_majority_of_electors(president):
    expected = president.parties["p_majority"][:2].to_list()
    assert president.control["p_control"][:2].to_list() == pytest.approx(expected)


def test_tipping_point_probabilities_sum_to_probability_of_winner(president):
    expected = president.control["p_control"][:2].sum()
    assert president.races["p_tipping_point"].sum() == pytest.approx(expected)


@pytest.mark.parametrize("overrides", [{"office": "governor"}, {"office": "senate", "cycle": 2010}])
def test_control_is_omitted_for_governors_or_unknown_senators(run_simulation, overrides):
    simulation = run_simulation(**overrides)
    assert (len(simulation.control), simulation.races["p_tipping_point"].count()) == (0, 0)


def test_control_is_withheld_with_reason_if_previous_winners_are_unknown(
    run_simulation, tables, write_variant
):
    candidates = tables["core.candidates"].filter(~pl.col("race_id").str.starts_with("2010"))
    senators = tables["core.senators"].with_columns(cycle=2010)
    warehouse_path = write_variant({"core.candidates": candidates, "core.senators": senators})
    simulation = run_simulation(office="senate", warehouse=warehouse_path)
    assert (len(simulation.control), simulation.races["p_tipping_point"].count()) == (0, 0)
    assert "the winner of 2010 is unknown" in simulation.missing_inputs[0]


def test_tied_senate_has_no_winner_without_presidential_races(
    run_simulation, senate, president, tables, write_variant
):
    races = tables["core.races"].remove(cycle=2012, office="president")
    given = build_given_margins(senate, president, count_wins_for_tie(senate), presidential_margin=5.0)
    senate_margins = {name: margin for name, margin in given.items() if "president" not in name}
    warehouse_path = write_variant({"core.races": races})
    simulation = run_simulation(office="senate", given=senate_margins, draws=10, warehouse=warehouse_path)
    assert simulation.control.filter(p_control=1)["party"].to_list() == ["neither"]
    assert not simulation.has_tie_breaker


def test_runoff_decides_georgia_after_narrow_lead(run_simulation):
    simulation = run_simulation(office="senate", given={"GA-regular": 0.5})
    assert 0.3 < get_race(simulation, "GA-regular")["p_dem"] < 0.7


def test_first_round_decides_georgia_after_wide_lead(run_simulation):
    simulation = run_simulation(office="senate", given={"GA-regular": 5})
    assert get_race(simulation, "GA-regular")["p_dem"] == 1


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"given": {"XX": 1}}, "'XX': expected a state"),
        ({"given": {"ME-1": 1}}, "'ME-1'. The contests for president"),
        ({"given": {"GA": 1}, "office": "senate"}, "GA-regular or GA-special"),
        ({"given": {"CA": 1}, "office": "senate"}, "only one party can win"),
        ({"given": {"PA": 1, "pa": 2}}, "given twice"),
        ({"given": {"PA": float("nan")}}, "from -100 to 100"),
        ({"given": {"PA": 0}}, "a tie has no winner"),
        ({"cycle": 2010}, "no race for president in 2010"),
        ({"cycle": 10**30}, "expected a year"),
        ({"office": "house"}, "office='house'"),
        ({"as_of": "10/1/2012"}, "such as 2012-10-01"),
        ({"as_of": "2011-12-31"}, "2012-01-01 or later"),
        ({"method": "magic"}, "method='magic'"),
        ({"draws": 0}, "draws=0"),
        ({"seed": -1}, "seed=-1"),
    ],
)
def test_simulate_rejects_invalid_argument(run_simulation, overrides, message):
    with pytest.raises(UsageError, match=message):
        run_simulation(**overrides)


def test_simulate_raises_without_error_model(run_simulation, tmp_path):
    warehouse_path = write_forecast_warehouse(tmp_path / "unfitted.duckdb", build_core_tables())
    with pytest.raises(InsufficientDataError, match="has no error model for 2012"):
        run_simulation(warehouse=warehouse_path)


def test_simulate_raises_on_missing_parameter(run_simulation, tables, write_variant):
    parameters = tables["marts.forecast_parameters"].filter(pl.col("name") != "midterm")
    with pytest.raises(WarehouseError, match="lacks midterm"):
        run_simulation(warehouse=write_variant({"marts.forecast_parameters": parameters}))


def test_simulate_rejects_format_1_warehouse(run_simulation, warehouse_path, tmp_path):
    old_path = shutil.copy(warehouse_path, tmp_path)
    with duckdb.connect(old_path) as connection:
        connection.execute("UPDATE meta.warehouse SET format_version = 1")
    with pytest.raises(WarehouseError, match="pollhouse refresh --sample"):
        run_simulation(warehouse=old_path)


def test_simulate_imports_no_slow_library(warehouse_path):
    script = (
        "import sys; from pollhouse.api.simulate import simulate;"
        "simulate(2012, draws=9, warehouse=sys.argv[1]);"
        "print(*{'pandas', 'prefect', 'sklearn', 'scipy.stats', 'scipy.optimize'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, warehouse_path], text=True).strip() == ""
