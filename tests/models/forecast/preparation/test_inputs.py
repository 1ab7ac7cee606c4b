import polars as pl
import pytest

from tests.factories.elections import SPONSOR_LEAN, build_inputs


def test_expected_lean_is_estimated_from_earlier_cycles_only(inputs):
    sponsored_polls = inputs.polls.filter(partisan="democrat")
    lean_by_cycle = dict(sponsored_polls.group_by("cycle").agg(pl.col("expected_lean").mean()).rows())
    assert lean_by_cycle[2000] == 0
    assert lean_by_cycle[2012] == pytest.approx(SPONSOR_LEAN, abs=2)


def test_build_elections_separates_undated_runoffs_by_cycle(core):
    races = core["core.races"].with_columns(election_date=pl.when(stage="general").then("election_date"))
    elections = build_inputs(core | {"core.races": races}).build_elections()
    assert [election.races["cycle"].n_unique() for election in elections] == [1] * 14
