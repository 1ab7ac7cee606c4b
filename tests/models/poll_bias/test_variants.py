import polars as pl
import pytest

from pollhouse.models.poll_bias.variants import Variant, select_polls, select_undecided_polls


def make_study_polls(poll_count, **overrides):
    record = {
        "race_id": "a",
        "cycle": 2016,
        "result_group": "close",
        "pollster": "Frequent",
        "days_to_election": 7,
        "sample_size": 800,
        "dem_pct": 50.0,
        "rep_pct": 30.0,
        "undecided_pct": 10.0,
        "dem_result_pct": 49.0,
        "rep_result_pct": 49.0,
        **overrides,
    }
    return pl.DataFrame([record] * poll_count, schema_overrides={"undecided_pct": pl.Float64})


def select_inputs(variant, study_polls):
    polls = select_polls(variant, study_polls)
    return polls, select_undecided_polls(variant, study_polls, polls)


@pytest.fixture(scope="module")
def sparse_study_polls():
    rare_polls = make_study_polls(7, pollster="Rare", race_id="b", cycle=2012)
    return pl.concat([make_study_polls(8), rare_polls, make_study_polls(2, pollster=None)])


@pytest.mark.parametrize(
    ("allocation", "expected_share", "expected_poll_count"),
    [("proportional", 30 / 80, 11), ("even", 35 / 90, 10)],
)
def test_allocation_changes_only_poll_shares(allocation, expected_share, expected_poll_count):
    study_polls = pl.concat([make_study_polls(10), make_study_polls(1, undecided_pct=None)])
    polls, undecided_polls = select_inputs(Variant("test", allocation=allocation), study_polls)
    assert polls["share"].to_list() == pytest.approx([expected_share] * expected_poll_count)
    assert undecided_polls["share"].to_list() == pytest.approx([10 / 90] * 10)


def test_pollster_with_few_polls_has_no_house_effect(sparse_study_polls):
    polls = select_polls(Variant("test"), sparse_study_polls)
    assert polls["pollster"].drop_nulls().to_list() == ["Frequent"] * 8


def test_cycle_with_few_undecided_shares_has_no_undecided_term(sparse_study_polls):
    _, undecided_polls = select_inputs(Variant("test"), sparse_study_polls)
    assert set(undecided_polls["race_id"]) == {"a"}


def test_basic_variant_has_no_house_effects_or_undecided_shares():
    polls, undecided_polls = select_inputs(Variant("test", is_basic=True), make_study_polls(20))
    assert polls["pollster"].is_null().all()
    assert undecided_polls.is_empty()
