"""The rows of meta.runs for runs that end early, which stay outside the warehouse until one publishes."""

from contextlib import suppress
from datetime import datetime

from pollhouse import clock
from pollhouse.errors import PollhouseError
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace

_PROCESS_DEATH_CAUSE = (
    "Its process died, as on SIGKILL, an abort or a lack of memory. See the system log, and run it again "
    "with a lower `workers` setting if memory was the cause."
)


def format_run_id(time: datetime) -> str:
    """Return the `run_id` for a UTC time. Ids sort by time."""
    return f"{time:%Y%m%dT%H%M%S.%f}"


def find_published_run(workspace: Workspace, start_id: str) -> Record | None:
    """Return the published row of a run that has swapped the warehouse since the time in `start_id`."""
    current_id = format_run_id(clock.get_utc_now())
    # A file that is missing, or that a writer has locked, was not swapped in.
    with suppress(PollhouseError), Warehouse(workspace.warehouse_path) as warehouse:
        for run in warehouse.fetch_records("FROM meta.runs"):
            if run["fingerprint"] and start_id <= run["run_id"] <= current_id:
                return run | {"started_at": str(run["started_at"])}
    return None


def describe_error(error: BaseException) -> str:
    """Return the cause that meta.runs records for `error`."""
    if isinstance(error, KeyboardInterrupt):
        return "It was interrupted."
    return str(error) or type(error).__name__


def describe_incomplete_publication(cause: str) -> str:
    """Return the message for a run that stopped after the swap."""
    return (
        "The new warehouse is published, but the run then stopped, so the report may be out of date until "
        f"the next refresh. {cause}"
    )


def build_stopped_record(workspace: Workspace, start_record: Record, cause: str) -> Record:
    """Return the row of a run that stopped early: `partial` after the swap, and `failed` before it."""
    published_record = find_published_run(workspace, start_record["run_id"])
    if published_record:
        return amend_published_record(published_record, describe_incomplete_publication(cause))
    return start_record | {"outcome": "failed", "message": cause}


def amend_published_record(published_record: Record, message: str) -> Record:
    """Return the row that replaces `published_record` after a later step of its run fails."""
    messages = filter(None, (published_record["message"], message))
    return published_record | {"outcome": "partial", "message": "; ".join(messages)}


def log_unfinished_run(workspace: Workspace, cause: str = _PROCESS_DEATH_CAUSE) -> Record | None:
    """Save and return the row of a run that recorded its start and no end. The caller holds the lock."""
    start_record = workspace.load_start_record()
    if not start_record:
        return None
    record = build_stopped_record(workspace, start_record, cause)
    workspace.record_failed_run(record)
    workspace.start_record_path.unlink(missing_ok=True)
    return record


def list_unpublished_runs(workspace: Workspace) -> list[Record]:
    """Return the rows of runs that failed, died or are still running, oldest first. Nothing is saved."""
    start_record, is_running = workspace.probe_run()
    records = workspace.load_failed_runs()
    if start_record and is_running:
        records.append(start_record)
    elif start_record:
        records.append(build_stopped_record(workspace, start_record, _PROCESS_DEATH_CAUSE))
    return records
