"""A user's own queries in the graph."""

import shutil

import duckdb
import pytest

from pollhouse.errors import PublishedWithAlertsError
from tests.factories.project import Project

TYPES_QUERY = "SELECT span::VARCHAR, typeof(span), typeof(total) FROM custom.order"
# Each query, with a part of the alert that it must raise.
INVALID_QUERIES = {
    "typo": ("SELEC 1", "syntax error"),
    "missing_table": ("FROM core.nothing", "nothing"),
    "file": ("FROM read_csv('{directory}/outside.csv')", "no file"),
    "statement": ("CREATE TABLE t AS SELECT 1", "returns rows"),
    "conversion": ("SELECT pollster::INTEGER FROM core.polls", "convert"),
    "circular": ("FROM custom.circular", "Circular dependency"),
    "described": ("SELECT 1", "described.yml"),
    "run_log": ("FROM meta.runs", "Not available to a custom query: meta.runs"),
    "same_name": ("SELECT 1", "queries/same-name.sql and queries/same_name.sql"),
    "new_type": ("SELECT 1::VARIANT AS value", "DuckDB 1.0"),
    "invalid_suite": ("SELECT 1", "TypeError"),
}


@pytest.fixture(scope="module")
def first_build(create_project):
    """Return a project with two chained queries and a user's table of the same name, and its summary."""
    project = create_project()
    project.write_file(
        "queries/doubled.sql",
        "-- Not core.polls\nSELECT state, 2 * vep_turnout_pct AS pct FROM Core.Turnout;",
    )
    project.write_file("queries/a half.sql", "SELECT pct / 4 AS pct FROM custom.doubled")
    project.write_file(
        "queries/doubled.yml",
        "description: Twice it's turnout.\ncolumns: {pct: Doubled.}\nexpectations:\n"
        "- {type: expect_column_values_to_be_between, kwargs: {column: pct, max_value: 110}}",
    )
    project.write_file("queries/order.sql", "SELECT INTERVAL 36 HOURS AS span, 2::HUGEINT AS total")
    project.write_file("queries/order.yml", "key: [total]")
    project.write_file("queries/clock.sql", "SELECT now()::TIMESTAMP AS built_at")
    with duckdb.connect(project.warehouse_path) as connection:
        connection.execute("CREATE SCHEMA custom; CREATE TABLE custom.doubled AS SELECT 'manual' AS note")
    return project, project.refresh()


@pytest.fixture
def custom_project(first_build, tmp_path):
    project, _ = first_build
    return Project(shutil.copytree(project.directory, tmp_path / "project"), project.server)


def test_custom_table_reads_another_custom_table(custom_project):
    assert custom_project.fetch_rows("FROM custom.a_half") == [(25,)]


def test_custom_table_renames_conflicting_user_table(first_build):
    project, summary = first_build
    assert "now custom.doubled_yours" in summary
    assert project.fetch_rows("FROM custom.doubled_yours") == [("manual",)]


def test_custom_table_has_its_description(custom_project):
    comment = custom_project.fetch_value("SELECT comment FROM duckdb_tables() WHERE table_name = 'doubled'")
    assert comment == "Twice it's turnout."


def test_custom_table_has_lineage(custom_project):
    assert custom_project.fetch_column("SELECT input FROM meta.lineage WHERE node = 'custom.doubled'") == [
        "core.turnout"
    ]


def test_custom_table_keeps_types_that_parquet_lacks(custom_project):
    assert custom_project.fetch_rows(TYPES_QUERY) == [("36:00:00", "INTERVAL", "HUGEINT")]


@pytest.fixture(scope="module")
def second_build(first_build, tmp_path_factory):
    """Return a copy of the first build, refreshed after custom.order became invalid."""
    original, _ = first_build
    directory = shutil.copytree(original.directory, tmp_path_factory.mktemp("second") / "project")
    project = Project(directory, original.server)
    project.write_file("queries/order.sql", "SELEC")
    with pytest.raises(PublishedWithAlertsError):
        project.refresh()
    return project


def test_query_that_reads_clock_runs_again(first_build, second_build):
    project, _ = first_build
    assert second_build.fetch_value("FROM custom.clock") > project.fetch_value("FROM custom.clock")


def test_deterministic_query_is_cached(second_build):
    assert second_build.fetch_value("SELECT is_reused FROM meta.nodes WHERE node = 'custom.a_half'")


def test_retained_rows_keep_their_types(second_build):
    assert second_build.fetch_rows(TYPES_QUERY) == [("36:00:00", "INTERVAL", "HUGEINT")]


def test_custom_table_follows_its_input_until_a_check_fails(custom_project):
    project = custom_project
    project.serve_turnout(52)
    project.refresh()
    assert project.fetch_value("FROM custom.a_half") == 26

    project.serve_turnout(60)
    with pytest.raises(
        PublishedWithAlertsError, match=r"FAILED: custom\.doubled, and its previous rows are retained.*120"
    ):
        project.refresh()
    assert project.turnout_pct == 60
    assert project.fetch_value("FROM custom.a_half") == 26
    assert project.fetch_column("SELECT table_name FROM meta.checks WHERE NOT is_passed") == [
        "custom.doubled"
    ]


@pytest.fixture(scope="module")
def project_with_invalid_queries(create_project):
    project = create_project()
    project.write_file("outside.csv", "a")
    for name, (query, _) in INVALID_QUERIES.items():
        project.write_file(f"queries/{name}.sql", query.format(directory=project.directory))
    project.write_file("queries/described.yml", "colums: []")
    project.write_file("queries/same-name.sql", "SELECT 2")
    project.write_file("queries/invalid_suite.yml", "expectations: [{type: expect_nothing, meta: 1}]")
    project.write_file(
        "queries/valid.sql", "PIVOT core.turnout ON state USING max(vep_turnout_pct) GROUP BY cycle"
    )
    with pytest.raises(PublishedWithAlertsError):
        project.refresh()
    return project


@pytest.mark.parametrize("name", INVALID_QUERIES)
def test_invalid_query_raises_alert_with_cause(project_with_invalid_queries, name):
    alerts = dict(project_with_invalid_queries.fetch_rows("FROM meta.alerts"))
    assert INVALID_QUERIES[name][1] in alerts[f"custom.{name}"]


def test_valid_query_is_published_beside_invalid_ones(project_with_invalid_queries):
    assert project_with_invalid_queries.fetch_rows("FROM custom.valid") == [(2022, 50)]
