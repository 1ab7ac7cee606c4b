import os
import shutil

import httpx
import pytest

from tests.factories.project import Project
from tests.loopback import LoopbackServer


@pytest.fixture(scope="session")
def feed_server():
    with LoopbackServer() as server:
        yield server


@pytest.fixture
def empty_project(tmp_path, feed_server, prefect_api):
    return Project(tmp_path, feed_server)


@pytest.fixture(scope="session")
def create_project(tmp_path_factory, feed_server, prefect_api):
    """Return a function that copies a project after one refresh, with 60 polls and a turnout of 50."""
    original = Project(tmp_path_factory.mktemp("original"), feed_server)
    original.refresh()

    def create_project():
        directory = tmp_path_factory.mktemp("project")
        shutil.copytree(original.directory, directory, dirs_exist_ok=True)
        return Project(directory, feed_server)

    return create_project


@pytest.fixture
def project(create_project):
    return create_project()


@pytest.fixture(scope="session")
def create_sample_project(sample_warehouse, tmp_path_factory, feed_server, prefect_api):
    """Return a function that copies the sample warehouse, with its caches."""

    def create_sample_project():
        directory = tmp_path_factory.mktemp("sample_project")
        ignore_server = shutil.ignore_patterns("prefect")
        shutil.copytree(sample_warehouse.parent, directory, dirs_exist_ok=True, ignore=ignore_server)
        project = Project(directory, feed_server)
        project.workspace.settings_path.unlink()
        return project

    return create_sample_project


@pytest.fixture
def sample_project(create_sample_project):
    return create_sample_project()


@pytest.fixture(scope="session")
def list_flow_runs(prefect_api):
    """Return a function that lists the latest flow runs on the Prefect server."""

    def list_flow_runs(limit):
        login = tuple(os.environ["PREFECT_API_AUTH_STRING"].split(":"))
        parameters = {"sort": "START_TIME_DESC", "limit": limit}
        response = httpx.post(f"{prefect_api}/flow_runs/filter", json=parameters, auth=login)
        return response.raise_for_status().json()

    return list_flow_runs
