import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from pollhouse.models.likely_voters.metrics import Electorate
from pollhouse.models.likely_voters.respondents import prepare_respondents

POLL = prepare_respondents(
    pl.DataFrame(
        [
            ("definitely", "democrat", 2.0, True),
            ("probably", "democrat", 2.0, False),
            ("definitely", "republican", 1.0, True),
            ("definitely", "undecided", 1.0, True),
            ("no", "will_not_vote", 1.0, False),
            ("already_voted", "republican", 1.0, True),
            ("definitely", "republican", 5.0, None),
        ],
        schema=["intent", "house_choice", "weight", "voted"],
        orient="row",
    )
)
PROPENSITY = np.array([1, 0.5, 1, 1, 0.5, 1, 0])


def test_compute_accuracy_matches_worked_example():
    accuracy = Electorate(2018, POLL).compute_accuracy(PROPENSITY)

    assert accuracy.respondents == 6
    assert accuracy.implied_turnout_pct == pytest.approx(100 * 6.5 / 8)
    assert accuracy.validated_turnout_pct == pytest.approx(100 * 5 / 8)
    assert (accuracy.margin, accuracy.validated_margin, accuracy.dem_bias) == pytest.approx((40, 25, 15))
    assert accuracy.accuracy_a == pytest.approx(math.log((1 / 3) / (1 / 2)))
    assert accuracy.brier == pytest.approx(0.5 / 6)
    assert accuracy.calibration_error == pytest.approx(0.5 * 2 / 6)


@pytest.mark.parametrize(("cycle", "expected_office"), [(2016, "president"), (2018, "house")])
def test_electorate_uses_president_only_in_presidential_cycle(cycle, expected_office):
    assert Electorate(cycle, POLL.with_columns(president_choice="house_choice")).office == expected_office


def test_topline_interval_includes_backtest_error():
    electorate = Electorate(2018, POLL[np.arange(6000) % 6])
    propensity = np.resize(PROPENSITY[:6], 6000)
    backtest = {2016: replace(electorate.compute_accuracy(propensity), dem_bias=-4.0)}
    summary = electorate.summarize_topline(propensity, backtest)

    assert summary["model_sd"] == pytest.approx(math.sqrt((2**2 + 4**2) / 2))
    half_width = 1.96 * math.hypot(summary["sampling_se"], summary["model_sd"])
    assert summary["margin_lo95"] == pytest.approx(40 - half_width)
    assert summary["margin_hi95"] == pytest.approx(40 + half_width)


def test_topline_of_tiny_unanimous_poll_has_large_standard_error():
    assert Electorate(2018, POLL[[0, 0, 0]]).compute_topline(np.ones(3)).sampling_se > 20


def test_topline_replicates_published_2016_validated_turnout(real_respondents):
    respondents = real_respondents.filter(cycle=2016).with_columns(weight="paper_weight")
    electorate = Electorate(2016, prepare_respondents(respondents))
    assert electorate.compute_topline(electorate.voted).implied_turnout_pct == pytest.approx(55.11, abs=0.01)
