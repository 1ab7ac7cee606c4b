import pytest

from pollhouse.domain import states


@pytest.mark.parametrize("spelling", ["dc", "D.C.", "washington-d-c", "DistrictofColumbia", "11", "11.0", 11])
def test_get_postal_code_accepts_every_spelling_of_dc(spelling):
    assert states.get_postal_code(spelling) == "DC"


@pytest.mark.parametrize(
    ("spelling", "expected_code"), [("06", "CA"), ("Montana*", "MT"), ("Washington", "WA")]
)
def test_get_postal_code_accepts_names_and_fips_numbers(spelling, expected_code):
    assert states.get_postal_code(spelling) == expected_code


@pytest.mark.parametrize("spelling", ["PR", "1.2", "-1"])
def test_get_postal_code_returns_none_for_unknown_spelling(spelling):
    assert states.get_postal_code(spelling) is None


def test_fips_numbers_are_unique():
    assert len({state.fips for state in states.STATES}) == 51


def test_divisions_cover_every_state():
    assert states.DIVISIONS.keys() == set(states.CODES)
    assert states.DIVISIONS["LA"] == "West South Central"
