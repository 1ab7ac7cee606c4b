"""Running one file through the readers, suites and queries of a refresh, without a warehouse."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl

from pollhouse import clock
from pollhouse.errors import CheckError, InputError, UsageError
from pollhouse.expectations import suites
from pollhouse.expectations.checkpoint import require_passed, validate_relation
from pollhouse.expectations.suites import Suite
from pollhouse.sources.catalog import Source
from pollhouse.sources.kinds import ADDABLE_KINDS, require_addable
from pollhouse.sources.reading import read_source
from pollhouse.warehouse.builder import TableBuilder
from pollhouse.warehouse.statements import REJECTED_ROWS

_FIRST_REFUSAL = "SELECT line, reason FROM meta.rejected_rows WHERE is_refusal ORDER BY line LIMIT 1"
_REJECTION_COUNTS = """
    SELECT reason, sum(coalesce(row_count, 1))::BIGINT AS row_count, min(line) AS first_line
    FROM meta.rejected_rows GROUP BY reason ORDER BY row_count DESC, reason
"""


@dataclass(frozen=True)
class CheckResult:
    """What a refresh would make of one file."""

    # The core table that the file feeds, and its rows there.
    table_name: str
    rows: pl.DataFrame
    # The columns are reason, row_count and first_line.
    rejection_counts: pl.DataFrame
    notes: tuple[str, ...]


def check_file(kind: str, path: Path, mapping_path: Path | None = None) -> CheckResult:
    """Read and validate the file at `path` as an added source. Raise `InputError` if it is invalid."""
    require_addable(kind)
    if mapping_path and kind != "respondents":
        raise UsageError(f"--mapping applies to kind='respondents', and not to {kind!r}.")
    options: dict[str, int | str] = {"mapping": str(mapping_path)} if mapping_path else {}
    source = Source(name=kind, kind=kind, is_added=True, options=options)
    parse_result = read_source(source, path)
    table_name = "core.replication_polls" if "raw.study_polls" in parse_result.tables else ADDABLE_KINDS[kind]
    with TableBuilder() as builder:
        builder.load_source(kind, {**parse_result.tables, REJECTED_ROWS: parse_result.rejected_rows})
        source_record = {"source": kind, "is_added": True, "precedence": source.precedence}
        builder.append_records("meta.sources", [source_record | {"loaded_at": clock.get_utc_now()}])
        try:
            for raw_table_name in parse_result.tables:
                _validate_table(builder, suites.load_source_suite(source, raw_table_name))
            rows = builder.read_table(table_name).drop("source")
            if rows.height:
                _validate_table(builder, suites.load_table_suite(table_name, is_real=False))
        except (CheckError, duckdb.ConversionException) as error:
            raise InputError(f"{path}: {error}") from None
        refusals = builder.query(_FIRST_REFUSAL)
        if refusals.height:
            raise InputError(f"{path}, line {refusals['line'][0]}: {refusals['reason'][0]}")
        return CheckResult(table_name, rows, builder.query(_REJECTION_COUNTS), parse_result.notes)


def _validate_table(builder: TableBuilder, suite: Suite) -> None:
    with builder.connect(suite.table) as connection:
        require_passed(validate_relation(connection, suite.table, suite))
