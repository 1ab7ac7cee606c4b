"""The pollhouse side of the reader benchmark."""

from collections.abc import Sequence
from pathlib import Path

from pollhouse.files.tabular import read_selected_columns
from pollhouse.sources.catalog import Source
from pollhouse.sources.reading import read_source


def read_stata(path: Path) -> int:
    """Read and decode a CES file, and return its row count."""
    return read_source(Source(name="ces", kind="ces"), path).tables["raw.respondents"].height


def read_csv(path: Path, columns: Sequence[str]) -> int:
    """Read `columns` as text, and return the row count."""
    return read_selected_columns(path, expected_columns=columns).rows.height
