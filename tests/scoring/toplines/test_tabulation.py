import numpy as np
import pytest

from pollhouse.errors import InsufficientDataError, UsageError
from pollhouse.scoring.toplines.margins import ErrorModel
from pollhouse.scoring.toplines.questions import select_questions
from pollhouse.scoring.toplines.tabulation import build_tables, plan_tabulation
from pollhouse.scoring.weighting.weights import Weighting
from tests.factories.polls import build_grouper


def tabulate_poll(grouper, weights, probabilities, by=(), scenarios=(), total_moe95=None):
    """Tabulate the question `Q`, with a constant `total_moe95` or else without an error model."""

    def compute_total_error(*args, **kwargs):
        if total_moe95 is None:
            raise InsufficientDataError("no error model")
        return total_moe95

    questions = select_questions(grouper.export, ["Q"], 2026, weights)
    plan = plan_tabulation(grouper, questions, by, scenarios)
    error_model = ErrorModel(compute_total_error, is_national=False, days_to_election=7)
    return build_tables(plan, Weighting(weights, ""), {"method": probabilities}, error_model)


def compute_margin_row(answers, total_moe95=None):
    ones = np.ones(len(answers))
    (row,) = tabulate_poll(build_grouper(Q=answers), ones, ones, total_moe95=total_moe95).margins.to_dicts()
    return row


def tabulate_scenarios(requests):
    grouper = build_grouper(Q=["D", "R"], age=[24, 70], partyid=["Lean Democrat", "Republican"])
    return tabulate_poll(grouper, np.ones(2), np.array([0.5, 0.5]), scenarios=requests).scenarios


@pytest.fixture(scope="module")
def tables():
    """Return the tables of four respondents whose likely-voter weights are all 1."""
    grouper = build_grouper(
        Q=["D", "R", "D", "Undecided"], gender=["M", "M", "F", "F"], region=[10, 9, 9, None]
    )
    weights = np.array([2.0, 1, 1, 4])
    probabilities = np.array([0.5, 1, 1, 0.25])
    return tabulate_poll(grouper, weights, probabilities, by=["region"], total_moe95=74)


@pytest.mark.parametrize(
    ("answers", "expected_sides", "expected_margin"),
    [
        (["A (R)", "A (R)", "B (D)", "Undecided"], ("democrat", "republican"), -25),
        (["D", "dem", "Democrat", "R", "Won't vote", None], ("democrat", "republican"), 50),
        (["No", "no", "NO", "Yes", "Not sure"], ("no", "yes"), 40),
        (["A (R)"] * 4 + ["C (I)"] * 3 + ["B (D)"], ("a (r)", "c (i)"), 12.5),
        (["A (D)"] * 3 + ["B (D)"], ("a (d)", "b (d)"), 50),
    ],
)
def test_margin_is_between_parties_or_else_leading_answers(answers, expected_sides, expected_margin):
    row = compute_margin_row(answers)
    assert (row["first"].lower(), row["second"].lower()) == expected_sides
    assert row["margin"] == expected_margin


def test_toplines_give_likely_voter_and_overall_shares(tables):
    assert tables.toplines.drop("question").rows() == [
        ("D", "democrat", 50, 37.5),
        ("R", "republican", 25, 12.5),
        ("Undecided", "undecided", 25, 50),
    ]


def test_margins_use_total_error_interval(tables):
    assert tables.margins.row(0)[4:] == (50, 25, 25, 25, -49, 99, "total error", 4, 4, 1)


def test_margins_fall_back_to_sampling_error_without_error_model():
    row = compute_margin_row(["D", "R"] * 499)
    assert row["hi95"] == pytest.approx(6.198, abs=1e-3)
    assert row["interval"] == "sampling error only"


def test_crosstab_intervals_match_r_prop_test(tables):
    """Compare with prop.test(2, 4, correct = FALSE) and prop.test(0, 2, correct = FALSE)."""
    overall_row = tables.crosstabs.row(0)
    empty_cell_row = tables.crosstabs.filter(group="Women", answer="R").row(0)
    assert overall_row[4:] == pytest.approx((50, 15.0039, 84.9961, 4, 4))
    assert empty_cell_row[4:] == pytest.approx((0, 0, 65.762, 2, 2))


def test_electorate_sorts_numeric_groups_by_value(tables):
    assert tables.electorate.filter(variable="region")["group"].to_list() == ["9", "10"]


def test_electorate_gives_group_turnout_and_shares(tables):
    assert tables.electorate.filter(group="Women").row(0)[2:] == (2, 62.5, 40, 50)


def test_scenario_shifts_group_turnout_by_requested_points():
    scenarios = tabulate_scenarios(["age=under 25:-20", "party=democrat:+60", "Q=r:10"])
    values = scenarios.select("group_turnout_pct", "turnout_pct", "margin").to_numpy()
    assert values == pytest.approx(
        np.array([[30, 40, -25], [99.9, 74.95, 33.289], [60, 55, -9.091]]), abs=1e-3
    )


def test_default_scenarios_shift_three_groups_both_ways():
    assert tabulate_scenarios([])["group"].unique_counts().to_list() == [2, 2, 2]


@pytest.mark.parametrize(
    ("scenario", "expected_message"),
    [
        ("age:-5", "COLUMN=GROUP:POINTS"),
        ("age=18-29:101", "from -100 to 100"),
        ("party=Green:5", "are Democrat, Republican"),
    ],
)
def test_invalid_scenario_raises_usage_error(scenario, expected_message):
    with pytest.raises(UsageError, match=expected_message):
        tabulate_scenarios([scenario])
