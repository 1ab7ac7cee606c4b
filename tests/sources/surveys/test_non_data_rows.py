import io

import polars as pl
import pytest

from pollhouse.sources.catalog import Source
from pollhouse.sources.reading import read_source
from pollhouse.sources.surveys.mapping import ColumnMapping
from pollhouse.sources.surveys.respondent_format import classify_non_respondents

HEADER = "id,Status,Q1,weight\n"
RESPONDENT_ROWS = "".join(
    f"{index},IP Address,{intent},1.5\n" for index, intent in enumerate(["no", "2"] * 6)
)
MAPPING = ColumnMapping(columns={"intent": "Q1"}, values={"intent": {"2": "probably"}})


def list_rejection_reasons(csv_text):
    frame = pl.read_csv(io.StringIO(csv_text), infer_schema=False)
    return classify_non_respondents(frame, "poll", MAPPING).drop_nulls().to_list()


@pytest.mark.parametrize(
    "extra_headers",
    [
        'Response ID,Type,Likelihood,Wt\n"{""ImportId"":""_recordId""}",,"{""ImportId"":""QID1""}",\n',
        "Response ID,Type,Will you vote? Select one,Wt\n",
        ",,Response,Open-Ended Response\n",
        "ID,Type,Likelihood,Wt\n",
    ],
)
def test_classify_rejects_extra_headers_in_concatenated_exports(extra_headers):
    export = HEADER + extra_headers + RESPONDENT_ROWS
    # Both exports have the extra headers, and the second repeats the main header.
    expected_count = 2 * extra_headers.count("\n") + 1
    assert list_rejection_reasons(export + export) == ["a further header row"] * expected_count


@pytest.mark.parametrize("units_row", [",,,(mean 1)\n", ",,-,-\n"])
def test_classify_rejects_row_of_units(units_row):
    assert list_rejection_reasons(HEADER + units_row + RESPONDENT_ROWS) == ["a further header row"]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Total,,,18", "a total"),
        ("TOTAL (n=12),,12,18", "a total"),
        (",Grand total:,,", "a total"),
        (",,Total,18", "a total"),
        ("Ohio Subtotal,,2,3", "a total"),
        ("Average,,2,1.5", "a total"),
        ("N = 12,,,", "a total"),
        (",,,18", "a total"),
        ("Source: a vendor,,,", "a note"),
        ("13,Survey Preview,no,1", "a test run or spam"),
    ],
)
def test_classify_rejects_totals_notes_and_test_runs(row, reason):
    assert list_rejection_reasons(HEADER + RESPONDENT_ROWS + row) == [reason]


@pytest.mark.parametrize(
    "rows",
    ["13,,,1", ",,,2", "Total,,no,1", "Average,,2,1\nAverage,,,1", "13,Total disaster,,1", "13,,no,18"],
)
def test_classify_retains_respondents_that_resemble_totals(rows):
    assert list_rejection_reasons(HEADER + RESPONDENT_ROWS + rows) == []


def test_respondents_reader_records_non_data_rows(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text(
        "cycle,state,voted,intent\nYear,State,Validated,Will you vote?\n2024,OH,1,no\nTotal,,1,\n"
    )
    result = read_source(Source(name="survey", kind="respondents", is_added=True), path)
    assert result.tables["raw.respondents"]["line"].to_list() == [3]
    assert result.rejected_rows.select("line", "record").rows() == [
        (2, "Year, State, Validated, Will you vote?"),
        (4, "Total, 1"),
    ]
