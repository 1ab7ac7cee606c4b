"""The node that fetches one copy of a source."""

import logging
import time
from pathlib import Path
from typing import Any

from prefect import Task, get_run_logger
from prefect.client.schemas.objects import State, TaskRun
from prefect.tasks import exponential_backoff

from pollhouse.errors import TransientError, UnreachableError
from pollhouse.sources.catalog import Location
from pollhouse.sources.fetching.cache import DownloadCache
from pollhouse.sources.fetching.fetch import FetchedFile, fetch_location
from pollhouse.tasks.base import NodeTask, TaskContext, declare_uncached_task

_MAX_RETRY_AFTER_SECONDS = 60
_ATTEMPT_TIMEOUT_SECONDS = 3600


@declare_uncached_task("fetch")
def fetch_source(context: TaskContext, location: Location, kind: str, mirror: Path | None) -> FetchedFile:
    """Fetch the file at `location`. It is never cached, since only the source knows whether it changed."""
    settings = context.run.settings
    try:
        file = fetch_location(
            location, kind, DownloadCache(context.run.workspace.download_directory), settings, mirror
        )
    except TransientError as error:
        # Prefect's retry delays are fixed in advance, so the server's Retry-After is added here.
        if settings.download_attempts > 1:
            time.sleep(min(error.retry_after, _MAX_RETRY_AFTER_SECONDS))
        raise
    get_run_logger().info("%s has %d bytes.", file.location, file.path.stat().st_size)
    return file


def build_download_task(attempt_count: int) -> NodeTask[[Location, str, Path | None], FetchedFile]:
    """Return `fetch_source` with the retries and the timeout that a remote location needs."""
    logging.getLogger("prefect.task_runs").addFilter(_is_relevant_log_record)
    return fetch_source.with_options(
        retries=attempt_count - 1,
        retry_delay_seconds=exponential_backoff(1),
        retry_condition_fn=_should_retry,
        timeout_seconds=_ATTEMPT_TIMEOUT_SECONDS,
    )


def _should_retry(task: Task[..., Any], task_run: TaskRun, state: State[Any]) -> bool:
    """Retry a transient error. Offline every host is unreachable, so that error is retried only once."""
    is_first_attempt = task_run.run_count == 1
    return isinstance(state.data, TransientError) or (
        isinstance(state.data, UnreachableError) and is_first_attempt
    )


def _is_relevant_log_record(record: logging.LogRecord) -> bool:
    """Drop Prefect's warning that it cannot interrupt a blocked thread. httpx's timeouts cover that case."""
    return "Timeouts in worker threads" not in str(record.msg)
