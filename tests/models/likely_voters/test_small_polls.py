import math

import numpy as np
import pytest

from pollhouse.models.likely_voters.metrics import Electorate
from pollhouse.models.likely_voters.prediction import Prediction
from pollhouse.models.likely_voters.respondents import prepare_respondents
from pollhouse.models.likely_voters.small_polls import simulate_small_polls


@pytest.fixture(scope="module")
def small_polls(synthetic_respondents):
    """Simulate small polls, and add the `expected_sd` that the whole survey's standard error implies."""
    electorate = Electorate(2018, prepare_respondents(synthetic_respondents))
    propensity = synthetic_respondents["turnout_probability"].to_numpy()
    topline = electorate.compute_topline(propensity)
    summary = simulate_small_polls(electorate, Prediction(propensity, ()), topline.margin, seed=0)
    variance_ratios = synthetic_respondents.height / summary["sample_size"].to_numpy() - 1
    return summary.with_columns(expected_sd=topline.sampling_se * np.sqrt(variance_ratios))


def test_small_polls_have_1000_draws_per_sample_size(small_polls):
    expected_rows = [(500, 1000), (800, 1000), (1000, 1000), (1200, 1000)]
    assert small_polls.select("sample_size", "draws").rows() == expected_rows


def test_small_polls_margin_sd_matches_standard_error(small_polls):
    assert small_polls["margin_sd"].to_list() == pytest.approx(small_polls["expected_sd"].to_list(), rel=0.07)


def test_small_polls_share_within_3_points_matches_normal_approximation(small_polls):
    expected_pct = [100 * math.erf(3 / sd / math.sqrt(2)) for sd in small_polls["expected_sd"]]
    assert small_polls["within_3_pct"].to_list() == pytest.approx(expected_pct, abs=5)
