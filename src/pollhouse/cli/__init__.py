"""The command line. Each command imports its dependencies when it runs, so `--help` and `query` are fast."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from pollhouse.cli import (
    check,
    export,
    lineage,
    margin,
    query,
    refresh,
    report,
    score,
    serve,
    simulate,
    status,
)
from pollhouse.cli.output import print_message
from pollhouse.errors import PollhouseError, UsageError
from pollhouse.startup import tune_garbage_collector

_COMMANDS: dict[str, Callable[..., None]] = {
    "refresh": refresh.run_refresh,
    "backfill": refresh.run_backfill,
    "serve": serve.run_serve,
    "rollback": refresh.run_rollback,
    "mirror": refresh.run_mirror,
    "status": status.run_status,
    "lineage": lineage.run_lineage,
    "check": check.run_check,
    "query": query.run_query,
    "report": report.run_report,
    "export": export.run_export,
    "margin": margin.run_margin,
    "simulate": simulate.run_simulate,
    "score": score.run_score,
}

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for command_name, command in _COMMANDS.items():
    app.command(command_name)(command)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"pollhouse {version('pollhouse')}")
        raise typer.Exit


@app.callback()
def handle_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Measure how wrong US election polls are, and why.

    \b
    Examples:
      pollhouse refresh
      pollhouse query "FROM marts.poll_accuracy"
      pollhouse margin --dem 48 --rep 45 --n 800

    Exit status: 0 success; 1 failed and nothing changed; 2 usage error; 3 published with alerts.
    """


def main() -> None:
    """Run the command line, and report a `PollhouseError` without a traceback."""
    tune_garbage_collector()
    try:
        app(prog_name="pollhouse")
    except (PollhouseError, OSError) as error:
        print_message(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
