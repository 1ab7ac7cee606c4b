"""Which question represents a poll, how pollsters are named, and which polls are duplicates or overlap."""

import random
from datetime import date, timedelta

import pytest

pytestmark = pytest.mark.slow

TEXAS_RACE_ID = "2026-senate-TX"
TYPED_HEADER = "cycle,office,state,pollster,start_date,end_date,sample_size,dem,rep\n"
NYT_HEADER = (
    "poll_id,question_id,pollster,pollster_rating_id,cycle,office_type,state,start_date,end_date,sample_size,"
    "population,ranked_choice_round,ranked_choice_final,ranked_choice_reallocated,"
    "candidate_id,candidate_name,party,pct\n"
)
TWO_WAY_ANSWERS = ("d,Democrat Alpha,DEM,50", "r,Republican Beta,REP,48")
DUPLICATE_REASON = "repeats a poll that has another id"
CANONICAL_NAMES = {
    "ACME RESEARCH": "Acme Research Group",
    "Daily Paper/Zenith U.": "Zenith University",
    "The Zenith Poll": "The Zenith Poll",
    "Nadir Research": "Nadir Research",
    "NYT / Siena": "The New York Times/Siena College",
    "Siena/NYT": "The New York Times/Siena College",
    "Marquette University": "Marquette University Law School",
}


def format_question(
    poll_id,
    answers,
    label="q",
    pollster_and_id="Acme Research,1",
    dates="10/14/26,10/18/26",
    sample_size=800,
    ranked_choice=",,",
):
    prefix = (
        f"{poll_id},{poll_id}-{label},{pollster_and_id},2026,U.S. Senate,TX,{dates},{sample_size},lv,"
        f"{ranked_choice}"
    )
    return "".join(f"{prefix},{answer}\n" for answer in answers)


def format_typed_polls(*row_suffixes):
    return TYPED_HEADER + "\n".join(f"2026,senate,TX,{suffix}" for suffix in row_suffixes)


def format_results(*row_suffixes):
    rows = [f"2026,senate,TX,{suffix}" for suffix in row_suffixes]
    return "cycle,office,state,candidate,party,pct\n" + "\n".join(rows)


def format_daily_releases(release_count):
    questions = [
        format_question(f"p{index}", TWO_WAY_ANSWERS, dates=f"10/{13 + index}/26,10/{18 + index}/26")
        for index in range(release_count)
    ]
    return NYT_HEADER + "".join(questions)


def fetch_poll_column(elections, column_name):
    return [poll[column_name] for poll in elections.fetch_polls(TEXAS_RACE_ID)]


@pytest.fixture
def poll_with_two_ballots():
    other_answers = ("r,Republican Beta,REP,45", "g,Green Gamma,GRE,5")
    return (
        NYT_HEADER
        + format_question("a", TWO_WAY_ANSWERS, "two")
        + format_question("a", ("d,Democrat Alpha,DEM,44", *other_answers), "three")
        + format_question("a", ("d,Democrat Alpha,DEM,46", *other_answers), "three with leaners")
    )


def test_three_way_race_averages_only_three_way_questions(build_elections, poll_with_two_ballots):
    results = format_results("Alpha,D,48", "Beta,R,49", "Gamma,Green,3")
    elections = build_elections(polls=poll_with_two_ballots, results=results)
    assert fetch_poll_column(elections, "dem_pct") == [45]
    assert fetch_poll_column(elections, "line") == [4]
    assert elections.count_rejection_reasons() == {"the poll has a ballot that is nearer the real one": 2}


def test_two_way_race_uses_two_way_question(build_elections, poll_with_two_ballots):
    results = format_results("Alpha,D,49", "Beta,R,51")
    elections = build_elections(polls=poll_with_two_ballots, results=results)
    assert fetch_poll_column(elections, "dem_pct") == [50]


def test_ranked_choice_poll_uses_first_round_under_any_marking(build_elections):
    first_round = ("d,Democrat Alpha,DEM,44", "r,Republican Beta,REP,46", "g,Green Gamma,GRE,10")
    last_round = ("d,Democrat Alpha,DEM,52", "r,Republican Beta,REP,48")
    polls = (
        NYT_HEADER
        + format_question("a", first_round, ranked_choice="1,false,true")
        + format_question("a", last_round, ranked_choice="2,true,")
        + format_question("b", last_round, pollster_and_id="Zenith,2", ranked_choice=",true,")
    )
    assert fetch_poll_column(build_elections(polls=polls), "dem_pct") == [44]


def test_candidate_matching_resolves_changed_and_shared_names(build_elections):
    earlier_answers = ("d,Democrat Maiden,DEM,47", "r,Republican S. Beta,REP,44")
    later_answers = ("d,Democrat Alpha,DEM,46", "r,Republican S. Beta,REP,45", "n,Republican Beta,REP,3")
    polls = (
        NYT_HEADER
        + format_question("a", earlier_answers, dates="9/1/26,9/3/26")
        + format_question("b", later_answers)
    )
    results = format_results("Democrat Alpha,D,48", "Republican Beta,R,50", "Republican J. Beta,R,2")
    assert fetch_poll_column(build_elections(polls=polls, results=results), "margin") == [3, 1]


@pytest.fixture(scope="module")
def elections_with_spellings(build_elections, create_built_in_source):
    """Return tables with three built-in pollsters, one of them banned, and one added poll per spelling."""
    pollsters = ("Acme Research Group,1", "Zenith University,2", "Nadir Polling,3")
    questions = [
        format_question(f"p{index}", TWO_WAY_ANSWERS, pollster_and_id=pollster)
        for index, pollster in enumerate(pollsters)
    ]
    rating_lines = [
        "Pollster,Polls,Banned by 538,Predictive Plus-Minus,House Effect",
        *(f"Pollster {index},9,no,0,D +1.0" for index in range(3)),
        '"Acme Research, Inc.",9,yes,0.4,R +2.5',
    ]
    added_rows = [
        f"{spelling},,2026-09-{10 + index},{700 + index},46,48"
        for index, spelling in enumerate(CANONICAL_NAMES)
    ]
    return build_elections(
        create_built_in_source("polls", NYT_HEADER + "".join(questions)),
        create_built_in_source("pollster_ratings", "\n".join(rating_lines), release_year=2018),
        polls=format_typed_polls(*added_rows),
    )


def test_pollster_spelling_resolves_to_canonical_name(elections_with_spellings):
    pollsters = fetch_poll_column(elections_with_spellings, "pollster")
    assert pollsters[: len(CANONICAL_NAMES)] == list(CANONICAL_NAMES.values())


def test_client_in_pollster_name_becomes_sponsor(elections_with_spellings):
    assert fetch_poll_column(elections_with_spellings, "sponsors")[1] == "Daily Paper"


def test_banned_pollster_is_excluded_from_averages(elections_with_spellings):
    query = "SELECT pollster, is_banned FROM core.polls WHERE NOT is_in_averages"
    assert elections_with_spellings.fetch_rows(query) == [("Acme Research Group", True)] * 2


def test_republican_house_effect_is_negative(elections_with_spellings):
    query = "SELECT house_effect FROM core.published_ratings WHERE is_banned"
    assert elections_with_spellings.fetch_rows(query) == [(-2.5,)]


def test_pollster_other_names_include_aliases(elections_with_spellings):
    query = "SELECT pollster FROM core.pollsters WHERE 'NYT' IN string_split(other_names, '; ')"
    assert elections_with_spellings.fetch_value(query) == CANONICAL_NAMES["Siena/NYT"]


@pytest.fixture(scope="module")
def elections_with_duplicates(build_elections, create_built_in_source):
    """Return tables with three built-in polls, an added duplicate of each, and two similar added polls."""
    answers = ("d,Democrat Alpha,DEM,46.4", "r,Republican Beta,REP,47.5")
    built_in_polls = (
        NYT_HEADER
        + format_question("a", answers, sample_size=604)
        + format_question("b", answers, pollster_and_id="Zenith,2", dates="10/1/26,10/3/26", sample_size=600)
        + format_question("c", answers, pollster_and_id="Nadir,3", dates="9/1/26,9/3/26", sample_size=600)
    )
    duplicates = (
        "Daily Paper,2026-10-14,2026-10-18,604,46,48",
        "Acme,,2026-10-19,,46,47.5",
        "Zenith,2026-10-01,2026-10-03,600,44,45",
    )
    similar_polls = ("Nadir,2026-10-01,2026-10-03,600,46,48", "Other Paper,2026-10-14,2026-10-18,604,45,48")
    return build_elections(
        create_built_in_source("polls", built_in_polls), polls=format_typed_polls(*duplicates, *similar_polls)
    )


def test_deduplication_retains_built_in_and_similar_polls(elections_with_duplicates):
    assert elections_with_duplicates.fetch_rows("SELECT source, line FROM core.polls ORDER BY ALL") == [
        ("polls", 5),
        ("polls", 6),
        ("polls_100", 2),
        ("polls_100", 4),
        ("polls_100", 6),
    ]


def test_deduplication_rejects_added_duplicates(elections_with_duplicates):
    assert elections_with_duplicates.count_rejection_reasons() == {DUPLICATE_REASON: 3}


def test_rejected_duplicate_names_its_original(elections_with_duplicates):
    record = elections_with_duplicates.read_rejected_rows().filter(line=2)["record"].item()
    assert record.endswith("same as nyt-a")


def test_two_releases_one_day_apart_are_duplicates(build_elections):
    elections = build_elections(polls=format_daily_releases(2))
    assert elections.count_rejection_reasons() == {DUPLICATE_REASON: 2}


def test_daily_series_is_retained_with_last_release_in_averages(build_elections):
    elections = build_elections(polls=format_daily_releases(3))
    assert fetch_poll_column(elections, "is_in_averages") == [False, False, True]


def select_non_overlapping_periods(periods):
    """Return the (pollster, start_date, end_date) tuples that a greedy backward scan retains."""
    retained_periods = set()
    earliest_start_dates = {}
    latest_first = sorted(periods, key=lambda period: (-period[2].toordinal(), period[1]))
    for pollster, start_date, end_date in latest_first:
        if end_date < earliest_start_dates.get(pollster, date.max):
            retained_periods.add((pollster, start_date, end_date))
            earliest_start_dates[pollster] = start_date
    return retained_periods


def test_averages_use_latest_non_overlapping_polls_of_each_pollster(build_elections):
    rng = random.Random(0)
    periods = set()
    for _ in range(300):
        start_date = date(2026, 1, 1) + timedelta(rng.randrange(280))
        pollster = f"Pollster {rng.randrange(4)}"
        end_date = start_date + timedelta(rng.choice([0, 2, 3, 6, 20]))
        periods.add((pollster, start_date, end_date))
    rows = [
        f"{pollster},{start_date},{end_date},{500 + index},46,48"
        for index, (pollster, start_date, end_date) in enumerate(sorted(periods))
    ]
    elections = build_elections(polls=format_typed_polls(*rows))
    query = "SELECT pollster, start_date, end_date FROM core.polls WHERE is_in_averages"
    assert set(elections.fetch_rows(query)) == select_non_overlapping_periods(periods)


def test_is_late_depends_on_mid_date(build_elections):
    polls = format_typed_polls("A,2026-10-08,2026-10-16,800,46,48", "B,2026-10-10,2026-10-16,800,45,48")
    assert fetch_poll_column(build_elections(polls=polls), "is_late") == [False, True]
