"""Parse a column of states. This joins `files`, which knows no states, to `domain`, which knows no files."""

import polars as pl

from pollhouse.domain import states
from pollhouse.files.values import ColumnParser


def parse_states(parser: ColumnParser, column: str, *, allow_nation: bool = False) -> pl.Series:
    """Parse `column` into postal codes. With `allow_nation`, the whole country is accepted as US."""
    codes_by_label = states.SPELLINGS | states.NATION_SPELLINGS if allow_nation else states.SPELLINGS
    return parser.parse_labels(column, codes_by_label, "a state's postal code, name or FIPS code")
