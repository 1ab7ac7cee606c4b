import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pollhouse.models.fits import FitSettings
from pollhouse.models.likely_voters.methods import METHODS, predict_turnout
from pollhouse.models.likely_voters.respondents import select_training_cycles, split_by_cycle


def predict_2014_by_method(respondents):
    cycles = split_by_cycle(respondents)
    training_cycles = select_training_cycles(2014, cycles)
    return {
        method: predict_turnout(method, 2014, training_cycles, cycles[2014], FitSettings(trees=3)).propensity
        for method in METHODS
    }


@pytest.fixture(scope="module")
def baseline_propensities(synthetic_respondents):
    return predict_2014_by_method(synthetic_respondents)


@settings(max_examples=5)
@given(seed=st.integers(0, 2**32 - 1), turnout_rate=st.floats(0, 1), validated_share=st.floats(0, 1))
def test_predict_turnout_ignores_outcomes_of_target_and_later_cycles(
    synthetic_respondents, baseline_propensities, seed, turnout_rate, validated_share
):
    rng = np.random.default_rng(seed)
    is_validated = pl.Series(rng.random(synthetic_respondents.height) < validated_share)
    has_voted = pl.Series(rng.random(synthetic_respondents.height) < turnout_rate)
    outcomes = pl.when(pl.col("cycle") < 2014).then("voted").when(is_validated).then(has_voted)

    propensities = predict_2014_by_method(synthetic_respondents.with_columns(voted=outcomes))

    for method in METHODS:
        assert np.array_equal(propensities[method], baseline_propensities[method]), method
