import pytest

from pollhouse.sources.reading import parse_file
from tests.factories.election_tables import CsvWriter


@pytest.fixture
def parse_lines(tmp_path):
    """Return a function that writes lines to a new CSV file, and parses it as a user's file of one kind."""
    write_csv = CsvWriter(tmp_path)

    def parse_lines(kind, *lines, **options):
        return parse_file(kind, write_csv("\n".join(lines)), options)

    return parse_lines
