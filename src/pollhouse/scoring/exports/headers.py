"""Matching a vendor's headers to the canonical columns."""

import re
from collections.abc import Iterable

from pollhouse.domain.normalization import normalize_header, to_snake_case
from pollhouse.domain.respondents.columns import POLL_COLUMNS
from pollhouse.sources.surveys.mapping import ColumnMapping, find_column

# The headers that are tried for each column, in order of preference. The voter file's age is known for every
# respondent, and a recoded race includes Hispanic origin. No likely-voter weight is listed, since it would
# apply turnout twice.
_HEADER_ALIASES = {
    "intent": ("intent", "likely", "likelihood", "vote_likelihood", "likely_to_vote", "vote_intent"),
    "intent_scale": ("intent_scale", "scale", "turnout_scale"),
    "weight": ("weight", "rv_weight", "w_rv", "weight_rv", "weights", "wt", "wgt"),
    "age": ("file_age", "age", "age_combined", "ager", "age_group", "age_band"),
    "gender": ("gender", "sex", "gender_combined"),
    "race": ("racer", "race_eth", "race_ethnicity", "race", "ethnicity", "file_race"),
    "hispanic": ("hispanic", "hisp"),
    "education": ("education", "educ", "educ4"),
    "party_id": ("party_id", "pid7", "pid3", "pid", "party"),
    "interview_date": ("interview_date", "timestamp", "end_date", "start_date", "recorded_date", "date"),
}
# This alias is also an answer, so header detection would mistake a data row for the header row.
_AMBIGUOUS_ALIAS = "likely"
# A voter file's turnout in one general election: file_vt16, file_voted_2016, general_2016, vf_g2016.
_TURNOUT_HEADER_PATTERN = re.compile(r"(?:file(?:vt|voted?)|(?:vb)?vfg|vh|general)(?:20)?(\d[02468])g?")
_WEIGHT_HEADER_PATTERN = re.compile(r"(?i)weight|wgt|^wt?_|wt$")
_VOTE_HEADER_PATTERN = re.compile(r"^(?:vt_.+|.+choice|vote|response|ballot|president|senate|governor)$")
_OFFICE_BY_WORD_PREFIX = {
    "pres": "president",
    "sen": "senate",
    "gov": "governor",
    "house": "house",
    "cong": "house",
}


def list_expected_headers(mapping: ColumnMapping) -> list[str]:
    """List the names that distinguish a file's header row from the rows around it."""
    aliases = [alias for column in POLL_COLUMNS for alias in _get_aliases(column, mapping)]
    return [alias for alias in aliases if alias != _AMBIGUOUS_ALIAS or alias in mapping.columns.values()]


def find_candidate_headers(headers: list[str], column: str, mapping: ColumnMapping, origin: str) -> list[str]:
    """Find the `headers` that may hold `column`, in order of preference.

    A header that `mapping` assigns only to another column is excluded.
    """
    aliases = _get_aliases(column, mapping)
    if column not in mapping.columns:
        mapped_headers = {normalize_header(header) for header in mapping.columns.values()}
        aliases = tuple(alias for alias in aliases if normalize_header(alias) not in mapped_headers)
    matches = [find_column(headers, alias, origin) for alias in aliases]
    return [header for header in matches if header]


def is_inferred_header(header: str, column: str, mapping: ColumnMapping) -> bool:
    """Return whether `header` matched `column` by an alias, without the user naming it."""
    is_canonical_name = normalize_header(header) == normalize_header(column) and column != "turnout_score"
    return not (is_canonical_name or column in mapping.columns or column in mapping.values)


def parse_turnout_year(header: str) -> int | None:
    """Return the year of the general election whose turnout `header` records, or None."""
    match = _TURNOUT_HEADER_PATTERN.fullmatch(normalize_header(header))
    return 2000 + int(match[1]) if match else None


def find_turnout_headers(headers: Iterable[str]) -> dict[int, str]:
    """Find the `headers` that record turnout in a general election, keyed by its year."""
    header_by_year = {}
    for header in headers:
        year = parse_turnout_year(header)
        if year is not None:
            header_by_year[year] = header
    return header_by_year


def is_weight_header(header: str) -> bool:
    """Return whether `header` is named like a weight."""
    return bool(_WEIGHT_HEADER_PATTERN.search(header))


def is_vote_header(header: str) -> bool:
    """Return whether `header` is named like a vote question."""
    return bool(_VOTE_HEADER_PATTERN.match(to_snake_case(header)))


def infer_office(header: str) -> str | None:
    """Return the office that a word in `header` names, or None."""
    words = re.findall("[a-z]+", header.lower())
    for prefix, office in _OFFICE_BY_WORD_PREFIX.items():
        if any(word.startswith(prefix) for word in words):
            return office
    return None


def _get_aliases(column: str, mapping: ColumnMapping) -> tuple[str, ...]:
    if column not in mapping.columns:
        return _HEADER_ALIASES.get(column, (column,))
    # An empty name in the mapping disables the column.
    mapped_header = mapping.columns[column]
    return (mapped_header,) if mapped_header else ()
