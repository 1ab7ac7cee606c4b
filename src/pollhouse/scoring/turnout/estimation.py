"""Estimating each respondent's turnout probability, with the model for the poll's population and wording."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits

from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import FitSettings
from pollhouse.models.likely_voters import methods, recommended
from pollhouse.models.likely_voters.methods import RECOMMENDED
from pollhouse.models.likely_voters.prediction import Accuracy, FloatArray, Prediction
from pollhouse.models.likely_voters.respondents import RespondentsByCycle, is_validated
from pollhouse.scoring.turnout import ranked_model, voter_file
from pollhouse.scoring.turnout.accuracy import (
    ExpectedAccuracy,
    estimate_accuracy,
    estimate_corrected_accuracy,
)
from pollhouse.scoring.turnout.correction import TrainingSurvey, build_correction, convert_to_log_odds
from pollhouse.scoring.turnout.population import PollSample, Population

# These are reported beside the chosen method, if the poll has their predictors.
COMPARISON_METHODS = (
    RECOMMENDED,
    "intent_definitely",
    "intent_probably",
    "perry_gallup_6",
    "perry_gallup_5",
    "registered",
    "all_adults",
)
FOREST_METHODS = ("forest_pg", "forest_pgad")
_MAX_LOG_ODDS_SHIFT = 30


@dataclass(frozen=True)
class TurnoutEstimate:
    """A poll's turnout probabilities, and the provenance of the chosen method's."""

    method: str
    # One value per respondent, with the chosen method first. NaN where an item of a cutoff is missing.
    probabilities_by_method: dict[str, FloatArray]
    predictors: tuple[str, ...]
    # The cycles of the warehouse's respondents that were trained on.
    training_cycles: tuple[int, ...]
    # The cycles of the pollster's own training surveys.
    correction_cycles: tuple[int, ...]
    expected_accuracy: ExpectedAccuracy | None

    @property
    def probabilities(self) -> FloatArray:
        return self.probabilities_by_method[self.method]


def estimate_turnout(
    sample: PollSample,
    training_data: RespondentsByCycle,
    weights: FloatArray,
    *,
    method: str = RECOMMENDED,
    comparison_methods: Sequence[str] = COMPARISON_METHODS,
    adult_evaluations: Mapping[int, Accuracy] | None = None,
    training_surveys: Sequence[TrainingSurvey] = (),
    expected_turnout_pct: float | None = None,
) -> TurnoutEstimate:
    """Estimate the turnout of `sample` by `method`, and by each of `comparison_methods` that applies.

    `adult_evaluations` is the warehouse's evaluation of `method`, by cycle. `training_surveys` and
    `expected_turnout_pct` affect only `method`. Raise InsufficientDataError if `method` lacks its data.
    """
    # The regressions are too small to gain from threads, which make them five times slower on a busy machine.
    with threadpool_limits(limits=1, user_api="blas"):
        training_data = filter_to_population(training_data, sample.population)
        prediction = _predict_members(method, sample, training_data, with_backtest=True)
        probabilities = prediction.propensity
        accuracy = estimate_accuracy(method, sample, prediction, adult_evaluations or {})
        correction_cycles: tuple[int, ...] = ()
        if training_surveys:
            predictions = [_predict_out_of_time(survey.sample, training_data) for survey in training_surveys]
            correction = build_correction(training_surveys, predictions)
            probabilities = correction.correct_probabilities(sample, probabilities)
            correction_cycles = correction.cycles
            accuracy = estimate_corrected_accuracy(correction, sample.cycle)
        if expected_turnout_pct is not None:
            probabilities = shift_to_mean(
                probabilities, weights[sample.is_member], expected_turnout_pct / 100
            )

        probabilities_by_method = {method: sample.expand_to_respondents(probabilities)}
        other_methods = [name for name in comparison_methods if name != method]
        probabilities_by_method |= _predict_comparisons(other_methods, sample, training_data)
    return TurnoutEstimate(
        method=method,
        probabilities_by_method=probabilities_by_method,
        predictors=prediction.predictors,
        training_cycles=tuple(training_data) if prediction.training_respondents else (),
        correction_cycles=correction_cycles,
        expected_accuracy=accuracy,
    )


def filter_to_population(training_data: RespondentsByCycle, population: Population) -> RespondentsByCycle:
    """Keep the training respondents who belong to `population`, as far as their surveys record it."""
    if population == Population.ADULTS:
        return training_data
    registered = {year: rows.filter(registered="yes") for year, rows in training_data.items()}
    registered = {year: rows for year, rows in registered.items() if is_validated(rows)}
    if not registered and population == Population.VOTER_FILE:
        # The voter-file model does not take its level from these respondents, so adults can replace them.
        return training_data
    return registered


def shift_to_mean(probabilities: FloatArray, weights: FloatArray, target_mean: float) -> FloatArray:
    """Add the constant to all log odds that gives `probabilities` the weighted mean `target_mean`."""
    from scipy.optimize import brentq  # Slow to import, and seldom needed.

    log_odds = convert_to_log_odds(probabilities.astype(np.float64))

    def compute_residual(shift: float) -> float:
        return float(np.average(expit(log_odds + shift), weights=weights) - target_mean)

    shift = brentq(compute_residual, -_MAX_LOG_ODDS_SHIFT, _MAX_LOG_ODDS_SHIFT, xtol=1e-8)
    shifted: FloatArray = expit(log_odds + shift)
    return shifted


def _predict_members(
    method: str, sample: PollSample, training_data: RespondentsByCycle, *, with_backtest: bool = False
) -> Prediction:
    """Predict the turnout of `sample.members`. `training_data` is from `filter_to_population`."""
    cycle, members = sample.cycle, sample.members
    if method != RECOMMENDED or not training_data:
        return methods.predict_turnout(method, cycle, training_data, members, FitSettings())
    if sample.population == Population.VOTER_FILE:
        return voter_file.predict_turnout(cycle, training_data, members, sample.observed_terms)
    if sample.population == Population.ADULTS and sample.is_comparable_to_ces:
        prediction = recommended.predict_turnout(cycle, training_data, members, with_backtest=with_backtest)
    else:
        intent_scores = sample.observed_terms["intent"].to_numpy()
        prediction = ranked_model.predict_turnout(
            cycle, training_data, members, intent_scores, with_backtest=with_backtest
        )
    return _add_file_effects(prediction, sample)


def _add_file_effects(prediction: Prediction, sample: PollSample) -> Prediction:
    """Add the effects of any voter-file columns. They reorder the respondents and keep the mean turnout."""
    file_columns = voter_file.list_available_columns(sample.observed_terms)
    if not file_columns:
        return prediction
    file_effects = voter_file.compute_file_effects(sample.observed_terms, sample.cycle)
    adjusted = expit(logit(prediction.propensity) + file_effects)
    mean_turnout = float(prediction.propensity.mean())
    probabilities = shift_to_mean(adjusted, np.ones(len(adjusted)), mean_turnout)
    return replace(prediction, propensity=probabilities, predictors=(*prediction.predictors, *file_columns))


def _predict_out_of_time(sample: PollSample, training_data: RespondentsByCycle) -> FloatArray:
    """Predict a training survey with the recommended model, using only the cycles before it."""
    earlier_data = {year: rows for year, rows in training_data.items() if year < sample.cycle}
    if not earlier_data:
        raise InsufficientDataError(
            f"the warehouse has no cycle before {sample.cycle}, the cycle of a training survey"
        )
    return _predict_members(RECOMMENDED, sample, earlier_data).propensity


def _predict_comparisons(
    method_names: Sequence[str], sample: PollSample, training_data: RespondentsByCycle
) -> dict[str, FloatArray]:
    """Predict every respondent by each of `method_names`, skipping those that lack their data."""
    probabilities_by_method = {}
    for method in method_names:
        with suppress(InsufficientDataError):
            prediction = _predict_members(method, sample, training_data)
            probabilities_by_method[method] = sample.expand_to_respondents(prediction.propensity)
    return probabilities_by_method
