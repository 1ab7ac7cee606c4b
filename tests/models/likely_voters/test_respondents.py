import polars as pl

from pollhouse.models.likely_voters.respondents import select_training_cycles, split_by_cycle


def test_training_cycles_exclude_non_citizens(synthetic_respondents):
    respondents = synthetic_respondents.with_columns(citizen=pl.when(state="TX").then(pl.lit("no")))
    training_cycles = select_training_cycles(2014, split_by_cycle(respondents))
    assert [{"VA", "TX"} & set(rows["state"]) for rows in training_cycles.values()] == [{"VA"}] * 3
