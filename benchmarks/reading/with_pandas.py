"""The pandas side of the reader benchmark."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd


def read_stata(path: Path) -> int:
    """Read a whole Stata file, and return its row count."""
    # Leaving labels unconverted is faster, and the default fails on the real files' duplicate labels.
    return len(pd.read_stata(path, convert_categoricals=False))


def read_csv(path: Path, columns: Sequence[str]) -> int:
    """Read `columns` as text, and return the row count."""
    return len(pd.read_csv(path, usecols=list(columns), dtype=str))
