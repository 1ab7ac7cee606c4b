import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.models.forecast.preparation import similarity
from tests.factories.elections import STATE_CODES


@given(seed=st.integers(0, 10**6), state_count=st.integers(1, 12), cycle_count=st.integers(0, 4))
def test_state_similarities_are_valid_correlation_matrices(seed, state_count, cycle_count):
    rng = np.random.default_rng(seed)
    # With few distinct values, some states coincide and some features are constant.
    feature_columns = similarity.DEMOGRAPHIC_COLUMNS + similarity.COORDINATE_COLUMNS
    features = {column: 80.0 * rng.integers(-1, 2, state_count) for column in feature_columns}
    states = pl.DataFrame({"state": STATE_CODES[:state_count]} | features)
    past_cycles = pl.select(cycle_past=pl.int_range(2000, 2000 + cycle_count))
    state_errors = states.select("state").join(past_cycles, how="cross")
    state_errors = state_errors.with_columns(error=rng.normal(size=len(state_errors)), weight=0.5)
    for matrix in (
        similarity.compute_demographic_similarity(states),
        similarity.compute_geographic_similarity(states),
        similarity.compute_historical_similarity(states, state_errors, 2010),
    ):
        assert matrix.diagonal() == pytest.approx(1)
        assert np.linalg.eigvalsh(matrix).min() > -1e-9
