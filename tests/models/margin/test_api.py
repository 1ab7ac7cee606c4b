"""`pollhouse.margin`, on a warehouse of the synthetic fit."""

import shutil
import subprocess
import sys

import duckdb
import numpy as np
import pytest

from pollhouse.api.margin import margin
from pollhouse.errors import InsufficientDataError, UsageError, WarehouseError
from tests.models.margin.factories import POLLSTER_LEAN, SPONSOR_BIAS


@pytest.fixture(scope="module")
def compute_margin(warehouse_path):
    """Return `margin` with the defaults of a 48-45 poll of 800 respondents."""

    def compute_margin(**overrides):
        defaults = {"dem": 48, "rep": 45, "n": 800, "warehouse": warehouse_path}
        return margin(**defaults | overrides)

    return compute_margin


@pytest.fixture
def copy_warehouse(warehouse_path, tmp_path):
    """Return a function that copies the warehouse, runs SQL statements on the copy and returns its path."""

    def copy_warehouse(statements):
        path = shutil.copy(warehouse_path, tmp_path / "modified.duckdb")
        with duckdb.connect(path) as connection:
            connection.execute(statements)
        return path

    return copy_warehouse


@pytest.fixture(scope="module")
def results_by_sponsor(compute_margin):
    """Return the results of a poll in which the Democrat leads by 6, by `partisan`."""
    return {party: compute_margin(dem=50, rep=44, partisan=party) for party in (None, "Dem", "R")}


@pytest.fixture(scope="module")
def random_poll_results(compute_margin):
    rng = np.random.default_rng(0)
    results = []
    for _ in range(15):
        dem, rep, _ = 100 * rng.dirichlet([4, 4, 0.5])
        result = compute_margin(
            dem=dem,
            rep=rep,
            n=round(10 ** rng.uniform(0.5, 6)),
            office=rng.choice(["president", "generic_ballot", "house"]).item(),
            days=rng.choice([0, 7, 365]).item(),
            design_effect=rng.uniform(1, 3),
            pollster=rng.choice([None, "Pollster A"]),
        )
        results.append(result)
    return results


@pytest.fixture(scope="module")
def latest_rating(marts):
    return marts["marts.pollster_ratings"].filter(cycle=2012, pollster="Leaning Research").row(0, named=True)


def test_textbook_interval_is_multinomial(compute_margin):
    expected = 1.95996 * 100 * ((0.93 - 0.03**2) / 800) ** 0.5
    assert compute_margin().textbook.moe95 == pytest.approx(expected, abs=1e-4)


def test_textbook_interval_matches_sampling_variance_of_core_polls(compute_margin, core_tables):
    poll = core_tables["core.polls"].row(0, named=True)
    result = compute_margin(dem=poll["dem_pct"], rep=poll["rep_pct"], n=poll["sample_size"])
    assert result.textbook.moe95 == pytest.approx(1.959964 * poll["sampling_variance"] ** 0.5)


def test_total_error_interval_contains_textbook_interval(compute_margin):
    result = compute_margin()
    assert result.total_error.lo95 < result.textbook.lo95 < 3 < result.textbook.hi95 < result.total_error.hi95


def test_total_error_p_leader_is_below_textbook(compute_margin):
    result = compute_margin()
    assert 0.5 < result.total_error.p_leader < result.textbook.p_leader


@pytest.mark.parametrize("overrides", [{"n": 300}, {"days": 90}, {"undecided": 7}])
def test_total_error_is_larger_for_smaller_earlier_or_more_undecided_poll(compute_margin, overrides):
    baseline = {"undecided": 2}
    result = compute_margin(**baseline | overrides)
    assert result.total_error.moe95 > compute_margin(**baseline).total_error.moe95


def test_total_error_exceeds_sampling_error(random_poll_results):
    for result in random_poll_results:
        assert result.total_error.moe95 > result.textbook.moe95


def test_p_leader_is_between_half_and_one(random_poll_results):
    for result in random_poll_results:
        assert 0.5 <= result.total_error.p_leader <= 1


def test_total_error_does_not_vanish_with_sample_size(compute_margin):
    assert compute_margin(n=10**8).total_error.moe95 > 5


@pytest.mark.parametrize("days", [0, 7, 365])
def test_total_error_is_smaller_for_national_poll(compute_margin, days):
    national_result = compute_margin(national=True, days=days)
    state_result = compute_margin(office="president", days=days)
    assert national_result.total_error.moe95 < state_result.total_error.moe95


def test_design_effect_divides_sample_size(compute_margin):
    assert compute_margin(design_effect=2) == compute_margin(n=400)


def test_expected_margin_of_nonpartisan_poll_is_poll_margin(results_by_sponsor):
    assert results_by_sponsor[None].expected_margin == 6


def test_sponsor_shifts_expected_margin_against_its_party(results_by_sponsor):
    dem_sponsored_margin = results_by_sponsor["Dem"].expected_margin
    assert dem_sponsored_margin == pytest.approx(6 - SPONSOR_BIAS, abs=0.5)
    assert dem_sponsored_margin + results_by_sponsor["R"].expected_margin == pytest.approx(12)


def test_sponsor_shifts_total_error_interval_without_widening_it(results_by_sponsor):
    result = results_by_sponsor["Dem"]
    nonpartisan_moe95 = results_by_sponsor[None].total_error.moe95
    assert result.total_error.hi95 == pytest.approx(result.expected_margin + nonpartisan_moe95)


def test_sponsor_shifts_p_leader_against_its_party(results_by_sponsor):
    p_leader = {party: result.total_error.p_leader for party, result in results_by_sponsor.items()}
    assert p_leader["Dem"] < p_leader[None] < p_leader["R"]


def test_sponsor_does_not_change_textbook_interval(results_by_sponsor):
    assert results_by_sponsor["Dem"].textbook == results_by_sponsor[None].textbook


def test_p_leader_is_half_when_sponsor_bias_exceeds_lead(compute_margin):
    assert compute_margin(dem=46, partisan="democrat").total_error.p_leader == 0.5


def test_pollster_alias_resolves_to_canonical_name(compute_margin):
    assert compute_margin(pollster=" lr-polls ").pollster == "Leaning Research"


def test_pollster_shifts_expected_margin_by_latest_lean(compute_margin, latest_rating):
    result = compute_margin(pollster=" lr-polls ")
    assert result.expected_margin == pytest.approx(3 - latest_rating["lean"])
    assert 3 - POLLSTER_LEAN < result.expected_margin < 2


def test_pollster_with_sponsor_shifts_expected_margin_by_sponsored_lean(compute_margin, latest_rating):
    result = compute_margin(pollster="Leaning Research", partisan="republican")
    assert result.expected_margin == pytest.approx(3 - latest_rating["rep_sponsored_lean"])


def test_excess_error_widens_interval(compute_margin, copy_warehouse):
    path = copy_warehouse(
        "UPDATE marts.pollster_ratings SET excess_error = 0.83 WHERE pollster = 'Pollster A'"
    )
    result = compute_margin(pollster="Pollster A", warehouse=path)
    assert result.total_error.moe95 == pytest.approx(compute_margin().total_error.moe95 + 2.086, abs=1e-3)


def test_negative_excess_error_is_bounded_by_sampling_error(compute_margin, copy_warehouse):
    path = copy_warehouse(
        "UPDATE marts.pollster_ratings SET excess_error = -50 WHERE pollster = 'Pollster A'"
    )
    result = compute_margin(pollster="Pollster A", warehouse=path)
    assert result.total_error.moe95 == pytest.approx(result.textbook.moe95 * 2.086 / 1.96, abs=1e-3)


def test_margin_is_symmetric_between_parties(compute_margin):
    dem_leading = compute_margin(dem=48, rep=45).total_error
    rep_leading = compute_margin(dem=45, rep=48).total_error
    assert rep_leading.hi95 == pytest.approx(-dem_leading.lo95)
    assert rep_leading.p_leader == dem_leading.p_leader


def test_interval_is_clipped_to_100(compute_margin):
    assert compute_margin(dem=100, rep=0).total_error.hi95 == 100


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"dem": 56}, "dem=56 and rep=45 sum to 101"),
        ({"dem": 0.48, "rep": 0.45}, "expected percentages"),
        ({"rep": -1}, "rep=-1: expected a share"),
        ({"dem": float("nan")}, "dem=nan: expected a share"),
        ({"undecided": 20}, "undecided=20 sum to 113"),
        ({"n": 0}, "n=0: expected a number of respondents"),
        ({"design_effect": 0.9}, "design_effect=0.9: .* from 1 to 800"),
        ({"design_effect": float("inf")}, "design_effect=inf: .* from 1 to 800"),
        ({"partisan": "green"}, "partisan='green': .* democrat or republican"),
        ({"pollster": "Leening Reserch"}, r"Similar names: Leaning Research\."),
        ({"pollster": "leaning"}, r"Similar names: Leaning Research\."),
        ({"pollster": "'; --"}, "core.pollsters lists the names"),
        ({"pollster": "banned pollster"}, "Banned Pollster is banned"),
        ({"pollster": "Unrated Pollster"}, "Unrated Pollster has no rating"),
        ({"days": -1}, "days=-1: expected the days to the election"),
        ({"days": 366}, "days=366: expected the days to the election"),
        ({"office": "mayor"}, "office='mayor': expected one of"),
        ({"national": True, "office": "senate"}, "office='senate' for a national poll"),
    ],
)
def test_margin_rejects_invalid_argument(compute_margin, overrides, message):
    with pytest.raises(UsageError, match=message):
        compute_margin(**overrides)


def test_margin_validates_arguments_before_opening_warehouse(compute_margin, tmp_path):
    with pytest.raises(UsageError):
        compute_margin(n=0, warehouse=tmp_path / "missing.duckdb")


@pytest.mark.parametrize(
    ("table_name", "message"),
    [
        ("marts.pollster_ratings", "Add `pollsters` to the `models` setting"),
        ("marts.margin_parameters", "has no error model"),
    ],
)
def test_margin_with_empty_mart_raises_insufficient_data(compute_margin, copy_warehouse, table_name, message):
    path = copy_warehouse(f"TRUNCATE {table_name}")
    with pytest.raises(InsufficientDataError, match=message):
        compute_margin(pollster="Pollster A", warehouse=path)


def test_margin_with_format_1_warehouse_advises_upgrade(compute_margin, copy_warehouse):
    path = copy_warehouse("DROP TABLE marts.margin_parameters; UPDATE meta.warehouse SET format_version = 1")
    with pytest.raises(WarehouseError, match="pollhouse refresh"):
        compute_margin(warehouse=path)


def test_margin_does_not_import_slow_libraries(warehouse_path):
    script = (
        "import sys; from pollhouse import margin;"
        "margin(48, 45, 800, pollster='Pollster A', warehouse=sys.argv[1]);"
        "print(*{'pandas', 'prefect', 'pyarrow', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, warehouse_path], text=True).strip() == ""
