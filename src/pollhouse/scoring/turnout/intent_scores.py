"""Scoring intent to vote on one scale, whatever the question's wording.

"Very likely" is the top answer in one poll and the second in another, and a pollster may map it to either
"definitely" or "probably". Only the order of the answers is comparable, so an answer is scored by its rank in
the poll. If it covers the quantiles from a to b, its score is the mean of a standard normal variable between
them:

    z = (density(ndtri(a)) - density(ndtri(b))) / (b - a)

The scores have mean zero under any wording, so the population and the election set the level of turnout.
"""

import numpy as np
import polars as pl
from scipy.special import ndtri

from pollhouse.domain.respondents.columns import INTENT_COLUMNS
from pollhouse.models.likely_voters.prediction import FloatArray
from pollhouse.models.likely_voters.respondents import ASKED_OF_ALL_SHARE

# Each answer's prior score, which defines the order, and the nearest CES answer. The scores are rounded from
# those of the CES and of the Upshot/Siena polls of September 2016.
_ANSWERS = {
    "already_voted": (0.4, "already_voted"),
    "plan_early": (0.4, "plan_early"),
    "definitely": (0.4, "definitely"),
    "almost_certain": (0.4, "definitely"),
    "10": (0.4, "definitely"),
    "very_likely": (-0.8, "definitely"),
    "9": (-0.95, "definitely"),
    "probably": (-1.1, "probably"),
    "8": (-1.15, "probably"),
    "7": (-1.3, "probably"),
    "somewhat_likely": (-1.4, "probably"),
    "6": (-1.4, "probably"),
    "even_chance": (-1.5, "undecided"),
    "5": (-1.55, "undecided"),
    "undecided": (-1.55, "undecided"),
    "4": (-1.7, "undecided"),
    "not_very_likely": (-1.75, "undecided"),
    "3": (-1.8, "undecided"),
    "2": (-1.95, "no"),
    "1": (-2.3, "no"),
    "not_at_all_likely": (-2.3, "no"),
    "no": (-2.3, "no"),
    "0": (-2.4, "no"),
}
_PRIOR_SCORES = {answer: score for answer, (score, _) in _ANSWERS.items()}
_NEAREST_CES_ANSWERS = {answer: ces_answer for answer, (_, ces_answer) in _ANSWERS.items()}
# Ranks in a small poll are mostly noise, so the prior score has the weight of this many respondents.
_PRIOR_RESPONDENT_COUNT = 50
# Large enough for "very likely" to be a top answer. It keeps "no" low even if all respondents choose it.
_MAX_DEVIATION_FROM_PRIOR = 1.2


def compute_intent_scores(respondents: pl.DataFrame) -> FloatArray:
    """Compute each respondent's mean score over the intent questions that they answered."""
    question_scores = [
        _compute_normal_scores(respondents[column])
        for column in INTENT_COLUMNS
        if column in respondents.columns
    ]
    mean_scores = pl.DataFrame(question_scores).mean_horizontal()
    was_asked_of_all = mean_scores.count() >= ASKED_OF_ALL_SHARE * len(mean_scores)
    return mean_scores.fill_null(_PRIOR_SCORES["undecided"] if was_asked_of_all else 0).to_numpy()


def convert_to_ces_intent(respondents: pl.DataFrame) -> pl.Series:
    """Convert each respondent's intent to the nearest CES answer, for the paper's methods and the cutoffs."""
    stated_intent = pl.coalesce(column for column in INTENT_COLUMNS if column in respondents.columns)
    ces_intent = stated_intent.replace_strict(_NEAREST_CES_ANSWERS, return_dtype=pl.String)
    return respondents.select(intent=ces_intent).to_series()


def _compute_normal_scores(answers: pl.Series) -> pl.Series:
    prior_scores = answers.cast(pl.String).replace_strict(_PRIOR_SCORES, return_dtype=pl.Float64)
    if not prior_scores.count():
        return prior_scores
    level_counts = prior_scores.drop_nulls().value_counts().sort(answers.name)
    prior_levels = level_counts[answers.name].to_numpy()
    counts = level_counts["count"].to_numpy()
    quantiles = np.append(0, counts.cumsum()) / counts.sum()
    density = np.exp(-(ndtri(quantiles) ** 2) / 2) / np.sqrt(2 * np.pi)
    observed_levels = -np.diff(density) / np.diff(quantiles)
    poll_weight = counts.sum() / (counts.sum() + _PRIOR_RESPONDENT_COUNT)
    deviations = poll_weight * (observed_levels - prior_levels)
    levels = prior_levels + deviations.clip(-_MAX_DEVIATION_FROM_PRIOR, _MAX_DEVIATION_FROM_PRIOR)
    return prior_scores.replace_strict(prior_levels, levels, default=None, return_dtype=pl.Float64)
