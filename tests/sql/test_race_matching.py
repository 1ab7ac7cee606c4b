"""How polls are matched to races and candidates, and how overlapping sources are merged."""

import random

import pytest
from pytest import approx

pytestmark = pytest.mark.slow

TEXAS_RACE_ID = "2026-senate-TX"
RESULTS_HEADER = "cycle,office,state,candidate,party,votes,pct\n"
WIDE_HEADER = (
    "cycle,office,state,pollster,start_date,end_date,n,population,"
    "dem_candidate,dem,rep_candidate,rep,undecided\n"
)
LONG_HEADER = (
    "poll_id,question_id,pollster,cycle,office_type,state,start_date,end_date,sample_size,population,"
    "candidate_id,candidate_name,party,pct\n"
)
FEED_POLLS = f"""{LONG_HEADER}\
1,10,Acme,2026,U.S. Senate,Texas,10/19/26,10/22/26,800,lv,1,Robert J. Demócrata Jr.,DEM,48
1,10,Acme,2026,U.S. Senate,Texas,10/19/26,10/22/26,800,lv,2,Republican Alpha,REP,45
1,10,Acme,2026,U.S. Senate,Texas,10/19/26,10/22/26,800,lv,3,Libertarian Gamma,LIB,2
1,11,Acme,2026,U.S. Senate,Texas,10/19/26,10/22/26,900,rv,1,Robert J. Demócrata Jr.,DEM,50
1,11,Acme,2026,U.S. Senate,Texas,10/19/26,10/22/26,900,rv,2,Republican Alpha,REP,43
2,20,Zenith,2026,U.S. Senate,Texas,10/24/26,10/25/26,600,lv,4,Democrat Beta,DEM,41
2,20,Zenith,2026,U.S. Senate,Texas,10/24/26,10/25/26,600,lv,2,Republican Alpha,REP,50"""


def format_texas_results(*row_suffixes):
    return RESULTS_HEADER + "\n".join(f"2026,senate,TX,{suffix}" for suffix in row_suffixes)


def fetch_poll_margins(elections, race_id=TEXAS_RACE_ID):
    return [poll["margin"] for poll in elections.fetch_polls(race_id)]


@pytest.fixture(scope="module")
def feed_source(create_built_in_source):
    return create_built_in_source("polls", FEED_POLLS, precedence=20)


@pytest.fixture(scope="module")
def undecided_elections(build_elections, feed_source):
    return build_elections(feed_source)


@pytest.fixture(scope="module")
def decided_elections(build_elections, feed_source):
    results = format_texas_results("Robert Demócrata,D,470,", "Republican Alpha,R,510,", "Others,,20,")
    return build_elections(feed_source, results=results)


def test_undecided_race_uses_latest_matchup(undecided_elections):
    race = undecided_elections.fetch_race(TEXAS_RACE_ID)
    assert (race["is_decided"], race["dem_candidate"], race["margin"]) == (False, "Democrat Beta", None)
    assert fetch_poll_margins(undecided_elections) == [-9]


def test_undecided_race_retains_other_matchups_only_as_versions(undecided_elections):
    assert undecided_elections.fetch_value("SELECT count(*) FROM core.poll_versions") == 3
    assert undecided_elections.count_rejection_reasons() == {
        "not the nominees or the latest-polled match-up": 5
    }


@pytest.mark.parametrize(
    "nominees", [("Demócrata,D,,", "Alpha,R,,"), ("Demócrata,D,,",)], ids=["both", "one"]
)
def test_named_nominees_override_latest_matchup(build_elections, feed_source, nominees):
    elections = build_elections(feed_source, results=format_texas_results(*nominees))
    race = elections.fetch_race(TEXAS_RACE_ID)
    assert (race["is_decided"], race["matchup"]) == (False, "dem_rep")
    assert fetch_poll_margins(elections) == [3]


def test_poll_uses_likely_voter_question(decided_elections):
    (poll,) = decided_elections.fetch_polls(TEXAS_RACE_ID)
    assert (poll["population"], poll["undecided_pct"], poll["undecided_basis"]) == ("lv", 5, "remainder")
    assert str(poll["mid_date"]) == "2026-10-21"


def test_added_results_add_cycle_to_poll_accuracy(decided_elections):
    query = "SELECT cycle, office, races, mean_error FROM marts.poll_accuracy"
    assert decided_elections.fetch_rows(query) == [(2026, "senate", 1, 7)]


def test_decided_race_rejects_other_populations_and_matchups(decided_elections):
    assert decided_elections.count_rejection_reasons() == {
        "the poll has a better population": 2,
        "does not offer both of the top two finishers": 2,
    }


def test_candidate_names_match_across_spellings(build_elections):
    spellings = {
        "AL": ("Robert J. Demócrata Jr.", "BOB DEMOCRATA"),
        "AK": ("Robert J. Demócrata Jr.", "democrata"),
        "AR": ("Demócrata", "Robert James Demócrata III"),
        "CO": ("Robert Demócrata", '"Demócrata, Robert"'),
        "DE": ("Thomas Jonathan Democrat", "Jon Democrat"),
        "GA": ("Ana Democrat-Beta", "Ana Democrat"),
        "IA": ("Ana Van Democrat", "Van Democrat"),
        "ID": ("Ana Democrat", "Ana Demorcat"),
    }
    poll_rows = []
    result_rows = []
    for state, (poll_name, result_name) in spellings.items():
        poll_rows.append(f"2026,senate,{state},Acme,,2026-10-22,800,lv,{poll_name},48,Alpha,45,7")
        result_rows.append(f"2026,senate,{state},{result_name},D,,49")
        result_rows.append(f"2026,senate,{state},Republican Alpha,R,,50")
    elections = build_elections(
        polls=WIDE_HEADER + "\n".join(poll_rows), results=RESULTS_HEADER + "\n".join(result_rows)
    )
    expected_margins = [(state, 3) for state in sorted(spellings)]
    assert elections.fetch_rows("SELECT race_id[-2:], margin FROM core.polls") == expected_margins
    assert elections.fetch_rows("FROM core.unmatched_candidates") == []


def test_candidate_without_matching_poll_is_reported(build_elections, feed_source):
    results = format_texas_results("Chris Demócrata,D,,49", "Alpha,R,,50")
    elections = build_elections(feed_source, results=results)
    query = "SELECT candidate, polls, other_names, involves_added_source FROM core.unmatched_candidates"
    assert fetch_poll_margins(elections) == []
    assert elections.fetch_rows(query) == [
        ("Chris Demócrata", 2, "Democrat Beta; Libertarian Gamma; Robert J. Demócrata Jr.", True)
    ]


def test_shared_surname_is_matched_by_party(build_elections):
    elections = build_elections(
        polls=WIDE_HEADER + "2026,senate,TX,Acme,,2026-10-22,800,lv,Alpha,48,Alpha,45,",
        results=format_texas_results("Democrat Alpha,D,,49", "Republican Alpha,R,,50"),
    )
    assert fetch_poll_margins(elections) == [3]


@pytest.fixture(scope="module")
def elections_with_unnamed_answers(build_elections):
    return build_elections(
        polls="""
        cycle,office,state,pollster,end_date,dem,rep
        2026,senate,TX,Acme,2026-10-22,48,45
        2026,house,US,Acme,2026-10-22,46,44
        """,
        results="""
        cycle,office,state,candidate,party,votes,pct
        2026,senate,TX,Democrat A,D,,49
        2026,senate,TX,Republican B,R,,50
        2026,generic_ballot,US,,D,,51
        2026,generic_ballot,US,,R,,47
        """,
    )


def test_unnamed_answers_match_nominees(elections_with_unnamed_answers):
    assert fetch_poll_margins(elections_with_unnamed_answers) == [3]


def test_national_house_poll_matches_generic_ballot(elections_with_unnamed_answers):
    assert fetch_poll_margins(elections_with_unnamed_answers, "2026-generic_ballot-US") == [2]
    assert elections_with_unnamed_answers.fetch_race("2026-generic_ballot-US")["margin"] == 4


def test_later_unnamed_poll_retains_poll_of_generic_opponent(build_elections, create_built_in_source):
    generic_poll = LONG_HEADER + (
        "1,10,Acme,2026,U.S. Senate,Texas,5/19/26,5/22/26,800,lv,1,Generic Democrat,DEM,44\n"
        "1,10,Acme,2026,U.S. Senate,Texas,5/19/26,5/22/26,800,lv,2,Republican Alpha,REP,45"
    )
    unnamed_poll = WIDE_HEADER + "2026,senate,TX,Zenith,2026-06-01,2026-06-03,600,lv,,47,,44,"
    generic_source = create_built_in_source("polls", generic_poll, precedence=20)
    elections = build_elections(generic_source, polls=unnamed_poll)
    assert sorted(fetch_poll_margins(elections)) == [-1, 3]
    assert elections.fetch_race(TEXAS_RACE_ID)["rep_candidate"] == "Republican Alpha"


def test_typed_poll_has_undecided_share_only_if_reported(build_elections):
    elections = build_elections(
        polls="""
        cycle,office,state,pollster,end_date,candidate,party,pct
        2026,senate,TX,Acme,2026-10-20,Democrat A,D,48
        2026,senate,TX,Acme,2026-10-20,Republican B,R,42
        2026,senate,TX,Acme,2026-10-20,Independent C,I,3
        2026,senate,TX,Zenith,2026-10-22,Democrat A,D,47
        2026,senate,TX,Zenith,2026-10-22,Republican B,R,44
        2026,senate,TX,Zenith,2026-10-22,Undecided,,6
        2026,senate,TX,Zenith,2026-10-22,Someone else,,3
        """
    )
    polls = elections.fetch_polls(TEXAS_RACE_ID)
    assert [(poll["undecided_pct"], poll["undecided_basis"]) for poll in polls] == [
        (None, None),
        (6, "reported"),
    ]


def test_polls_added_repeatedly_are_counted_once(build_elections, feed_source):
    typed_polls = WIDE_HEADER + (
        "2026,senate,TX,Nadir,2026-10-26,2026-10-27,700,lv,Beta,44,Alpha,49,7\n"
        "2026,senate,TX,zenith,,2026-10-25,,lv,Beta,41.4,Alpha,50,9\n"
        "2026,senate,TX,Zenith Polling,2026-10-24,2026-10-25,600,lv,Beta,41,Alpha,50,9"
    )
    elections = build_elections(feed_source, polls_1=typed_polls, polls_2=typed_polls, polls_3=FEED_POLLS)
    assert fetch_poll_margins(elections) == [-9, -5]
    assert elections.fetch_value("SELECT count(*) FROM core.poll_versions WHERE is_race_matchup") == 2


def test_latest_added_source_with_figures_supplies_each_result(build_elections, create_built_in_source):
    built_in_results = format_texas_results("Democrat A,D,,40", "Republican B,R,,60")
    georgia_rows = "\n2026,senate,GA,Democrat C,D,,52\n2026,senate,GA,Republican D,R,,48"
    elections = build_elections(
        create_built_in_source("results", built_in_results),
        results_2=format_texas_results("Democrat A,D,,45", "Republican B,R,,55"),
        results_1=format_texas_results("Democrat A,D,,49", "Republican B,R,,51"),
        results_3=format_texas_results("Democrat A,D,,", "Republican B,R,,") + georgia_rows,
    )
    assert elections.fetch_race(TEXAS_RACE_ID)["margin"] == -2
    assert elections.fetch_race("2026-senate-GA")["margin"] == 4
    assert elections.count_rejection_reasons() == {"replaced by results_1": 6}


def test_result_shares_sum_fusion_lines_and_exclude_blank_ballots(build_elections):
    results = format_texas_results(
        "Democrat A,WFP,100,", "Democrat A,DEM,400,", "Republican B,REP,450,", "Write-in,,50,", "Blank,,900,"
    )
    race = build_elections(results=results).fetch_race(TEXAS_RACE_ID)
    assert (race["dem_pct"], race["rep_pct"], race["margin"]) == approx((50, 45, 5))


def test_one_archive_covers_each_window(build_elections, create_built_in_source, feed_source):
    nyt_polls = LONG_HEADER + (
        "a,a1,Nadir,2026,U.S. Senate,TX,10/20/26,10/21/26,500,lv,x,Democrat Beta,DEM,40\n"
        "a,a1,Nadir,2026,U.S. Senate,TX,10/20/26,10/21/26,500,lv,y,Republican Alpha,REP,41\n"
        "b,b1,Nadir,2026,U.S. Senate,TX,6/20/26,6/21/26,500,lv,x,Democrat Beta,DEM,40\n"
        "b,b1,Nadir,2026,U.S. Senate,TX,6/20/26,6/21/26,500,lv,y,Republican Alpha,REP,42"
    )
    elections = build_elections(feed_source, create_built_in_source("polls", nyt_polls, precedence=30))
    assert [poll["poll_id"] for poll in elections.fetch_polls(TEXAS_RACE_ID)] == ["nyt-b", "538-2"]
    assert elections.fetch_value("SELECT count(*) FROM core.archive_polls") == 3


def test_poll_after_election_day_is_rejected(build_elections):
    polls = WIDE_HEADER + "2026,senate,TX,Acme,,2026-11-04,800,lv,Beta,48,Alpha,45,"
    assert build_elections(polls=polls).count_rejection_reasons() == {"ended after election day": 1}


def test_core_tables_do_not_depend_on_line_order(build_elections):
    header, *lines = FEED_POLLS.splitlines()
    query = "SELECT COLUMNS(lambda name: name <> 'line') FROM core.{}"
    outputs = []
    for seed in range(3):
        random.Random(seed).shuffle(lines)
        elections = build_elections(polls="\n".join([header, *lines]))
        table_names = ("races", "polls", "poll_versions")
        outputs.append([elections.fetch_rows(query.format(table_name)) for table_name in table_names])
    assert outputs[0] == outputs[1] == outputs[2]


def test_undecided_race_uses_closest_matchup_of_latest_poll(build_elections):
    polls = WIDE_HEADER + (
        "2026,senate,TX,Acme,,2026-06-01,800,lv,Beta,35,Alpha,48,\n"
        "2026,senate,TX,Acme,,2026-06-01,800,lv,Gamma,45,Alpha,48,"
    )
    assert build_elections(polls=polls).fetch_race(TEXAS_RACE_ID)["dem_candidate"] == "Gamma"
