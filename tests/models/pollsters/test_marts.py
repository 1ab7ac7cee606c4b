"""The marts that SQL derives from the polls and the ratings: the scorecard and the ratings' backtest."""

import math

import numpy as np
import pytest

from tests.models.pollsters.factories import build_poll, build_race, create_builder

# The errors of pollsters A, B, C and D. The last race has too few pollsters to be scored.
ERRORS_BY_RACE = {
    "2014-0": (1, 2, 6),
    "2018-0": (1, 2, 6, 3),
    "2018-1": (-9, -8, -1, -2),
    "2018-2": (40, -40),
}
SCORED_2018_ERRORS = np.array([ERRORS_BY_RACE["2018-0"], ERRORS_BY_RACE["2018-1"]])
LEANS = np.array([-1.0, 0, 2, 1])


@pytest.fixture(scope="module")
def backtest():
    races = [build_race(race_id) for race_id in ERRORS_BY_RACE]
    polls = [
        build_poll(race_id, pollster, error)
        for race_id, errors in ERRORS_BY_RACE.items()
        for pollster, error in zip("ABCD", errors, strict=False)
    ]
    ratings = [
        {"cycle": cycle, "pollster": pollster, "lean": lean, "excess_error": -lean}
        for cycle in (2014, 2018)
        for pollster, lean in zip("ABCD", LEANS, strict=True)
    ]
    # Only the last release before 2018 has positive house effects.
    published_ratings = [
        {"release_year": release_year, "pollster": pollster, "house_effect": sign * house_effect}
        for release_year, sign in ((2016, -1), (2017, 1), (2020, -1))
        for pollster, house_effect in zip("ABC", (1.0, 3.0, 5.0), strict=True)
    ]
    with create_builder(races, polls) as builder:
        builder.append_records("marts.pollster_ratings", ratings)
        builder.append_records("core.published_ratings", published_ratings)
        return builder.read_table("marts.pollster_backtest")


def build_scorecard(races, polls):
    with create_builder(races, polls) as builder:
        return builder.read_table("marts.scorecard")


def test_scorecard_matches_manual_calculation():
    # With 400 respondents, the stated margin of error is 4.9, and that of the lead is nearly 9.8.
    polls = [build_poll("2020-0", "A", margin, sample_size=400) for margin in (4, -5, 14)]
    polls += [
        build_poll("2020-0", "A", 0, sample_size=None),
        build_poll("2020-0", "Early", 30, days=22),
        build_poll("2020-0", "Banned", 30, is_in_averages=False),
        build_poll("2020-1", "Undecided race", 30),
    ]
    (row,) = build_scorecard([build_race("2020-0", 2.0), build_race("2020-1", None)], polls).to_dicts()
    assert row == pytest.approx(
        {
            "cycle": 2020,
            "office": "senate",
            "race_kind": "statewide",
            "races": 1,
            "polls": 4,
            "mean_error": 1.25,
            "mean_absolute_error": 5.75,
            "rmse": math.sqrt(201 / 4),
            "leader_won_pct": 62.5,
            "sized_polls": 3,
            "inside_moe_pct": 200 / 3,
            "inside_stated_moe_pct": 100 / 3,
            "is_provisional": False,
        }
    )


def test_scorecard_computes_error_of_every_race_kind():
    """An independent takes the side of the missing party, and a race within one party is excluded."""
    no_margin = {"margin": None}
    races = [
        build_race("2020-0", office="generic_ballot", state="US", is_statewide=False),
        build_race("2020-1", office="house", is_statewide=False),
        build_race("2020-2", matchup="ind_rep", dem_pct=2.0, ind_pct=44.0, rep_pct=54.0) | no_margin,
        build_race("2020-3", office="governor", matchup="dem_ind", dem_pct=50.0, ind_pct=40.0) | no_margin,
        build_race("2020-4", office="house", matchup="dem_dem") | no_margin,
    ]
    polls = [build_poll(race["race_id"], "A", 2, ind_pct=45.0) for race in races]
    assert build_scorecard(races, polls).select("office", "race_kind", "mean_error").rows() == [
        ("generic_ballot", "national", 2),
        ("governor", "independent", (51 - 45) - 10),
        ("house", "district", 2),
        ("senate", "independent", (45 - 49) + 10),
    ]


@pytest.mark.parametrize(
    ("predictor", "scope", "predictions", "errors"),
    [
        ("lean", "all", LEANS, SCORED_2018_ERRORS),
        ("excess_error", "all", -LEANS, abs(SCORED_2018_ERRORS)),
        ("house_effect", "all", [1, 3, 5, 0], SCORED_2018_ERRORS),
        ("house_effect", "rated_by_both", [1, 3, 5], SCORED_2018_ERRORS[:, :3]),
    ],
)
def test_backtest_correlates_rating_with_race_centered_errors(
    backtest, predictor, scope, predictions, errors
):
    centered_errors = errors - errors.mean(axis=1, keepdims=True)
    expected_correlation = np.corrcoef(np.tile(predictions, 2), centered_errors.ravel())[0, 1]
    row = backtest.filter(cycle=2018, scope=scope, predictor=predictor).row(0, named=True)
    assert row["polls"] == errors.size
    assert row["correlation"] == pytest.approx(expected_correlation, abs=1e-6)


def test_backtest_ignores_later_published_ratings(backtest):
    assert set(backtest.filter(cycle=2014)["rater"]) == {"pollhouse"}


def test_backtest_without_published_ratings_scores_fitted_ratings(races_and_polls, ratings):
    with create_builder(*races_and_polls) as builder:
        builder.append_rows("marts.pollster_ratings", ratings)
        rows = builder.read_table("marts.pollster_backtest").filter(cycle=2020)
    assert rows["predictor"].to_list() == ["excess_error", "lean", "lean_and_sponsor"]
    assert rows["correlation"].min() > 0.15
