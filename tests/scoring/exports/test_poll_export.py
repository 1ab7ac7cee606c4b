from datetime import date

import polars as pl
import pytest

from pollhouse.errors import InputError, UnmatchedError
from pollhouse.scoring.exports.poll_export import get_history_years
from tests.factories.polls import build_2016_poll, build_2018_poll, build_export


def test_select_headers_recognises_vendor_names_without_mapping():
    poll = build_2016_poll(200).with_columns(age=0, race=pl.lit(None))
    headers = build_export(poll).select_headers(2016)
    assert (headers["age"], headers["race"], headers["weight"]) == ("file_age", "racer", "rvweight")
    assert (headers["file_voted_midterm"], headers["file_voted_presidential"]) == ("file_vt14", "file_vt12")


def test_unused_headers_lists_unrecognised_columns():
    assert build_export(build_2018_poll(200)).unused_headers == ["region", "response", "final_weight"]


def test_interview_date_parses_timestamps():
    assert build_export(build_2018_poll(200)).interview_date == date(2018, 10, 8)


@pytest.mark.parametrize("header", ["Date", "Interview Date", "RecordedDate"])
def test_interview_date_recognises_common_headers(header):
    table = {"intent": ["definitely", "no"], header: ["10/8/2018", "10/8/2018"]}
    assert build_export(table).interview_date == date(2018, 10, 8)


@pytest.mark.parametrize("cell", [None, "Monday"])
def test_interview_date_is_none_without_valid_dates(cell):
    assert build_export({"intent": ["no"], "date": [cell]}).interview_date is None


@pytest.mark.parametrize(
    ("cycle", "expected_years"),
    [(2016, (2014, 2012)), (2018, (2014, 2016)), (2025, (2022, 2024)), (2027, (2026, 2024))],
)
def test_get_history_years_returns_last_election_of_each_kind(cycle, expected_years):
    assert tuple(get_history_years(cycle).values()) == expected_years


@pytest.mark.parametrize("column", ["voted_last", "file_voted_presidential", "turnout_score", "registered"])
def test_read_respondents_rejects_outcome_mapped_to_predictor(column):
    export = build_export(build_2016_poll(50), columns={column: "file_vt16"})
    with pytest.raises(InputError, match="file_vt16 records turnout in 2016"):
        export.read_respondents(2016)


@pytest.mark.parametrize(
    ("cells", "expected_voted"),
    [(["Y", None, "Absentee"], [True, False, True]), ([1, None, 0], [True, None, False])],
)
def test_blank_vote_history_is_false_if_only_voters_are_marked(cells, expected_voted):
    respondents = build_export({"intent": ["no"] * 3, "General 2024": cells}).read_respondents(2026)
    assert respondents["file_voted_presidential"].to_list() == expected_voted


def test_read_respondents_rejects_invalid_vote_history():
    export = build_export({"intent": ["no"] * 2, "General 2024": ["Y", "perhaps"]})
    with pytest.raises(UnmatchedError, match=r"General 2024, row 2.*'perhaps'"):
        export.read_respondents(2026)


def test_read_respondents_restores_scale_from_unit_interval():
    respondents = build_export(build_2018_poll(200)).read_respondents(2018)
    assert set(respondents["intent_scale"]) <= set(map(str, range(1, 11)))


@pytest.mark.parametrize(
    ("cells", "expected_intents"),
    [
        ([10, 10, 0, 7], ["10", "10", "0", "7"]),
        (["10 - Certain", "Ten (definitely)", "Not sure", "01"], ["10", "10", "undecided", "1"]),
        (["Definitely will vote", "5", "6", "7", "8", "9"], ["definitely", "5", "6", "7", "8", "9"]),
        (["Already voted by mail", "50-50", "[VOL] Refused"], ["already_voted", "even_chance", None]),
    ],
)
def test_read_respondents_parses_intent_scales(cells, expected_intents):
    assert build_export({"intent": cells}).read_respondents(2026)["intent"].to_list() == expected_intents


def test_read_respondents_overrides_race_with_hispanic_origin():
    export = build_export({"intent": "no", "race": ["White", "White", None], "hisp": ["Yes", "No", "Yes"]})
    assert export.read_respondents(2026)["race"].to_list() == ["hispanic", "white", "hispanic"]


@pytest.mark.parametrize("codes", [[1, 2, 3, 4], [1, 1, 1, 5, 10], ["definitely", "2", "3", "9"]])
def test_parse_export_rejects_intent_codes_and_reversed_scales(codes):
    with pytest.raises(UnmatchedError, match="intent is '"):
        build_export({"intent": codes})


def test_has_ces_wording_is_false_for_other_wording_despite_mapping():
    export = build_export({"intent": ["Very likely", "No"]}, values={"intent": {"Very likely": "probably"}})
    assert not export.has_ces_wording


def test_has_ces_wording_is_true_for_codes_mapped_to_ces_answers():
    assert build_export({"intent": [1, 2]}, values={"intent": {"1": "probably", "2": "no"}}).has_ces_wording


def test_parse_export_reports_invalid_inferred_columns_as_notes():
    export = build_export(
        {"intent": "no", "educ": ["HS"] * 39 + ["Other"], "scale": [3, 4] * 20, "turnout_score": 6}
    )
    assert export.read_respondents(2026).columns == ["intent", "education"]
    education_note, scale_note, score_note = export.notes
    assert "count as blank" in education_note
    assert scale_note.startswith("scale was not used")
    assert score_note.startswith("turnout_score was not used")
