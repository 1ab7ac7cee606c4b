"""Refreshing a warehouse that an earlier release wrote."""

import shutil

import pytest

from pollhouse.errors import PublishedWithAlertsError
from pollhouse.flows.rollback import rollback
from pollhouse.warehouse.migrations import FORMAT_VERSION
from tests.factories.project import Project, make_polls_csv
from tests.factories.warehouse import extract_released_warehouse

CONTENTS = """
    SELECT (SELECT count(*) FROM core.polls), (SELECT max(vep_turnout_pct) FROM core.turnout),
        (SELECT count(*) FROM core.respondents), (SELECT error FROM marts.race_errors WHERE cycle = 2018),
        (SELECT note FROM analyst.notes)
"""
ORIGINAL_CONTENTS = [(63, 60, 5, -9, "retained")]


def upgrade_project(project, format_version):
    """Refresh a released warehouse, after a cycle has left its feed and its inbox file has changed."""
    extract_released_warehouse(format_version, project.directory)
    assert project.fetch_rows(CONTENTS) == ORIGINAL_CONTENTS
    project.serve_polls({2022: 30})
    project.write_file("inbox/polls/added.csv", make_polls_csv({2018: 3}, dem=50))
    project.refresh()


@pytest.fixture(scope="module", params=range(1, FORMAT_VERSION))
def upgraded_project(request, tmp_path_factory, feed_server, prefect_api):
    format_version = request.param
    project = Project(tmp_path_factory.mktemp("upgrade"), feed_server)
    upgrade_project(project, format_version)
    return project, format_version


def test_upgrade_retains_every_row(upgraded_project):
    project, _ = upgraded_project
    assert project.fetch_rows(CONTENTS) == [(63, 60, 5, -7, "retained")]
    assert project.fetch_column("SELECT outcome FROM meta.runs") == ["published", "published"]
    assert project.fetch_value("SELECT format_version FROM meta.warehouse") == FORMAT_VERSION


def test_upgrade_can_be_rolled_back(upgraded_project, tmp_path):
    original, format_version = upgraded_project
    project = Project(shutil.copytree(original.directory, tmp_path / "project"), original.server)
    if format_version == 1:
        with pytest.raises(PublishedWithAlertsError, match=r"report.*earlier release"):
            rollback(project.warehouse_path)
    else:
        rollback(project.warehouse_path)
    assert project.fetch_rows(CONTENTS) == ORIGINAL_CONTENTS
