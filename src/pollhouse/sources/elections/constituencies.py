"""Parsing of a row's office, state and district, in any of the publishers' spellings."""

import re

import polars as pl

from pollhouse.domain import seats, states
from pollhouse.domain.normalization import normalize_label
from pollhouse.files.values import ColumnParser

_OFFICE_BY_SPELLING = {
    spelling: office
    for office, spellings in {
        "president": ("president", "U.S. President", "presidential", "Pres", "Pres-G"),
        "senate": ("senate", "U.S. Senate", "United States Senate", "senator", "Sen", "Sen-G"),
        "governor": ("governor", "gubernatorial", "Gov", "Gov-G"),
        "house": ("house", "U.S. House", "House of Representatives", "House-G"),
        "generic_ballot": ("generic_ballot", "generic"),
    }.items()
    for spelling in spellings
}
_STATE_BY_SPELLING = states.SPELLINGS | states.NATION_SPELLINGS
# FiveThirtyEight's codes for the districts that choose a presidential elector.
_ELECTOR_DISTRICTS = {"M1": "ME-1", "M2": "ME-2", "N1": "NE-1", "N2": "NE-2", "N3": "NE-3"}
_STATE_AND_DISTRICT = re.compile(r"(\D+?)(?:[ -]+(?:CD[ -]?)?(\d+|AL))?", re.IGNORECASE)
_AT_LARGE_LABELS = {normalize_label(label) for label in ("AL", "at large", "statewide")}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_NUMBER_BY_WORD = (
    {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
    | {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
    | {"twentieth": 20, "thirtieth": 30, "fortieth": 40, "fiftieth": 50}
)


def parse_constituencies(parser: ColumnParser) -> pl.DataFrame:
    """Return each row's `state`, `office` and `district`.

    A state's only House district is 1. A statewide race has a null district.
    """
    locations = parser.parse_with("state", _parse_location, "a state's postal code or name, or US")
    locations = locations.fill_null(states.NATION)
    parsed_columns = pl.DataFrame(
        {
            "cycle": parser.parse_year("cycle"),
            "office": parser.parse_category("office", _OFFICE_BY_SPELLING),
            "state": locations.str.head(2),
            "district": parser.parse_with(
                "district", _parse_district, "a district's number, or AL", pl.Int32
            ),
            "location_district": locations.str.extract(r"(\d+)").cast(pl.Int32),
            "seat_name_district": parser.parse_with("seat_name", _parse_seat_name, "a seat's name", pl.Int32),
            "seat_number": parser.parse_integer("seat_number", 0, 99).cast(pl.Int32),
        }
    )
    is_house = pl.col("office") == "house"
    is_national = pl.col("state") == states.NATION
    district = pl.coalesce("district", "location_district", "seat_name_district")
    # seat_name has priority over seat_number, which the Times had wrong for a special election in Florida.
    house_district = pl.coalesce(district, "seat_number")
    is_at_large = (seats.count_house_seats() == 1) & (house_district.fill_null(0) == 0)
    # If the apportionment is unknown, the file's value is trusted.
    is_at_large = is_at_large.fill_null(house_district == 0)
    return parsed_columns.select(
        "state",
        office=pl.when(is_house, is_national).then(pl.lit("generic_ballot")).otherwise("office"),
        district=pl.when(is_house, ~is_national)
        .then(pl.when(is_at_large).then(1).otherwise(house_district))
        .when(~is_house)
        .then(district)
        .replace(0, None),
    )


def _parse_location(text: str) -> str:
    """Return the postal code and any district: `Maine CD-2`, `M2` and `ME-02` are all `ME2`."""
    match = _STATE_AND_DISTRICT.fullmatch(_ELECTOR_DISTRICTS.get(text.upper(), text))
    state_name, district = match.groups() if match else (text, None)
    state = states.NATION if text == "--" else _STATE_BY_SPELLING[normalize_label(state_name)]
    return f"{state}{_parse_district(district)}" if district else state


def _parse_district(text: str) -> int:
    """Return a district's number, or 0 for an at-large district."""
    if normalize_label(text) in _AT_LARGE_LABELS:
        return 0
    if match := re.fullmatch(r"[a-z -]*(\d\d?)(\.0+|st|nd|rd|th)?", text.lower()):
        return int(match[1])
    raise ValueError(text)


def _parse_seat_name(seat_name: str) -> int | None:
    """Return the number in `District 6`, `6th District` or `Twenty-first Congressional District`."""
    text = seat_name.lower()
    if match := re.search(r"district (\d\d?)\b|\b(\d\d?)(?:st|nd|rd|th) (?:congressional|district)", text):
        return int(match[1] or match[2])
    words = re.findall(r"[a-z]+", re.split(r"congressional|district", text)[0])
    if words and all(word in _NUMBER_BY_WORD for word in words):
        return sum(_NUMBER_BY_WORD[word] for word in words)
    return None
