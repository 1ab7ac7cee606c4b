"""Reading one copy of a source into stored rows of `raw`."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from pollhouse.pipeline.retention import Partition, count_partitions
from pollhouse.sources.catalog import Source
from pollhouse.sources.reading import read_source
from pollhouse.warehouse.statements import REJECTED_ROWS
from pollhouse.warehouse.store import Store, StoredTables


@dataclass(frozen=True)
class SourceRows(StoredTables):
    """One copy's rows of each raw table and of meta.rejected_rows."""

    partitions: tuple[Partition, ...] = field(compare=False)
    notes: tuple[str, ...] = field(compare=False)


def store_source_rows(store: Store, source: Source, path: Path, sha256: str) -> SourceRows:
    """Run the reader of `source` on the file at `path`, and store its rows."""
    parse_result = read_source(source, path)
    rejected_rows = parse_result.rejected_rows.with_columns(step=pl.lit("reader"), is_refusal=False)
    if "row_count" not in rejected_rows.columns:
        rejected_rows = rejected_rows.with_columns(row_count=1)
    frames = {**parse_result.tables, REJECTED_ROWS: rejected_rows}
    return SourceRows(
        tables={
            table_name: store.write_frame(rows.with_columns(source=pl.lit(source.name)))
            for table_name, rows in frames.items()
        },
        partitions=tuple(count_partitions(parse_result.tables, sha256)),
        notes=tuple(note.replace(str(path), path.name) for note in parse_result.notes),
    )
