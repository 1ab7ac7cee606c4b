"""Properties that the readers of respondents, turnout, state features and electors share."""

import gzip
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pollhouse import sql
from pollhouse.errors import InputError
from pollhouse.sources.reading import parse_file

VALID_TEXT_BY_KIND = {
    "respondents": "cycle,state,voted,intent,age,weight,income\n2020,6,yes,no,30-44,1.5,10k-20k\n",
    "turnout": 'YEAR,STATE,VOTE_FOR_HIGHEST_OFFICE,VEP,VEP_TURNOUT_RATE\n1980,Texas,"4,541,636",9572302,\n',
    "ces": (
        "caseid,inputstate,birthyr,CC18_350,CC18_353,HouseCand1Party\n1,39,1970,1,1,Green\n2,6,1950,5,8,\n"
    ),
    "electors": "state,year,electors\nMaine,2024,4\n",
    "state_features": "state,pct_white_evangel\nWV,0.455\n",
}
REPLACEMENTS = st.binary(max_size=8) | st.text('0123456789,.;"\n\r-+%e \u0663', max_size=24).map(str.encode)
# An offset from the end of the file, a number of bytes, and their replacement.
EDITS = st.tuples(st.integers(0, 120), st.integers(0, 6), REPLACEMENTS)


@pytest.mark.parametrize("kind", VALID_TEXT_BY_KIND)
def test_reader_returns_the_columns_of_its_raw_table(parse_lines, kind):
    ((table_name, rows),) = parse_lines(kind, VALID_TEXT_BY_KIND[kind]).tables.items()
    assert {"source", *rows.columns} == set(sql.load_tables()[table_name].column_names)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("respondents", "cycle,state,intent\n2020,OH,no", "no column voted"),
        ("respondents", "cycle,state,voted,intent\n,OH,1,no", "line 2: cycle is blank"),
        ("electors", "year,state,electors\n2026,OH,17", "presidential election year"),
        ("state_features", "state,biden_2020\nOH,45", "none of the known sets"),
    ],
)
def test_reader_error_names_the_file_and_cause(parse_lines, kind, text, message):
    with pytest.raises(InputError, match=f"file_1.csv.*{message}"):
        parse_lines(kind, text)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(list(VALID_TEXT_BY_KIND)), st.lists(EDITS, max_size=3), st.booleans())
def test_reader_returns_rows_or_input_error_for_corrupted_file(tmp_path_factory, kind, edits, is_compressed):
    content = bytearray(VALID_TEXT_BY_KIND[kind].encode())
    for offset, length, replacement in edits:
        start = max(len(content) - offset, 0)
        content[start : start + length] = replacement
    path = tmp_path_factory.getbasetemp() / "corrupted.csv"
    path.write_bytes(gzip.compress(content) if is_compressed else content)
    with suppress(InputError):
        (rows,) = parse_file(kind, path).tables.values()
        assert rows["line"].dtype == pl.Int64
        assert rows["line"].null_count() == 0
