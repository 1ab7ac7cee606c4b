"""Benchmark the file readers against pandas, on synthetic files of full size."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import Comparison, measure_function
from benchmarks.reading import with_pandas, with_pollhouse
from benchmarks.reading.synthetic_files import (
    POLL_COLUMNS,
    write_cumulative_file,
    write_poll_file,
    write_yearly_file,
)


@dataclass(frozen=True)
class _FileCase:
    name: str
    suffix: str
    write_file: Callable[[Path, int, int], None]
    row_count: int
    column_count: int


_CASES = (
    _FileCase("CES yearly Stata file", ".dta", write_yearly_file, 60_000, 700),
    _FileCase("CES cumulative Stata file", ".dta", write_cumulative_file, 700_000, 109),
    _FileCase("Long CSV file", ".csv", write_poll_file, 1_000_000, 20),
    _FileCase("Wide CSV file", ".csv", write_poll_file, 60_000, 700),
)


def run_benchmarks(scale: float = 1) -> list[Comparison]:
    """Measure both sides on each file. A `scale` below 1 reduces the row counts, for a trial run."""
    return [_compare_case(case, round(case.row_count * scale)) for case in _CASES]


def _compare_case(case: _FileCase, row_count: int) -> Comparison:
    is_stata = case.suffix == ".dta"
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, f"file{case.suffix}")
        case.write_file(path, row_count, case.column_count)
        if is_stata:
            pollhouse_cost = measure_function(with_pollhouse.read_stata, path)
            pandas_cost = measure_function(with_pandas.read_stata, path)
        else:
            pollhouse_cost = measure_function(with_pollhouse.read_csv, path, POLL_COLUMNS)
            pandas_cost = measure_function(with_pandas.read_csv, path, POLL_COLUMNS)
        size_mb = path.stat().st_size / 10**6
    return Comparison(
        work=f"{case.name}, {row_count:,} x {case.column_count}, {size_mb:.0f} MB, synthetic",
        unit="CPU s",
        value=pollhouse_cost.cpu_seconds,
        target="3x or more, in a third of the memory" if is_stata else "2x or more",
        peer_name="pandas.read_stata, whole file" if is_stata else "pandas.read_csv, same columns",
        peer_value=pandas_cost.cpu_seconds,
        peak_mb=pollhouse_cost.peak_mb,
        peer_peak_mb=pandas_cost.peak_mb,
    )
