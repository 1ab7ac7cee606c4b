"""Which vote count decides a race, from election night to the certified result, and who ran in it."""

import polars as pl
import pytest
from pytest import approx

from pollhouse.domain import seats, states
from tests.factories.civicapi_responses import (
    build_candidate,
    build_national_response,
    build_nominees,
    build_state_response,
    wrap_response,
)

pytestmark = pytest.mark.slow

TYPED_HEADER = "cycle,office,state,district,stage,election_date,candidate,party,votes,pct\n"
MIT_HEADER = "year,state_po,office,district,stage,candidate,party,candidatevotes,totalvotes\n"
FTE_HEADER = "cycle,office_name,state,politician_id,candidate_id,candidate_name,ballot_party,votes,winner\n"
SENATE_FEED = build_national_response(
    "US Senate",
    tx=build_nominees(470, 510),
    ga=build_nominees(400, 300),
    ia=build_nominees(100, 200),
    ks=build_nominees(900, 1000),
    ne=build_nominees(480, 490, called=""),
    me=build_nominees(0, 900),
)
DECIDED_RACES_QUERY = (
    "SELECT state, is_provisional, is_settled FROM core.races WHERE is_decided ORDER BY state"
)
NATIONAL_VOTE_QUERY = (
    "SELECT is_decided, is_provisional, margin FROM core.races WHERE state = 'US' AND cycle = 2026"
)


def fetch_invalid_reasons(builder):
    """Return the reason for each invalid vote count, by state."""
    query = """
        SELECT race_id[-2:], invalid_reason FROM staging.validated_vote_counts
        WHERE invalid_reason IS NOT NULL
    """
    return dict(builder.query(query).rows())


def format_race_rows(race_prefix, *row_suffixes):
    return "".join(f"{race_prefix},{suffix}\n" for suffix in row_suffixes)


@pytest.fixture(scope="module")
def early_results(build_results):
    return build_results("2026-11-04", feed=SENATE_FEED)


def test_early_count_decides_race_only_near_expected_turnout(early_results):
    assert early_results.query(DECIDED_RACES_QUERY).rows() == [("TX", True, False)]


def test_invalid_early_counts_have_reasons(early_results):
    assert fetch_invalid_reasons(early_results) == {
        "GA": "too few votes so far, in an early count",
        "IA": "too few votes for the turnout",
        "KS": "too many votes for the turnout",
        "NE": "the race has not been called for its leader",
        "ME": "a nominee has no votes",
    }


def test_invalid_count_supplies_nominees_without_figures(early_results):
    query = "SELECT matchup, dem_candidate, margin, total_votes FROM core.races WHERE race_id = ?"
    assert early_results.query(query, ["2026-senate-IA"]).rows() == [
        ("dem_rep", "Democrat Alpha", None, None)
    ]


@pytest.mark.parametrize(("today", "is_settled"), [("2026-12-02", False), ("2026-12-03", True)])
def test_plausible_late_count_is_settled_after_30_days(build_results, today, is_settled):
    builder = build_results(today, feed=SENATE_FEED)
    assert builder.query(DECIDED_RACES_QUERY).rows() == [("GA", True, is_settled), ("TX", True, is_settled)]


def test_stale_count_is_never_settled(build_results):
    builder = build_results(
        feed=wrap_response("2026-11-05", build_national_response("US Senate", tx=build_nominees(470, 510))),
        added=build_national_response("US Senate", ga=build_nominees(510, 470))
        | {"last_updated": "2026-11-05T01:00:00Z"},
        added_later=build_national_response("US Senate", ia=build_nominees(470, 510))
        | {"last_updated": "2026-12-05T01:00:00Z"},
    )
    assert builder.query(DECIDED_RACES_QUERY).rows() == [
        ("GA", True, False),
        ("IA", True, True),
        ("TX", True, False),
    ]


def test_early_bounds_scale_with_turnout_in_other_races(build_results):
    high_turnout_states = ["al", "ar", "co", "de", "ga", "ia", "id", "il", "ks", "ky"]
    high_turnout_races = {state: build_nominees(600, 700) for state in high_turnout_states}
    feed = build_national_response("US Senate", tx=build_nominees(450, 500), **high_turnout_races)
    assert list(fetch_invalid_reasons(build_results("2026-11-04", feed=feed))) == ["TX"]


@pytest.fixture(scope="module")
def certified_results(build_results):
    """Return tables with a feed and certified counts: valid in TX, implausible in IA, with a runoff in GA."""
    certified_votes = {"TX": (480, 500), "IA": (48, 50), "GA": (700, 600)}
    mit_results = MIT_HEADER + "".join(
        f"2026,{state},US SENATE,,GEN,ALPHA,DEMOCRAT,{dem_votes},9\n"
        f"2026,{state},US SENATE,,GEN,BETA,REPUBLICAN,{rep_votes},9\n"
        for state, (dem_votes, rep_votes) in certified_votes.items()
    )
    georgia_candidates = [entry | {"advanced": True} for entry in build_nominees(490, 480, called="")]
    georgia_candidates.append(build_candidate("Gamma", "L", 30))
    feed = [
        build_national_response(
            "US Senate", tx=build_nominees(470, 510), ia=build_nominees(470, 510), ga=georgia_candidates
        ),
        build_state_response("Georgia US Senate", "GA", "2026-12-01", build_nominees(300, 320)),
    ]
    return build_results(added=feed, mit=mit_results)


def test_certified_count_is_preferred_unless_invalid(certified_results):
    query = "SELECT race_id[13:], source, is_provisional FROM core.races WHERE is_decided"
    assert certified_results.query(query).rows() == [
        ("GA", "added", True),
        ("GA-runoff", "added", True),
        ("IA", "added", True),
        ("TX", "mit", False),
    ]


def test_runoff_winner_has_won_in_both_rounds(certified_results):
    query = "SELECT race_id[13:], place FROM core.candidates WHERE has_won AND race_id LIKE '%GA%'"
    assert certified_results.query(query).rows() == [("GA", 2), ("GA-runoff", 1)]


def test_runoff_votes_do_not_decide_first_round(build_results):
    runoff = build_state_response("Georgia US Senate", "GA", "2026-12-01", build_nominees(400, 420))
    builder = build_results(feed=[build_national_response("US Senate", ga=build_nominees(400, 420)), runoff])
    query = "SELECT race_id FROM core.races WHERE is_decided"
    assert builder.query(query).rows() == [("2026-senate-GA-runoff",)]


@pytest.fixture(scope="module")
def added_results(build_results):
    """Return tables with typed results, invalid in TX and WA, and an implausible count in MIT's layout."""
    typed_results = (
        TYPED_HEADER
        + format_race_rows("2026,senate,TX,,,", "Alpha,D,47,", "Beta,R,51,")
        + format_race_rows("2026,governor,WA,,,", "Alpha,D,,47", "Beta,R,,51")
        + format_race_rows("2026,senate,GA,,runoff,2026-12-01", "Alpha,D,150,", "Beta,R,160,")
        + format_race_rows("2026,senate,AL,,,", "Beta,R,450,")
    )
    mit_results = MIT_HEADER + format_race_rows(
        "2026,IA,US SENATE,,GEN", "ALPHA,DEMOCRAT,48,99", "BETA,REPUBLICAN,51,99"
    )
    return build_results(added=typed_results, added_mit=mit_results)


def test_invalid_count_raises_alert_only_in_typed_layout(added_results):
    query = "SELECT record FROM staging.result_lines WHERE is_refusal AND line % 2 = 0 ORDER BY line"
    assert added_results.query(query).rows() == [
        ("2026-senate-TX, Alpha, 98 votes in all, where 550 to 1,680 are plausible",),
        ("2026-governor-WA, Alpha",),
    ]


def test_invalid_added_counts_neither_decide_nor_create_races(added_results):
    query = "SELECT race_id[6:] FROM core.races WHERE is_decided OR state = 'WA' AND cycle = 2026"
    assert added_results.query(query).rows() == [("senate-AL",), ("senate-GA-runoff",)]


def test_known_wrong_count_is_corrected_without_turnout(build_results):
    wrong_results = FTE_HEADER + format_race_rows(
        "2006,U.S. Senate,WV", "1,1,Alpha,DEM,159154,true", "2,2,Beta,REP,47408,false"
    )
    builder = build_results(built_in_names=("corrections",), fte=wrong_results)
    query = "SELECT margin, total_votes, source FROM core.races WHERE race_id = '2006-senate-WV'"
    assert builder.query(query).rows() == [(30.7, 459_884, "corrections")]


@pytest.fixture
def house_districts():
    """Return civicAPI's candidates for all 435 districts. One is unopposed and has no votes."""
    elections = pl.DataFrame({"state": states.CODES}).with_columns(cycle=2026)
    seat_counts = elections.select("state", seat_count=seats.count_house_seats())
    districts = {
        f"{state.lower()}_{district}": build_nominees(600 // seat_count, 400 // seat_count)
        for state, seat_count in seat_counts.rows()
        for district in range(1, seat_count + 1)
    }
    districts["fl_20"] = [build_candidate("Democrat Alpha", "Democratic")]
    return districts


def test_national_house_vote_sums_all_districts(build_results, house_districts):
    builder = build_results(feed=build_national_response("US House", **house_districts))
    assert builder.query(NATIONAL_VOTE_QUERY).rows() == [(True, True, approx(20, abs=1))]


def test_national_house_vote_is_undecided_while_one_district_is(build_results, house_districts):
    house_districts["ca_13"] = build_nominees(9, 8, called="")
    builder = build_results(feed=build_national_response("US House", **house_districts))
    assert builder.query(NATIONAL_VOTE_QUERY).rows() == [(False, False, None)]


def test_person_id_links_sources_and_separates_relatives(build_results):
    fte_results = FTE_HEADER + (
        "2008,U.S. Senate,NH,1,1,John E. Family,REP,5,true\n"
        "2020,Governor,NH,2,2,Chris Family,REP,5,true\n"
        "2020,U.S. Senate,AK,3,3,Dan Namesake,REP,5,true\n"
        "2020,U.S. Senate,RI,4,4,Jack Nickname,DEM,5,true"
    )
    nominees = build_national_response(
        "US Senate",
        nh=[build_candidate("John Family", "Republican"), build_candidate("Rory Family", "Democratic")],
        ak=[
            build_candidate("Daniel J. Namesake", "Republican"),
            build_candidate("Dan Namesake", "Republican"),
        ],
        ri=[build_candidate("John F. Nickname", "Democratic")],
    )
    typed_results = TYPED_HEADER + (
        "2022,governor,NH,,,,Christopher T. Family,R,,99\n2024,house,NH,1,,,Rory B. Family,D,,99"
    )
    builder = build_results(fte=fte_results, feed=nominees, added=typed_results)
    query = "SELECT list(candidate ORDER BY race_id) FROM core.candidates GROUP BY person_id ORDER BY 1"
    assert builder.query(query).to_series().to_list() == [
        ["Chris Family", "Christopher T. Family"],
        ["Dan Namesake", "Dan Namesake"],
        ["Daniel J. Namesake"],
        ["Jack Nickname", "John F. Nickname"],
        ["John E. Family", "John Family"],
        ["Rory B. Family", "Rory Family"],
    ]
