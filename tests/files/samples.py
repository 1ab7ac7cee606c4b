"""One small table in each file format, and a helper that reads any content as a file."""

from collections.abc import Callable
from pathlib import Path

import polars as pl
from polars_readstat import write_readstat

from pollhouse.files.formats import AUTO_DIALECT, Dialect
from pollhouse.files.tabular import read_table

COLUMNS = ("name", "end_date", "n")
EXPECTED_ROWS = [("Peña, A", "2024-11-01", "800"), ("B", None, "600")]
TYPED_FRAME = pl.DataFrame({"Name": ["Peña, A", "B"], "endDate": ["2024-11-01", ""], "n": [800.0, 600.0]})
BINARY_WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    "parquet": pl.DataFrame.write_parquet,
    "feather": pl.DataFrame.write_ipc,
    "dta": write_readstat,
    "sav": write_readstat,
    "xlsx": pl.DataFrame.write_excel,
}


def write_file(directory: Path, content: str | bytes, name: str = "file.csv") -> Path:
    """Write `content` without translating line endings, and return the path."""
    path = directory / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_content(
    directory: Path, content: str | bytes, name: str = "file.csv", dialect: Dialect = AUTO_DIALECT
) -> pl.DataFrame:
    """Write `content` to a file, and read it with `read_table`."""
    return read_table(write_file(directory, content, name), expected_columns=COLUMNS, dialect=dialect)
