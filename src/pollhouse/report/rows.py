"""Filters and aggregates over query rows, which save the report from importing a data frame library."""

from collections import Counter
from math import sqrt
from typing import Any

type Row = dict[str, Any]

_Z_95 = 1.96


def filter_rows(rows: list[Row], **expected_values: object) -> list[Row]:
    """Return the rows that have all of `expected_values`."""
    return [row for row in rows if all(row[column] == value for column, value in expected_values.items())]


def group_rows(rows: list[Row], column: str) -> list[list[Row]]:
    """Group `rows` by `column`, in order of first appearance."""
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return list(groups.values())


def sum_column(rows: list[Row], column: str) -> float:
    """Return the sum of `column`."""
    total: float = sum(row[column] for row in rows)
    return total


def average_column(rows: list[Row], column: str, *, weight: str) -> float:
    """Return the mean of `column`, weighted by the column named `weight`."""
    weighted_sum: float = sum(row[column] * row[weight] for row in rows)
    return weighted_sum / sum_column(rows, weight)


def count_largest_group(rows: list[Row], column: str) -> int:
    """Return the largest number of rows that share a value of `column`."""
    return max(Counter(row[column] for row in rows).values())


def add_wilson_interval(row: Row, share_column: str, size_column: str) -> Row:
    """Return `row` with the 95% Wilson score interval of `share_column`, as `lo95` and `hi95`."""
    share = row[share_column]
    size = row[size_column]
    center = share + _Z_95 * _Z_95 / (2 * size)
    half_width = _Z_95 * sqrt(share * (1 - share) / size + (_Z_95 / (2 * size)) ** 2)
    denominator = 1 + _Z_95 * _Z_95 / size
    return row | {"lo95": (center - half_width) / denominator, "hi95": (center + half_width) / denominator}
