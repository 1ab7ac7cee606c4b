import polars as pl
import pytest

from pollhouse.models.forecast.preparation.missing_inputs import can_forecast_control, list_missing_inputs
from tests.factories.elections import build_inputs, build_race, replace_tables


@pytest.fixture(scope="module")
def complete_core(core):
    """Return unpolled tables that have every input for 2012, and the Senate and a governor's race in 2014."""
    senate_states = core["core.senators"].filter(senate_class="II")["state"]
    records = [build_race(f"{cycle}-generic_ballot-US", 1) for cycle in range(2000, 2012, 2)]
    records += [build_race(f"2014-senate-{state}", None) for state in senate_states]
    records.append(build_race("2014-governor-PA", None))
    races = pl.concat([core["core.races"], pl.DataFrame(records)], how="diagonal_relaxed")
    return replace_tables(core | {"core.polls": core["core.polls"].head(4)}, races=races)


@pytest.fixture(scope="module")
def called_core(complete_core):
    """Return `complete_core` with a winner in every race of 2012."""
    candidates = complete_core["core.candidates"].with_columns(
        pl.col("has_won").fill_null(pl.col("place") == 1)
    )
    return complete_core | {"core.candidates": candidates}


def build_inputs_without(core, table, **removed_values):
    return build_inputs(core | {table: core[table].remove(**removed_values)})


@pytest.mark.parametrize("office", ["president", "senate", "governor"])
def test_complete_inputs_have_no_gap(complete_core, office):
    assert list_missing_inputs(build_inputs(complete_core), 2012, office) == []


@pytest.mark.parametrize(
    ("office", "table", "removed_values", "expected_reason"),
    [
        ("senate", "core.senators", {"cycle": 2012}, "no list of senators is loaded for 2012"),
        ("senate", "core.senators", {"state": "OH", "senate_class": "II"}, "cover 99 seats"),
        ("senate", "core.races", {"race_id": "2012-senate-PA"}, "no race is loaded in PA"),
        ("president", "core.races", {"race_id": "2012-president-PA"}, "no race is loaded for PA"),
        ("president", "core.electors", {"cycle": 2012}, "no electoral votes"),
    ],
)
def test_control_is_withheld_with_reason(complete_core, office, table, removed_values, expected_reason):
    inputs = build_inputs_without(complete_core, table, **removed_values)
    assert not can_forecast_control(inputs, 2012, office)
    assert expected_reason in list_missing_inputs(inputs, 2012, office)[0]


def test_next_control_is_withheld_while_one_race_has_no_winner(called_core):
    inputs = build_inputs_without(called_core, "core.candidates", race_id="2012-senate-PA", has_won=True)
    assert not can_forecast_control(inputs, 2014, "senate")
    assert "the winner of 2012 is unknown in PA" in list_missing_inputs(inputs, 2014, "senate")[0]


def test_next_control_states_that_senators_are_carried_forward(called_core):
    inputs = build_inputs(called_core)
    assert can_forecast_control(inputs, 2014, "senate")
    assert "the winners of 2012 are used" in list_missing_inputs(inputs, 2014, "senate")[0]


@pytest.mark.parametrize(
    ("office", "removed_values", "expected_text"),
    [
        ("president", {"race_id": "2008-president-PA"}, "presidential result of 2008 is loaded for PA"),
        ("senate", {"race_id": "2006-senate-PA"}, "no settled winner in PA"),
        ("senate", {"race_id": "2006-generic_ballot-US"}, "House vote is loaded for 2006"),
        ("senate", {"cycle": 2012, "office": "president"}, "vice president's party is unknown"),
        ("governor", {"race_id": "2008-governor-PA"}, "no settled winner in PA"),
    ],
)
def test_missing_race_is_stated(complete_core, office, removed_values, expected_text):
    inputs = build_inputs_without(complete_core, "core.races", **removed_values)
    (sentence,) = list_missing_inputs(inputs, 2012, office)
    assert expected_text in sentence


def test_midterm_effect_is_omitted_and_stated_with_partial_presidential_results(complete_core):
    races = complete_core["core.races"].remove(pl.col("state") > "C", cycle=2008, office="president")
    inputs = build_inputs(complete_core | {"core.races": races})
    assert set(inputs.contests.filter(cycle=2010)["midterm"]) == {0}
    assert "no midterm effect" in " ".join(list_missing_inputs(inputs, 2010, "governor"))


def test_missing_state_feature_is_stated(complete_core):
    states = complete_core["core.states"].with_columns(pl.when(pl.col("state") != "PA").then("median_age"))
    (sentence,) = list_missing_inputs(
        build_inputs(complete_core | {"core.states": states}), 2012, "president"
    )
    assert "lacks a feature of PA" in sentence
