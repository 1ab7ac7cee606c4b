import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.sources.elections.parties import parse_party, suggest_major_party

LABELS_BY_PARTY = {
    "democrat": (
        "D|Dem.|DFL|Democratic (DFL)|Democratic-Farmer-Labor|Democratic-Nonpartisan League|D-NPL|D-TX|"
        "Registered Democrat|(Prefers Democratic Party)|DEMOCRAT/PROGRESSIVE|Working Families / Democrat|"
        "Democratic-Working Families|DEM/REP|Texas Democratic Party|Party Preference: Democratic|"
        "Democratic Party"
    ),
    "republican": (
        "(R)|GOP|Prefers G.O.P Party|Republican, Libertarian|REP-CON|Independent-Republican|"
        "Republican Party of Florida|Republican (incumbent)"
    ),
    "other": "IND|REF|D.C. Statehood Green|Democratic Socialist|D-R Party|Democracy in Action|Reform",
}


@pytest.mark.parametrize("party", LABELS_BY_PARTY)
def test_parse_party_recognizes_ballot_labels(party):
    for label in LABELS_BY_PARTY[party].split("|"):
        assert parse_party(label) == party, label


@pytest.mark.parametrize("party", LABELS_BY_PARTY)
def test_suggest_major_party_returns_none_for_valid_label(party):
    for label in LABELS_BY_PARTY[party].split("|"):
        assert suggest_major_party(label) is None, label


@given(st.sampled_from(["Democrat", "Democratic", "Republican"]), st.integers(0, 6), st.data())
def test_suggest_major_party_detects_one_character_typo(name, index, data):
    first, second = name[index : index + 2]
    # A deletion, a transposition, a repetition and a substitution.
    typos = [second, second + first, first + first + second, "x" + second]
    label = name[:index] + data.draw(st.sampled_from(typos)) + name[index + 2 :]
    assert suggest_major_party(label) == name.removesuffix("ic") or parse_party(label) != "other"
