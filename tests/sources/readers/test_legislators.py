import datetime

import pytest
import yaml

from pollhouse.errors import InputError
from pollhouse.sources.reading import parse_file
from pollhouse.warehouse.builder import TableBuilder

DEFAULT_TERM = {
    "type": "sen",
    "start": "2025-01-03",
    "end": "2031-01-03",
    "state": "VT",
    "class": 1,
    "party": "Democrat",
}


def build_member(name, *terms):
    first_name, last_name = name.split()
    return {
        "id": {"bioguide": name},
        "name": {"first": first_name, "last": last_name},
        "terms": [DEFAULT_TERM | term for term in terms],
    }


MEMBERS = [
    build_member("Independent A", {"type": "rep"}, {"party": "Independent", "caucus": "Democrat"}),
    build_member("Representative B", {}, {"type": "rep"}),
    build_member(
        "Appointee C", {"class": 3, "party": "Republican", "how": "appointment", "end": "2026-11-03"}
    ),
]


def parse_senators(directory, content):
    path = directory / "legislators.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return parse_file("legislators", path).tables["raw.senators"]


@pytest.mark.parametrize(
    "text",
    [
        yaml.safe_dump(MEMBERS),
        yaml.safe_dump(MEMBERS, default_flow_style=True),
        "\ufeff# The sen list\n---\n" + yaml.safe_dump(MEMBERS).replace("\n", "\r\n"),
    ],
)
def test_read_senators_uses_each_members_last_term(tmp_path, text):
    columns = ("cycle", "senator", "senate_class", "party", "caucus", "is_appointed", "term_end")
    assert parse_senators(tmp_path, text).select(columns).rows() == [
        (2026, "Independent A", "I", "other", "democrat", False, datetime.date(2031, 1, 3)),
        (2026, "Appointee C", "III", "republican", None, True, datetime.date(2026, 11, 3)),
    ]


def test_read_senators_derives_cycle_from_term_that_ends_in_december(tmp_path):
    text = yaml.safe_dump([build_member("Democrat A", {"end": "2016-12-31"})])
    assert parse_senators(tmp_path, text)["cycle"].item() == 2012


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<html>404</html>", "lists no sitting senator"),
        ("- terms: [sen", "from line 1, is not a list of members"),
        ("- id: {}\n- terms: [{type: sen}]", "from line 2, is not a list of members"),
        ("- {id: {bioguide: A}, name: A, terms: [{type: sen}]}", "is not a list of members"),
        (b"\xff sen", "is not a list of members"),
        (yaml.safe_dump([build_member("Democrat A", {"state": "XX"})]), "XX"),
        (
            yaml.safe_dump([build_member("Democrat A", {}), build_member("Democrat B", {})]),
            "one row for each state and class",
        ),
    ],
)
def test_read_senators_raises_for_invalid_file(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        parse_senators(tmp_path, content)


def test_core_senators_has_each_seats_holder_before_the_election(tmp_path):
    special_winner = build_member("Winner D", {"class": 3, "start": "2026-11-20", "end": "2029-01-03"})
    members_by_source = {"later": [MEMBERS[0], special_winner], "earlier": MEMBERS}
    races = [
        {"race_id": str(year), "state": "VT", "office": "senate", "election_date": datetime.date(year, 11, 5)}
        for year in (2018, 2024)
    ]
    winners = [
        {"race_id": race_id, "person_id": person_id, "name_key": "independent a", "has_won": True}
        for race_id, person_id in (("2018", "the parent"), ("2024", "the child"))
    ]
    with TableBuilder() as builder:
        for precedence, (source_name, members) in enumerate(members_by_source.items()):
            builder.load_source(
                source_name, {"raw.senators": parse_senators(tmp_path, yaml.safe_dump(members))}
            )
            source_record = {"source": source_name, "precedence": precedence, "is_added": False}
            builder.append_records("meta.sources", [source_record])
        builder.append_records("core.races", races)
        builder.append_records("core.candidates", winners)
        senators = builder.read_table("core.senators")
    assert senators.select("senator", "person_id", "caucus", "source").rows() == [
        ("Independent A", "the child", "democrat", "later"),
        ("Appointee C", None, "republican", "earlier"),
    ]
