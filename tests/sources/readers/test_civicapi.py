"""Reading civicAPI's responses: the race of each contest, and whether it is called."""

import json

import polars as pl
import pytest

from pollhouse.errors import InputError
from pollhouse.sources.catalog import Source
from pollhouse.sources.reading import read_source
from tests.factories.civicapi_responses import (
    build_candidate,
    build_national_response,
    build_nominees,
    build_state_response,
    wrap_response,
)

NOMINEES = build_nominees(5, 4)
UNOPPOSED_WINNER = [build_candidate("Democrat Alpha", "Democratic", winner=True)]
RESPONSES_BY_RACE_ID = {
    "2026-senate-GA": build_national_response("US Senate", ga=NOMINEES),
    "2026-senate-GA-special": build_national_response("US Senate", ga_special=NOMINEES),
    "2026-senate-GA-runoff": build_state_response("Georgia US Senate", "GA", "2026-12-01", NOMINEES),
    "2020-senate-GA-special-runoff": build_state_response(
        "Georgia US Senate Special Runoff", "GA", "2021-01-05", NOMINEES
    ),
    "2026-house-AK-1": build_national_response("House of Representatives", ak_al=NOMINEES),
    "2026-house-CA-22": build_national_response("House of Representatives", ca_22=NOMINEES),
    "2026-house-LA-5": build_state_response("Louisiana US House 5 Primary", "LA", "2026-11-03", NOMINEES),
    "2026-house-LA-5-runoff": build_state_response(
        "Louisiana US House", "LA", "2026-12-12", NOMINEES, district="LA-05"
    ),
    "2026-house-GA-14-special": build_state_response(
        "Georgia's 14th Congressional District", "GA", "2026-03-10", NOMINEES
    ),
    "2025-house-TX-18-special-runoff": build_state_response(
        "Texas US House 18 Runoff", "TX", "2026-01-31", NOMINEES
    ),
    "2026-house-TX-23-special-runoff": build_state_response(
        "Texas US House 23 Runoff", "TX", "2026-12-15", NOMINEES
    ),
    "2025-governor-VA": build_state_response("2025 Virginia Governor", "VA", "2025-11-04", NOMINEES),
    "2019-governor-LA": build_state_response(
        "Louisiana Governor", "LA", "2019-10-12", NOMINEES, election_scope="Primary"
    ),
    "2019-governor-LA-runoff": build_state_response("Louisiana Governor", "LA", "2019-11-16", NOMINEES),
    "2024-president-ME-2": build_national_response("President", "2024-11-05", me_02=NOMINEES),
}


@pytest.fixture(scope="module")
def read_json(tmp_path_factory):
    """Return a function that reads content as the built-in feed, or with kind="results" as a user's file."""
    path = tmp_path_factory.mktemp("civicapi") / "race.json"

    def read_json(content, kind="civicapi", encoding="utf-8"):
        path.write_text(json.dumps(content), encoding)
        return read_source(Source(name="feed", kind=kind, is_added=kind == "results"), path)

    return read_json


@pytest.fixture(scope="module")
def all_contests_result(read_json):
    return read_json(list(RESPONSES_BY_RACE_ID.values()))


@pytest.fixture(scope="module")
def house_result(read_json):
    runoff_candidates = [nominee | {"advanced": True} for nominee in build_nominees(49, 48, called="")]
    response = build_national_response(
        "House of Representatives",
        tx_01=build_nominees(60, 40),
        tx_02=build_nominees(60, 40, called=""),
        tx_03=build_nominees(called="R"),
        tx_04=build_nominees(60, 40, called="R"),
        ak_al=[*build_nominees(49, 48, called="R"), build_candidate("Libertarian Gamma", "Libertarian", 3)],
        ga_01=[*runoff_candidates, build_candidate("Libertarian Gamma", "Libertarian", 3)],
        fl_20=UNOPPOSED_WINNER,
        ma_01=UNOPPOSED_WINNER,
    )
    return read_json(response)


@pytest.fixture(scope="module")
def unknown_parties_result(read_json):
    def build_contest(party):
        return [build_candidate("Alpha", party, 45), build_candidate("Beta", "Republican", 55, winner=True)]

    response = build_national_response(
        "US Senate",
        ky=[*build_nominees(45, 50), build_candidate("Gamma", "Kentucky Party", 5)],
        ne=build_contest("Prairie"),
        ia=build_contest("Demcoratic"),
        ks=build_contest(None),
    )
    return read_json(response)


def aggregate_by_race(result, expression):
    return dict(result.tables["raw.results"].group_by("race_id").agg(expression).rows())


def find_races(result, condition):
    return {race_id for race_id, is_match in aggregate_by_race(result, condition).items() if is_match}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_read_civicapi_accepts_bare_wrapped_and_listed_responses(read_json, encoding):
    response = build_national_response("US Senate", tx=build_nominees(), oh=build_nominees())
    for content in (response, wrap_response("2026-11-01", response), [response]):
        is_decided = aggregate_by_race(read_json(content, "results", encoding), pl.col("is_decided").any())
        assert is_decided == {"2026-senate-TX": False, "2026-senate-OH-special": False}


def test_read_civicapi_gives_each_contest_its_race_id(all_contests_result):
    first_lines = aggregate_by_race(all_contests_result, pl.col("line").min())
    assert sorted(first_lines, key=first_lines.get) == list(RESPONSES_BY_RACE_ID)


def test_read_civicapi_marks_louisiana_first_rounds_as_all_party(all_contests_result):
    race_ids = find_races(all_contests_result, pl.col("is_all_party").any())
    assert race_ids == {"2026-house-LA-5", "2019-governor-LA"}


def test_read_civicapi_rejects_uncovered_ambiguous_and_superseded_contests(read_json):
    two_republicans = [build_candidate(name, "Republican", 5) for name in ("Beta", "Gamma")]
    rejected_contests = [
        ("outside the 50 states and DC", build_national_response("Governor", gu=build_nominees())),
        (
            "office not covered",
            build_state_response("Virginia Lieutenant Governor", "VA", "2025-11-04", build_nominees()),
        ),
        (
            "office not covered",
            build_state_response("Texas State Senate 9", "TX", "2025-11-04", build_nominees()),
        ),
        (
            "primary or caucus",
            build_state_response("Texas US Senate Republican Primary", "TX", "2026-03-03", build_nominees()),
        ),
        (
            "primary or caucus",
            build_state_response("Texas US Senate Runoff", "TX", "2026-05-26", two_republicans),
        ),
        ("not on election day", build_state_response("Iowa US Senate", "IA", "2026-06-02", build_nominees())),
        (
            "later round",
            build_state_response("Maine US Senate", "ME", "2026-11-03", build_nominees(), round=2),
        ),
        ("two contests for one seat", build_national_response("US Senate", ne=build_nominees())),
        (
            "two contests for one seat",
            build_state_response("Nebraska US Senate", "NE", "2026-11-03", two_republicans),
        ),
        (
            "the file has a later count",
            wrap_response("2026-11-04", build_national_response("US Senate", tx=build_nominees(1, 2))),
        ),
    ]
    responses = [response for _, response in rejected_contests]
    latest_response = wrap_response(
        "2026-11-09", build_state_response("Texas US Senate", "TX", "2026-11-03", build_nominees(10, 20))
    )
    result = read_json([*responses, latest_response])
    assert aggregate_by_race(result, pl.col("votes").sum()) == {"2026-senate-TX": 30}
    # Each contest has two rows.
    reasons = result.rejected_rows["reason"][::2]
    for (expected_prefix, _), reason in zip(rejected_contests, reasons, strict=True):
        assert reason.startswith(expected_prefix)


def test_read_civicapi_decides_race_that_is_called_for_its_leader(house_result):
    expected_race_ids = {f"2026-house-{seat}" for seat in ("TX-1", "AK-1", "GA-1", "FL-20")}
    assert find_races(house_result, pl.col("is_decided").all()) == expected_race_ids


def test_read_civicapi_leaves_winner_null_for_runoff_candidates(house_result):
    assert aggregate_by_race(house_result, "is_winner")["2026-house-GA-1"] == [None, None, False]


def test_read_civicapi_leaves_unopposed_race_undecided_before_election(read_json):
    result = read_json(build_national_response("House of Representatives", fl_20=UNOPPOSED_WINNER))
    assert aggregate_by_race(result, pl.col("is_decided").any()) == {"2026-house-FL-20": False}


def sum_candidate_votes(result):
    candidates = result.tables["raw.results"].filter("is_candidate")
    return candidates.group_by("candidate_id", maintain_order=True).agg(pl.sum("votes"))["votes"].to_list()


def test_read_civicapi_merges_rows_of_one_person(read_json):
    duplicate_row = build_candidate("Democrat  Alpha", "Democratic", 500)
    second_ballot_line = build_candidate("Republican Beta", "Conservative", 50)
    result = read_json(
        build_national_response("Governor", ny=[*build_nominees(500, 400), duplicate_row, second_ballot_line])
    )
    assert sum_candidate_votes(result) == [500, 450]


def test_read_civicapi_keeps_alaska_namesakes_separate(read_json):
    namesake = build_candidate("Republican Beta", "Republican", 9)
    result = read_json(build_national_response("Governor", ak=[*build_nominees(4, 50), namesake]))
    assert sum_candidate_votes(result) == [4, 50, 9]


def test_read_civicapi_does_not_list_minor_write_ins(read_json):
    write_ins = [build_candidate(f"Person {index}", "Write-In", 1) for index in range(120)]
    result = read_json(build_national_response("Governor", ny=[*build_nominees(500, 400), *write_ins]))
    assert sum_candidate_votes(result) == [500, 400]


def test_read_civicapi_keeps_unknown_party_but_rejects_misspelled_or_missing_one(unknown_parties_result):
    assert aggregate_by_race(unknown_parties_result, "party") == {
        "2026-senate-KY": ["democrat", "republican", "other"],
        "2026-senate-NE": ["other", "republican"],
    }


def test_read_civicapi_notes_parties_that_may_be_a_nominees(unknown_parties_result):
    assert "Prairie (2026-senate-NE)" in unknown_parties_result.notes[0]
    assert "expected Democrat" in unknown_parties_result.notes[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (build_national_response("US Senate", tx=build_nominees(1, 2)) | {"test_data": True}, "test data"),
        (build_national_response("US Senate"), "no state's or district's candidates"),
        ({"count": 0, "races": []}, "not civicAPI's response to race/ID"),
        (
            build_national_response("US Senate", "2062-11-07", tx=build_nominees(1, 2)),
            "an election that has been held",
        ),
        (
            build_national_response("US Senate", tx=[build_candidate("Alpha", "Democratic", "many")]),
            "votes is 'many'",
        ),
    ],
)
def test_read_civicapi_raises_for_invalid_response(read_json, content, message):
    with pytest.raises(InputError, match=f"race.json.*{message}"):
        read_json(content, "results")


def test_read_civicapi_raises_for_truncated_json(tmp_path):
    path = tmp_path / "race.json"
    path.write_text(json.dumps(build_national_response("US Senate", tx=build_nominees()))[:-9])
    with pytest.raises(InputError, match=r"race.json as civicAPI's JSON"):
        read_source(Source(name="feed", kind="civicapi"), path)
