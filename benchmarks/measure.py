"""Measuring one piece of work in its own process, and recording the result beside a peer's."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

POLLHOUSE = (sys.executable, "-m", "pollhouse")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Cost:
    """The resources that one process used."""

    cpu_seconds: float
    wall_seconds: float
    peak_mb: float
    # What the function returned, or what the command printed.
    result: Any = None


@dataclass(frozen=True)
class Comparison:
    """One row of the benchmark table. Without a peer, it is a plain measurement against `target`."""

    work: str
    unit: str
    value: float
    target: str
    peer_name: str = ""
    peer_value: float | None = None
    peak_mb: float | None = None
    peer_peak_mb: float | None = None
    higher_is_better: bool = False

    @property
    def ratio(self) -> float | None:
        """The factor by which pollhouse is better than the peer."""
        if self.peer_value is None:
            return None
        return self.value / self.peer_value if self.higher_is_better else self.peer_value / self.value


def measure_command(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> Cost:
    """Run `command`, and return the cost of its whole process, including start-up."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as error_output:
        start_time = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=output, stderr=error_output, env={**os.environ, **(environment or {})}
        )
        has_ended = threading.Event()
        with ThreadPoolExecutor(1) as monitor:
            peak_mb = monitor.submit(_sample_peak_mb, psutil.Process(process.pid), has_ended)
            _, status, usage = os.wait4(process.pid, 0)
            wall_seconds = time.perf_counter() - start_time
            has_ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        error_output.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{error_output.read().decode()[-2000:]}")
        return Cost(usage.ru_utime + usage.ru_stime, wall_seconds, peak_mb.result(), output.read().decode())


def measure_function(function: Callable[..., Any], *arguments: Any) -> Cost:
    """Call a module-level function in a new process, and return its cost. The times exclude imports."""
    with tempfile.TemporaryDirectory() as directory:
        exchange_path = Path(directory, "call.pickle")
        exchange_path.write_bytes(pickle.dumps((function, arguments)))
        command = [sys.executable, "-m", "benchmarks.measure", exchange_path]
        process = measure_command(command, {**ONE_THREAD, "PYTHONPATH": str(Path(__file__).parents[1])})
        cpu_seconds, wall_seconds, result = pickle.loads(exchange_path.read_bytes())
    return replace(process, cpu_seconds=cpu_seconds, wall_seconds=wall_seconds, result=result)


def _sample_peak_mb(process: psutil.Process, has_ended: threading.Event) -> float:
    """Return the peak memory of a process tree. The kernel's own figure would start from the parent's."""
    peak_bytes = 0
    while not has_ended.wait(0.05):
        with suppress(psutil.Error):
            process_tree = [process, *process.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in process_tree))
    return peak_bytes / 1e6


def _get_cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _run_pickled_call(exchange_path: Path) -> None:
    function, arguments = pickle.loads(exchange_path.read_bytes())
    cpu_start = _get_cpu_seconds()
    wall_start = time.perf_counter()
    result = function(*arguments)
    exchange_path.write_bytes(
        pickle.dumps((_get_cpu_seconds() - cpu_start, time.perf_counter() - wall_start, result))
    )


if __name__ == "__main__":
    _run_pickled_call(Path(sys.argv[1]))
