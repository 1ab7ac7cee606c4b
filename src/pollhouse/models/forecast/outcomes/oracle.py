"""The correlation method of polistat's ORACLE of Blair (2022), as its authors describe it."""

import numpy as np
import polars as pl

from pollhouse.errors import InsufficientDataError
from pollhouse.models.forecast.arrays import FloatArray, Mask
from pollhouse.models.forecast.error_model.distribution import OutlierMixture

FEATURE_COLUMNS = (
    "oracle_black",
    "oracle_hispanic",
    "oracle_evangelical",
    "oracle_rural",
    "oracle_white_college",
    "oracle_income",
)
# Both values are the authors'. They limit a shift to five points of share, which is ten of margin.
SAME_STATE_CORRELATION = 0.6
_MAX_SHIFT = 10.0


def find_incomplete_features(states: pl.DataFrame) -> list[str]:
    """Return the feature columns that have a null. The method cannot run if there is one."""
    return [column for column in FEATURE_COLUMNS if states[column].has_nulls()]


def compute_state_correlations(states: pl.DataFrame) -> FloatArray:
    """Return the Pearson correlations between states, each taken over only six z-scores."""
    if incomplete_columns := find_incomplete_features(states):
        raise InsufficientDataError(
            f"core.states has nulls in {', '.join(incomplete_columns)}. "
            "The oracle method needs all six features for every state."
        )
    return np.asarray(np.corrcoef(states.select(FEATURE_COLUMNS).to_numpy()))


def compute_race_weights(
    races: pl.DataFrame, states: pl.DataFrame, same_state_weight: float = 0.0
) -> FloatArray:
    """Return the weight of each race in each other's shift. By default, only other states have weight."""
    state_index = races["state_index"].to_numpy()
    correlations = compute_state_correlations(states)[np.ix_(state_index, state_index)]
    weights = np.where(np.equal.outer(state_index, state_index), same_state_weight, correlations)
    np.fill_diagonal(weights, 0)
    return weights


def compute_shifts(weights: FloatArray, deviations: FloatArray) -> FloatArray:
    """Return each race's shift: sum(weight x deviation) / sum(weight) over the others, clipped.

    The weights are signed, so their sum may be negative or almost zero.
    """
    weight_sums = weights.sum(axis=1)
    shifts = np.zeros_like(deviations)
    np.divide(deviations @ weights.T, weight_sums, out=shifts, where=weight_sums != 0)
    return shifts.clip(-_MAX_SHIFT, _MAX_SHIFT)


def draw_margins(
    forecast: OutlierMixture,
    weights: FloatArray,
    is_given: Mask,
    given_margins: FloatArray,
    draw_count: int,
    rng: np.random.Generator,
) -> FloatArray:
    """Draw every race independently, then shift each by the others. A given race keeps its margin."""
    deviations = forecast.sd * rng.standard_normal((draw_count, len(is_given)))
    deviations[:, is_given] = given_margins - forecast.mean[is_given]
    return forecast.mean + deviations + compute_shifts(weights, deviations) * ~is_given
