"""Identification of a row's race, in files of polls and of results."""

import polars as pl
import pytest

from pollhouse.errors import InputError
from pollhouse.sources.reading import parse_file

RACE_HEADER = "cycle,office,state,district,seat_number,seat_name,special,stage,election_date"


def build_race_text(race, parties=("DEM", "REP")):
    """Return a file that is valid as polls and as results. The poll ends before its cycle and today."""
    end_year = min(int(race[:4]) - 1, 2026)
    lines = [
        f'{race},Candidate {index},"{party}",50,Acme,{end_year}-01-20' for index, party in enumerate(parties)
    ]
    return "\n".join([f"{RACE_HEADER},candidate,party,pct,pollster,end_date", *lines])


@pytest.mark.parametrize(
    ("race", "expected_race_id", "is_all_party"),
    [
        ("2026,house,TX,,18,,,special runoff,2026-01-31", "2025-house-TX-18-special-runoff", False),
        ("2026,house,GA,,14,,,special runoff,2026-04-07", "2026-house-GA-14-special-runoff", False),
        ("2026,house,GA,,14,,,runoff,2026-04-07", "2026-house-GA-14-special-runoff", False),
        (
            "2026,house,FL,,5,Sixth Congressional District,,special,2025-04-01",
            "2025-house-FL-6-special",
            False,
        ),
        ("2026,house,CA,,,Forty-eighth Congressional District,,,", "2026-house-CA-48", False),
        ("2026,house,OH,,,District 6,,,", "2026-house-OH-6", False),
        ("2026,house,OH,,,13th Congressional District,,,", "2026-house-OH-13", False),
        ("2026,house,OH,,4,Open seat,,,", "2026-house-OH-4", False),
        ("2026,house,CO,,8,Eighth Congressional Disitrct,,,", "2026-house-CO-8", False),
        ("2026,house,LA,,5,,,primary,2026-11-03", "2026-house-LA-5", True),
        ("2026,house,LA,5,,,,general,", "2026-house-LA-5", True),
        ("2026,senate,LA,,,,,general,", "2026-senate-LA", False),
        ("2027,governor,Louisiana,,,,,primary,2027-10-09", "2027-governor-LA", True),
        ("2026,governor,VA,,,,,general,2025-11-04", "2025-governor-VA", False),
        ("2021,senate,GA,,,,,runoff,2021-01-05", "2020-senate-GA-runoff", False),
        ("2016,governor,OR,,,,,,", "2016-governor-OR-special", False),
        ("2026,senate,PA,,,,yes,,", "2026-senate-PA-special", False),
        ("2028,senate,TX,,,,,,", "2028-senate-TX-special", False),
        ("2020,house,MT,,,,,,", "2020-house-MT-1", False),
        ("2022,house,NY,27,,,yes,,2022-08-23", "2022-house-NY-27-special", False),
        ("2032,house,TX,41,,,,,", "2032-house-TX-41", False),
    ],
)
def test_poll_gets_race_id_from_race_columns(write_csv, race, expected_race_id, is_all_party):
    rows = parse_file("polls", write_csv(build_race_text(race))).tables["raw.poll_answers"]
    assert rows.select("race_id", "is_all_party").unique().rows() == [(expected_race_id, is_all_party)]


@pytest.mark.parametrize(
    ("race", "expected_race_id", "expected_date"),
    [
        ("2026,Senate,Texas,,,,", "2026-senate-TX", "2026-11-03"),
        ("2026,U.S. Senate,oh,,,,", "2026-senate-OH-special", "2026-11-03"),
        ("2026,senate,OH,,no,,", "2026-senate-OH-special", "2026-11-03"),
        ("2026,senate,GA,,,Runoff,2026-12-01", "2026-senate-GA-runoff", "2026-12-01"),
        ("2025,gov,VA,,,,", "2025-governor-VA", "2025-11-04"),
        ("2026,house,NY,17,,,", "2026-house-NY-17", "2026-11-03"),
        ("2026,house,NY-03,,,,", "2026-house-NY-3", "2026-11-03"),
        ("2026,house,AK,at-large,,,", "2026-house-AK-1", "2026-11-03"),
        ("2026,house,WY,,,,", "2026-house-WY-1", "2026-11-03"),
        ("2025,house,TN,7,,,2025-12-02", "2025-house-TN-7-special", "2025-12-02"),
        ("2026,house,US,,,,", "2026-generic_ballot-US", "2026-11-03"),
        ("2024,president,Maine CD-2,,,,", "2024-president-ME-2", "2024-11-05"),
        ("2024,president,NE,2,,,", "2024-president-NE-2", "2024-11-05"),
        ("2024,president,48,,,,", "2024-president-TX", "2024-11-05"),
        ("2024,president,,,,,", "2024-president-US", "2024-11-05"),
    ],
)
def test_result_gets_race_id_and_date_from_race_columns(write_csv, race, expected_race_id, expected_date):
    header = "cycle,office,state,district,special,stage,election_date,candidate,party,votes,pct"
    path = write_csv(f"{header}\n{race},Democrat A,D,,48\n{race},Republican B,R,,50")
    rows = parse_file("results", path).tables["raw.results"]
    races = rows.select("race_id", pl.col("election_date").cast(pl.String)).unique()
    assert races.rows() == [(expected_race_id, expected_date)]


@pytest.mark.parametrize(
    ("race", "parties", "expected_reason"),
    [
        ("2026,senate,US,,,,,,", ("DEM", "REP"), "Senate or governor, for the nation as a whole"),
        ("2026,house,LA,,5,,,primary,2026-05-16", ("REP", "REP"), "primary or caucus"),
        ("2026,house,TX,,9,,,runoff,2026-05-26", ("REP", "REP"), "primary or caucus"),
        ("2026,senate,LA,,,,,runoff,2026-06-27", ("REP", "REP"), "primary or caucus"),
        ("2026,governor,GA,,,,,runoff,2026-11-03", ("REP", "REP"), "primary or caucus"),
        ("2026,house,CA,,1,,,special primary,2026-06-02", ("DEM", "REP"), "primary or caucus"),
        ("2022,house,MT,,,,,,", ("DEM", "REP"), "House race in a state, with no district"),
    ],
)
def test_uncovered_contest_is_rejected(write_csv, race, parties, expected_reason):
    result = parse_file("polls", write_csv(build_race_text(race, parties)))
    assert result.rejected_rows["reason"].to_list() == [expected_reason] * 2


@pytest.mark.parametrize(
    ("race", "message"),
    [
        ("2026,house,MI,55,,,,,", "district is '55'.*that this state has"),
        ("2022,house,NY,27,,,,,", "district is '27'"),
        ("2026,house,AK,2,,,,,", "district is '2'"),
        ("2026,president,PA,,,,,,", "year of a presidential election"),
        ("2024,president,PA,7,,,,,", "only Maine's and Nebraska's"),
        ("2024,president,ME,3,,,,,", "that this state has"),
        ("2026,senate,PA,,,,,,", "elects this office in this cycle"),
        ("2025,governor,TX,,,,,,", "elects this office in this cycle"),
        ("2026,house,OH,north,,,,,", "a district's number, or AL"),
        ("2026,senate,DC,,,,,,", "DC elects no senator"),
        ("2026,senate,TX,7,,,,,", "no district in a statewide race"),
    ],
)
def test_nonexistent_race_raises(write_csv, race, message):
    with pytest.raises(InputError, match=f"line 2.*{message}"):
        parse_file("results", write_csv(build_race_text(race)))
