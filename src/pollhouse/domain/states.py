"""The 50 states and the District of Columbia: their codes, names, census divisions and spellings."""

from typing import NamedTuple

from pollhouse.domain.normalization import normalize_label

# The value of `state` in a national race.
NATION = "US"


class State(NamedTuple):
    """A state's postal code, name and FIPS number."""

    code: str
    name: str
    fips: int


STATES = (
    State("AL", "Alabama", 1),
    State("AK", "Alaska", 2),
    State("AZ", "Arizona", 4),
    State("AR", "Arkansas", 5),
    State("CA", "California", 6),
    State("CO", "Colorado", 8),
    State("CT", "Connecticut", 9),
    State("DE", "Delaware", 10),
    State("DC", "District of Columbia", 11),
    State("FL", "Florida", 12),
    State("GA", "Georgia", 13),
    State("HI", "Hawaii", 15),
    State("ID", "Idaho", 16),
    State("IL", "Illinois", 17),
    State("IN", "Indiana", 18),
    State("IA", "Iowa", 19),
    State("KS", "Kansas", 20),
    State("KY", "Kentucky", 21),
    State("LA", "Louisiana", 22),
    State("ME", "Maine", 23),
    State("MD", "Maryland", 24),
    State("MA", "Massachusetts", 25),
    State("MI", "Michigan", 26),
    State("MN", "Minnesota", 27),
    State("MS", "Mississippi", 28),
    State("MO", "Missouri", 29),
    State("MT", "Montana", 30),
    State("NE", "Nebraska", 31),
    State("NV", "Nevada", 32),
    State("NH", "New Hampshire", 33),
    State("NJ", "New Jersey", 34),
    State("NM", "New Mexico", 35),
    State("NY", "New York", 36),
    State("NC", "North Carolina", 37),
    State("ND", "North Dakota", 38),
    State("OH", "Ohio", 39),
    State("OK", "Oklahoma", 40),
    State("OR", "Oregon", 41),
    State("PA", "Pennsylvania", 42),
    State("RI", "Rhode Island", 44),
    State("SC", "South Carolina", 45),
    State("SD", "South Dakota", 46),
    State("TN", "Tennessee", 47),
    State("TX", "Texas", 48),
    State("UT", "Utah", 49),
    State("VT", "Vermont", 50),
    State("VA", "Virginia", 51),
    State("WA", "Washington", 53),
    State("WV", "West Virginia", 54),
    State("WI", "Wisconsin", 55),
    State("WY", "Wyoming", 56),
)
CODES = tuple(state.code for state in STATES)
NAMES = {state.code: state.name for state in STATES}

# Postal codes by the Census Bureau's region and division.
_DIVISION_STATES = {
    ("Northeast", "New England"): "CT MA ME NH RI VT",
    ("Northeast", "Middle Atlantic"): "NJ NY PA",
    ("Midwest", "East North Central"): "IL IN MI OH WI",
    ("Midwest", "West North Central"): "IA KS MN MO ND NE SD",
    ("South", "South Atlantic"): "DC DE FL GA MD NC SC VA WV",
    ("South", "East South Central"): "AL KY MS TN",
    ("South", "West South Central"): "AR LA OK TX",
    ("West", "Mountain"): "AZ CO ID MT NM NV UT WY",
    ("West", "Pacific"): "AK CA HI OR WA",
}
REGIONS = {code: region for (region, _), codes in _DIVISION_STATES.items() for code in codes.split()}
DIVISIONS = {code: division for (_, division), codes in _DIVISION_STATES.items() for code in codes.split()}

# Postal code by spelling, as `normalize_label` returns it.
SPELLINGS = {normalize_label(str(spelling)): state.code for state in STATES for spelling in state} | {
    normalize_label("Washington, D.C."): "DC"
}
NATION_SPELLINGS = dict.fromkeys(map(normalize_label, ("US", "USA", "United States", "National")), NATION)


def get_postal_code(spelling: str | int) -> str | None:
    """Return the postal code for a state's code, name, FIPS number or slug, or None if it is unknown."""
    return SPELLINGS.get(normalize_label(str(spelling)))
