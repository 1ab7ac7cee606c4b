import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.errors import InputError
from pollhouse.sources.reading import parse_file


def test_read_respondents_generates_ids_and_leaves_weights_null(parse_lines):
    result = parse_lines("respondents", "cycle,state,voted,intent", "2020,OH,1,no", "2020,OH,,no")
    rows = result.tables["raw.respondents"].select("respondent_id", "weight", "voted")
    assert rows.rows() == [("row-1", None, True), ("row-2", None, None)]


def test_read_respondents_applies_mapping_file(parse_lines, tmp_path):
    mapping_path = tmp_path / "mapping.toml"
    mapping_path.write_text('columns.intent = "Q 1"\nvalues.intent.1 = "probably"')
    result = parse_lines(
        "respondents", "Wave 3", "cycle,state,voted,q_1", "2020,OH,1,1", mapping=str(mapping_path)
    )
    assert result.tables["raw.respondents"].select("line", "intent").rows() == [(3, "probably")]


@given(st.binary(max_size=300), st.sampled_from(["csv", "tab", "dta", "sav", "parquet", "feather", "xlsx"]))
def test_read_respondents_raises_for_arbitrary_bytes(tmp_path_factory, content, suffix):
    path = tmp_path_factory.getbasetemp() / f"bytes.{suffix}"
    path.write_bytes(content)
    with pytest.raises(InputError, match=path.name):
        parse_file("respondents", path)
