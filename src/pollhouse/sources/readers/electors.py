"""Reader of electoral votes by state and year."""

import polars as pl

from pollhouse.files.tabular import read_selected_columns
from pollhouse.files.values import ColumnParser
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import ReadContext, ReaderOptions, ReaderSpec
from pollhouse.sources.state_columns import parse_states

_COLUMNS = ("year", "state", "electors")


def read_electors(context: ReadContext[ReaderOptions]) -> ParseResult:
    """Read raw.electors."""
    table = read_selected_columns(context.path, expected_columns=_COLUMNS).rows
    parser = ColumnParser(table, context.path)
    parser.require_values(*_COLUMNS)
    cycle = parser.parse_year("year")
    state = parse_states(parser, "state")
    parser.raise_if_invalid(cycle % 4 != 0, "year", "a presidential election year")
    parser.require_unique(cycle, state)
    electors = parser.parse_integer("electors", 3, 100).cast(pl.Int32)
    return ParseResult({"raw.electors": table.select("line", state, electors, cycle=cycle)})


READERS = (ReaderSpec("electors", read_electors, ReaderOptions),)
