"""Load the expectations that apply to a source or a table.

An expectation's `meta` may have `table`, to restrict it to one of a source's raw tables; `real_only`, to skip
it for synthetic and added data; and `may_match_no_rows`, to let it pass when no row meets its condition.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pollhouse import sql
from pollhouse.sources.catalog import Source

SUITES_DIRECTORY = Path(__file__).parent
_ROW_COUNT_TYPE = "expect_table_row_count_to_equal"

# GX's configuration of one expectation: `type`, `kwargs` and `meta`. Users write these in custom tables.
type Expectation = dict[str, Any]


@dataclass(frozen=True)
class Suite:
    """The expectations for one table. They are stored as JSON, so that a suite is immutable and hashable."""

    table: str
    expectations_json: str

    @classmethod
    def from_expectations(cls, table: str, expectations: list[Expectation]) -> Self:
        return cls(table, json.dumps(expectations, default=str))

    @property
    def expectations(self) -> list[Expectation]:
        expectations: list[Expectation] = json.loads(self.expectations_json)
        return expectations


def load_source_suite(source: Source, table: str) -> Suite:
    """Load the suite for the rows that `source` gives to the raw table `table`."""
    expectations = _read_expectations(SUITES_DIRECTORY / "sources" / f"{table.removeprefix('raw.')}.yml")
    for expectation in _load_source_expectations(source):
        if expectation.get("meta", {}).get("table", table) == table:
            expectations.append(expectation)
    return _build_suite(table, expectations, is_real=not (source.is_synthetic or source.is_added))


def load_table_suite(table: str, *, is_real: bool) -> Suite:
    """Load the suite for a core or marts table. Without `is_real`, omit the `real_only` expectations."""
    expectations = _read_expectations(SUITES_DIRECTORY / "tables" / f"{table}.yml")
    return _build_suite(table, expectations, is_real=is_real)


def has_exact_totals(source: Source) -> bool:
    """Return whether an exact row count of `source` is checked."""
    return any(expectation["type"] == _ROW_COUNT_TYPE for expectation in _load_source_expectations(source))


def build_key_expectations(key_columns: Sequence[str]) -> list[Expectation]:
    """Build the expectation that `key_columns` are unique together, or none for an empty key."""
    if not key_columns:
        return []
    if len(key_columns) == 1:
        return [{"type": "expect_column_values_to_be_unique", "kwargs": {"column": key_columns[0]}}]
    arguments = {"column_list": list(key_columns), "ignore_row_if": "never"}
    return [{"type": "expect_compound_columns_to_be_unique", "kwargs": arguments}]


def _load_source_expectations(source: Source) -> list[Expectation]:
    """Load the expectations that are specific to a built-in source, from its entry and its own suite."""
    if source.is_added:
        return []
    suite_path = SUITES_DIRECTORY / "sources" / "by_name" / f"{source.name}.yml"
    return _build_row_count_expectations(source.expected_row_count) + _read_expectations(suite_path)


def _build_row_count_expectations(expected_row_count: int | dict[str, int] | None) -> list[Expectation]:
    if expected_row_count is None:
        return []
    if isinstance(expected_row_count, int):
        return [{"type": _ROW_COUNT_TYPE, "kwargs": {"value": expected_row_count}}]
    return [
        {"type": _ROW_COUNT_TYPE, "kwargs": {"value": row_count}, "meta": {"table": table}}
        for table, row_count in expected_row_count.items()
    ]


def _build_suite(table: str, expectations: list[Expectation], *, is_real: bool) -> Suite:
    applicable_expectations = build_key_expectations(sql.load_tables()[table].key)
    for expectation in expectations:
        if is_real or not expectation.get("meta", {}).get("real_only"):
            applicable_expectations.append(expectation)
    return Suite.from_expectations(table, applicable_expectations)


def _read_expectations(path: Path) -> list[Expectation]:
    return list(sql.read_yaml(path)["expectations"]) if path.exists() else []
