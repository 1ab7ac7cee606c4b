"""Reader of the sitting senators in legislators-current.yaml of unitedstates/congress-legislators."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from pollhouse.errors import InputError
from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections.candidates import build_name_key
from pollhouse.sources.elections.parties import parse_party
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import ReadContext, ReaderOptions, ReaderSpec
from pollhouse.sources.state_columns import parse_states

_MAX_FILE_BYTES = 20 * 10**6
_SENATE_CLASSES = {"1": "I", "2": "II", "3": "III"}
_TERM_FIELDS = ("state", "class", "party", "caucus", "start", "end", "how")
_TEXT_COLUMNS = ("bioguide", "name", *_TERM_FIELDS)
_MEMBER_START = re.compile(r"^(?=- )", re.MULTILINE)
_SENATE_TERM = re.compile(r"\bsen\b")

# One item of the YAML list, not yet validated.
type _Member = dict[str, Any]


def read_senators(context: ReadContext[ReaderOptions]) -> ParseResult:
    """Read raw.senators. `cycle` is the election that follows the list."""
    parser = ColumnParser(_load_senate_terms(context.path), context.path)
    parser.require_values("bioguide", "name", "state", "class", "party", "start", "end")
    state = parse_states(parser, "state")
    senate_class = parser.parse_category("class", _SENATE_CLASSES)
    parser.require_unique(state, senate_class)
    term_end = parser.parse_date("end")
    # The newest terms end six years after the last election, within days of the new year.
    last_election_year = (term_end.dt.offset_by("-6mo").dt.year() - 6).sort()[-1]
    senators = parser.frame.select(
        "line",
        state,
        cycle=pl.lit(last_election_year + 2, pl.Int32),
        senate_class=senate_class,
        bioguide_id="bioguide",
        senator="name",
        name_key=parser.parse_with("name", build_name_key, "a name"),
        party=parser.parse_with("party", parse_party, "a party"),
        caucus=parser.parse_with("caucus", parse_party, "a party"),
        term_start=parser.parse_date("start"),
        term_end=term_end,
        is_appointed=pl.col("how").eq_missing("appointment"),
    )
    return ParseResult({"raw.senators": senators})


def _load_senate_terms(path: Path) -> pl.DataFrame:
    """Return a row of text for each member whose last term is in the Senate."""
    import yaml  # Slow to import, and no other reader needs it.

    if path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {_MAX_FILE_BYTES // 10**6} MB for a list of members.")
    # A base loader keeps every value as text. The C version is ten times as fast, but not in every build.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    records = []
    line = 1
    try:
        for text in _MEMBER_START.split(path.read_text("utf-8-sig")):
            # YAML is slow to parse, and four members in five have never been senators.
            if _SENATE_TERM.search(text):
                members = yaml.load(text, loader) or []
                records += [_build_record(member, line) for member in members if _is_senator(member)]
            line += text.count("\n")
    except (yaml.YAMLError, UnicodeError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path}, from line {line}, is not a list of members with an id, a name and terms: {error}"
        ) from None
    if not records:
        raise InputError(f"{path} lists no sitting senator.")
    return pl.DataFrame(records, {"line": pl.Int64, **dict.fromkeys(_TEXT_COLUMNS, pl.String)})


def _is_senator(member: _Member) -> bool:
    return bool(member["terms"][-1]["type"] == "sen")


def _build_record(member: _Member, line: int) -> dict[str, object]:
    name = member["name"]
    last_term = member["terms"][-1]
    return {
        "line": line,
        "bioguide": member["id"]["bioguide"],
        "name": name.get("official_full") or f"{name['first']} {name['last']}",
        **{field: last_term.get(field) for field in _TERM_FIELDS},
    }


READERS = (ReaderSpec("legislators", read_senators, ReaderOptions),)
