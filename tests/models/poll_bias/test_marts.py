"""The queries that supply the bias model with undecided shares, and that summarize its results."""

from datetime import date, timedelta

import pytest

from pollhouse.warehouse.builder import TableBuilder

ELECTION_DATE = date(2020, 11, 3)
RACES = [
    {"race_id": state, "cycle": 2020, "office": "president", "state": state, "election_date": ELECTION_DATE}
    for state in ("PA", "US")
]


def build_table(table_name, records_by_table):
    with TableBuilder() as builder:
        for input_name, records in records_by_table.items():
            builder.append_records(input_name, records)
        return builder.read_table(table_name)


def make_polls(poll_count, source, days_to_election, **overrides):
    defaults = {
        "source": source,
        "race_id": "PA",
        "end_date": ELECTION_DATE - timedelta(days_to_election),
        "margin": 1.0,
        "is_in_averages": True,
        "undecided_pct": 5.0,
        "undecided_basis": "reported",
    }
    return [
        {"poll_id": f"{source}-{days_to_election}-{index}", **defaults, **overrides}
        for index in range(poll_count)
    ]


@pytest.mark.parametrize(
    ("polls", "expected_sources"),
    [
        (make_polls(12, "large", 5) + make_polls(11, "small", 5), ["large"] * 12),
        (make_polls(30, "early", 90) + make_polls(10, "late", 5), ["late"] * 10),
        (
            make_polls(30, "national", 5, race_id="US") + make_polls(10, "state", 5),
            ["national"] * 30 + ["state"] * 10,
        ),
        (make_polls(30, "partial", 5, undecided_pct=None) + make_polls(1, "complete", 5), ["complete"]),
        (make_polls(30, "tracker", 5, is_in_averages=False) + make_polls(1, "tracker", 4), ["tracker"]),
        (
            make_polls(2, "mixed", 5)
            + make_polls(1, "mixed", 6, undecided_basis="remainder")
            + make_polls(1, "mixed", -1),
            ["mixed"] * 2,
        ),
    ],
)
def test_undecided_polls_use_one_source_and_one_basis(polls, expected_sources):
    undecided_polls = build_table("core.undecided_polls", {"core.races": RACES, "core.archive_polls": polls})
    assert sorted(undecided_polls["source"]) == expected_sources


def test_undecided_by_day_averages_preceding_week():
    polls = [
        {
            "office": "president",
            "cycle": 2020,
            "state": state,
            "days_to_election": days_to_election,
            "undecided_pct": undecided_pct,
        }
        for state, days_to_election, undecided_pct in [
            ("PA", 1, 2.0),
            ("OH", 7, 4.0),
            ("PA", 7, 6.0),
            ("PA", 8, 20.0),
            ("US", 1, 9.0),
        ]
    ]
    last_day = build_table("marts.undecided_by_day", {"core.undecided_polls": polls}).filter(
        days_to_election=1
    )
    assert last_day.select("scope", "undecided_pct", "week_polls", "week_undecided_pct").rows() == [
        ("national", 9, 1, 9),
        ("state", 2, 3, 4),
    ]


def test_likely_voter_gap_pairs_only_comparable_versions_of_autumn_polls():
    versions = [
        {
            "race_id": "PA",
            "poll_id": poll_id,
            "population": population,
            "margin": margin,
            "end_date": date(2020, month, 1),
            "is_race_matchup": is_race_matchup,
            "ballot": "Four names" if (poll_id, population) == ("different_ballots", "lv") else "Two names",
            "source": "archive",
        }
        for poll_id, population, margin, month, is_race_matchup in [
            ("paired", "lv", 1.0, 9, True),
            ("paired", "rv", 4.0, 9, True),
            ("paired", "rv", 30.0, 9, False),
            ("different_ballots", "lv", 9.0, 9, True),
            ("different_ballots", "rv", 0.0, 9, True),
            ("overlapping", "lv", 9.0, 9, True),
            ("overlapping", "rv", 0.0, 9, True),
            ("unpaired", "lv", 9.0, 10, True),
            ("summer", "lv", 9.0, 8, True),
            ("summer", "rv", 0.0, 8, True),
        ]
    ]
    archive_polls = [
        {"source": "archive", "race_id": "PA", "poll_id": poll_id, "is_in_averages": poll_id != "overlapping"}
        for poll_id in {version["poll_id"] for version in versions}
    ]
    inputs = {"core.races": RACES, "core.poll_versions": versions, "core.archive_polls": archive_polls}
    assert build_table("marts.likely_voter_gap", inputs).select("pairs", "mean_gap").rows() == [(1, -3)]


@pytest.fixture(scope="module")
def miss_by_cycle():
    """2024 has undecided shares, but too few for the model to have used them."""
    summary = [
        {"fit": fit_name, "cycle": cycle, "quantity": quantity, "mean": mean}
        for fit_name, cycle, quantity, mean in [
            ("president", 2016, "dem_share_bias", 2.5),
            ("president", 2016, "dem_share_undecided_bias", 0.5),
            ("president", 2016, "undecided_level", 5.0),
            ("president", 2024, "dem_share_bias", 1.5),
            ("bon_basic", 2016, "dem_share_bias", 9.0),
        ]
    ]
    undecided_polls = [
        {"office": "president", "cycle": cycle, "state": "PA", "undecided_basis": "reported"}
        for cycle in (2016, 2024)
    ]
    inputs = {
        "marts.bias_summary": summary,
        "marts.race_bias": [{"fit": "president", "cycle": cycle} for cycle in (2016, 2024)],
        "core.undecided_polls": undecided_polls,
    }
    return build_table("marts.miss_by_cycle", inputs)


def test_miss_by_cycle_doubles_share_bias_into_margin_points(miss_by_cycle):
    assert miss_by_cycle.select("cycle", "miss", "from_undecided").rows() == [(2016, 5, 1), (2024, 3, None)]


def test_miss_by_cycle_labels_cycle_without_undecided_term(miss_by_cycle):
    assert miss_by_cycle.select("cycle", "undecided_pct", "undecided_basis").rows() == [
        (2016, 5, "reported"),
        (2024, None, "not measurable"),
    ]
