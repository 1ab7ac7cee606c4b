"""Parsing of candidates' names and parties into a form that can be compared between files."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib import resources
from typing import Any

import polars as pl

from pollhouse.domain.normalization import normalize_name
from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections.parties import is_known_party, parse_party, suggest_major_party
from pollhouse.sources.elections.races import parse_publisher_id

COLUMNS = ("candidate_id",)
SYNONYMS = {
    "candidate": ("candidate_name", "name"),
    "party": ("candidate_party",),
    "pct": ("percent", "percentage", "share"),
}
# Shares with a total up to this were given as fractions of 1.
MAX_FRACTION_TOTAL = 1.05
EXPECTED_POINTS = "points out of 100, such as 48 rather than 0.48"
UNDECIDED_PATTERN = r"(?i)^(undecided|do ?n.?t know|not sure|unsure|no opinion)"
NON_CANDIDATE_PATTERN = (
    r"(?i)^((all )?others?|other candidates?|someone else|(would|will) ?n.?t vote|refused|none|neither"
    r"|write.?ins?|scattering)\b"
)

_RACE_COLUMNS = ("cycle", "office", "state", "district", "seat_number", "stage", "special")
_TITLES_AND_SUFFIXES = {"jr", "sr", "ii", "iii", "iv", "dr", "sen", "gov", "rep"}


@cache
def load_corrections() -> dict[str, Any]:
    """Return the content of corrections.toml, which has the keys `party`, `result` and `nicknames`."""
    file = resources.files("pollhouse.sources.elections") / "corrections.toml"
    return tomllib.loads(file.read_text("utf-8"))


def parse_candidates(
    parser: ColumnParser,
    name_column: str = "candidate",
    party_column: str = "party",
    id_column: str = "candidate_id",
) -> pl.DataFrame:
    """Return each row's `candidate`, `name_key`, `candidate_id` and `party`.

    Raise `RowError` for a party label that may be a misspelling of a major party.
    """
    candidates = pl.DataFrame(
        {
            "candidate": parser.parse_with(name_column, normalize_name, "a name"),
            "name_key": parser.parse_with(name_column, build_name_key, "a name"),
            "candidate_id": parse_publisher_id(parser, id_column),
            "party": parser.parse_with(party_column, parse_party, "a party").fill_null("other"),
        }
    )
    if party_column in parser.frame.columns:
        _validate_parties(parser, candidates, name_column, party_column)
    return candidates


def build_name_key(name: str) -> str:
    """Return the given names and surname in unaccented lower case: `Casey, Bob Jr.` is `robert casey`."""
    decomposed_name = unicodedata.normalize("NFKD", name)
    unaccented_name = "".join(char for char in decomposed_name if not unicodedata.combining(char))
    stripped_name = re.sub(r"\(.*?\)|['\u2019`]", "", unaccented_name.casefold())
    ordered_name = " ".join(reversed(stripped_name.split(",")))
    words = [word for word in re.findall(r"[^\W_]+", ordered_name) if word not in _TITLES_AND_SUFFIXES]
    *given_names, surname = words or [name.casefold()]
    nicknames = load_corrections()["nicknames"]
    formal_names = [nicknames.get(given_name, given_name) for given_name in given_names]
    return " ".join([*formal_names, surname])


def standardize_candidates(rows: pl.DataFrame) -> pl.DataFrame:
    """Clear the names on the generic ballot, and apply the party corrections of corrections.toml.

    Each publisher has its own placeholder names on the generic ballot, so there only the party identifies a
    candidate. A correction applies only to a publisher's rows, which have ids, and never to a user's.
    """
    name_columns = pl.col("candidate", "name_key", "candidate_id")
    rows = rows.with_columns(pl.when(pl.col("office") != "generic_ballot").then(name_columns))
    party = pl.col("party")
    for correction in load_corrections()["party"]:
        when_applicable = pl.when(
            pl.col("candidate_id").is_not_null(),
            race_id=correction["race_id"],
            name_key=build_name_key(correction["candidate"]),
            party=correction["wrong"],
        )
        party = when_applicable.then(pl.lit(correction["right"])).otherwise(party)
    return rows.with_columns(party=party)


def _validate_parties(
    parser: ColumnParser, candidates: pl.DataFrame, name_column: str, party_column: str
) -> None:
    is_unknown = ~parser.parse_with(party_column, is_known_party, "a party", pl.Boolean)
    # Publishers, who give ids, have hundreds of unknown labels for minor parties, and none for major ones.
    is_suspect = is_unknown & candidates["candidate_id"].is_null()
    if is_suspect.any():
        is_name_a_party = parser.parse_with(name_column, parse_party, "a name") != "other"
        expected = f"a name; the columns {name_column} and {party_column} look swapped"
        parser.raise_if_invalid(is_unknown & is_name_a_party, name_column, expected)

    suggestions = parser.parse_with(party_column, suggest_major_party, "a party")
    for suggestion in suggestions.drop_nulls().unique(maintain_order=True):
        expected = f"{suggestion}, if that is meant, or IND for neither major party"
        parser.raise_if_invalid(suggestions == suggestion, party_column, expected)

    if is_suspect.any():
        expected = "DEM, REP, or IND for neither, since this race lacks a Democrat or a Republican"
        parser.raise_if_invalid(
            is_suspect & _is_major_party_missing(parser, candidates), party_column, expected
        )


def _is_major_party_missing(parser: ColumnParser, candidates: pl.DataFrame) -> pl.Series:
    race_columns = [column for column in _RACE_COLUMNS if column in parser.frame.columns]
    major_party_count = pl.col("party").filter(pl.col("party") != "other").n_unique().over(race_columns)
    parties = parser.frame.select(race_columns).with_columns(candidates["party"])
    return parties.select(major_party_count < 2).to_series()
