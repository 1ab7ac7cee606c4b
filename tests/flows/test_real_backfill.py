"""Backfills of the publishers' own files, to which the `real_only` checks apply."""

import shutil

import pytest

from pollhouse.sources.catalog import load_built_in_sources
from tests.factories.election_tables import get_mirror_path
from tests.factories.project import Project

# The whole mirror would take minutes. These feed the tables that combine cycles.
SOURCE_NAMES = {
    "electors",
    "fte_pollster_ratings_2018",
    "fte_raw_polls",
    "fte_senate_results",
    "senators_2012",
    "senators_2014",
    "senators_2018",
    "turnout_1980_2022",
}
# A single cycle, then earlier ones that leave a gap, and then all of the others.
SINGLE_CYCLE = [2014]
EARLIER_CYCLES = list(range(2008, 2013))
REMAINING_CYCLES = sorted(set(range(1936, 2100)).difference(SINGLE_CYCLE, EARLIER_CYCLES))

QUERIES = {
    "cycles": "SELECT DISTINCT cycle FROM core.races ORDER BY cycle",
    "results": "SELECT race_id, dem_pct, rep_pct, is_settled FROM core.races",
    "caucuses": "SELECT cycle, state, senate_class, caucus FROM core.senators",
    "independent_nominees": """
        SELECT race_id FROM core.senators
        JOIN core.races USING (cycle, state)
        JOIN core.candidates USING (race_id, person_id)
        WHERE senators.party = 'other' ORDER BY race_id
    """,
    "hashes": """
        SELECT table_name, row_count, content_hash FROM meta.tables
        WHERE content_hash IS NOT NULL ORDER BY table_name
    """,
}


@pytest.fixture(scope="module")
def mirror_directory(shared, tmp_path_factory):
    """Return a mirror of the real files of SOURCE_NAMES."""
    directory = tmp_path_factory.mktemp("real_mirror")
    for source in load_built_in_sources():
        if source.name in SOURCE_NAMES:
            output_path = get_mirror_path(source, directory)
            output_path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(get_mirror_path(source, shared), output_path)
    return directory / "mirror"


@pytest.fixture(scope="module")
def rows_by_step(mirror_directory, tmp_path_factory, feed_server, prefect_api):
    """Return the rows of each of QUERIES after each backfill, and after one refresh of a new warehouse."""
    project = Project(tmp_path_factory.mktemp("real_backfill"), feed_server)
    project.workspace.settings_path.write_text("models = []")

    def load_cycles(cycles):
        project.refresh(mirror=mirror_directory, cycles=cycles)
        return {name: project.fetch_rows(query) for name, query in QUERIES.items()}

    steps = {
        "single_cycle": load_cycles(SINGLE_CYCLE),
        "gap": load_cycles(EARLIER_CYCLES),
        "complete": load_cycles(REMAINING_CYCLES),
    }
    project.warehouse_path.unlink()
    project.workspace.build_path.unlink()
    return steps | {"refresh": load_cycles(None)}


@pytest.mark.parametrize(
    ("step", "expected_cycles"), [("single_cycle", SINGLE_CYCLE), ("gap", EARLIER_CYCLES + SINGLE_CYCLE)]
)
def test_backfill_publishes_only_loaded_cycles(rows_by_step, step, expected_cycles):
    assert [cycle for (cycle,) in rows_by_step[step]["cycles"]] == expected_cycles


@pytest.mark.parametrize("step", ["single_cycle", "gap"])
@pytest.mark.parametrize("query_name", ["results", "caucuses"])
def test_partial_warehouse_has_values_of_complete_one(rows_by_step, step, query_name):
    assert set() < set(rows_by_step[step][query_name]) < set(rows_by_step["refresh"][query_name])


def test_backfill_identifies_independent_incumbent_without_their_previous_election(rows_by_step):
    assert rows_by_step["gap"]["independent_nominees"] == [("2012-senate-VT",)]


def test_backfills_in_reversed_order_match_one_refresh(rows_by_step):
    assert rows_by_step["complete"]["hashes"] == rows_by_step["refresh"]["hashes"]
