"""The recommended model: an average of per-cycle logistic regressions, adjusted for state and enthusiasm.

Each training cycle is fitted separately. That keeps a high-turnout year from being attributed to its
respondents' answers, lets each cycle use the questions that it has, and makes a backtest nearly free.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit

from pollhouse.domain.states import STATES
from pollhouse.models.likely_voters import terms
from pollhouse.models.likely_voters.coding import Coding
from pollhouse.models.likely_voters.enthusiasm import EnthusiasmRegression, StatedCertainty
from pollhouse.models.likely_voters.logistic import fit_logistic
from pollhouse.models.likely_voters.metrics import Electorate
from pollhouse.models.likely_voters.prediction import Accuracy, FloatArray, IndexArray, Prediction
from pollhouse.models.likely_voters.respondents import (
    ASKED_OF_ALL_SHARE,
    MIN_ANSWERED_SHARE,
    RespondentsByCycle,
    compute_answered_share,
    is_presidential,
)

# The weights and the precision below were tuned on the CES of 2012-2022.
_DISCOUNT_PER_CYCLE = 0.7
# Applies to a cycle of the same kind (presidential or midterm), and again to one with the same vendor.
_SIMILAR_CYCLE_MULTIPLIER = 2.0
_HALF_WEIGHT_RESPONDENT_COUNT = 1000
# The inverse of the prior variance of a state's effect on the log odds.
_STATE_PRIOR_PRECISION = 30.0

# The CES changed its validation vendor from Catalist to TargetSmart.
_FIRST_TARGETSMART_CYCLE = 2022
# In 2008 the CES asked about that year's primary. Later cycles ask about the last presidential election.
_INCOMPARABLE_COLUMNS_BY_CYCLE = {2008: ("voted_last",)}
_MIN_BACKTEST_TRAINING_CYCLES = 2
_ALL_PREDICTORS = (*terms.PREDICTORS, "state")

# By predictor, the log-odds coefficients for those who answered it. Those under None apply to everybody.
type Stages = dict[str | None, FloatArray]


class Survey:
    """One cycle's respondents as arrays, with a cache of the regressions that were fitted on them."""

    def __init__(self, cycle: int, respondents: pl.DataFrame, fill_values: FloatArray | None = None) -> None:
        """Build the arrays. `fill_values` replaces each term's nulls, and defaults to the terms' means."""
        self.cycle = cycle
        self.respondents = respondents
        term_values = terms.evaluate_terms(respondents)
        self.fill_values = terms.compute_term_means(term_values) if fill_values is None else fill_values
        self.design_matrix = terms.build_design_matrix(term_values, self.fill_values)
        self.certainty = StatedCertainty.from_respondents(respondents)
        # A null state has the index after the last state's.
        self.state_indices = respondents["state"].to_physical().fill_null(len(STATES)).to_numpy()
        self._coefficient_cache: dict[tuple[tuple[str, ...], str | None], FloatArray] = {}

    @cached_property
    def voted(self) -> NDArray[np.bool_]:
        return self.respondents["voted"].to_numpy()

    def has_predictor(self, predictor: str, min_share: float = MIN_ANSWERED_SHARE) -> bool:
        """Return whether at least `min_share` of the respondents answered `predictor`."""
        return compute_answered_share(self.respondents, predictor) >= min_share

    def fit_coefficients(self, predictors: Iterable[str], required_answer: str | None = None) -> FloatArray:
        """Regress turnout on those of `predictors` that the survey has. Other terms get a zero coefficient.

        If `required_answer` names a predictor, use only the respondents who answered it.
        """
        available_predictors = tuple(filter(self.has_predictor, predictors))
        if required_answer is not None and self.has_predictor(required_answer, ASKED_OF_ALL_SHARE):
            required_answer = None
        cache_key = (available_predictors, required_answer)
        if cache_key not in self._coefficient_cache:
            rows = slice(None) if required_answer is None else self._get_answered_mask(required_answer)
            columns = terms.find_term_indices(available_predictors)
            coefficients = np.zeros(terms.TERM_COUNT, np.float32)
            coefficients[columns] = fit_logistic(self.design_matrix[:, columns][rows], self.voted[rows])
            self._coefficient_cache[cache_key] = coefficients
        return self._coefficient_cache[cache_key]

    def compute_log_odds(self, stages: Stages) -> FloatArray:
        """Return each respondent's log odds of voting: the sum of the stages that apply to them."""
        contributions = []
        for predictor, coefficients in stages.items():
            contribution = self.design_matrix @ coefficients
            if predictor is not None:
                contribution *= self._get_answered_mask(predictor)
            contributions.append(contribution)
        log_odds: FloatArray = np.sum(contributions, axis=0, dtype=np.float32)
        return log_odds

    def _get_answered_mask(self, predictor: str) -> NDArray[np.bool_]:
        return self.respondents[predictor].is_not_null().to_numpy()


@dataclass(frozen=True)
class AverageRegression:
    """The weighted average of the training cycles' regressions on a poll's predictors."""

    predictors: tuple[str, ...]
    stages: Stages
    # Each training cycle's relevance to the poll.
    weights: FloatArray

    @classmethod
    def fit(cls, poll: Survey, training_surveys: list[Survey]) -> Self:
        """Fit on the predictors that `poll` shares with any of `training_surveys`."""
        predictors = [
            predictor
            for predictor in _ALL_PREDICTORS
            if compute_answered_share(poll.respondents, predictor) > 0
            and any(survey.has_predictor(predictor) for survey in training_surveys)
        ]
        weights = np.array([_compute_cycle_weight(survey, poll.cycle) for survey in training_surveys])
        term_predictors = [predictor for predictor in predictors if predictor in terms.PREDICTORS]
        stages = _fit_stages(term_predictors, poll, training_surveys, weights)
        return cls(tuple(predictors), stages, weights)


def predict_turnout(
    cycle: int, training_cycles: RespondentsByCycle, poll: pl.DataFrame, *, with_backtest: bool = True
) -> Prediction:
    """Predict the turnout of `poll`. The backtest on the training cycles uses only the poll's predictors."""
    poll_survey, training_surveys = build_surveys(cycle, training_cycles, poll)
    backtest = run_backtest(training_surveys, _predict_survey) if with_backtest else None
    return replace(_predict_survey(poll_survey, training_surveys), backtest=backtest)


def build_surveys(
    cycle: int, training_cycles: RespondentsByCycle, poll: pl.DataFrame
) -> tuple[Survey, list[Survey]]:
    """Return the poll's survey, and the training surveys restricted to the poll's questions and answers."""
    coding = Coding.from_respondents(poll)
    unasked_columns = {column for column in _ALL_PREDICTORS if compute_answered_share(poll, column) == 0}
    training_surveys = []
    for training_cycle, respondents in training_cycles.items():
        excluded_columns = unasked_columns.union(_INCOMPARABLE_COLUMNS_BY_CYCLE.get(training_cycle, ()))
        restricted_respondents = nullify_columns(coding.recode_respondents(respondents), excluded_columns)
        training_surveys.append(Survey(training_cycle, restricted_respondents))
    fill_values = np.array([_find_latest_mean(training_surveys, index) for index in range(terms.TERM_COUNT)])
    return Survey(cycle, coding.recode_respondents(poll), fill_values), training_surveys


def run_backtest(
    surveys: list[Survey], predict_survey: Callable[[Survey, list[Survey]], Prediction]
) -> dict[int, Accuracy]:
    """Return the accuracy of `predict_survey` on each cycle, when trained on the earlier surveys."""
    accuracy_by_cycle = {}
    for index in range(_MIN_BACKTEST_TRAINING_CYCLES, len(surveys)):
        survey = surveys[index]
        prediction = predict_survey(survey, surveys[:index])
        electorate = Electorate(survey.cycle, survey.respondents)
        accuracy_by_cycle[survey.cycle] = electorate.compute_accuracy(prediction.propensity)
    return accuracy_by_cycle


def nullify_columns(respondents: pl.DataFrame, columns: Iterable[str]) -> pl.DataFrame:
    """Set `columns` to null, and keep their types."""
    return respondents.with_columns(
        pl.lit(None, respondents.schema[column]).alias(column) for column in columns
    )


def estimate_state_effects(
    surveys: list[Survey], fitted_probabilities: list[FloatArray], weights: FloatArray
) -> FloatArray:
    """Return each state's persistent effect on the log odds, shrunk toward zero, then 0 for a null state.

    An effect is one Newton step from zero: sum(w (voted - p)) / (sum(w p (1 - p)) + prior precision).
    """
    index_count = len(STATES) + 1
    score = np.zeros(index_count)
    information = np.zeros(index_count)
    relative_weights = weights / weights.max()
    for survey, probability, weight in zip(surveys, fitted_probabilities, relative_weights, strict=True):
        score += weight * np.bincount(survey.state_indices, survey.voted - probability, index_count)
        information += weight * np.bincount(
            survey.state_indices, probability * (1 - probability), index_count
        )
    effects = score / (information + _STATE_PRIOR_PRECISION)
    effects[-1] = 0
    return effects


def _find_latest_mean(surveys: list[Survey], term_index: int) -> float:
    """Return a term's mean in the latest survey where it is not zero, or else zero."""
    means = (survey.fill_values[term_index] for survey in reversed(surveys))
    return next((mean for mean in means if mean), 0.0)


def _predict_survey(poll: Survey, training_surveys: list[Survey]) -> Prediction:
    regression = AverageRegression.fit(poll, training_surveys)
    shifts_by_survey = []
    fitted_probabilities = []
    for survey in training_surveys:
        baseline_log_odds = survey.compute_log_odds(regression.stages)
        shifts = fit_logistic(survey.certainty.design_matrix, survey.voted, baseline_log_odds)
        shifts_by_survey.append(shifts)
        fitted_probabilities.append(expit(baseline_log_odds + survey.certainty.design_matrix @ shifts))
    enthusiasm = [survey.certainty.compute_enthusiasm() for survey in training_surveys]
    enthusiasm_regression = EnthusiasmRegression.fit(enthusiasm, shifts_by_survey, regression.weights)
    state_effects = estimate_state_effects(training_surveys, fitted_probabilities, regression.weights)
    log_odds = poll.compute_log_odds(regression.stages) + state_effects[poll.state_indices]

    def rescore_subsamples(indices: IndexArray) -> FloatArray:
        subsample_shifts = enthusiasm_regression.predict_shifts(poll.certainty[indices])
        return np.asarray(expit(log_odds[indices] + subsample_shifts))

    return Prediction(
        propensity=expit(log_odds + enthusiasm_regression.predict_shifts(poll.certainty)),
        predictors=regression.predictors,
        training_respondents=sum(survey.respondents.height for survey in training_surveys),
        rescore=rescore_subsamples,
    )


def _compute_cycle_weight(survey: Survey, target_cycle: int) -> float:
    """Return the weight of a training survey with n respondents in the model for `target_cycle`.

    weight = discount^(elections back) x 2 if of the same kind x 2 if by the same vendor x n / (n + 1000)
    """
    is_same_kind = is_presidential(survey.cycle) == is_presidential(target_cycle)
    is_same_vendor = (survey.cycle >= _FIRST_TARGETSMART_CYCLE) == (target_cycle >= _FIRST_TARGETSMART_CYCLE)
    similarity = _SIMILAR_CYCLE_MULTIPLIER ** (is_same_kind + is_same_vendor)
    recency: float = _DISCOUNT_PER_CYCLE ** ((target_cycle - survey.cycle) / 2)
    respondent_count = survey.respondents.height
    return recency * similarity * respondent_count / (respondent_count + _HALF_WEIGHT_RESPONDENT_COUNT)


def _fit_stages(
    predictors: list[str], poll: Survey, training_surveys: list[Survey], weights: FloatArray
) -> Stages:
    """Fit the average regression on the questions asked of everybody, then the change from each other one.

    A change is estimated only where its question was asked, so a null is never treated as an answer.
    """
    all_surveys = [*training_surveys, poll]
    included_predictors = [
        predictor
        for predictor in predictors
        if all(survey.has_predictor(predictor, ASKED_OF_ALL_SHARE) for survey in all_surveys)
    ]
    remaining_predictors = [predictor for predictor in predictors if predictor not in included_predictors]
    base_coefficients = [survey.fit_coefficients(included_predictors) for survey in training_surveys]
    stages: Stages = {None: _average_coefficients(base_coefficients, weights)}
    for predictor in remaining_predictors:
        changes = [
            survey.fit_coefficients([*included_predictors, predictor], required_answer=predictor)
            - survey.fit_coefficients(included_predictors, required_answer=predictor)
            for survey in training_surveys
            if survey.has_predictor(predictor)
        ]
        has_predictor = [survey.has_predictor(predictor) for survey in training_surveys]
        stages[predictor] = _average_coefficients(changes, weights[has_predictor])
        included_predictors.append(predictor)
    return stages


def _average_coefficients(coefficients: Sequence[FloatArray], weights: FloatArray) -> FloatArray:
    return np.asarray(np.average(coefficients, axis=0, weights=weights), dtype=np.float32)
