import polars as pl
import pytest

from tests.factories.elections import STATE_CODES

PRESIDENTIAL_RESULTS = [
    ("2008-president-US", 4),
    ("2008-president-ME", 10),
    ("2008-president-ME-2", -6),
    ("2008-president-PA", -10),
]


def get_values_by_race(inputs, column):
    return dict(inputs.contests.select("race_id", column).rows())


def test_lean_is_relative_to_national_vote(build_small_inputs):
    expected_leans = {
        "2012-president-ME": 6,
        "2012-president-ME-2": -10,
        "2012-president-ME-1": 6,
        "2010-senate-PA": -14,
    }
    undecided_races = [(race_id, None) for race_id in expected_leans]
    leans = get_values_by_race(build_small_inputs(PRESIDENTIAL_RESULTS + undecided_races), "lean")
    assert {race_id: leans[race_id] for race_id in expected_leans} == expected_leans


def test_lean_is_missing_without_earlier_election(build_small_inputs):
    assert not get_values_by_race(build_small_inputs(PRESIDENTIAL_RESULTS), "has_lean")["2008-president-PA"]


@pytest.mark.parametrize(("race_id", "expected_midterm"), [("2010-senate-PA", -1), ("2012-senate-PA", 0)])
def test_midterm_has_sign_of_electoral_vote_winner(build_small_inputs, race_id, expected_midterm):
    margins = dict.fromkeys(STATE_CODES, -1) | {"US": 4, "ME": 30}
    results = [(f"2008-president-{state}", margin) for state, margin in margins.items()]
    inputs = build_small_inputs([*results, (race_id, None)])
    assert get_values_by_race(inputs, "midterm")[race_id] == expected_midterm


def test_personal_vote_matches_on_person_id_not_surname(build_small_inputs):
    inputs = build_small_inputs(
        [
            ("2004-president-US", 0),
            ("2004-president-PA", -10),
            ("2006-generic_ballot-US", 5),
            ("2006-senate-PA", 12, "Elder Alpha", "Republican B"),
            ("2010-governor-PA", None, "Younger Alpha", "Republican B"),
            ("2012-senate-PA", None, "Elder Alpha", "Republican C"),
        ]
    )
    features = inputs.contests.filter(pl.col("cycle") > 2006).select("incumbent", "personal_vote")
    assert features.rows() == [(0, 0), (1, 12 + 10 - 5)]
