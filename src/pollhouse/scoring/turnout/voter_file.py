"""The recommended model for a poll drawn from a voter file.

The CES counts a respondent whom it cannot match to the file as a non-voter, so its turnout is far below that
of people who are known to be on the file. It still ranks respondents, through the profile: the log odds of
the recommended model's regression on every predictor except intent, among the registered, minus their mean.

    log odds = a + b x intent score + c x profile + d x voted in the last midterm
               + e x voted in the last presidential election + f x logit(the file's turnout score)

voter_file.toml has one set of coefficients for each subset of `FILE_COLUMNS` that a respondent may have.
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import TypedDict, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit

from pollhouse.domain.respondents.columns import HISTORY_COLUMNS
from pollhouse.models.likely_voters import recommended
from pollhouse.models.likely_voters.prediction import FloatArray, Prediction
from pollhouse.models.likely_voters.respondents import RespondentsByCycle, is_presidential

FILE_COLUMNS = (*HISTORY_COLUMNS, "turnout_score")
# An assumption: all seven respondents of the development polls who had already voted had a record of voting.
_MIN_ALREADY_VOTED_PROBABILITY = 0.97
_TURNOUT_SCORE_BOUNDS = (0.01, 0.995)


class Submodel(TypedDict):
    """The coefficients and held-out accuracy for one subset of `FILE_COLUMNS`."""

    coefficients: dict[str, float]
    midterm_shift: float
    brier: float
    calibration_error: float


class ModelParameters(TypedDict):
    """The contents of voter_file.toml."""

    # The election of the development polls.
    cycle: int
    # The Brier score of a constant prediction on those polls.
    constant_brier: float
    models: list[Submodel]


@cache
def load_parameters() -> ModelParameters:
    """Load voter_file.toml."""
    text = resources.files(__package__).joinpath("voter_file.toml").read_text("utf-8")
    return cast(ModelParameters, tomllib.loads(text))


def predict_turnout(
    cycle: int, training_data: RespondentsByCycle, members: pl.DataFrame, observed_terms: pl.DataFrame
) -> Prediction:
    """Predict the turnout of `members` in `cycle`. `observed_terms` is from `build_observed_terms`."""
    profiles, profile_predictors = compute_profiles(cycle, training_data, members)
    probabilities = expit(_compute_log_odds(observed_terms.with_columns(profile=profiles), cycle))
    has_voted = members["intent"].eq_missing("already_voted").to_numpy()
    return Prediction(
        np.maximum(probabilities, _MIN_ALREADY_VOTED_PROBABILITY * has_voted),
        ("intent", *profile_predictors, *list_available_columns(observed_terms)),
        sum(respondents.height for respondents in training_data.values()),
    )


def build_observed_terms(respondents: pl.DataFrame, intent_scores: FloatArray) -> pl.DataFrame:
    """Build the terms that need no training, with null where the voter file has no value."""
    missing_columns = [column for column in FILE_COLUMNS if column not in respondents.columns]
    turnout_score = pl.col("turnout_score").clip(*_TURNOUT_SCORE_BOUNDS)
    return (
        respondents.with_columns(pl.lit(None).alias(column) for column in missing_columns)
        .select(pl.col(FILE_COLUMNS).cast(pl.Float64))
        .with_columns(turnout_score=(turnout_score / (1 - turnout_score)).log())
        .with_columns(intercept=1.0, intent=intent_scores)
    )


def list_available_columns(observed_terms: pl.DataFrame) -> list[str]:
    """List the `FILE_COLUMNS` for which at least one respondent has a value."""
    return [column for column in FILE_COLUMNS if observed_terms[column].count()]


def compute_profiles(
    cycle: int, training_data: RespondentsByCycle, members: pl.DataFrame
) -> tuple[FloatArray, tuple[str, ...]]:
    """Return each member's profile, and the predictors that it uses.

    State is excluded, because a state's effect in the CES is largely its match rate.
    """
    profile_inputs = recommended.nullify_columns(members, ["intent", "state"])
    target, history = recommended.build_surveys(cycle, training_data, profile_inputs)
    regression = recommended.AverageRegression.fit(target, history)
    cycle_means = [survey.compute_log_odds(regression.stages).mean() for survey in history]
    baseline = np.average(cycle_means, weights=regression.weights)
    return target.compute_log_odds(regression.stages) - baseline, regression.predictors


def compute_file_effects(observed_terms: pl.DataFrame, cycle: int) -> FloatArray:
    """Compute the change in each respondent's log odds that is due to the voter file's columns."""
    terms = observed_terms.with_columns(profile=0.0)
    terms_without_file = recommended.nullify_columns(terms, FILE_COLUMNS)
    # Only differences between respondents are used, so a midterm's shift must not be applied.
    presidential_cycle = cycle - cycle % 4
    log_odds = _compute_log_odds(terms, presidential_cycle)
    return log_odds - _compute_log_odds(terms_without_file, presidential_cycle)


def compute_development_accuracy(observed_terms: pl.DataFrame) -> tuple[float, float]:
    """Return the development polls' Brier score and calibration error, for this poll's mix of submodels."""
    shares = [(submodel, mask.mean()) for submodel, mask in _match_submodels(observed_terms)]
    brier = sum(submodel["brier"] * share for submodel, share in shares)
    calibration_error = sum(submodel["calibration_error"] * share for submodel, share in shares)
    return brier, calibration_error


def _compute_log_odds(terms: pl.DataFrame, cycle: int) -> FloatArray:
    log_odds = np.zeros(terms.height)
    for submodel, mask in _match_submodels(terms):
        coefficients = submodel["coefficients"]
        design = terms.filter(mask).select(list(coefficients)).to_numpy()
        log_odds[mask] = design @ list(coefficients.values())
        if not is_presidential(cycle):
            log_odds[mask] += submodel["midterm_shift"]
    return log_odds


def _match_submodels(terms: pl.DataFrame) -> Iterator[tuple[Submodel, NDArray[np.bool_]]]:
    """Yield each submodel, with a mask of the respondents who have exactly its file columns."""
    for submodel in load_parameters()["models"]:
        conditions = [
            pl.col(column).is_not_null() == (column in submodel["coefficients"]) for column in FILE_COLUMNS
        ]
        yield submodel, terms.select(pl.all_horizontal(conditions)).to_series().to_numpy()
