"""Deciding which of a source's stored cycles a new copy of its file replaces, and whether it may."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import polars as pl

from pollhouse import clock
from pollhouse.errors import RowLossError
from pollhouse.pipeline.dropped_rows import PartitionComparison

# A publisher's correction may drop some of a cycle. A loss above both limits means that the feed is broken.
_MAX_FEED_LOSS_SHARE = 0.1
_MAX_FEED_LOSS_COUNT = 10
# A user's correction deletes a row or two, or a few in a hundred. It never deletes most of a small file.
_MAX_FILE_LOSS_SHARE = 0.02
_MAX_FILE_LOSS_COUNT = 2
# A copy with less than this share of a cycle's rows has stray rows of it, and not a new version.
_MIN_REPLACEMENT_SHARE = 0.5


@dataclass(frozen=True)
class Partition:
    """One source's rows of one table and cycle, as meta.partitions records them."""

    table_name: str
    cycle: int | None
    row_count: int
    sha256: str
    validated_count: int | None = None
    # A hash of the file and of the code that read it.
    fingerprint: str | None = None
    fetched_at: datetime | None = None


def count_partitions(tables: Mapping[str, pl.DataFrame], sha256: str) -> Iterator[Partition]:
    """Yield the partitions of the raw tables that were read from the file with checksum `sha256`."""
    for table_name, rows in tables.items():
        cycle_column = pl.col("cycle") if "cycle" in rows.columns else pl.lit(None, pl.Int32).alias("cycle")
        validated = pl.col("voted").count() if "voted" in rows.columns else pl.lit(None)
        counts = rows.with_columns(cycle_column).group_by("cycle").agg(pl.len(), validated=validated)
        for cycle, row_count, validated_count in counts.sort("cycle").rows():
            yield Partition(table_name, cycle, row_count, sha256, validated_count)


def get_cycles(partitions: Sequence[Partition]) -> set[int]:
    """Return the cycles that `partitions` cover."""
    return {partition.cycle for partition in partitions if partition.cycle is not None}


def find_retained_cycles(
    stored: Sequence[Partition],
    incoming: Sequence[Partition],
    backfill_cycles: Collection[int] | None,
    *,
    is_feed: bool,
    may_replace: bool,
) -> set[int]:
    """Return the stored cycles that `incoming` does not replace.

    Those are the cycles outside a backfill and, unless `may_replace`, those that have left the source.
    """
    stored_cycles = get_cycles(stored)
    retained_cycles = set() if backfill_cycles is None else stored_cycles.difference(backfill_cycles)
    if may_replace:
        return retained_cycles
    if is_feed:
        return retained_cycles | _find_expired_cycles(stored, incoming)
    return retained_cycles | (stored_cycles - get_cycles(incoming))


def require_small_loss(comparisons: Sequence[PartitionComparison], *, is_added: bool) -> None:
    """Raise `RowLossError` if a new copy lacks more of the rows that it replaces than a correction would."""
    for comparison in comparisons:
        # A user's file is one unit, and a publisher's feed is judged cycle by cycle.
        scope = (
            [other for other in comparisons if other.table_name == comparison.table_name]
            if is_added
            else [comparison]
        )
        stored_count = sum(part.stored_item_count for part in scope)
        missing_count = sum(part.count_items("missing") for part in scope)
        if missing_count > _compute_max_loss(stored_count, is_added=is_added):
            cycles = [part.cycle for part in scope if part.cycle and part.count_items("missing")]
            of_cycles = f" of {', '.join(map(str, cycles))}" if cycles else ""
            stored_items = f"{stored_count:,} stored {comparison.item_name}{of_cycles}"
            raise RowLossError(f"Its new version lacks {missing_count:,} of the {stored_items}.", cycles)


def require_validated_respondents(stored: Sequence[Partition], incoming: Sequence[Partition]) -> None:
    """Raise `RowLossError` if a survey's new version has far fewer respondents with validated turnout."""
    for old, new in _pair_partitions(stored, incoming):
        if new is None or new.validated_count is None or old.validated_count is None:
            continue
        if new.validated_count < _MIN_REPLACEMENT_SHARE * old.validated_count:
            raise RowLossError(
                f"Its new version has {new.validated_count:,} validated respondents of {old.cycle}, and the "
                f"stored one has {old.validated_count:,}.",
                sorted(get_cycles([old])),
            )


def _compute_max_loss(stored_count: int, *, is_added: bool) -> float:
    if is_added:
        return max(min(_MAX_FILE_LOSS_COUNT, stored_count // 2), _MAX_FILE_LOSS_SHARE * stored_count)
    return max(_MAX_FEED_LOSS_COUNT, _MAX_FEED_LOSS_SHARE * stored_count)


def _find_expired_cycles(stored: Sequence[Partition], incoming: Sequence[Partition]) -> set[int]:
    """Return the finished cycles that have left a feed, of which the warehouse has the only copy."""
    incoming_cycles = get_cycles(incoming)
    return {
        old.cycle
        for old, new in _pair_partitions(stored, incoming)
        if old.cycle and old.cycle < max(incoming_cycles, default=0)
        if old.cycle < min(incoming_cycles) or _has_only_stray_rows(old, new)
    }


def _has_only_stray_rows(old: Partition, new: Partition | None) -> bool:
    """Return whether the election is over, and a newer copy of the feed has few or none of its rows."""
    # Election day is never later than November 8.
    if old.cycle and clock.get_utc_now().date() <= date(old.cycle, 11, 8):
        return False
    if new is None:
        return True
    max_loss = max(_MAX_FEED_LOSS_COUNT, (1 - _MIN_REPLACEMENT_SHARE) * old.row_count)
    return new.sha256 != old.sha256 and old.row_count - new.row_count > max_loss


def _pair_partitions(
    stored: Sequence[Partition], incoming: Sequence[Partition]
) -> list[tuple[Partition, Partition | None]]:
    """Pair each stored partition with the incoming one of the same table and cycle."""
    incoming_by_key = {(partition.table_name, partition.cycle): partition for partition in incoming}
    return [(old, incoming_by_key.get((old.table_name, old.cycle))) for old in stored]
