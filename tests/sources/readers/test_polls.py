"""Reading one file of polls: rows that are not polls, impossible values, and a poll's metadata."""

import pytest

from pollhouse.errors import InputError

WIDE_HEADER = "cycle,office,state,pollster,start_date,end_date,sample_size,dem,rep,undecided"
LONG_HEADER = "cycle,office,state,pollster,start_date,end_date,sample_size,candidate,party,pct"
TEXAS = "2026,senate,TX"
DATES = "2026-10-14,2026-10-18"
VALID_POLL = f"{TEXAS},Pollster A,{DATES},800,46,48,6"


def build_polls(*answers, poll="2026,senate,TX,Acme,2026-10-20,2026-10-22,800"):
    lines = [f"{poll},{answer}" for answer in answers]
    return "\n".join([LONG_HEADER, *lines])


def select_distinct(result, *columns):
    return result.tables["raw.poll_answers"].select(columns).unique(maintain_order=True).rows()


@pytest.mark.parametrize(
    "line",
    [
        f"{TEXAS},RCP Average,{DATES},,45,48,",
        f"{TEXAS},270toWin[3],{DATES},,45,48,",
        f"{TEXAS},Newspaper B polling average,{DATES},,45,48,",
        f"{TEXAS},Final Results,--,--,9000000,45,53,",
        f"{TEXAS},2020 election result,,,,44,53,",
        f"{TEXAS},Total,,,1400,90,96,",
        "Average,,,,,,700,45,48,",
        "Source: a web page,,,,,,,,,",
        ",".join(["Primary held"] * 10),
        WIDE_HEADER,
    ],
)
def test_read_polls_rejects_row_that_is_not_a_poll(parse_lines, line):
    result = parse_lines("polls", WIDE_HEADER, VALID_POLL, line)
    assert select_distinct(result, "line") == [(2,)]
    assert result.rejected_rows["line"].to_list() == [3]


@pytest.mark.parametrize("name", ["Total Research", "Split Ticket", "Decision Forecasting", "Meaney Polls"])
def test_read_polls_keeps_pollster_whose_name_resembles_an_average(parse_lines, name):
    result = parse_lines("polls", WIDE_HEADER, VALID_POLL.replace("Pollster A", name))
    assert select_distinct(result, "pollster") == [(name,)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (f"{DATES},800,0.48,47,5", "dem is '0.48'.*48 rather than 0.48"),
        (f"{DATES},800,48,0.47,", "rep is '0.47'"),
        (f"{DATES},800,46,48,0.06", "undecided is '0.06'"),
        (f"{DATES},800,4.6,48,6", "dem is '4.6'.*decimal point"),
        (f"{DATES},800,64,48,6", "add up to 100"),
        (f"{DATES},3.5,46,48,6", "sample_size is '3.5'"),
        (f"{DATES},9000000,46,48,6", "sample_size is '9000000'"),
        ("2006-10-17,2026-10-21,800,46,48,6", "start_date is"),
        ("2025-10-17,2026-10-21,800,46,48,6", "start_date is"),
        ("2026-10-17,2025-10-21,800,46,48,6", "end_date is"),
        ("2026-10-17,2062-10-21,800,46,48,6", "end_date is"),
        (",2016-10-21,800,46,48,6", "end_date is"),
    ],
)
def test_read_polls_raises_for_impossible_value_in_wide_file(parse_lines, values, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        parse_lines("polls", WIDE_HEADER, VALID_POLL, f"{TEXAS},Pollster B,{values}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (build_polls("Democrat A,D,0.48", "Republican B,R,0.45"), "48 rather than 0.48"),
        (build_polls("Democrat A,D,48", "Democrat C,D,44", "Republican B,R,45"), "question_id"),
        (build_polls("Democrat A,D,148"), "pct is '148'"),
        (build_polls("Democrat A,,48"), "party is blank"),
        (
            build_polls("Democrat A,D,48", poll="2026,senate,TX,Acme,2026-10-23,2026-10-22,800"),
            "no later than",
        ),
        (build_polls("Democrat A,D,48", poll="2026,senate,TX,Acme,10/1/2026,10/3/2026,800"), "either way"),
        (build_polls("Democrat A,D,48", poll="2026,senate,TX,Acme,2026-10-20,,800"), "end_date is blank"),
        (
            build_polls("Democrat A,D,48", poll="2026,senate,TX,,2026-10-20,2026-10-22,800"),
            "pollster is blank",
        ),
        (
            "cycle,office,state,candidate,party,pct\n2026,senate,TX,Democrat A,D,48",
            "no column pollster or end_date",
        ),
    ],
)
def test_read_polls_raises_for_invalid_long_file(parse_lines, text, message):
    with pytest.raises(InputError, match=f"file_1.csv.*{message}"):
        parse_lines("polls", text)


def test_read_polls_raises_for_future_end_date(parse_lines):
    with pytest.raises(InputError, match="a date that is not in the future"):
        parse_lines("polls", WIDE_HEADER, "2096,president,TX,Pollster A,,2096-10-18,800,46,48,6")


def test_read_polls_keeps_share_below_one_if_total_is_valid(parse_lines):
    result = parse_lines("polls", WIDE_HEADER, f"{TEXAS},A,{DATES},800,50,49.5,0.5")
    assert select_distinct(result, "pct") == [(50,), (49.5,), (0.5,)]


def test_read_polls_rejects_question_with_total_below_50(parse_lines):
    result = parse_lines("polls", WIDE_HEADER, VALID_POLL, f"{TEXAS},B,{DATES},800,20,22,")
    assert select_distinct(result, "line") == [(2,)]
    assert result.rejected_rows["reason"].item().startswith("shares add up to less than 50")


@pytest.mark.parametrize("second_version", [VALID_POLL, VALID_POLL.replace("800,46,48", "400,52,42")])
def test_read_polls_raises_if_versions_differ_in_unread_column(parse_lines, second_version):
    header = f"{WIDE_HEADER},Screen,Remark"
    with pytest.raises(InputError, match=r"lines 2 and 3: .* differ in Screen, and"):
        parse_lines("polls", header, f"{VALID_POLL},tight,none", f"{second_version},loose,none")


def test_read_polls_allows_unread_column_to_differ_between_polls(parse_lines):
    other_poll = VALID_POLL.replace("Pollster A", "Pollster B")
    result = parse_lines("polls", f"{WIDE_HEADER},Screen", f"{VALID_POLL},tight", f"{other_poll},loose")
    assert result.unread_columns == ("Screen",)


def test_read_polls_allows_unread_column_to_differ_between_answers(parse_lines):
    poll = f"{TEXAS},Pollster A,2026-10-18"
    result = parse_lines(
        "polls",
        "cycle,office,state,pollster,end_date,candidate,party,pct,incumbent",
        f"{poll},Democrat A,D,46,no",
        f"{poll},Republican B,R,48,yes",
        f"{poll},Total,,94,",
    )
    assert select_distinct(result, "pct") == [(46,), (48,)]


def test_read_polls_parses_sponsor_mode_and_url(parse_lines):
    result = parse_lines(
        "polls",
        f"{WIDE_HEADER},Sponsor,Internal,Mode,Link",
        f"{TEXAS},Pollster A (R)[4],{DATES},800 (LV),46,48,6,Republican B,yes,IVR,https://example.org/a",
    )
    expected_values = {
        "pollster": "Pollster A",
        "partisan": "republican",
        "sample_size": 800,
        "population": "lv",
        "sponsors": "Republican B",
        "is_internal": True,
        "mode": "automated_phone",
        "url": "https://example.org/a",
    }
    assert select_distinct(result, *expected_values) == [tuple(expected_values.values())]


@pytest.mark.parametrize("label", ["yes", "Republcan"])
def test_read_polls_raises_for_ambiguous_partisan_value(parse_lines, label):
    with pytest.raises(InputError, match=f"partisan is '{label}'"):
        parse_lines("polls", f"{WIDE_HEADER},partisan", f"{VALID_POLL},{label}")


@pytest.mark.parametrize("name", ["Pen\u0303a A", "Pe\u00f1a\u00a0A", '"Pe\u00f1a\nA"', "Pe\u00f1a  A\0"])
def test_read_polls_normalizes_accents_and_whitespace_in_names(parse_lines, name):
    header = "cycle,office,state,end_date,sample_size,population,start_date,dem,rep,pollster,dem_candidate"
    result = parse_lines("polls", header, f"2026,senate,TX,2026-10-22,800,lv,,46,48,{name},{name}")
    rows = result.tables["raw.poll_answers"].filter(party="democrat")
    assert rows.select("pollster", "candidate").rows() == [("Pe\u00f1a A", "Pe\u00f1a A")]
