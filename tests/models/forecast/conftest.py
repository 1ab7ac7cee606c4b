import polars as pl
import pytest

from tests.factories.elections import build_core_tables, build_inputs, build_marts


@pytest.fixture(scope="session")
def core():
    """Return core tables by name, with results for 2000-2010, and polls but no results for 2012."""
    return build_core_tables()


@pytest.fixture(scope="session")
def inputs(core):
    return build_inputs(core)


@pytest.fixture(scope="session")
def marts():
    return build_marts()


@pytest.fixture(scope="session")
def election(inputs):
    """Return the state races of the 2008 general election."""
    general_election = inputs.build_elections(pl.col("cycle") == 2008)[0]
    return general_election.select_races(general_election.is_state_race)


@pytest.fixture(scope="session")
def polled_election(election):
    return election.select_races(election.has_value("margin"))
