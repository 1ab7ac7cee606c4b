import polars as pl
import pytest

from pollhouse.errors import InputError
from pollhouse.sources.surveys.mapping import ColumnMapping, read_mapping
from pollhouse.sources.surveys.respondent_format import normalize_respondents

MAPPING_TOML = """
columns = { intent = "Q1", income = "Pay", age = "" }
values.intent = { 1 = "definitely", 9 = "" }
values.income = { "<50k" = "under_40k", "50k+" = "over_100k" }
"""
POLL = pl.DataFrame({"q1": [1.0, 9.0], "intent": ["x", "y"], "Pay": ["<50k", "50k+"], "age": [1, 2]})


def read_mapping_text(directory, text):
    path = directory / "map.toml"
    path.write_text(text, "utf-8-sig")
    return read_mapping(path)


def test_mapping_renames_recodes_and_omits_columns(tmp_path):
    mapping = read_mapping_text(tmp_path, MAPPING_TOML)
    respondents = normalize_respondents(POLL, origin="poll", mapping=mapping)
    assert respondents.rows() == [("definitely", "under_40k"), (None, "over_100k")]


def test_mapping_error_names_missing_column(tmp_path):
    mapping = read_mapping_text(tmp_path, MAPPING_TOML)
    with pytest.raises(InputError, match="no column 'Pay', which the mapping names for income"):
        normalize_respondents(POLL.drop("Pay"), origin="poll", mapping=mapping)


def test_mapping_error_suggests_similar_column():
    mapping = ColumnMapping(columns={"party_id": "Parti"})
    with pytest.raises(InputError, match="Is it 'Party'"):
        normalize_respondents(pl.DataFrame({"Party": ["D"]}), origin="a.csv", mapping=mapping)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('columns.Q1 = "intent"', "'Q1' is not a column"),
        ('values.intent.1 = "sure"', "intent cannot be 'sure'"),
        ('column.intent = "Q1"', "column Extra inputs"),
        ("[columns", "line 1|end of document"),
    ],
)
def test_read_mapping_rejects_invalid_file_with_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"map.toml.*({cause})"):
        read_mapping_text(tmp_path, text)
