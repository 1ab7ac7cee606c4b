import pytest

from tests.models.margin.factories import create_builder, fit_marts, simulate_core_tables, write_tables


@pytest.fixture(scope="session")
def core_tables():
    return simulate_core_tables()


@pytest.fixture(scope="session")
def marts(core_tables):
    """Return the pollster ratings and the margin family's fitted marts, by table name."""
    return fit_marts(core_tables)


@pytest.fixture(scope="session")
def mart_builder(marts):
    """Return a builder of the tables that SQL derives from `marts`."""
    with create_builder(marts) as builder:
        yield builder


@pytest.fixture(scope="session")
def warehouse_path(core_tables, marts, tmp_path_factory):
    return write_tables(core_tables | marts, tmp_path_factory.mktemp("margin") / "pollhouse.duckdb")
