import tomllib

import pytest

from pollhouse.errors import UnmatchedError
from pollhouse.sources.surveys.mapping import ColumnMapping
from tests.factories.polls import build_export

UNMATCHED_TABLE = {
    "Q1": ["Almost certain", "Very likely", 'Sort of "likely"'],
    "Q2": ["Democrat", "Republican", "Democrat"],
    "Q3": [10, 10, 3],
    "gender": ["M", "F", "X"],
    "race": ["White", "1", "2"],
    "FINALWT": [1, 2, 3],
}


@pytest.fixture(scope="module")
def unmatched_error():
    with pytest.raises(UnmatchedError) as exception_info:
        build_export(UNMATCHED_TABLE, columns={"education": "Q 9"})
    return exception_info.value


@pytest.mark.parametrize(
    "expected_text",
    [
        "no intent column",
        "'Q 9'",
        "gender is 'X'",
        "race is '1', '2'",
        "Q1 looks like intent. Invalid value in column Q1, row 3",
    ],
)
def test_unmatched_error_lists_every_problem(unmatched_error, expected_text):
    assert expected_text in str(unmatched_error)


def test_starter_mapping_proposes_headers_for_missing_columns(unmatched_error):
    proposals = {"intent": "Q1", "intent_scale": "Q3", "weight": "FINALWT"}
    columns = tomllib.loads(unmatched_error.starter_mapping)["columns"]
    assert columns == proposals | {"gender": "gender", "race": "race"}


def test_starter_mapping_is_invalid_until_placeholders_are_replaced(unmatched_error):
    with pytest.raises(ValueError, match=r"(?s)gender.*'\?'.*race.*'\?'.*intent.*'\?'"):
        ColumnMapping(**tomllib.loads(unmatched_error.starter_mapping))


def test_completed_starter_mapping_parses_poll(unmatched_error):
    mapping = tomllib.loads(unmatched_error.starter_mapping.replace('"?"', '""'))
    respondents = build_export(UNMATCHED_TABLE, **mapping).read_respondents(2026)
    assert respondents["intent"].to_list() == ["almost_certain", "very_likely", None]
