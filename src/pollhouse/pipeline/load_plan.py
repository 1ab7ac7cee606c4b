"""The first two states of a source's load: what the previous build stored, and which locations to try."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from pollhouse.errors import DownloadError, PollhouseError
from pollhouse.fingerprints import compute_code_fingerprint, compute_fingerprint
from pollhouse.pipeline.request import Request
from pollhouse.pipeline.retention import Partition
from pollhouse.pipeline.selection import Selection
from pollhouse.sources.catalog import Location, Source
from pollhouse.sources.fetching.fetch import describe_location
from pollhouse.sources.fetching.mirror import is_in_mirror
from pollhouse.sources.registry import get_reader_modules
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.snapshot import Snapshot

# The fields of a catalog entry that can change what its reader returns.
_READER_FIELDS = {"name", "kind", "options", "cycle", "is_added", "is_synthetic"}


@dataclass(frozen=True)
class LoadedFile:
    """A valid copy of a source's file, as meta.sources records it."""

    location: str
    version: str | None
    sha256: str
    size_bytes: int
    loaded_at: datetime
    checked_at: datetime
    fingerprint: str | None
    # Whether this content was added with `--replace`.
    may_replace: bool | None


@dataclass(frozen=True)
class StoredSource:
    """What the previous build holds of one source."""

    file: LoadedFile | None = None
    partitions: Sequence[Partition] = ()
    passed_checks: Sequence[Record] = ()


@dataclass(frozen=True)
class FailedAttempt:
    """A location that gave no valid copy."""

    location: Location
    error: PollhouseError


@dataclass(frozen=True)
class LoadPlan:
    """How one run loads one source."""

    source: Source
    stored: StoredSource
    previous_build: Snapshot
    # Every source of a run has one load time, so that their precedence never depends on timing.
    started_at: datetime
    backfill_cycles: Sequence[int] | None
    is_just_added: bool
    # The locations to try, in order.
    locations: Sequence[Location] = ()
    # Why the source is not fetched.
    skip_reason: str | None = None
    retention_reason: str | None = None
    # Failures that are known without fetching.
    failed_attempts: Sequence[FailedAttempt] = ()

    @property
    def mapping_path(self) -> Path | None:
        mapping = self.source.options.get("mapping")
        return Path(str(mapping)) if mapping else None

    @property
    def reader_source(self) -> Source:
        """The source without the fields that its reader ignores, which must not affect the cache key."""
        return Source(**self.source.model_dump(include=_READER_FIELDS))

    @cached_property
    def reader_fingerprint(self) -> str:
        """A hash of the reader's code and of any mapping file."""
        mapping_path = self.mapping_path
        mapping = mapping_path.read_bytes() if mapping_path and mapping_path.is_file() else None
        return compute_fingerprint(compute_code_fingerprint(*get_reader_modules(self.source.kind)), mapping)


def plan_loads(
    selection: Selection, request: Request, previous_build: Snapshot, started_at: datetime
) -> list[LoadPlan]:
    """Return a plan for each selected source."""
    stored_sources = _load_stored_sources(previous_build)
    plans = [
        LoadPlan(
            source=source,
            stored=stored_sources.get(source.name, StoredSource()),
            previous_build=previous_build,
            started_at=started_at,
            backfill_cycles=request.cycles,
            is_just_added=source.name in selection.just_added_names,
        )
        for source in selection.sources
    ]
    return [_choose_locations(plan, request.mirror) for plan in plans]


def is_same_dataset(first: Location, second: Location) -> bool:
    """Return whether two locations are formats of one Dataverse dataset."""
    return first.doi is not None and first.doi == second.doi


def _load_stored_sources(build: Snapshot) -> dict[str, StoredSource]:
    partition_records = build.fetch_records("meta.partitions")
    passed_checks = [check for check in build.fetch_records("meta.checks") if check["is_passed"]]
    stored_sources = {}
    for record in build.fetch_records("meta.sources"):
        name = record["source"]
        stored_sources[name] = StoredSource(
            file=_parse_record(LoadedFile, record) if record["sha256"] else None,
            partitions=[_parse_record(Partition, row) for row in partition_records if row["source"] == name],
            passed_checks=[check for check in passed_checks if check["source"] == name],
        )
    return stored_sources


def _parse_record[T: (LoadedFile, Partition)](record_type: type[T], record: Record) -> T:
    return record_type(**{field.name: record[field.name] for field in fields(record_type)})


def _choose_locations(plan: LoadPlan, mirror: Path | None) -> LoadPlan:
    source, stored_file = plan.source, plan.stored.file
    if plan.backfill_cycles is not None and source.cycle not in (None, *plan.backfill_cycles):
        return replace(plan, skip_reason="outside the backfill")
    if stored_file and (retention_reason := _find_retention_reason(source, plan.stored)):
        return replace(plan, retention_reason=retention_reason)

    available_locations = [
        location for location in source.locations if not mirror or is_in_mirror(mirror, location)
    ]
    if not available_locations:
        error = DownloadError(f"It is missing from the mirror {mirror}.")
        failed_attempts = [FailedAttempt(source.locations[0], error)] if stored_file else []
        return replace(plan, skip_reason="not in the mirror", failed_attempts=failed_attempts)
    locations = [
        location for location in available_locations if not _is_outdated(location, source, stored_file)
    ]
    if not locations:
        return replace(plan, skip_reason="the mirror has only an older copy")
    return replace(plan, locations=locations)


def _find_retention_reason(source: Source, stored: StoredSource) -> str | None:
    """Return why the stored copy is retained without fetching, if it is."""
    fetch_dates = [partition.fetched_at.date() for partition in stored.partitions if partition.fetched_at]
    if source.final_after and fetch_dates and min(fetch_dates) > source.final_after:
        return "it is final"
    if source.is_added and source.is_unavailable:
        return "its file is missing" if source.locations else "its URL is not stored"
    return None


def _is_outdated(location: Location, source: Source, stored_file: LoadedFile | None) -> bool:
    """Return whether the stored copy came from an earlier location. Later locations are pinned copies."""
    earlier_locations = source.locations[: source.locations.index(location)]
    return stored_file is not None and any(
        describe_location(earlier) == stored_file.location and not is_same_dataset(earlier, location)
        for earlier in earlier_locations
    )
