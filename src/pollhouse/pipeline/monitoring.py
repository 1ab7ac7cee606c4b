"""The alerts that arise as time passes. They belong to `status`, since no run may be there to raise them."""

import json
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from typing import TYPE_CHECKING

from pollhouse import clock
from pollhouse.errors import UsageError
from pollhouse.pipeline.schedule_times import iterate_cron_times
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace

if TYPE_CHECKING:
    from pollhouse.settings import Settings

# A feed has 30 days to call a race (meta.awaited_races). Two weekly refreshes follow before it is overdue.
_MAX_RESULT_DELAY = timedelta(days=45)
# One missed run can be maintenance. The grace period covers a reboot or a long run on a frequent schedule.
_MISSED_RUN_COUNT = 2
_SCHEDULE_GRACE_PERIOD = timedelta(hours=6)
# In September and October of 2018-2024's even years, no office in FiveThirtyEight's feeds went over 6 days
# without a poll. The rest allows for publication delays. In odd years, gaps of 87 days occur.
_MAX_POLL_AGE = timedelta(days=21)
# The month and day of a campaign's start, and of the latest possible election day.
_CAMPAIGN_START = (9, 1)
_CAMPAIGN_END = (11, 8)

# Without the built-in calendar, polls that were over a year old at the first run are an archive, whose
# results nobody awaits.
_OVERDUE_RESULTS = """
    SELECT cycle, count(*) AS race_count, max(election_date) AS election_date
    FROM meta.awaited_races
    WHERE stage = 'general' AND state <> 'US' AND district IS NULL AND office <> 'house'
        AND election_date < ?
        AND (
            cycle IN (SELECT cycle FROM raw.race_calendar)
            OR election_date >= (SELECT min(started_at) - INTERVAL 1 YEAR FROM meta.runs)
        )
    GROUP BY cycle ORDER BY cycle
"""
# An added URL without a poll of this cycle is an archive. A built-in feed must move on to each new cycle.
# A source that is `kept` has no location left to fetch.
_SILENT_SOURCES = """
    SELECT source, entry, max(end_date) AS last_poll_date
    FROM meta.sources JOIN raw.poll_answers USING (source)
    WHERE end_date <= $1 AND status IS DISTINCT FROM 'kept'
    GROUP BY source, entry, is_added
    HAVING last_poll_date < $2 AND (NOT is_added OR max(cycle) >= year($1))
    ORDER BY source
"""


def list_time_alerts(warehouse: Warehouse, workspace: Workspace, runs: Sequence[Record]) -> list[str]:
    """Return the alerts about overdue results, the schedule and the feeds, given the finished `runs`."""
    now = clock.get_utc_now()
    start_times = [
        datetime.fromisoformat(str(run["started_at"])) for run in runs if run["command"] != "rollback"
    ]
    last_run_time = max(start_times, default=now)
    if warehouse.is_synthetic:
        # The sample's polls and results never change, so only a schedule that was started can be late.
        return _list_schedule_alerts(workspace.load_served_cron(), last_run_time, now)

    from pollhouse.settings import load_settings

    alerts = _list_result_alerts(warehouse, now.date())
    try:
        settings = load_settings(workspace.settings_path)
        cron = _get_expected_cron(settings, workspace)
        alerts += _list_schedule_alerts(cron, last_run_time, now)
    except UsageError as error:
        # A run stops on these before it can record anything.
        return [*alerts, f"INVALID SETTINGS: {error}"]
    if cron and _is_in_campaign(now.date()):
        alerts += _list_feed_alerts(warehouse, settings, last_run_time.date())
    return alerts


def _list_result_alerts(warehouse: Warehouse, today: date) -> list[str]:
    # Such a warehouse's tables cannot be queried, and `status` advises the upgrade.
    if warehouse.upgrade_advice:
        return []
    warehouse.connection.execute(clock.build_today_macro())
    alerts = []
    for record in warehouse.fetch_records(_OVERDUE_RESULTS, [today - _MAX_RESULT_DELAY]):
        noun = "race" if record["race_count"] == 1 else "races"
        delay = today - record["election_date"]
        alerts.append(
            f"OVERDUE: {record['race_count']} statewide {noun} of {record['cycle']} without a result, "
            f"{delay.days} days after the election. Refresh from current sources, or fill in the template "
            "that `pollhouse status` names."
        )
    return alerts


def _get_expected_cron(settings: Settings, workspace: Workspace) -> str | None:
    """Return the schedule on which refreshes are due, or None if they are manual and from a mirror."""
    if "cron" in settings.model_fields_set:
        return settings.cron
    # `serve` may have had POLLHOUSE_CRON in an environment that this process does not share.
    if served_cron := workspace.load_served_cron():
        return served_cron
    return None if workspace.mirror_marker_path.exists() else settings.cron


def _list_schedule_alerts(cron: str | None, last_run_time: datetime, now: datetime) -> list[str]:
    if not cron:
        return []
    due_times = iterate_cron_times(cron, last_run_time.replace(tzinfo=UTC))
    *_, last_due_time = islice(due_times, _MISSED_RUN_COUNT)
    if now.replace(tzinfo=UTC) <= last_due_time + _SCHEDULE_GRACE_PERIOD:
        return []
    return [
        f"STALE: the last refresh was at {last_run_time:%Y-%m-%d %H:%M} UTC, and cron={cron!r} has "
        f"missed at least {_MISSED_RUN_COUNT} runs since. Start `pollhouse serve`, or run "
        "`pollhouse refresh` and set `cron` to how often you do."
    ]


def _is_in_campaign(today: date) -> bool:
    return today.year % 2 == 0 and _CAMPAIGN_START <= (today.month, today.day) <= _CAMPAIGN_END


def _list_feed_alerts(warehouse: Warehouse, settings: Settings, last_run_date: date) -> list[str]:
    """Return an alert for each live feed whose newest poll was too old when the last run fetched it."""
    from pollhouse.sources.catalog import load_built_in_sources

    # The feeds are not at fault if no run has fetched them in this campaign.
    if warehouse.upgrade_advice or not _is_in_campaign(last_run_date):
        return []
    built_in_entries = {source.name: source.model_dump() for source in load_built_in_sources()}
    alerts = []
    for record in warehouse.fetch_records(_SILENT_SOURCES, [last_run_date, last_run_date - _MAX_POLL_AGE]):
        name = record["source"]
        entry = json.loads(record["entry"]) if record["entry"] else built_in_entries.get(name, {})
        if _is_live_feed(entry | settings.sources.get(name, {})):
            alerts.append(
                f"NO NEW POLLS: the newest poll in {name} ended on {record['last_poll_date']}, although a "
                "campaign is under way. Check whether the feed has moved, and update its `locations` in "
                "pollhouse.toml. If it has ended, set its `final_after`."
            )
    return alerts


def _is_live_feed(entry: Record) -> bool:
    """Return whether a catalog entry has a URL whose content is expected to change."""
    locations = entry.get("locations", ())
    has_unpinned_url = any(location.get("url") and not location.get("sha256") for location in locations)
    return has_unpinned_url and not entry.get("final_after")
