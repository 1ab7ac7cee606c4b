import pytest

from tests.models.pollsters.factories import run_fit, simulate_races_and_polls


@pytest.fixture(scope="session")
def races_and_polls():
    return simulate_races_and_polls()


@pytest.fixture(scope="session")
def ratings(races_and_polls):
    return run_fit("ratings", *races_and_polls)
