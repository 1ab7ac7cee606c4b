import pytest

from pollhouse.errors import InputError
from pollhouse.sources.reading import parse_file

USER_HEADER = "cycle,state,vep_turnout_pct"
LAB_HEADER = "YEAR,STATE,VOTE_FOR_HIGHEST_OFFICE,VEP,VEP_TURNOUT_RATE"


def test_read_turnout_ignores_urls_footnotes_and_totals(parse_lines):
    result = parse_lines(
        "turnout",
        "YEAR,STATE,TOTAL_BALLOTS_COUNTED,VOTE_FOR_HIGHEST_OFFICE,VEP,VEP_TURNOUT_RATE",
        "2020,Alabama*,2325000,https://example.org/canvass.pdf,3782861,61.46%",
        "2020,Alaska,300,see the canvass,500,60%",
        "2020,Arizona,300,https://example.org,600,",
        "2020,Arkansas,,https://example.org,600,",
        "2020,Total,2325600,,,61%",
        "* An estimate,,,,,",
    )
    rows = result.tables["raw.turnout"].select("state", "vep_turnout_pct", "eligible_voters")
    assert rows.rows() == [("AL", 61.46, 3782861), ("AK", 60, 500), ("AZ", 50, 600)]
    assert result.rejected_rows["line"].to_list() == [5, 6, 7]


def test_read_turnout_falls_back_to_votes_for_highest_office(parse_lines):
    result = parse_lines(
        "turnout", LAB_HEADER, '1980,Texas,"4,541,636",9572302,', "2022,United States,,9,45.91%"
    )
    assert result.tables["raw.turnout"].drop("line").rows() == [
        (1980, "TX", 47.45, "highest_office", 9572302),
        (2022, "US", 45.91, "total_ballots", 9),
    ]


def test_read_turnout_rejects_row_without_rate_or_counts(parse_lines):
    result = parse_lines("turnout", LAB_HEADER, "2022,Ohio,,9,45.91%", "1982,Louisiana,,2982546,")
    assert result.tables["raw.turnout"]["state"].to_list() == ["OH"]
    assert result.rejected_rows.rows() == [(3, "no turnout figure", "1982, Louisiana")]


@pytest.mark.parametrize(
    ("file_name", "options"), [("file.csv", {"cycle": 2026}), ("Turnout_2026G_v1.csv", {})]
)
def test_read_turnout_takes_cycle_from_option_or_file_name(tmp_path, file_name, options):
    path = tmp_path / file_name
    path.write_text("STATE,,VEP_TURNOUT_RATE\nOhio,a note,48%")
    assert parse_file("turnout", path, options).tables["raw.turnout"]["cycle"].to_list() == [2026]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("state,vep_turnout_pct\nOH,60", "no column cycle"),
        (f"{USER_HEADER}\n2026,OH,0.48", "not a fraction"),
        (f"{USER_HEADER}\n2026,OH,48\n2026,Ohio,49", "line 3: .*one row for each"),
        (f"{USER_HEADER},county\n2062,OH,48,", "an election that has been held"),
        (f"{USER_HEADER},county\n2022,OH,4.85,", "from 10 to 95"),
        (f"{USER_HEADER},county\n2022,OH,48,North\n2022,OH,48,South", "differ in county"),
    ],
)
def test_read_turnout_raises_for_invalid_file(parse_lines, text, message):
    with pytest.raises(InputError, match=f"file_1.csv.*{message}"):
        parse_lines("turnout", text)
