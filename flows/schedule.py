"""The schedules of the refresh, and serving them against a Prefect server."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID
from zoneinfo import ZoneInfo

import httpx
from dateutil.rrule import rrulestr
from prefect.client.orchestration import PrefectClient, get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron, RRule, Schedule
from prefect.types.entrypoint import EntrypointType

from pollhouse.errors import PollhouseError, UsageError
from pollhouse.fingerprints import compute_fingerprint
from pollhouse.flows import engine
from pollhouse.pipeline.request import Request
from pollhouse.pipeline.schedule_times import SCHEDULE_TIMEZONE, iterate_cron_times

# The Wednesday after the Tuesday after the first Monday of November. Cron cannot express it.
# Odd years are included, since Kentucky, Mississippi, New Jersey and Virginia elect governors in them.
_MORNING_AFTER_RULE = (
    "DTSTART:20241106T060000\nRRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=WE;BYMONTHDAY=3,4,5,6,7,8,9"
)
# The time allowed for a server to respond, or to schedule its first run.
_SERVER_TIMEOUT_SECONDS = 90
_HEALTH_CHECK_INTERVAL_SECONDS = 10
# Prefect queues runs up to 100 days ahead.
_SCHEDULING_HORIZON = timedelta(days=90)


def build_schedules(cron: str) -> dict[str, Schedule]:
    """Return a periodic schedule, since validated votes arrive months late, and one for each election."""
    try:
        periodic_schedule = Cron(cron, timezone=SCHEDULE_TIMEZONE)
    except ValueError:
        raise UsageError(f"Invalid cron={cron!r}: expected a cron expression, such as '0 6 * * 1'.") from None
    # Prefect also accepts an expression that matches no future time.
    get_next_run_time(periodic_schedule, datetime.now().astimezone())
    return {
        "check-sources": periodic_schedule,
        "morning-after": RRule(_MORNING_AFTER_RULE, timezone=SCHEDULE_TIMEZONE),
    }


def get_next_run_time(schedule: Schedule, now: datetime) -> datetime:
    """Return the first time after `now` that matches `schedule`."""
    if not schedule.rrule:
        return next(iterate_cron_times(str(schedule.cron), now))
    local_time = now.astimezone(ZoneInfo(SCHEDULE_TIMEZONE))
    next_time: datetime = next(rrulestr(schedule.rrule).xafter(local_time.replace(tzinfo=None)))
    return next_time.replace(tzinfo=local_time.tzinfo)


async def serve_schedules(
    request: Request, schedules: Mapping[str, Schedule], print_message: Callable[[str], None]
) -> None:
    """Run `request` on `schedules` until stopped. Raise `PollhouseError` if the server would start no run."""
    # The hash keeps the deployments of two warehouses on one server apart.
    name_prefix = f"{request.warehouse.stem}-{compute_fingerprint(str(request.warehouse))[:4]}"
    # Schedules that stay active keep their runs queued through downtime.
    runner = Runner(name="pollhouse", pause_on_shutdown=False, limit=1)
    async with get_client() as client:
        await _wait_until(client.hello, "it does not respond")
        deployments = {}
        for name, schedule in schedules.items():
            deployment = RunnerDeployment.from_flow(
                engine.refresh,
                name=f"{name_prefix}-{name}",
                schedule=schedule,
                paused=False,
                parameters={"request": request.model_dump(mode="json", exclude_defaults=True)},
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            deployment.entrypoint = engine.ENTRYPOINT
            deployment_id = await runner.aadd_deployment(deployment)
            deployments[deployment_id] = (deployment.name, schedule)
        # A refresh with nothing new is cheap, so one at every start makes up for any missed run.
        await client.create_flow_run_from_deployment(next(iter(deployments)))
        os.environ[engine.SERVE_PID_VARIABLE] = str(os.getpid())
        runner_task = asyncio.create_task(runner.start())
        monitor_task = asyncio.create_task(_monitor_server(client, deployments, print_message))
        completed_tasks, _ = await asyncio.wait(
            (runner_task, monitor_task), return_when=asyncio.FIRST_COMPLETED
        )
        monitor_task.cancel()
        completed_tasks.pop().result()


async def _monitor_server(
    client: PrefectClient,
    deployments: Mapping[UUID, tuple[str, Schedule]],
    print_message: Callable[[str], None],
) -> None:
    for deployment_id, (name, schedule) in deployments.items():
        now = datetime.now().astimezone()
        next_time = get_next_run_time(schedule, now)
        is_scheduled = partial(
            _is_scheduled, client, deployment_id, expects_run=next_time < now + _SCHEDULING_HORIZON
        )
        await _wait_until(is_scheduled, f"it queues no run of {name}, as when its scheduler is disabled")
        print_message(f"Scheduled {name}: next run {next_time.astimezone():%Y-%m-%d %H:%M %Z}.")
    while True:
        await asyncio.sleep(_HEALTH_CHECK_INTERVAL_SECONDS)
        await _wait_until(client.hello, "it does not respond")


async def _is_scheduled(client: PrefectClient, deployment_id: UUID, *, expects_run: bool) -> bool:
    deployment = await client.read_deployment(deployment_id)
    is_active = not deployment.paused and any(schedule.active for schedule in deployment.schedules)
    queued_runs = await client.get_scheduled_flow_runs_for_deployments([deployment_id])
    return is_active and (not expects_run or any(run.auto_scheduled for run in queued_runs))


async def _wait_until(condition: Callable[[], Awaitable[object]], timeout_cause: str) -> None:
    deadline = time.monotonic() + _SERVER_TIMEOUT_SECONDS
    while True:
        with suppress(httpx.HTTPError):
            if await condition():
                return
        if time.monotonic() > deadline:
            raise PollhouseError(f"Nothing is scheduled on the Prefect server: {timeout_cause}.")
        await asyncio.sleep(0.5)
