import pytest

from pollhouse.errors import InputError
from pollhouse.sources.elections.candidates import build_name_key
from pollhouse.sources.reading import parse_file


def build_kentucky_results(*candidates):
    lines = [f"2022,senate,KY,{candidate}" for candidate in candidates]
    return "\n".join(["cycle,office,state,candidate,party,votes", *lines])


@pytest.mark.parametrize(
    ("name", "expected_key"),
    [
        ("Joseph R. Biden Jr.", "joseph r biden"),
        ("Casey, Bob, Jr.", "robert casey"),
        ("BEN RAY LUJÁN", "ben ray lujan"),
        ("Beto O\u2019Rourke (D)", "beto orourke"),
        ("Sen. Catherine Cortez-Masto", "catherine cortez masto"),
    ],
)
def test_build_name_key_normalizes_order_accents_and_titles(name, expected_key):
    assert build_name_key(name) == expected_key


@pytest.mark.parametrize(
    ("parties", "message"),
    [
        (("Demcorat", "REP"), "party is 'Demcorat'; expected Democrat"),
        (("DEM", "MAGA Republican"), "expected Republican"),
        (("DME", "REP"), "party is 'DME'.*lacks a Democrat or a Republican"),
        (("Blue", "Red"), "party is 'Blue'"),
    ],
)
def test_possible_misspelling_of_major_party_raises(write_csv, parties, message):
    lines = [
        f"2026,senate,TX,Acme,2025-01-20,Candidate {index},{party},50" for index, party in enumerate(parties)
    ]
    path = write_csv("\n".join(["cycle,office,state,pollster,end_date,candidate,party,pct", *lines]))
    with pytest.raises(InputError, match=message):
        parse_file("polls", path)


def test_unknown_party_is_accepted_if_race_has_both_major_parties(write_csv):
    path = write_csv(build_kentucky_results("Alpha,DEM,4", "Beta,REP,5", "Gamma,Kentucky Party,1"))
    rows = parse_file("results", path).tables["raw.results"]
    assert rows["party"].to_list() == ["democrat", "republican", "other"]


def test_swapped_name_and_party_columns_raise(write_csv):
    path = write_csv(build_kentucky_results("DEM,Alpha,47", "REP,Beta,51"))
    with pytest.raises(InputError, match="candidate and party look swapped"):
        parse_file("results", path)
