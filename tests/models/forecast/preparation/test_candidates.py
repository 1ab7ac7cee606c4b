import datetime

import pytest


def build_senator(cycle, state, senate_class, name, term_end_year=2099):
    return {
        "cycle": cycle,
        "state": state,
        "senate_class": senate_class,
        "senator": name,
        "person_id": name,
        "party": "democrat",
        "caucus": "democrat",
        "term_start": datetime.date(2001, 1, 3),
        "term_end": datetime.date(term_end_year, 1, 3),
    }


@pytest.mark.parametrize(("senator", "expected_incumbency"), [("Winner A", 0.75), (None, 0)])
def test_sides_assume_sitting_senator_without_nominees(build_small_inputs, senator, expected_incumbency):
    races = [("2006-senate-NJ", 9, "Winner A", "Loser B"), ("2012-senate-NJ", None)]
    senators = [build_senator(2012, "NJ", "I", senator), build_senator(2012, "NJ", "II", "Colleague C")]
    race = build_small_inputs(races, senators).contests.filter(cycle=2012)
    assert race.select("dem_candidate", "incumbent").row(0) == (senator, expected_incumbency)


def test_sides_do_not_assume_senator_who_runs_for_governor(build_small_inputs):
    races = [
        ("2006-senate-MO", 9, "Winner A", "Loser B"),
        ("2012-senate-MO", None),
        ("2012-governor-MO", None, "Winner A", "Republican C"),
    ]
    inputs = build_small_inputs(races, [build_senator(2012, "MO", "I", "Winner A")])
    assert inputs.contests.filter(race_id="2012-senate-MO")["incumbent"].item() == 0


@pytest.mark.parametrize(
    ("state", "first_winner", "expected_party"),
    [
        ("OH", "Earlier B", "republican"),
        ("OH", "Governor A", None),
        ("TX", "Governor A", "republican"),
        ("VA", "Earlier B", None),
    ],
)
def test_sides_assume_governor_unless_term_limited(build_small_inputs, state, first_winner, expected_party):
    races = [
        (f"2002-governor-{state}", -5, "Democrat C", first_winner),
        (f"2006-governor-{state}", -5, "Democrat D", "Governor A"),
        (f"2010-governor-{state}", None),
    ]
    assert build_small_inputs(races).contests.filter(cycle=2010)["assumed_incumbent"].item() == expected_party


def test_senate_seats_match_special_election_to_term_that_ends_early(build_small_inputs):
    senators = [
        build_senator(2014, "OH", "I", "Elected A", term_end_year=2019),
        build_senator(2014, "OH", "III", "Appointed B", term_end_year=2015),
    ]
    seats = build_small_inputs([("2014-senate-OH-special", None)], senators).senate_seats.filter(cycle=2014)
    assert dict(seats.select("senator", "race_id").rows()) == {
        "Elected A": None,
        "Appointed B": "2014-senate-OH-special",
    }


def test_senate_seats_of_next_cycle_have_previous_winners(build_small_inputs):
    senators = [build_senator(2012, "NJ", "I", "Loser A"), build_senator(2012, "NJ", "II", "Colleague B")]
    races = [("2012-senate-NJ", -3, "Loser A", "Winner C"), ("2014-senate-NJ", None)]
    seats = build_small_inputs(races, senators).senate_seats.filter(cycle=2014).sort("senate_class")
    assert seats.select("senator", "caucus", "race_id").rows() == [
        ("Winner C", "republican", None),
        ("Colleague B", "democrat", "2014-senate-NJ"),
    ]


@pytest.mark.parametrize("previous_races", [[], [("2012-senate-NJ", None, "Senator A", "Rival C")]])
def test_senate_seats_of_next_cycle_have_no_holder_without_winner(build_small_inputs, previous_races):
    senators = [build_senator(2012, "NJ", "I", "Senator A")]
    seats = build_small_inputs([*previous_races, ("2014-senate-NJ", None)], senators).senate_seats
    assert seats.filter(cycle=2014).select("caucus", "is_holder_known").row(0) == (None, False)


def test_senate_seats_of_next_cycle_have_party_of_unnamed_winner(build_small_inputs):
    senators = [build_senator(2012, "NJ", "I", None)]
    seats = build_small_inputs([("2012-senate-NJ", -3, None, None)], senators).senate_seats
    assert seats.filter(cycle=2014)["caucus"].item() == "republican"
