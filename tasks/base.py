"""The decorators that declare a task, and the context that every task receives."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Concatenate, cast

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.context import TaskRunContext

from pollhouse.fingerprints import compute_code_fingerprint, compute_fingerprint
from pollhouse.pipeline.fitting import FitRunner
from pollhouse.pipeline.run import Run
from pollhouse.warehouse.store import Store


@dataclass(frozen=True)
class TaskContext:
    """The first argument of every task. It says where and how to run, and is not part of the cache key."""

    label: str = field(compare=False)
    run: Run = field(compare=False)
    store: Store = field(compare=False)
    fit_runner: FitRunner = field(compare=False)


type NodeFunction[**P, R] = Callable[Concatenate[TaskContext, P], R]
type NodeTask[**P, R] = Task[Concatenate[TaskContext, P], R]

_RUN_NAME_TEMPLATE = "{context.label}"


def declare_cached_task[**P, R](name: str) -> Callable[[NodeFunction[P, R]], NodeTask[P, R]]:
    """Return a decorator for a task whose cache key is `name`, its transitive code and its arguments."""

    def compute_cache_key(run_context: TaskRunContext, arguments: dict[str, Any]) -> str:
        code_fingerprint = compute_code_fingerprint(run_context.task.fn.__module__)
        cache_key = compute_fingerprint(name, code_fingerprint, list(arguments.values()))
        with suppress(OSError):
            # Record the time of use, by which the cache is pruned.
            os.utime(Path(str(run_context.task.result_storage), cache_key))
        return cache_key

    decorator = task(
        name=name, cache_key_fn=compute_cache_key, result_serializer="json", task_run_name=_RUN_NAME_TEMPLATE
    )
    return cast("Callable[[NodeFunction[P, R]], NodeTask[P, R]]", decorator)


def declare_uncached_task[**P, R](name: str) -> Callable[[NodeFunction[P, R]], NodeTask[P, R]]:
    """Return a decorator for a task that always runs."""
    decorator = task(name=name, cache_policy=NO_CACHE, persist_result=False, task_run_name=_RUN_NAME_TEMPLATE)
    return cast("Callable[[NodeFunction[P, R]], NodeTask[P, R]]", decorator)
