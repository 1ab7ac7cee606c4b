"""Comparing a source's stored rows with a new copy's, to find those that it would drop or change."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pollhouse import sql
from pollhouse.warehouse.connection import Record, get_column_names, quote_literal
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.statements import build_cast_query, build_cycle_condition, build_empty_query
from pollhouse.warehouse.store import Store, StoredTables

type DropReason = Literal["missing", "changed", "source_removed"]


@dataclass(frozen=True)
class _ItemDefinition:
    """What one real thing is in a raw table, independent of its line in a file."""

    plural_name: str
    identity: str
    # The values of one of the item's rows. Without them, each row is an item, and is recorded only by count.
    values: str | None = None


_ITEM_DEFINITIONS = {
    "raw.poll_answers": _ItemDefinition(
        "polls",
        "race_id, pollster, coalesce(end_date, mid_date)",
        "coalesce(candidate, party, answer), pct, population, 'n=' || sample_size",
    ),
    "raw.results": _ItemDefinition("races", "race_id", "candidate, party, votes, pct"),
    "raw.turnout": _ItemDefinition("turnout figures", "cycle, state", "vep_turnout_pct"),
    # A respondent's id may be the line number. These attributes tell another survey from a corrected one.
    "raw.respondents": _ItemDefinition("respondents", "state, age, gender"),
}
_DEFAULT_DEFINITION = _ItemDefinition("rows", "NULL")


@dataclass(frozen=True)
class DroppedRows:
    """A row of meta.dropped_rows, without its time and source."""

    table_name: str
    cycle: int | None
    reason: DropReason
    record: str | None
    row_count: int

    @property
    def item_count(self) -> int:
        return 1 if self.record else self.row_count


@dataclass(frozen=True)
class PartitionComparison:
    """How a new copy differs from one source's stored rows of one table and cycle."""

    table_name: str
    cycle: int | None
    stored_item_count: int
    dropped_rows: Sequence[DroppedRows]

    @property
    def item_name(self) -> str:
        return _ITEM_DEFINITIONS.get(self.table_name, _DEFAULT_DEFINITION).plural_name

    def count_items(self, reason: DropReason) -> int:
        """Return the number of stored items that the new copy drops for `reason`."""
        return sum(rows.item_count for rows in self.dropped_rows if rows.reason == reason)


def compare_rows(
    previous_build: Warehouse,
    store: Store,
    source_name: str,
    incoming: StoredTables,
    table_name: str,
    cycles: Collection[int | None],
) -> list[PartitionComparison]:
    """Compare a source's rows of `table_name` in `previous_build` with `incoming`, for each of `cycles`."""
    table = sql.load_tables()[table_name]
    definition = _ITEM_DEFINITIONS.get(table_name, _DEFAULT_DEFINITION)

    def build_item_query(relation: str) -> str:
        rows = build_cast_query(table, relation, get_column_names(previous_build.connection, relation))
        cycle = "cycle" if "cycle" in table.column_names else "NULL::INTEGER"
        values = definition.values or "NULL"
        return f"""
            SELECT {cycle} AS cycle, concat_ws(', ', {definition.identity}) AS item, count(*) AS row_count,
                array_to_string(list_sort(list(concat_ws(' ', {values}))), '; ') AS content
            FROM {rows} WHERE {build_cycle_condition(table, cycles)} GROUP BY 1, 2
        """

    stored_relation = f"(FROM {table_name} WHERE source = {quote_literal(source_name)})"
    incoming_rows = incoming.tables.get(table_name)
    incoming_relation = store.build_scan(incoming_rows) if incoming_rows else build_empty_query(table)
    items = previous_build.fetch_records(f"""
        SELECT stored.*, coalesce(incoming.row_count, 0) AS incoming_row_count,
            stored.content IS DISTINCT FROM incoming.content AS is_different
        FROM ({build_item_query(stored_relation)}) AS stored
        LEFT JOIN ({build_item_query(incoming_relation)}) AS incoming
            ON stored.cycle IS NOT DISTINCT FROM incoming.cycle AND stored.item = incoming.item
        ORDER BY ALL
    """)
    compare_items = _compare_distinct_items if definition.values else _compare_row_counts
    return [
        compare_items(table_name, cycle, [item for item in items if item["cycle"] == cycle])
        for cycle in cycles
    ]


def describe_removed_partitions(partition_records: Iterable[Record]) -> list[Record]:
    """Return the rows of meta.dropped_rows, without their time, for the partitions of removed sources."""
    columns = ("source", "table_name", "cycle", "row_count")
    return [
        {column: record[column] for column in columns} | {"reason": "source_removed"}
        for record in partition_records
    ]


def _compare_distinct_items(
    table_name: str, cycle: int | None, items: Sequence[Record]
) -> PartitionComparison:
    dropped_rows = [
        DroppedRows(
            table_name=table_name,
            cycle=cycle,
            reason="changed" if item["incoming_row_count"] else "missing",
            record=f"{item['item']}: {item['content']}",
            row_count=item["row_count"],
        )
        for item in items
        if item["is_different"]
    ]
    return PartitionComparison(table_name, cycle, len(items), dropped_rows)


def _compare_row_counts(table_name: str, cycle: int | None, items: Sequence[Record]) -> PartitionComparison:
    missing_count = sum(max(item["row_count"] - item["incoming_row_count"], 0) for item in items)
    dropped_rows = [DroppedRows(table_name, cycle, "missing", None, missing_count)] if missing_count else []
    return PartitionComparison(table_name, cycle, sum(item["row_count"] for item in items), dropped_rows)
