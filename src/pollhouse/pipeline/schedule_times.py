"""The times that the `cron` setting matches."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from pollhouse.errors import UsageError

SCHEDULE_TIMEZONE = "America/New_York"


def iterate_cron_times(cron: str, start: datetime) -> Iterator[datetime]:
    """Return the times after `start` that match `cron`. Raise `UsageError` if there is none."""
    try:
        times = CronSim(cron, start.astimezone(ZoneInfo(SCHEDULE_TIMEZONE)))
        return chain([next(times)], times)
    except CronSimError, StopIteration:
        raise UsageError(f"Invalid cron={cron!r}: expected five fields that match a future time.") from None
