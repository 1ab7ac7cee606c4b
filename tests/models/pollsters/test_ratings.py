import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pollhouse.models.fits import FitSettings
from pollhouse.models.pollsters import MODEL
from pollhouse.models.pollsters.lean import add_expected_lean
from tests.models.pollsters.factories import build_poll, build_race, create_builder, run_fit


@pytest.fixture(scope="module")
def core_tables(races_and_polls):
    with create_builder(*races_and_polls) as builder:
        return {table_name: builder.read_table(table_name) for table_name in MODEL.input_tables}


@pytest.fixture(scope="module")
def ratings_with_margins_negated_from_2016(races_and_polls):
    def negate_margins(rows):
        return [row | {"margin": -row["margin"]} if row["race_id"] >= "2016" else row for row in rows]

    races, polls = races_and_polls
    return run_fit("ratings", negate_margins(races), negate_margins(polls))


@pytest.fixture(scope="module")
def extended_ratings(races_and_polls):
    """Return the ratings with four more pollsters: Short record, Inactive, New and Banned."""
    races, polls = races_and_polls
    exact_polls = [build_poll(race["race_id"], "Short record", race["margin"]) for race in races[-24:-21]]
    old_polls = [
        poll | {"pollster": "Inactive"}
        for poll in polls
        if poll["pollster"] == "Leans Democratic" and poll["race_id"] < "2012"
    ]
    new_polls = [
        build_poll("2022-0", "New", 30, partisan="republican"),
        build_poll("2022-0", "Banned", 0, is_in_averages=False),
    ]
    return run_fit(
        "ratings", [*races, build_race("2022-0", None)], polls + exact_polls + old_polls + new_polls
    )


def get_rating(ratings, pollster, cycle=2022):
    return ratings.filter(pollster=pollster, cycle=cycle).row(0, named=True)


def test_ratings_recover_lean(ratings):
    rating = get_rating(ratings, "Leans Democratic")
    # The estimate is below the true 4, because the model expects a lean to decay, as real ones do.
    assert 1.5 < rating["lean"] < 4
    assert rating["lean_verdict"] == "democrat"


def test_ratings_detect_noisy_pollster(ratings):
    assert get_rating(ratings, "Noisy")["accuracy_verdict"] == "worse"


def test_ratings_detect_herding(ratings):
    assert (
        get_rating(ratings, "Herder")["herding_ratio"]
        < 1
        < get_rating(ratings, "Noisy")["herding_ratio_lo95"]
    )


def test_ratings_recover_sponsor_bias(ratings):
    assert get_rating(ratings, "Sponsored 1")["rep_sponsored_lean"] == pytest.approx(-5, abs=1)


def test_ratings_do_not_distinguish_identical_pollsters_of_different_races(ratings):
    rows = ratings.filter(pl.col("pollster").str.contains("Baseline|Large-error"), cycle=2022)
    assert rows.height == 21
    assert set(rows["lean_verdict"]) == set(rows["accuracy_verdict"]) == {"cannot tell"}


def test_ratings_cover_every_year_to_next_election(ratings):
    assert ratings.filter(pollster="Noisy")["cycle"].to_list() == list(range(2010, 2023))


def test_ratings_count_polls_of_earlier_cycles(ratings):
    rows = ratings.filter(pollster="Noisy").head(4)
    assert rows["polls"].to_list() == rows["late_polls"].to_list() == [0, 24, 24, 48]


def test_ratings_report_last_earlier_polled_cycle(ratings):
    assert ratings.filter(pollster="Noisy").head(4)["last_polled"].to_list() == [None, 2010, 2010, 2012]


def test_ratings_ignore_margins_of_same_and_later_cycles(ratings, ratings_with_margins_negated_from_2016):
    is_up_to_2016 = pl.col("cycle") <= 2016
    assert_frame_equal(
        ratings_with_margins_negated_from_2016.filter(is_up_to_2016), ratings.filter(is_up_to_2016)
    )


def test_ratings_follow_reversed_lean(ratings_with_margins_negated_from_2016):
    assert get_rating(ratings_with_margins_negated_from_2016, "Leans Democratic")["lean"] < 0


def test_ratings_shrink_short_record(extended_ratings):
    assert get_rating(extended_ratings, "Short record")["accuracy_verdict"] == "cannot tell"


def test_ratings_decay_old_record(extended_ratings):
    initial_lean = get_rating(extended_ratings, "Inactive", 2012)["lean"]
    assert 0 < get_rating(extended_ratings, "Inactive")["lean"] < 0.75 * initial_lean


def test_ratings_give_new_pollster_prior(extended_ratings):
    rating = get_rating(extended_ratings, "New")
    assert rating["polls"] == 0
    assert rating["rep_sponsored_lean"] < -2
    assert rating["lean_sd"] > get_rating(extended_ratings, "Herder")["lean_sd"]


def test_ratings_exclude_polls_outside_averages(extended_ratings):
    assert "Banned" not in extended_ratings["pollster"]


def test_ratings_exclude_unsettled_result_from_accuracy():
    races = [build_race("2018-0"), build_race("2020-0", is_settled=False), build_race("2022-0", None)]
    polls = [build_poll(race["race_id"], pollster, 3) for race in races for pollster in "AB"]
    rating = get_rating(run_fit("ratings", races, polls), "A")
    assert rating["polls"] == 2
    assert rating["late_polls"] == 1


@pytest.mark.parametrize(
    ("actual_margin", "poll_overrides"),
    [(0.0, {}), (None, {}), (0.0, {"days": 400}), (0.0, {"sample_size": None, "mode": None})],
)
def test_ratings_of_single_poll_equal_prior(actual_margin, poll_overrides):
    poll = build_poll("2020-0", "A", 3, **poll_overrides)
    ratings = run_fit("ratings", [build_race("2020-0", actual_margin)], [poll])
    assert ratings.select("polls", "lean", "excess_error", "herding_ratio").unique().rows() == [(0, 0, 0, 1)]


def test_plan_fits_without_polls_yields_nothing(core_tables):
    tables = core_tables | {"core.polls": core_tables["core.polls"].clear()}
    assert list(MODEL.plan_fits(tables.__getitem__, FitSettings())) == []


def test_add_expected_lean_matches_published_ratings(core_tables, ratings):
    races = core_tables["core.races"]
    polls = (
        add_expected_lean(core_tables["core.polls"], races)
        .join(races.select("race_id", "cycle"), on="race_id")
        .join(ratings, on=["cycle", "pollster"])
        .with_columns(
            published_lean=pl.when(partisan="republican").then("rep_sponsored_lean").otherwise("lean")
        )
    )
    assert polls["expected_lean"].to_numpy() == pytest.approx(polls["published_lean"].to_numpy(), abs=1e-5)
