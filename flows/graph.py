"""Type-checked submission of the graph's nodes to Prefect."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from prefect import Task
from prefect.futures import PrefectFuture
from prefect.task_runners import ThreadPoolTaskRunner
from prefect.utilities.annotations import opaque, quote
from prefect.utilities.callables import get_call_parameters

from pollhouse import sql
from pollhouse.pipeline.cache import repair_cache
from pollhouse.pipeline.fitting import FitRunner
from pollhouse.pipeline.run import Run
from pollhouse.pipeline.workers import WorkerPool
from pollhouse.tasks.base import NodeTask, TaskContext
from pollhouse.tasks.query import stack_rows
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.store import Store, StoredTables

_DOWNLOAD_THREAD_COUNT = 8
# Readers and queries use several cores each, so more threads would only take more memory.
_MAX_WORKER_THREADS = 4

type TableFuture = PrefectFuture[StoredTables]


class Pool(Enum):
    """The thread pools. Each kind of work has its own, so that it cannot starve the others."""

    DOWNLOADS = auto()
    TABLES = auto()
    FITS = auto()


@dataclass(frozen=True)
class Node:
    """How one task run is named and scheduled."""

    # Its name in Prefect's UI.
    label: str
    # Its name in `lineage` and `--select`, if that is not its label.
    lineage_name: str | None = None
    pool: Pool = Pool.TABLES
    # Dependencies whose results are not among its arguments.
    wait_for: Sequence[PrefectFuture[Any]] = ()


@dataclass
class Graph:
    """The nodes that a flow has submitted."""

    run: Run
    store: Store
    fit_runner: FitRunner
    pools: Mapping[Pool, ThreadPoolTaskRunner[Any]]
    # The nodes that run again even if their results are cached.
    forced_nodes: Collection[str]
    # The node of each table, and the tables whose rows the flow itself provides.
    table_futures: dict[str, TableFuture] = field(default_factory=dict)
    constant_tables: dict[str, StoredTables] = field(default_factory=dict)

    def submit[**P, R](
        self, node: Node, task: NodeTask[P, R], *args: P.args, **kwargs: P.kwargs
    ) -> PrefectFuture[R]:
        """Submit `task` with its arguments. Pass another node's result as `defer_result(future)`."""
        if task.cache_key_fn:
            is_forced = (node.lineage_name or node.label) in self.forced_nodes
            task = _configure_cache(task, self.run.workspace.result_directory, is_forced=is_forced)
        context = TaskContext(node.label, self.run, self.store, self.fit_runner)
        parameters = get_call_parameters(task.fn, (context, *args), kwargs)
        return self.pools[node.pool].submit(task, _annotate_argument(parameters), wait_for=node.wait_for)

    def submit_stack(self, table_name: str, parts: Sequence[tuple[PrefectFuture[Any], str]]) -> None:
        """Submit a table that consists of other nodes' rows of it, each filtered by a SQL condition."""
        deferred_parts = [(defer_result(future), condition) for future, condition in parts]
        table = sql.load_tables()[table_name]
        self.table_futures[table_name] = self.submit(Node(table_name), stack_rows, table, deferred_parts)

    def add_records(self, table_name: str, records: Sequence[Record]) -> None:
        """Provide a table's rows directly, without a task."""
        rows = self.store.write_records(sql.load_tables()[table_name], records)
        self.constant_tables[table_name] = StoredTables({table_name: rows})

    def has_table(self, table_name: str) -> bool:
        """Return whether a table has been submitted or provided."""
        return table_name in self.table_futures or table_name in self.constant_tables

    def defer_tables(self, table_names: Sequence[str]) -> dict[str, StoredTables]:
        """Return the results of tables as a task's argument, by table name."""
        return {
            name: self.constant_tables.get(name) or defer_result(self.table_futures[name])
            for name in table_names
        }


def defer_result[R](future: PrefectFuture[R]) -> R:
    """Type a future as its result. Prefect records the edge, and resolves it before the task starts."""
    return cast("R", future)


def is_cached(future: PrefectFuture[Any]) -> bool:
    """Return whether a completed node took its result from the cache."""
    return future.state.name == "Cached"


@contextmanager
def open_graph(run: Run, forced_nodes: Collection[str] = ()) -> Iterator[Graph]:
    """Repair the cache, and open the thread pools of an empty graph."""
    repair_cache(run.workspace)
    store = Store(run.workspace.store_directory)
    workers = WorkerPool(run.settings)
    fit_runner = FitRunner(store, workers)
    thread_counts = {
        Pool.DOWNLOADS: _DOWNLOAD_THREAD_COUNT,
        Pool.TABLES: min(1 + (os.cpu_count() or 1), _MAX_WORKER_THREADS),
        Pool.FITS: workers.size,
    }
    with ExitStack() as stack:
        pools: dict[Pool, ThreadPoolTaskRunner[Any]] = {
            pool: stack.enter_context(ThreadPoolTaskRunner(count)) for pool, count in thread_counts.items()
        }
        # This runs before the pools close, since they would wait for every fit.
        stack.callback(fit_runner.release)
        yield Graph(run, store, fit_runner, pools, forced_nodes)


@lru_cache(maxsize=32)
def _configure_cache(task: Task[..., Any], result_directory: Path, *, is_forced: bool) -> Any:
    return task.with_options(result_storage=result_directory, refresh_cache=is_forced)


def _annotate_argument(argument: Any) -> Any:
    """Stop Prefect from searching inside values for futures, which takes longer than a cached node does."""
    if isinstance(argument, PrefectFuture):
        return opaque(argument)
    if type(argument) is dict:
        return {key: _annotate_argument(value) for key, value in argument.items()}
    if type(argument) in (list, tuple):
        return type(argument)(map(_annotate_argument, argument))
    return argument if isinstance(argument, str) else quote(argument)
