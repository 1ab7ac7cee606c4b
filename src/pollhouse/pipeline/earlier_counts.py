"""Retaining the time at which each added vote count was first seen, across versions of its file."""

from collections.abc import Sequence

from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.snapshot import Snapshot

EARLIER_COUNTS = "meta.earlier_counts"
_KEY_COLUMNS = ("source", "race_id", "party", "votes", "pct")
# For a copy from a mirror, `checked_at` precedes `loaded_at`.
_ADDED_COUNTS = f"""(
    SELECT DISTINCT {", ".join(_KEY_COLUMNS)}, least(loaded_at, checked_at) AS first_seen_at
    FROM raw.results JOIN meta.sources USING (source)
    WHERE is_added AND is_decided ORDER BY ALL
)"""


def find_earlier_counts(previous_build: Snapshot, source_records: Sequence[Record]) -> list[Record]:
    """Return the rows of meta.earlier_counts, given this run's rows of meta.sources."""
    copy_times = {
        record["source"]: min(record["loaded_at"], record["checked_at"])
        for record in source_records
        if record.get("loaded_at")
    }
    stored_counts = {_get_key(count): count for count in previous_build.fetch_records(EARLIER_COUNTS)}
    counts = [
        stored_counts.get(_get_key(count), count) for count in previous_build.fetch_records(_ADDED_COUNTS)
    ]
    return [
        count
        for count in counts
        if count["source"] in copy_times and count["first_seen_at"] < copy_times[count["source"]]
    ]


def _get_key(count: Record) -> tuple[object, ...]:
    return tuple(count[name] for name in _KEY_COLUMNS)
