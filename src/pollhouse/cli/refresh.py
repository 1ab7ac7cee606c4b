"""The commands that run a flow once: `refresh`, `backfill`, `rollback` and `mirror`."""

import os
import re
import shlex
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollhouse import clock
from pollhouse.cli.options import ALERT_EXIT_STATUS, MirrorOption, SampleOption, WarehouseOption
from pollhouse.cli.output import print_message, print_result
from pollhouse.errors import PublishedWithAlertsError, UsageError
from pollhouse.sources.kinds import ADDABLE_KINDS
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, Workspace

if TYPE_CHECKING:
    from pydantic import SecretStr

    from pollhouse.pipeline.request import Request

AddOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KIND=PATH_OR_URL",
        help=f"Add a source, which later runs retain. Kinds: {', '.join(ADDABLE_KINDS)}.",
    ),
]
RemoveOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Drop an added source, by its name in `status`.")
]
ReplaceOption = Annotated[
    bool,
    typer.Option("--replace", help="Accept the added files even where they replace far more rows."),
]
SelectOption = Annotated[
    list[str] | None,
    typer.Option(
        "--select",
        "-s",
        metavar="NAME",
        help="Run this table, source or model again. +NAME adds its inputs, and NAME+ all that it feeds.",
    ),
]

# After Ctrl-C, a running download or query has this long to end.
_SHUTDOWN_TIMEOUT_SECONDS = 3


def run_refresh(
    sample: SampleOption = False,
    mirror: MirrorOption = None,
    add: AddOption = None,
    remove: RemoveOption = None,
    replace: ReplaceOption = False,
    select: SelectOption = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Load what changed, refit and publish.

    \b
    Examples:
      pollhouse refresh
      pollhouse refresh --sample --warehouse sample.duckdb
      pollhouse refresh --add results=results-2026.csv
      pollhouse refresh --select core.polls+
    """
    from pollhouse.pipeline.request import Request

    request = Request(
        warehouse=warehouse,
        sample=sample,
        mirror=mirror,
        add=_wrap_secrets(add),
        remove=remove or [],
        replace=replace,
        select=select or [],
    )
    _run_request(request)


def run_backfill(
    cycles: Annotated[str, typer.Argument(help="Years and ranges, such as 2008-2014 or 2016,2020.")],
    sample: SampleOption = False,
    mirror: MirrorOption = None,
    add: AddOption = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Load or reload some cycles, and retain the others.

    \b
    Example:
      pollhouse backfill 2008-2014
    """
    from pollhouse.pipeline.request import Request

    request = Request(
        warehouse=warehouse, sample=sample, mirror=mirror, add=_wrap_secrets(add), cycles=parse_cycles(cycles)
    )
    _run_request(request)


def run_rollback(warehouse: WarehouseOption = DEFAULT_WAREHOUSE) -> None:
    """Restore the tables as they were before the last change.

    Running it again undoes it.

    \b
    Example:
      pollhouse rollback
    """
    Workspace(warehouse).require_rollback_version()
    with _start_prefect(warehouse) as wait_for_server:
        from pollhouse.flows.rollback import rollback

        wait_for_server()
        print_result(rollback(warehouse))
    print_message(f"{warehouse} has its previous tables again.")
    print_message("The next refresh reads the sources again, so first correct or remove any invalid file.")


def run_mirror(
    mirror_directory: Annotated[
        Path, typer.Argument(metavar="DIR", file_okay=False, help="The mirror to create or update.")
    ],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Download the sources into a directory, for `refresh --mirror` on a machine with no network.

    \b
    Example:
      pollhouse mirror /media/usb/mirror
    """
    with _start_prefect(warehouse) as wait_for_server:
        from pollhouse.flows.mirror import update_mirror

        wait_for_server()
        print_result(update_mirror(mirror_directory, warehouse))


def parse_cycles(text: str) -> list[int]:
    """Return the years in a comma-separated list of years and ranges."""
    cycles: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*((?:19|20)\d\d)(?:\s*[-\N{EN DASH}]\s*((?:19|20)\d\d))?\s*", part)
        years = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not years:
            raise UsageError(
                f"Invalid CYCLES {part!r}: expected a year or an ascending range, such as 2008-2014."
            )
        cycles.update(years)
    return sorted(cycles)


def _wrap_secrets(values: list[str] | None) -> list[SecretStr]:
    from pydantic import SecretStr

    return [SecretStr(value) for value in values or ()]


def _run_request(request: Request) -> None:
    request.raise_if_invalid()
    with _start_prefect(request.warehouse) as wait_for_server:
        from pollhouse.flows.refresh import backfill, refresh

        if request.add or not request.warehouse.exists():
            # The run will validate rows, and this slow import overlaps with the server's start.
            import great_expectations  # noqa: F401
        wait_for_server()
        _record_mirror_use(request)
        flow = backfill if request.cycles else refresh
        print_result(flow(request))
    option = (
        ""
        if request.warehouse == DEFAULT_WAREHOUSE
        else f" --warehouse {shlex.quote(str(request.warehouse))}"
    )
    print_message(f'\nNext, try:\n  pollhouse query "FROM marts.poll_accuracy"{option}')
    print_message(f"  pollhouse margin --dem 48 --rep 45 --n 800{option}")


def _record_mirror_use(request: Request) -> None:
    """Record whether this refresh reads a mirror, in which case `status` assumes no default schedule."""
    marker_path = Workspace(request.warehouse).mirror_marker_path
    if request.mirror:
        marker_path.touch()
    else:
        marker_path.unlink(missing_ok=True)


@contextmanager
def _start_prefect(warehouse_path: Path) -> Iterator[Callable[[], None]]:
    """Start a server, and yield a function that waits for it. The caller imports its flow in between."""
    from pollhouse.flows.server import connect_prefect
    from pollhouse.pipeline import run_log

    def wait_for_server() -> None:
        # This follows the imports, since Polars installs a handler that restarts interrupted system calls.
        signal.signal(signal.SIGINT, partial(_handle_interrupt, force_exit))
        _report_dead_run(workspace)
        if server:
            server.wait_until_ready()

    def force_exit() -> None:
        """Log and report an interrupted run whose own handlers still wait for a thread, and exit."""
        interrupt = KeyboardInterrupt()
        try:
            if not flow_ended.is_set():
                run_log.log_unfinished_run(workspace, run_log.describe_error(interrupt))
                _report_publication(workspace, start_id, interrupt)
        finally:
            os._exit(128 + signal.SIGINT)

    workspace = Workspace(warehouse_path)
    flow_ended = threading.Event()
    # The flow acquires the lock too. Acquiring it here stops a second run before it starts Prefect.
    with workspace.acquire_lock():
        start_id = run_log.format_run_id(clock.get_utc_now())
        server = connect_prefect(workspace.state_directory)
        try:
            yield wait_for_server
        except PublishedWithAlertsError as error:
            print_result(str(error))
            raise typer.Exit(ALERT_EXIT_STATUS) from None
        except BaseException as error:
            is_published = _report_publication(workspace, start_id, error)
            if is_published and isinstance(error, Exception):
                raise typer.Exit(ALERT_EXIT_STATUS) from None
            raise
        finally:
            flow_ended.set()


def _report_dead_run(workspace: Workspace) -> None:
    """Log the previous run if its process died, and send the notification that it could not."""
    from pollhouse.flows.notifications import notify_webhook
    from pollhouse.pipeline.run_log import log_unfinished_run

    # On a full disk, the flow frees its scratch directory and then logs the run.
    with suppress(OSError):
        if run := log_unfinished_run(workspace):
            message = f"The {run['command']} of {run['started_at']} UTC: {run['message']}"
            print_message(message)
            notify_webhook(workspace, message, is_published=run["outcome"] == "partial")


def _report_publication(workspace: Workspace, start_id: str, error: BaseException) -> bool:
    """Return whether the command published before `error` stopped it and, if so, print that."""
    from pollhouse.pipeline import run_log

    is_published = run_log.find_published_run(workspace, start_id) is not None
    if is_published:
        print_message(run_log.describe_incomplete_publication(run_log.describe_error(error)))
    return is_published


def _handle_interrupt(force_exit: Callable[[], None], *_: object) -> None:
    """Raise `KeyboardInterrupt`, and exit after a timeout, since threads cannot be interrupted."""
    timer = threading.Timer(_SHUTDOWN_TIMEOUT_SECONDS, force_exit)
    timer.daemon = True
    timer.start()
    raise KeyboardInterrupt
