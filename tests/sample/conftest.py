import pytest

from pollhouse.sample import simulate


@pytest.fixture(scope="session")
def sample_data():
    return simulate()
