"""The recommended model for registered voters, and for any wording of intent.

    log odds = a + b x intent score + c x profile + d x already voted + the state's effect

The profile is the log odds of the recommended model's regression on every predictor except intent. The
coefficients are the mean over the earlier elections of the same kind (presidential or midterm). They
therefore set the level of turnout, and enthusiasm is not used.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from scipy.special import expit

from pollhouse.models.likely_voters import recommended
from pollhouse.models.likely_voters.logistic import fit_logistic
from pollhouse.models.likely_voters.prediction import FloatArray, Prediction
from pollhouse.models.likely_voters.recommended import AverageRegression, Survey
from pollhouse.models.likely_voters.respondents import RespondentsByCycle, is_presidential
from pollhouse.scoring.turnout.intent_scores import compute_intent_scores


def predict_turnout(
    cycle: int,
    training_data: RespondentsByCycle,
    members: pl.DataFrame,
    intent_scores: FloatArray,
    *,
    with_backtest: bool = True,
) -> Prediction:
    """Predict the turnout of `members` in `cycle`, optionally with a backtest on `training_data`."""
    intent_terms = {
        year: _build_intent_terms(respondents, compute_intent_scores(respondents))
        for year, respondents in training_data.items()
    }
    intent_terms[cycle] = _build_intent_terms(members, intent_scores)
    model = partial(_predict_survey, intent_terms=intent_terms)
    members_without_intent = recommended.nullify_columns(members, ["intent"])
    target, history = recommended.build_surveys(cycle, training_data, members_without_intent)
    backtest = recommended.run_backtest(history, model) if with_backtest else None
    return replace(model(target, history), backtest=backtest)


def _predict_survey(target: Survey, history: list[Survey], intent_terms: dict[int, FloatArray]) -> Prediction:
    profile_model = AverageRegression.fit(target, history)

    def build_design(survey: Survey) -> FloatArray:
        return np.column_stack([intent_terms[survey.cycle], survey.compute_log_odds(profile_model.stages)])

    coefficients_by_cycle = {}
    fitted_probabilities = []
    for survey in history:
        design = build_design(survey)
        coefficients_by_cycle[survey.cycle] = fit_logistic(design, survey.voted)
        fitted_probabilities.append(expit(design @ coefficients_by_cycle[survey.cycle]))
    all_cycles = list(coefficients_by_cycle)
    same_kind_cycles = [year for year in all_cycles if is_presidential(year) == is_presidential(target.cycle)]
    coefficients = np.mean([coefficients_by_cycle[year] for year in same_kind_cycles or all_cycles], axis=0)
    state_effects = recommended.estimate_state_effects(history, fitted_probabilities, profile_model.weights)
    return Prediction(
        expit(build_design(target) @ coefficients + state_effects[target.state_indices]),
        ("intent", *profile_model.predictors),
        sum(survey.respondents.height for survey in history),
    )


def _build_intent_terms(respondents: pl.DataFrame, intent_scores: FloatArray) -> FloatArray:
    has_voted = respondents["intent"].eq_missing("already_voted").to_numpy()
    return np.column_stack([np.ones(len(intent_scores)), intent_scores, has_voted]).astype(np.float32)
