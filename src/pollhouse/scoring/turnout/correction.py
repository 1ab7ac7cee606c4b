"""Correcting the recommended model with a pollster's own validated surveys.

    log odds = the recommended model's log odds + a correction

The correction is a logistic regression with those log odds as its offset. Its priors are centred on zero, so
a small survey moves the level slightly, and a large one can change every effect.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit, logit

from pollhouse.models.likely_voters.logistic import fit_logistic
from pollhouse.models.likely_voters.prediction import MIN_PROBABILITY, FloatArray
from pollhouse.models.likely_voters.respondents import is_presidential
from pollhouse.models.likely_voters.terms import PARTY_SIGN
from pollhouse.scoring.turnout.population import PollSample

# Prior standard deviations, in log odds. They are judgements: the turnout of a pollster's respondents may
# well be ten points above the CES's, part of that gap may apply to one kind of election only, and the other
# effects differ less.
_LEVEL_SD = 0.7
_ELECTION_KIND_SD = 0.3
_EFFECT_SD = 0.2
_FOLD_COUNT = 10
# Each term is centred near zero for a typical respondent, and is zero where its value is missing.
_EFFECT_TERMS = (
    pl.col("intent_score"),
    pl.col("file_voted_midterm") - 0.5,
    pl.col("file_voted_presidential") - 0.5,
    (pl.col("turnout_score") - 1.5) / 2,
    (pl.col("age") - 50) / 20,
    pl.col("education").is_in(["four_year", "postgraduate"]) - 0.4,
    (pl.col("race") != "white") - 0.3,
    (pl.col("gender") == "woman") - 0.5,
    (pl.col("voted_last") == "yes") - 0.8,
    (pl.col("interest") == "most") - 0.5,
    PARTY_SIGN,
)


@dataclass(frozen=True)
class TrainingSurvey:
    """One cycle of a pollster's own survey, with validated turnout."""

    sample: PollSample
    # One value for each of `sample.respondents`; null where turnout was not validated.
    voted: pl.Series


@dataclass(frozen=True)
class Correction:
    """The correction's training data, with one row for each validated member of the training surveys."""

    design: FloatArray
    # The recommended model's log odds.
    offsets: FloatArray
    voted: NDArray[np.bool_]
    row_cycles: NDArray[np.integer]

    @property
    def cycles(self) -> tuple[int, ...]:
        return tuple(np.unique(self.row_cycles).tolist())

    @property
    def uncorrected_probabilities(self) -> FloatArray:
        probabilities: FloatArray = expit(self.offsets)
        return probabilities

    def correct_probabilities(self, sample: PollSample, probabilities: FloatArray) -> FloatArray:
        """Fit the correction, and apply it to the recommended model's `probabilities` for `sample`."""
        coefficients = fit_logistic(self.design, self.voted, self.offsets)
        log_odds = convert_to_log_odds(probabilities).astype(np.float64)
        corrected: FloatArray = expit(log_odds + _build_design(sample, log_odds) @ coefficients)
        return corrected

    def predict_out_of_fold(self) -> FloatArray:
        """Predict each training row by cross-validation: by cycle, or in ten folds if there is one cycle."""
        folds = self.row_cycles if len(self.cycles) > 1 else np.arange(len(self.voted)) % _FOLD_COUNT
        log_odds = self.offsets.copy()
        for fold in np.unique(folds):
            is_test = folds == fold
            coefficients = fit_logistic(self.design[~is_test], self.voted[~is_test], self.offsets[~is_test])
            log_odds[is_test] += self.design[is_test] @ coefficients
        probabilities: FloatArray = expit(log_odds)
        return probabilities


def build_correction(surveys: Sequence[TrainingSurvey], predictions: Sequence[FloatArray]) -> Correction:
    """Stack `surveys`, given the recommended model's probabilities for the members of each."""
    designs, offsets, outcomes, row_cycles = [], [], [], []
    for survey, probabilities in zip(surveys, predictions, strict=True):
        log_odds = convert_to_log_odds(probabilities).astype(np.float64)
        voted = survey.voted.filter(survey.sample.is_member)
        is_validated = voted.is_not_null().to_numpy()
        designs.append(_build_design(survey.sample, log_odds)[is_validated])
        offsets.append(log_odds[is_validated])
        outcomes.append(voted.drop_nulls().to_numpy())
        row_cycles.append(np.full(voted.count(), survey.sample.cycle))
    return Correction(
        design=np.vstack(designs),
        offsets=np.concatenate(offsets),
        voted=np.concatenate(outcomes),
        row_cycles=np.concatenate(row_cycles),
    )


def convert_to_log_odds(probabilities: FloatArray) -> FloatArray:
    """Return the log odds of `probabilities`, which are first clipped so that all are finite."""
    log_odds: FloatArray = logit(probabilities.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY))
    return log_odds


def _build_design(sample: PollSample, log_odds: FloatArray) -> FloatArray:
    """Build the design matrix, with each term scaled by its prior standard deviation."""
    members = sample.members.hstack(sample.observed_terms.rename({"intent": "intent_score"}))
    effect_terms = members.select(
        (_EFFECT_SD * term.cast(pl.Float64).fill_null(0)).alias(str(index))
        for index, term in enumerate(_EFFECT_TERMS)
    )
    election_kind_terms = (
        [_ELECTION_KIND_SD, 0.0] if is_presidential(sample.cycle) else [0.0, _ELECTION_KIND_SD]
    )
    level_terms = np.tile([_LEVEL_SD, *election_kind_terms], (members.height, 1))
    slope_term = _EFFECT_SD * (log_odds - log_odds.mean())
    return np.column_stack([level_terms, slope_term, effect_terms.to_numpy()])
