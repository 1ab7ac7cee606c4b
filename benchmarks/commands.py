"""Each command's wall time including start-up, and each function's on a second call."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pollhouse
from benchmarks.measure import POLLHOUSE, Comparison, Cost, measure_command
from benchmarks.refresh import generate_polls
from pollhouse.warehouse.published import Warehouse


def run_benchmarks(warehouse: Path) -> Iterator[Comparison]:
    """Time each command and each Python function on `warehouse`."""

    def time_command(work: str, target: str, *arguments: str | Path) -> Comparison:
        cost = _measure_median([*POLLHOUSE, *arguments, f"--warehouse={warehouse}"], 3)
        return Comparison(work, "s", cost.wall_seconds, target, peak_mb=cost.peak_mb)

    import_seconds = _measure_median([sys.executable, "-c", "import duckdb"], 11).wall_seconds
    option = f"--warehouse={warehouse}"
    for name, *arguments in (["--help"], ["query", "FROM marts.poll_accuracy", option], ["status", option]):
        cost = _measure_median([*POLLHOUSE, name, *arguments], 11)
        yield Comparison(f"`{name}`", "x `import duckdb`", cost.wall_seconds / import_seconds, "3 or less")

    yield time_command("`margin`", "under 1", "margin", "--dem=48", "--rep=45", "--n=800")
    yield time_command("`simulate`, president", "under 2", "simulate", "--cycle=2024")
    yield time_command("`simulate`, Senate", "under 2", "simulate", "--cycle=2024", "--office=senate")
    with Warehouse(warehouse) as published:
        respondents = published.query(
            "SELECT * EXCLUDE (cycle, voted, age_band, source) FROM core.respondents WHERE cycle = 2016"
        )
        polls = generate_polls(published)
    with tempfile.TemporaryDirectory() as directory:
        yield time_command("`report`", "", "report", "--output", Path(directory, "report.html"))
        yield time_command("`export`", "", "export", directory)
        poll_path = Path(directory, "poll.csv")
        for size, target in ((1000, "about 5"), (100_000, "linear"), (1_000_000, "linear")):
            respondents.sample(size, with_replacement=True, seed=1).write_csv(poll_path)
            yield time_command(f"`score`, {size:,} rows", target, "score", poll_path, "--format=csv")
        for size in (100, 100_000):
            polls.sample(size, seed=1).write_csv(poll_path)
            cost = _measure_median([*POLLHOUSE, "check", "polls", poll_path], 3)
            work = f"`check polls`, {size:,} polls"
            yield Comparison(work, "s", cost.wall_seconds, "linear", peak_mb=cost.peak_mb)
    yield Comparison("`lineage`", "s", _measure_median([*POLLHOUSE, "lineage", option], 3).wall_seconds, "")

    small_poll = respondents.sample(1000, seed=1)
    yield _time_second_call("`pollhouse.margin`", lambda: pollhouse.margin(48, 45, 800, warehouse=warehouse))
    yield _time_second_call("`pollhouse.simulate`", lambda: pollhouse.simulate(2024, warehouse=warehouse))
    yield _time_second_call(
        "`pollhouse.score`, 1,000 rows", lambda: pollhouse.score(small_poll, warehouse=warehouse)
    )


def _time_second_call(work: str, call: Callable[[], object]) -> Comparison:
    call()
    start_time = time.perf_counter()
    call()
    return Comparison(work, "s", time.perf_counter() - start_time, "")


def _measure_median(command: list[str | Path], repeat_count: int) -> Cost:
    costs = sorted(
        (measure_command(command) for _ in range(repeat_count)), key=lambda cost: cost.wall_seconds
    )
    return costs[repeat_count // 2]
