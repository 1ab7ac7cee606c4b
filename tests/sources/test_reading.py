"""An invalid row rejects its question or race in a built-in source, and fails a source that a user added."""

from unittest.mock import Mock

import pytest

from pollhouse.errors import InputError
from pollhouse.sources import source_file
from pollhouse.sources.catalog import Source
from pollhouse.sources.reading import parse_file, read_source
from tests.factories.election_tables import CsvWriter

POLL_HEADER = "poll_id,question_id,pollster,cycle,office,state,end_date,population,candidate,party,pct"
RESULT_HEADER = "cycle,office,state,candidate,party,votes"
ANSWERS = ("Democrat A,DEM,48", "Republican B,REP,45", "Libertarian C,LIB,3")
PRIMARY_FILE = (
    "cycle,office,state,stage,pollster,end_date,candidate,party,pct\n"
    "2026,senate,TX,primary,Acme,2026-02-20,Democrat A,D,48"
)

with_invalid_answer = pytest.mark.parametrize(
    ("valid_text", "invalid_text", "column"),
    [(",45", ",lots", "pct"), (",GA,", ",Gorgia,", "state"), (",q1,", ",,", "question_id")],
)


def build_poll_lines(question_count):
    return [
        f"p{index},q{index},Acme,2022,senate,GA,2022-10-22,lv,{answer}"
        for index in range(question_count)
        for answer in ANSWERS
    ]


def build_lines_with_two_errors():
    lines = build_poll_lines(40)
    lines[0] = lines[0].replace(",lv,", ",xv,")
    lines[9] = lines[9].replace("2022-10-22", "soon")
    return lines


@pytest.fixture
def read_lines(tmp_path):
    def read_lines(kind, header, lines, is_added=False):
        path = CsvWriter(tmp_path)("\n".join([header, *lines]))
        return read_source(Source(name="feed", kind=kind, is_added=is_added), path)

    return read_lines


@with_invalid_answer
def test_read_source_rejects_only_the_question_of_an_invalid_answer(
    read_lines, valid_text, invalid_text, column
):
    lines = build_poll_lines(4)
    lines[4] = lines[4].replace(valid_text, invalid_text)
    result = read_lines("polls", POLL_HEADER, lines)
    assert set(result.tables["raw.poll_answers"]["question_id"]) == {"q0", "q2", "q3"}
    assert result.rejected_rows["line"].to_list() == [5, 6, 7]
    assert result.rejected_rows["reason"][0] == "another row of its question is invalid"
    assert result.rejected_rows["reason"][1].startswith(f"{column} not understood")
    assert result.notes[0].startswith("3 of 12 rows were rejected")


@with_invalid_answer
def test_read_source_raises_for_invalid_row_of_added_source(read_lines, valid_text, invalid_text, column):
    lines = build_poll_lines(4)
    lines[4] = lines[4].replace(valid_text, invalid_text)
    with pytest.raises(InputError, match=f"line 6: {column} is"):
        read_lines("polls", POLL_HEADER, lines, is_added=True)


@pytest.mark.parametrize(("valid_text", "invalid_text"), [(",45", ",lots"), (",GA,", ",Gorgia,")])
def test_read_source_rejects_the_race_of_an_invalid_result(read_lines, valid_text, invalid_text):
    lines = [f"2022,senate,{state},{answer}0000" for state in ("AZ", "GA", "NV") for answer in ANSWERS]
    lines[4] = lines[4].replace(valid_text, invalid_text)
    result = read_lines("results", RESULT_HEADER, lines)
    assert set(result.tables["raw.results"]["state"]) == {"AZ", "NV"}


def test_read_source_rejects_rows_that_fail_different_checks(read_lines):
    result = read_lines("polls", POLL_HEADER, build_lines_with_two_errors())
    assert result.tables["raw.poll_answers"]["question_id"].n_unique() == 38


def test_read_source_loads_a_file_with_invalid_rows_once(read_lines, monkeypatch):
    load_columns = Mock(wraps=source_file.read_selected_columns)
    monkeypatch.setattr(source_file, "read_selected_columns", load_columns)
    read_lines("polls", POLL_HEADER, build_lines_with_two_errors())
    assert load_columns.call_count == 1


@pytest.mark.parametrize(("question_count", "invalid_count"), [(40, 5), (3, 2), (2, 2)])
def test_read_source_raises_if_too_many_rows_are_invalid(read_lines, question_count, invalid_count):
    lines = build_poll_lines(question_count)
    invalid_row_count = len(ANSWERS) * invalid_count
    lines[:invalid_row_count] = [line.replace(",lv,", ",xv,") for line in lines[:invalid_row_count]]
    message = f"{invalid_row_count} of {len(lines)} rows.*line 2: population is 'xv'"
    with pytest.raises(InputError, match=message):
        read_lines("polls", POLL_HEADER, lines)


@pytest.mark.parametrize(
    ("is_added", "expected_notes"), [(True, ("Columns not read: My Notes.",)), (False, ())]
)
def test_read_source_notes_unread_columns_only_for_added_source(read_lines, is_added, expected_notes):
    lines = [f"{line},Some remark" for line in build_poll_lines(1)]
    assert read_lines("polls", f"{POLL_HEADER},My Notes", lines, is_added).notes == expected_notes


def test_read_source_raises_if_every_row_is_rejected(read_lines):
    with pytest.raises(InputError, match=r"no usable rows\. primary or caucus"):
        read_lines("polls", PRIMARY_FILE, [])


@pytest.mark.parametrize("kind", ["polls", "results"])
def test_parse_file_returns_empty_table_if_every_row_is_rejected(tmp_path, kind):
    result = parse_file(kind, CsvWriter(tmp_path)(PRIMARY_FILE))
    assert [rows.height for rows in result.tables.values()] == [0]
    assert result.rejected_rows.height == 1


def test_read_source_rejects_duplicates_in_a_file_with_invalid_rows(read_lines):
    lines = [f"{line},Some remark" for line in build_lines_with_two_errors()]
    result = read_lines("polls", f"{POLL_HEADER},My Notes", [*lines, lines[-1], lines[0]])
    duplicate_rows = result.rejected_rows.filter(reason="duplicate of an earlier line")
    assert duplicate_rows["line"].to_list() == [len(lines) + 2]
