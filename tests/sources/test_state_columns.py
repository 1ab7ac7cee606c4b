import polars as pl
import pytest

from pollhouse.errors import RowError
from pollhouse.files.values import ColumnParser
from pollhouse.sources.state_columns import parse_states

PARSER = ColumnParser(pl.DataFrame({"state": ["Ohio", "06", None, "National"]}), "a.csv")


def test_parse_states_accepts_nation_when_allowed():
    assert parse_states(PARSER, "state", allow_nation=True).to_list() == ["OH", "CA", None, "US"]


def test_parse_states_rejects_nation_by_default():
    with pytest.raises(RowError, match="'National'; expected a state's postal code") as exception_info:
        parse_states(PARSER, "state")
    assert exception_info.value.lines == [4]
