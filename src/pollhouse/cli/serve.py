"""The `serve` command."""

from contextlib import suppress
from typing import Annotated

import typer

from pollhouse.cli.options import MirrorOption, SampleOption, WarehouseOption
from pollhouse.cli.output import print_message
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, Workspace


def run_serve(
    sample: SampleOption = False,
    mirror: MirrorOption = None,
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port of the server that it starts.")
    ] = 4200,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Run the schedule until stopped.

    It refreshes at once, every week, and on the morning after each November's election. It starts a Prefect
    server on this machine's loopback address, unless PREFECT_API_URL names one.

    \b
    Example:
      pollhouse serve
    """
    import asyncio

    from pollhouse.flows.server import connect_prefect
    from pollhouse.pipeline.request import Request
    from pollhouse.settings import load_settings

    workspace = Workspace(warehouse)
    request = Request(warehouse=workspace.warehouse_path, sample=sample, mirror=mirror and mirror.resolve())
    request.raise_if_invalid()
    cron = load_settings(workspace.settings_path).cron
    server = connect_prefect(workspace.state_directory, serve_port=port)
    from pollhouse.flows.schedule import build_schedules, serve_schedules

    schedules = build_schedules(cron)
    workspace.state_directory.mkdir(parents=True, exist_ok=True)
    workspace.served_cron_path.write_text(cron, "utf-8")
    if server:
        server.wait_until_ready()
        login = f"the line in {server.login_path}" if server.login_path else "PREFECT_SERVER_API_AUTH_STRING"
        print_message(f"Prefect's UI is at {server.url}. Sign in with {login}.")
    with suppress(KeyboardInterrupt):
        asyncio.run(serve_schedules(request, schedules, print_message))
