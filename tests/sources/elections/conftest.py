import pytest

from tests.factories.election_tables import CsvWriter


@pytest.fixture
def write_csv(tmp_path):
    """Return a function that writes a text to a new CSV file and returns its path."""
    return CsvWriter(tmp_path)
