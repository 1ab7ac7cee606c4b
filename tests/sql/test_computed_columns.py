import pytest

from pollhouse.warehouse.builder import TableBuilder

SHARES = {"dem_pct": 10.0, "rep_pct": 39.0, "ind_pct": 44.0}
MATCHUPS = ("dem_rep", "ind_rep", "dem_ind", "rep_rep", None)


@pytest.fixture(scope="module")
def builder():
    with TableBuilder() as builder:
        races = [{"race_id": str(matchup), "matchup": matchup, **SHARES} for matchup in MATCHUPS]
        polls = [
            {"race_id": str(matchup), "poll_id": "a", "sample_size": 800, **SHARES} for matchup in MATCHUPS
        ]
        builder.append_records("core.races", races)
        builder.append_records("core.polls", [*polls, polls[1] | {"poll_id": "b", "sample_size": None}])
        yield builder


@pytest.mark.parametrize("table_name", ["core.races", "core.polls"])
def test_independent_takes_side_of_missing_party(builder, table_name):
    margins = dict(builder.query(f"SELECT race_id, side_margin FROM {table_name}").rows())
    assert margins == {"dem_rep": -29, "ind_rep": 5, "dem_ind": -34, "rep_rep": None, "None": -29}


@pytest.mark.parametrize(
    ("race_id", "poll_id", "expected_variance"),
    [("ind_rep", "a", 8275 / 800), ("ind_rep", "b", 8275 / 600), ("rep_rep", "a", None)],
)
def test_sampling_variance_matches_multinomial_formula(builder, race_id, poll_id, expected_variance):
    query = "SELECT sampling_variance FROM core.polls WHERE race_id = ? AND poll_id = ?"
    assert builder.query(query, [race_id, poll_id]).item() == expected_variance
