"""Accepting a validated copy of a source: which cycles it provides, and which stored rows it drops."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pollhouse.errors import DownloadError, RowLossError
from pollhouse.expectations.suites import has_exact_totals
from pollhouse.fingerprints import compute_fingerprint
from pollhouse.pipeline import retention
from pollhouse.pipeline.dropped_rows import DroppedRows, PartitionComparison, compare_rows
from pollhouse.pipeline.load_plan import LoadedFile, LoadPlan
from pollhouse.pipeline.retention import Partition
from pollhouse.pipeline.source_rows import SourceRows
from pollhouse.sources.catalog import Location
from pollhouse.sources.fetching.fetch import FetchedFile
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.store import Store


@dataclass(frozen=True)
class AcceptedCopy:
    """A copy of a source that passed validation, and loses no rows without permission."""

    location: Location
    file: LoadedFile
    is_unchanged: bool
    rows: SourceRows
    checks: Sequence[Record]
    # The partitions that are taken from this copy, and the cycles that are taken from the previous build.
    partitions: Sequence[Partition]
    retained_cycles: frozenset[int]
    dropped_rows: Sequence[DroppedRows]
    notes: Sequence[str]


def accept_copy(
    plan: LoadPlan,
    store: Store,
    location: Location,
    file: FetchedFile,
    rows: SourceRows,
    checks: Sequence[Record],
) -> AcceptedCopy:
    """Decide which cycles come from a validated copy. Raise if it is unverified, or would lose rows."""
    source = plan.source
    if not (file.matches_published_checksum or has_exact_totals(source)):
        raise DownloadError(
            "Its checksum differs from the one that Dataverse publishes, and it has no known total. "
            f'If you trust it, set sha256 = "{file.sha256}" on its location in pollhouse.toml.'
        )
    is_feed = bool(source.is_remote and not location.sha256)
    retained_cycles = retention.find_retained_cycles(
        plan.stored.partitions,
        rows.partitions,
        plan.backfill_cycles,
        is_feed=is_feed,
        may_replace=source.replace,
    )
    fingerprint = compute_fingerprint(file.sha256, plan.reader_fingerprint, source.options)
    replaced_partitions = [
        partition
        for partition in plan.stored.partitions
        if partition.cycle not in retained_cycles and partition.fingerprint != fingerprint
    ]
    comparisons = _compare_partitions(plan, store, rows, replaced_partitions)
    if not source.replace:
        # If the same bytes give fewer rows, the cause is a newer reader.
        outdated_partitions = [
            partition for partition in replaced_partitions if partition.sha256 != file.sha256
        ]
        _require_no_loss(plan, outdated_partitions, rows.partitions, comparisons, is_feed=is_feed)

    is_unchanged = plan.stored.file is not None and plan.stored.file.fingerprint == fingerprint
    is_fully_loaded = plan.backfill_cycles is None or is_unchanged
    return AcceptedCopy(
        location=location,
        file=_describe_file(plan, file, fingerprint if is_fully_loaded else None),
        is_unchanged=is_unchanged,
        rows=rows,
        checks=checks,
        partitions=[
            replace(partition, fingerprint=fingerprint, fetched_at=_find_fetch_time(plan, partition, file))
            for partition in rows.partitions
            if partition.cycle is None or _is_accepted_cycle(plan, partition.cycle, retained_cycles)
        ],
        retained_cycles=frozenset(retained_cycles),
        dropped_rows=[dropped for comparison in comparisons for dropped in comparison.dropped_rows],
        notes=_list_notes(plan, file, retained_cycles, comparisons)
        + _anonymize_notes(rows.notes, location, file),
    )


def _is_accepted_cycle(plan: LoadPlan, cycle: int, retained_cycles: set[int]) -> bool:
    return cycle not in retained_cycles and (plan.backfill_cycles is None or cycle in plan.backfill_cycles)


def _compare_partitions(
    plan: LoadPlan, store: Store, rows: SourceRows, partitions: Sequence[Partition]
) -> list[PartitionComparison]:
    if not (partitions and plan.previous_build.path):
        return []
    cycles_by_table = defaultdict(list)
    for partition in partitions:
        cycles_by_table[partition.table_name].append(partition.cycle)
    comparisons = []
    with Warehouse(plan.previous_build.path) as warehouse:
        for table_name, cycles in cycles_by_table.items():
            # A client may have dropped the table.
            if warehouse.has_table(table_name):
                comparisons += compare_rows(warehouse, store, plan.source.name, rows, table_name, cycles)
    return comparisons


def _require_no_loss(
    plan: LoadPlan,
    stored: Sequence[Partition],
    incoming: Sequence[Partition],
    comparisons: Sequence[PartitionComparison],
    *,
    is_feed: bool,
) -> None:
    """Raise `RowLossError`, with the way to override it, unless the loss is a small correction."""
    # A backfill is the request to accept what a feed has withdrawn.
    if is_feed and plan.backfill_cycles is not None:
        return
    partition_keys = {(partition.table_name, partition.cycle) for partition in stored}
    comparisons = [part for part in comparisons if (part.table_name, part.cycle) in partition_keys]
    try:
        retention.require_validated_respondents(stored, incoming)
        # A built-in file changes only with a release or by a setting. Of those files, a survey is protected.
        if not (is_feed or plan.source.is_added):
            comparisons = [part for part in comparisons if part.table_name == "raw.respondents"]
        retention.require_small_loss(comparisons, is_added=plan.source.is_added)
    except RowLossError as error:
        raise RowLossError(
            f"{error} {_build_override_advice(plan, error.cycles, is_feed=is_feed)}", error.cycles
        ) from None


def _build_override_advice(plan: LoadPlan, cycles: Sequence[int], *, is_feed: bool) -> str:
    if is_feed:
        cycle_list = ",".join(map(str, cycles)) or "CYCLE"
        return f"If the publisher has withdrawn them, drop them with `pollhouse backfill {cycle_list}`."
    if plan.source.is_added:
        return (
            "To keep both versions, save the new one under another name. To drop the stored rows, run "
            f"`pollhouse refresh --add {plan.source.kind}=FILE --replace`."
        )
    return "To drop the stored rows, set replace = true on its entry in pollhouse.toml for one run."


def _list_notes(
    plan: LoadPlan, file: FetchedFile, retained_cycles: set[int], comparisons: Sequence[PartitionComparison]
) -> list[str]:
    notes = []
    if retained_cycles and plan.backfill_cycles is None:
        years = ", ".join(map(str, sorted(retained_cycles)))
        notes.append(f"Its earlier rows of {years} are retained, since this version does not replace them.")
    missing_counts = Counter[str]()
    for comparison in comparisons:
        missing_counts[comparison.item_name] += comparison.count_items("missing")
    for item_name, missing_count in (+missing_counts).items():
        notes.append(f"This version drops {missing_count:,} of its {item_name}; see meta.dropped_rows.")
    if not file.matches_published_checksum:
        notes.append("Dataverse publishes another checksum for it, but its known totals match.")
    return notes


def _anonymize_notes(notes: Sequence[str], location: Location, file: FetchedFile) -> list[str]:
    """Remove the name of a file that came from a user's URL, since it is a part of that URL's path."""
    return [note.replace(file.path.name, file.location) if location.label else note for note in notes]


def _find_fetch_time(plan: LoadPlan, partition: Partition, file: FetchedFile) -> datetime | None:
    """Return the last time at which the publisher is known to have served this content."""
    times = [old.fetched_at for old in plan.stored.partitions if old.sha256 == partition.sha256]
    return max(filter(None, [file.fetched_at, *times]), default=None)


def _describe_file(plan: LoadPlan, file: FetchedFile, fingerprint: str | None) -> LoadedFile:
    stored_file = plan.stored.file
    # Adding a file again renews `loaded_at`, which gives it precedence over other added files.
    is_same_load = stored_file is not None and stored_file.sha256 == file.sha256 and not plan.is_just_added
    is_approved = (
        stored_file is not None and stored_file.sha256 == file.sha256 and bool(stored_file.may_replace)
    )
    return LoadedFile(
        location=file.location,
        version=file.version,
        sha256=file.sha256,
        size_bytes=file.path.stat().st_size,
        loaded_at=stored_file.loaded_at if stored_file and is_same_load else plan.started_at,
        checked_at=file.fetched_at or plan.started_at,
        fingerprint=fingerprint,
        may_replace=plan.source.replace or is_approved,
    )
