import numpy as np
import polars as pl
import pytest

from pollhouse.domain.respondents.answers import CATEGORIES, LIKELIHOODS
from pollhouse.scoring.turnout.intent_scores import compute_intent_scores, convert_to_ces_intent

SCALE_POINTS = [str(point) for point in range(11)]
ALL_INTENTS = pl.DataFrame({"intent": [*CATEGORIES["intent"], *LIKELIHOODS, *SCALE_POINTS]})


def test_convert_to_ces_intent_covers_every_answer():
    assert set(convert_to_ces_intent(ALL_INTENTS)) == set(CATEGORIES["intent"])


def test_intent_scores_increase_along_scale():
    scale_scores = compute_intent_scores(ALL_INTENTS)[-len(SCALE_POINTS) :]
    assert (np.diff(scale_scores) > 0).all()


def test_intent_scores_of_equal_halves_are_half_normal_means():
    respondents = pl.DataFrame({"intent": ["10", "5"] * 50_000})
    assert compute_intent_scores(respondents)[:2] == pytest.approx([0.7979, -0.7979], abs=1e-3)


def test_intent_score_is_clipped_at_max_deviation_from_prior():
    respondents = pl.DataFrame({"intent": ["very_likely", "somewhat_likely"] * 50_000})
    assert compute_intent_scores(respondents)[:2] == pytest.approx([0.4, -0.7979], abs=1e-3)
