"""The processes that run fits, locally or on Dask.

This module imports no numerical library, so that a worker can limit their threads first.
"""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pollhouse.errors import InsufficientDataError, PollhouseError, UsageError
from pollhouse.models.fits import Fit, Tables
from pollhouse.startup import tune_garbage_collector

if TYPE_CHECKING:
    from pollhouse.settings import Settings

# Each worker takes about 500 MB, and with more of them the longest fit determines the time.
_MAX_LOCAL_WORKERS = 8
_MAX_CLUSTER_WORKERS = 64
_THREAD_LIMIT_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")


@dataclass(frozen=True)
class FitOutput:
    """The tables of a fit, or the reason why it has none."""

    tables: Tables
    absent_reason: str | None
    cpu_seconds: float


class WorkerPool:
    """The workers of one run. They start with the first fit that is not cached."""

    def __init__(self, settings: Settings) -> None:
        # Unlike the standard library's, this count respects a container's CPU quota.
        from joblib import cpu_count

        self._scheduler_address = settings.dask_scheduler
        default_size = (
            _MAX_CLUSTER_WORKERS if self._scheduler_address else min(cpu_count(), _MAX_LOCAL_WORKERS)
        )
        self.size: int = settings.workers or default_size
        self._executor: Executor | None = None
        self._lock = threading.Lock()
        self._cleanup = ExitStack()

    def run_fit(self, fit: Fit) -> FitOutput:
        """Run `fit` on a worker, and wait for it. Several threads may call this at once."""
        with self._lock:
            if self._executor is None:
                address = self._scheduler_address
                self._executor = self._connect_cluster(address) if address else self._start_processes()
            executor = self._executor
        try:
            return executor.submit(_run_fit, fit).result()
        except BrokenExecutor:
            raise PollhouseError(
                "A worker process died during a fit, most likely for lack of memory. Completed fits are "
                f"cached. Try again with a lower setting than workers={self.size}."
            ) from None

    def stop(self) -> None:
        """Stop the workers without waiting for running fits."""
        with self._lock:
            self._cleanup.close()
            self._executor = None

    def _start_processes(self) -> Executor:
        executor = ProcessPoolExecutor(self.size, multiprocessing.get_context("spawn"), _initialize_worker)
        self._cleanup.callback(executor.kill_workers)
        return executor

    def _connect_cluster(self, address: str) -> Executor:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError("The setting dask_scheduler requires pollhouse's `dask` extra.") from None
        try:
            client = self._cleanup.enter_context(Client(address, set_as_default=False))
        except (OSError, ValueError) as error:
            raise PollhouseError(f"Cannot connect to dask_scheduler={address!r}. {error}") from None
        if not client.nthreads():
            raise PollhouseError(f"The cluster at dask_scheduler={address!r} has no workers.")
        executor: Executor = client.get_executor(pure=False)
        return executor


def _run_fit(fit: Fit) -> FitOutput:
    start_seconds = time.process_time()
    try:
        return FitOutput(fit.run(), None, time.process_time() - start_seconds)
    except InsufficientDataError as error:
        return FitOutput({}, str(error), time.process_time() - start_seconds)


def _initialize_worker() -> None:
    """Limit the worker to one thread, since there is one worker per core, and tie it to its parent."""
    os.environ.update(dict.fromkeys(_THREAD_LIMIT_VARIABLES, "1"))
    tune_garbage_collector()
    # Ctrl-C reaches every process of the terminal, and the parent handles it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
