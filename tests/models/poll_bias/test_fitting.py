from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pollhouse import sql
from pollhouse.errors import InsufficientDataError
from pollhouse.models.poll_bias import fitting
from pollhouse.models.poll_bias.fitting import Diagnostics, fit_variant
from pollhouse.models.poll_bias.variants import Variant
from tests.factories.poll_bias import TRUE_GAMMA_BY_GROUP, simulate_polls

pytestmark = pytest.mark.slow


def fit_simulation(simulation, draws_per_chain=1000):
    variant = Variant("test", has_cycle_means=True)
    return fit_variant(variant, simulation.polls, simulation.undecided_polls, draws_per_chain, seed=1)


@pytest.fixture(scope="module")
def large_simulation():
    return simulate_polls(3, race_count=160, poll_count=1600, pollster_count=20)


@pytest.fixture(scope="module")
def tables(large_simulation):
    return fit_simulation(large_simulation)


@pytest.fixture(scope="module")
def small_simulation():
    return simulate_polls(4, race_count=8, poll_count=60, pollster_count=2)


@pytest.mark.parametrize(
    "quantity", ["dem_share_bias", "dem_share_election_day_bias", "excess_variance", "undecided_level"]
)
def test_race_standard_deviations_are_calibrated(large_simulation, tables, quantity):
    races = (
        tables["marts.race_bias"]
        .join(large_simulation.true_race_quantities, on="race_id", suffix="_true")
        .drop_nulls(quantity)
    )
    z_scores = ((races[quantity] - races[f"{quantity}_true"]) / races[f"{quantity}_sd"]).to_numpy()
    assert np.mean(np.abs(z_scores) < 1.96) >= 0.89
    assert 0.8 < np.sqrt(np.mean(z_scores**2)) < 1.25


def test_fit_recovers_house_effects(large_simulation, tables):
    houses = tables["marts.house_effects"]
    true_effects = large_simulation.true_house_effects
    assert np.corrcoef(houses["dem_share_effect"], true_effects)[0, 1] > 0.9
    assert ((houses["lo95"] < true_effects) & (houses["hi95"] > true_effects)).sum() >= 17


def test_fit_recovers_gamma(tables):
    for group, gamma, sd in tables["marts.undecided_breaks"].select("result_group", "gamma", "sd").rows():
        assert gamma == pytest.approx(TRUE_GAMMA_BY_GROUP[group], abs=3 * sd)


def test_fit_detects_republican_break(tables):
    republican_group = tables["marts.undecided_breaks"].filter(result_group="strong_rep")
    assert republican_group["p_broke_republican"].item() > 0.99


def test_republican_break_gives_positive_undecided_bias(large_simulation, tables):
    group_polls = large_simulation.polls.filter(cycle=2016, result_group="strong_rep")
    races = tables["marts.race_bias"].join(group_polls, on="race_id", how="semi")
    assert races["dem_share_undecided_bias"].min() > 0


def test_bias_components_sum_to_total(tables):
    races = tables["marts.race_bias"]
    component_sums = races.select(pl.sum_horizontal("^dem_share_(undecided|house|other)_bias$")).to_series()
    assert component_sums.to_list() == pytest.approx(races["dem_share_bias"].to_list(), abs=3e-4)


def test_cycle_bias_is_mean_of_race_biases(tables):
    summary = tables["marts.bias_summary"].filter(cycle=2016, quantity="dem_share_bias")
    races = tables["marts.race_bias"].filter(cycle=2016)
    assert summary["mean"].item() == pytest.approx(races["dem_share_bias"].mean(), abs=1e-3)


def test_cycle_without_undecided_shares_has_no_undecided_component(tables):
    summary = tables["marts.bias_summary"].filter(pl.col("quantity").str.contains("undecided"))
    assert set(summary["cycle"]) == {2016}
    assert tables["marts.race_bias"].filter(cycle=2012)["dem_share_undecided_bias"].is_null().all()


def test_tables_have_described_columns(tables):
    for table_name, rows in tables.items():
        assert set(rows.columns) == set(sql.load_tables()[table_name].column_names)


def test_fit_is_independent_of_row_order(small_simulation):
    reversed_simulation = replace(
        small_simulation,
        polls=small_simulation.polls.reverse(),
        undecided_polls=small_simulation.undecided_polls.reverse(),
    )
    reversed_tables = fit_simulation(reversed_simulation)
    for table_name, expected_rows in fit_simulation(small_simulation).items():
        assert_frame_equal(reversed_tables[table_name], expected_rows, check_exact=True)


def test_fit_retries_with_more_draws_and_records_each_attempt(small_simulation, monkeypatch):
    monkeypatch.setattr(fitting, "MAX_RHAT", 1.1)
    attempts = fit_simulation(small_simulation, draws_per_chain=120)["marts.bias_diagnostics"]
    assert attempts["draws"].to_list()[:2] == [480, 960]
    assert attempts["is_converged"].to_list() == [False] * (attempts.height - 1) + [True]


def test_fit_raises_if_no_attempt_converges(small_simulation):
    with pytest.raises(InsufficientDataError, match=r"did not converge: 40 draws gave R-hat .*; 160 draws"):
        fit_simulation(small_simulation, draws_per_chain=10)


@pytest.mark.parametrize(
    ("rhat", "ess", "divergence_count", "expected"),
    [
        (1.01, 400, 40, True),
        (1.011, 400, 0, False),
        (1.0, 399, 0, False),
        (1.0, 400, 41, False),
        (np.nan, 400, 0, False),
    ],
)
def test_is_converged_applies_all_thresholds(rhat, ess, divergence_count, expected):
    diagnostics = Diagnostics(
        draw_count=4000,
        target_accept=0.7,
        quantity_count=1,
        max_rhat=rhat,
        min_ess_bulk=ess,
        divergence_count=divergence_count,
    )
    assert diagnostics.is_converged == expected


def test_fit_raises_on_too_few_polls(small_simulation):
    empty_simulation = replace(
        small_simulation,
        polls=small_simulation.polls.clear(),
        undecided_polls=small_simulation.undecided_polls.clear(),
    )
    with pytest.raises(InsufficientDataError, match="has 0 polls of 0 races"):
        fit_simulation(empty_simulation)


@pytest.mark.parametrize(
    ("poll_share", "undecided_share"),
    [
        pytest.param(pl.when(pl.row_index() == 7).then(0.99).otherwise("share"), "share", id="outlier"),
        pytest.param("result", "share", id="zero poll error"),
        pytest.param("share", 0.05, id="equal undecided shares"),
    ],
)
def test_fit_converges_on_degenerate_data_at_first_attempt(poll_share, undecided_share):
    simulation = simulate_polls(5, race_count=20, poll_count=200)
    degenerate_simulation = replace(
        simulation,
        polls=simulation.polls.with_columns(share=poll_share),
        undecided_polls=simulation.undecided_polls.with_columns(share=undecided_share),
    )
    attempts = fit_simulation(degenerate_simulation)["marts.bias_diagnostics"]
    assert attempts["is_converged"].to_list() == [True]
