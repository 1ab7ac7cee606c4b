"""Similarity matrices between states and between races. Each is positive semi-definite."""

from collections.abc import Mapping
from enum import Enum, auto

import numpy as np
import polars as pl

from pollhouse.models.forecast.arrays import FloatArray, convert_to_correlation
from pollhouse.models.forecast.preparation.second_rounds import SECOND_ROUND_SUFFIX

DEMOGRAPHIC_COLUMNS = (
    "white_pct",
    "black_pct",
    "hispanic_other_pct",
    "college_pct",
    "white_working_class_pct",
    "white_evangelical_pct",
    "median_age",
    "log_density",
    "median_income",
)
COORDINATE_COLUMNS = ("latitude", "longitude")

_EARTH_RADIUS_KM = 6371.0

# Round figures, chosen on the development cycles.
_DEMOGRAPHIC_RANGE_SDS = 4.0
_GEOGRAPHIC_RANGE_KM = 1000.0
_HISTORY_DISCOUNT_PER_YEAR = 0.95
_HISTORY_SHRINKAGE = 0.3


class Similarity(Enum):
    """A kind of similarity between races, which determines the races that share a source of error."""

    NONE = auto()
    ALL = auto()
    OFFICE = auto()
    STATE = auto()
    DEMOGRAPHICS = auto()
    GEOGRAPHY = auto()
    HISTORY = auto()
    POLLSTER = auto()
    POLLSTER_IN_STATE = auto()
    # Both rounds of one race, and a state's vote for president with those of its districts.
    BALLOT = auto()
    # The districts of one state, whose deviations from it add up to zero.
    DISTRICTS = auto()


def compute_demographic_similarity(states: pl.DataFrame) -> FloatArray:
    """Return exp(-(d / range)^2 / 2), where d is the distance between two states' z-scores."""
    features = pl.col(DEMOGRAPHIC_COLUMNS)
    z_scores = states.select((features - features.mean()) / features.std())
    distances = _compute_distances(np.nan_to_num(z_scores.to_numpy()))
    return np.exp(-((distances / _DEMOGRAPHIC_RANGE_SDS) ** 2) / 2)


def compute_geographic_similarity(states: pl.DataFrame) -> FloatArray:
    """Return exp(-d / range), where d is the chord distance between two states' centres."""
    coordinates = states.select(COORDINATE_COLUMNS).fill_null(strategy="mean").to_numpy()
    latitude, longitude = np.radians(coordinates.T)
    points = np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )
    return np.exp(-_EARTH_RADIUS_KM * _compute_distances(points) / _GEOGRAPHIC_RANGE_KM)


def compute_historical_similarity(states: pl.DataFrame, state_errors: pl.DataFrame, cycle: int) -> FloatArray:
    """Return the correlation of states' polling errors before `cycle`, shrunk towards independence.

    It is the correlation of H H' + ridge x I, where H has the discounted errors by state and year.
    """
    age_years = cycle - pl.col("cycle_past")
    discounted_error = pl.col("error") * pl.col("weight") * _HISTORY_DISCOUNT_PER_YEAR**age_years
    past_errors = (
        state_errors.filter(age_years > 0)
        .join(states.select("state").with_row_index("state_index"), on="state")
        .select("state_index", age_years=age_years, error=discounted_error.round(6))
    )
    ages = past_errors["age_years"].to_numpy()
    history = np.zeros((len(states), ages.max(initial=0) + 1))
    history[past_errors["state_index"].to_numpy(), ages] = past_errors["error"].to_numpy()
    covariance = history @ history.T
    mean_variance = covariance.diagonal().mean()
    # Without any history, the states are independent.
    ridge = _HISTORY_SHRINKAGE * mean_variance if mean_variance else 1.0
    return convert_to_correlation(covariance + ridge * np.eye(len(states)))


def compute_race_similarities(
    races: pl.DataFrame,
    pollster_overlap: FloatArray,
    state_similarities: Mapping[Similarity, FloatArray],
    state_vote_shares: FloatArray,
) -> dict[Similarity, FloatArray]:
    """Return the matrix between `races` for each kind of similarity.

    A national race, whose `state_index` is null, is the mean of the states weighted by `state_vote_shares`.
    """
    state_count = len(state_vote_shares)
    states_and_nation = np.vstack([np.eye(state_count), state_vote_shares])
    state_weights = states_and_nation[races["state_index"].fill_null(state_count).to_numpy()]
    same_state = _build_equality_matrix(races, pl.col("state"))
    first_round_id = pl.col("race_id").str.strip_suffix(SECOND_ROUND_SUFFIX)
    ballot_key = pl.when(office="president").then("state").otherwise(first_round_id)
    similarities = {
        Similarity.NONE: np.eye(len(races)),
        Similarity.ALL: np.ones_like(same_state),
        Similarity.OFFICE: _build_equality_matrix(races, pl.col("office")),
        Similarity.POLLSTER: pollster_overlap,
        Similarity.POLLSTER_IN_STATE: pollster_overlap * same_state,
        Similarity.BALLOT: _build_equality_matrix(races, ballot_key),
        Similarity.DISTRICTS: _compute_district_similarity(races),
    }
    for kind, state_matrix in state_similarities.items():
        similarities[kind] = state_weights @ state_matrix @ state_weights.T
    return similarities


def _build_equality_matrix(races: pl.DataFrame, key: pl.Expr) -> FloatArray:
    codes = races.select(key.rank("dense")).to_series().to_numpy()
    return np.asarray(np.equal.outer(codes, codes), dtype=float)


def _compute_district_similarity(races: pl.DataFrame) -> FloatArray:
    """Return I - 1/k between the k districts of a state, so that their deviations add up to zero."""
    district_counts = races.select(pl.col("district").max().over("state").fill_null(1).clip(2)).to_numpy()
    is_district = races["district"].is_not_null().to_numpy()
    sibling_districts: FloatArray = _build_equality_matrix(races, pl.col("state")) * np.outer(
        is_district, is_district
    )
    centering_matrix: FloatArray = np.eye(len(races)) - 1 / district_counts
    return sibling_districts * centering_matrix


def _compute_distances(points: FloatArray) -> FloatArray:
    return np.linalg.norm(points[:, None] - points, axis=-1)
