"""Which nodes a refresh runs again."""

import pytest

from pollhouse.errors import UsageError
from pollhouse.expectations import suites
from pollhouse.pipeline import source_rows

# The nodes that read `meta` always run, since it holds the time of the run.
REBUILT_TABLES = """
    SELECT node FROM meta.nodes
    WHERE NOT is_reused AND node NOT IN (SELECT node FROM meta.lineage WHERE input LIKE 'meta.%')
"""
HAS_ROWS = {"type": "expect_table_row_count_to_be_between", "kwargs": {"min_value": 1}}


def test_refresh_rebuilds_only_downstream_tables(project):
    project.serve_turnout(51)
    project.refresh()
    rebuilt_tables = set(project.fetch_column(REBUILT_TABLES))
    assert {"raw.turnout", "core.turnout"} <= rebuilt_tables
    assert not {"raw.poll_answers", "core.respondents", "core.polls"} & rebuilt_tables


def test_suite_change_reuses_cached_source_rows(project, monkeypatch):
    monkeypatch.setattr(source_rows, "read_source", None)
    monkeypatch.setattr(
        suites, "load_table_suite", lambda table, is_real: suites.Suite.from_expectations(table, [HAS_ROWS])
    )
    project.refresh()
    assert project.fetch_column(REBUILT_TABLES) == []
    expectations = project.fetch_column("SELECT DISTINCT expectation FROM meta.checks WHERE source IS NULL")
    assert expectations == [HAS_ROWS["type"]]


def test_select_rebuilds_node_and_ancestors(project):
    project.refresh(select=["core.polls", "+core.states"])
    assert set(project.fetch_column(REBUILT_TABLES)) == {"core.polls", "core.states", "raw.state_features"}


def test_select_rebuilds_descendants(project):
    project.refresh(select=["marts.race_errors+"])
    rebuilt_tables = set(project.fetch_column(REBUILT_TABLES))
    assert {"marts.race_errors", "marts.poll_accuracy"} <= rebuilt_tables
    assert "core.polls" not in rebuilt_tables


def test_select_suggests_nearest_node(project):
    with pytest.raises(UsageError, match=r"Is it core\.polls"):
        project.refresh(select=["core.pols"])
