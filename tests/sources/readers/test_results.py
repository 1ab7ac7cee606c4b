"""Reading results that a user entered."""

import pytest

from pollhouse.errors import InputError

FULL_HEADER = "cycle,office,state,district,special,stage,election_date,candidate,party,votes,pct"
TEXAS_HEADER = "cycle,office,state,candidate,party,votes,pct"
TALLY_LABELS = (
    "Total",
    "TOTAL VOTES CAST",
    "Grand total:",
    "Ballots Cast",
    "Continuing Ballots",
    "Turnout",
    "Registered voters",
    "Margin of victory",
    "Majority",
    "Exhausted Ballots",
    "Over Votes",
    "Blank/Void",
)


def build_results(*candidates, race="2026,senate,TX,,,,", header=FULL_HEADER):
    lines = [f"{race},{candidate}" for candidate in candidates]
    return "\n".join([header, *lines])


def build_texas_results(*candidates, header=TEXAS_HEADER):
    return build_results(*candidates, race="2026,senate,TX", header=header)


def test_read_results_rejects_totals_and_ballot_counts(parse_lines):
    candidates = ["Democrat Ballot,DEM,470,", "Sum Republican,REP,510,", "Write-in votes,,20,"]
    tallies = [f"{label},OTHER,1020," for label in TALLY_LABELS]
    text = build_texas_results(*candidates, *tallies, ",Total,1000,", "Insgesamt,,1000,")
    result = parse_lines("results", text, "Total,,,,,1000,", TEXAS_HEADER)
    rows = result.tables["raw.results"]
    assert rows.select("votes", "is_candidate").rows() == [(470, True), (510, True), (20, False)]
    assert result.rejected_rows.height == len(TALLY_LABELS) + 4


def test_read_results_records_reason_of_each_rejected_line(parse_lines):
    result = parse_lines(
        "results",
        FULL_HEADER,
        "2026,senate,TX,,,primary,,Democrat A,D,5,",
        "2026,governor,Guam,,,,,Democrat A,D,5,",
        "2026,house,TX,,,,,Democrat A,D,5,",
        "2026,senate,TX,,,,,Blank ballots,,5,",
        "2026,senate,TX,,,,,Democrat A,D,5,",
        "2026,senate,TX,,,,,Democrat A,D,5,",
    )
    assert result.tables["raw.results"]["line"].to_list() == [6]
    assert result.rejected_rows.select("line", "reason").rows() == [
        (2, "primary or caucus"),
        (3, "outside the 50 states and DC"),
        (4, "House race in a state, with no district"),
        (5, "blank or void ballots"),
        (7, "duplicate of an earlier line"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (build_results("Democrat A,D,,0.48", "Republican B,R,,0.5"), "line 2.*48 rather than 0.48"),
        (build_results("Democrat A,D,,58", "Republican B,R,,50"), "add up to 100"),
        (build_results("Democrat A,D,,48", "Republican B,R,,"), "line 3: pct is blank.*leave them all blank"),
        (
            build_results("Independent C,I,,", "Republican B,R,900,"),
            "line 2: votes is blank.*leave them all blank",
        ),
        (build_results("Democrat A,D,,48", "Republican B,R,900,"), "votes for everyone"),
        (build_results("Alpha,D,,48", "Alpha,R,,50"), "differs from the opponent's"),
        (build_results("Democrat A,D,,52"), "runner-up"),
        (build_results("Democrat A,D,10,", "Democrat A,D,20,"), "line 3.*one row per candidate"),
        (build_results("Democrat A,,10,", "Republican B,R,20,"), "line 2: party is blank"),
        (build_results(",D,10,", "Republican B,R,20,"), "line 2: candidate is blank"),
        (build_results("Democrat A,D,-1,"), "votes is '-1'"),
        (build_results("Democrat A,D,1,", race="2026,senate,GA,,,runoff,"), "election_date is blank"),
        (build_results("Democrat A,D,1,", race="2026,senate,TX,,,,2016-11-08"), "year of the cycle"),
        (build_results("Democrat A,D,1,", race="2026,senate,TX,,,,2026-03-11"), "day and month"),
        (build_results("Democrat A,D,1,", race="2026,senate,Texs,,,,"), "state is 'Texs'"),
        (build_results("Democrat A,D,1,", race="2026,senate,,,,,"), "state is blank"),
        (build_results("Democrat A,D,1,", race="2026,sheriff,TX,,,,"), "office is 'sheriff'"),
        ("cycle,office,state,candidate,party\n2026,senate,TX,Democrat A,D", "no column votes"),
    ],
)
def test_read_results_raises_for_invalid_row(parse_lines, text, message):
    with pytest.raises(InputError, match=f"file_1.csv.*{message}"):
        parse_lines("results", text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (build_texas_results("Alpha,D,,4.87", "Beta,R,,50.4"), "add up to about 100"),
        (build_texas_results("Alpha,D,,1.5", "Beta,R,,85"), "add up to about 100"),
        (
            build_texas_results("Alpha,D,,0.487", "Beta,R,,50.4"),
            "line 2: pct is '0.487'.*48 rather than 0.48",
        ),
        (build_texas_results("Alpha,D,0,", "Beta,R,510,"), "line 2: votes is '0'.*more than 0 for a nominee"),
        (build_texas_results("Alpha,D,47.1,4700000", "Beta,R,50.8,5100000"), "looks like a count"),
        (build_texas_results("Alpha,D,470,51", "Beta,R,510,47"), "agrees with the votes"),
        (
            build_texas_results("Alpha,D,,48", "Beta,R,,50").replace("2026", "2062"),
            "an election that has been held",
        ),
        (
            build_texas_results("Alpha,D,3,,North", "Alpha,D,3,,South", header=f"{TEXAS_HEADER},county"),
            "differ in county",
        ),
    ],
)
def test_read_results_raises_for_implausible_votes_or_shares(parse_lines, text, message):
    with pytest.raises(InputError, match=f"file_1.csv.*{message}"):
        parse_lines("results", text)


def test_read_results_accepts_nominees_of_future_election(parse_lines):
    text = build_texas_results("Alpha,D,,", "Beta,R,0,").replace("2026", "2062")
    rows = parse_lines("results", text).tables["raw.results"]
    assert rows["is_decided"].to_list() == [False, False]
