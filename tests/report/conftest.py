import pytest

from pollhouse.report import write_report
from pollhouse.warehouse.workspace import Workspace
from tests.report.warehouses import open_modified_copy


@pytest.fixture(scope="session")
def open_sample_copy(sample_warehouse, tmp_path_factory):
    """Return a function that opens a copy of the sample warehouse, modified by optional SQL.

    Every copy has the same path, so the chart library is bundled only once.
    """
    path = tmp_path_factory.mktemp("report") / "pollhouse.duckdb"
    Workspace(path).state_directory.mkdir(parents=True)
    return lambda sql=None: open_modified_copy(sample_warehouse, path, sql)


@pytest.fixture(scope="session")
def write_sample_report(open_sample_copy, tmp_path_factory):
    """Return a function that writes the report of the sample warehouse, modified by optional SQL."""

    def write_modified_report(sql=None):
        path = tmp_path_factory.mktemp("page") / "report.html"
        with open_sample_copy(sql) as warehouse:
            write_report(warehouse, path)
        return path

    return write_modified_report


@pytest.fixture(scope="session")
def sample_report(write_sample_report):
    return write_sample_report()
