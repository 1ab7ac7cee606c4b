import numpy as np
import polars as pl
import pytest

from pollhouse.errors import InsufficientDataError
from pollhouse.models.pollsters import poll_types
from tests.models.pollsters.factories import build_poll, build_race, run_fit

RACES = [build_race(f"2020-{index}") for index in range(30)]


@pytest.fixture(scope="module")
def polls():
    """Online polls lean by 2, and are concentrated in the races that have a shared error of 10."""
    rng = np.random.default_rng(2)
    polls = []
    for race_index, race in enumerate(RACES):
        shared_error = 10 if race_index % 2 else 0
        online_count = 5 if race_index % 2 else 1
        for poll_index, pollster_number in enumerate(rng.choice(12, 6, replace=False)):
            mode = "online" if poll_index < online_count else "live_phone"
            lean = 2 if mode == "online" else 0
            margin = shared_error + lean + rng.normal(0, 1)
            days = int(rng.integers(21))
            polls.append(build_poll(race["race_id"], f"{mode} {pollster_number}", margin, days, mode=mode))
        polls.append(build_poll(race["race_id"], "Only text pollster", shared_error, mode="text"))
    return polls


@pytest.fixture(scope="module")
def comparisons(polls):
    return run_fit("poll_types", RACES, polls)


def build_paired_polls(online_population):
    """Return a phone poll and an online poll of each of six races, all by different pollsters."""
    polls = []
    for index in range(6):
        race_id = f"2020-{index}"
        polls.append(build_poll(race_id, f"Phone {index}", index))
        polls.append(
            build_poll(race_id, f"Online {index}", index, mode="online", population=online_population)
        )
    return polls


def test_compare_poll_types_reports_only_types_with_enough_pollsters(comparisons):
    assert comparisons.select(
        "period", "poll_type", "compared_with", "polls", "races", "pollsters"
    ).rows() == [
        ("2020", "online", "live_phone", 90, 30, 12),
        ("all", "online", "live_phone", 90, 30, 12),
    ]


def test_compare_poll_types_recovers_within_race_lean(comparisons):
    assert comparisons["lean"][0] == pytest.approx(2, abs=0.6)
    assert comparisons["lean_lo95"][0] > 1


def test_compare_poll_types_matches_regression_with_race_indicators(comparisons, polls):
    rows = pl.DataFrame(polls).with_columns(pl.col("mid_date").dt.ordinal_day())
    design = (
        rows.select("mode", "race_id", "mid_date").to_dummies(["mode", "race_id"]).drop("mode_live_phone")
    )
    coefficients = np.linalg.lstsq(design.to_numpy().astype(float), rows["margin"].to_numpy())[0]
    assert comparisons["lean"][0] == pytest.approx(
        coefficients[design.columns.index("mode_online")], abs=1e-5
    )


def test_compare_poll_types_reports_identified_type():
    assert run_fit("poll_types", RACES[:6], build_paired_polls(online_population="lv")).height == 2


def test_fit_poll_types_with_only_confounded_types_raises_insufficient_data():
    with pytest.raises(InsufficientDataError):
        run_fit("poll_types", RACES[:6], build_paired_polls(online_population="rv"))


def test_jackknife_matches_refitting_without_each_cluster():
    rng = np.random.default_rng(4)
    predictors = rng.normal(size=(40, 3))
    responses = rng.normal(size=(40, 2))
    clusters = np.arange(40) % 8
    coefficients, standard_errors = poll_types._fit_least_squares(predictors, responses, clusters)
    masks = [clusters != index for index in range(8)]
    refits = np.array([np.linalg.lstsq(predictors[mask], responses[mask])[0] for mask in masks])
    assert standard_errors == pytest.approx(np.sqrt(7 / 8 * ((refits - coefficients) ** 2).sum(axis=0)))
