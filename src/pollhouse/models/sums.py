"""Sums of floats that have the same bits in every run. An optimizer magnifies any difference.

Floating-point addition is not associative, and Polars does not fix the order of these:

| Unordered | Use |
|---|---|
| `sum` and `mean` in `group_by().agg()` | `sum_rows` and `average_rows` |
| `sum_horizontal`, whose columns are split among threads | `sum_terms` |
| The rows of `join`, `unique` and `group_by` | `maintain_order`, or a sort, if they are summed later |

Above 1,000 rows, `agg` merges partial sums in an order that varies between calls, even on one thread and with
`maintain_order`. A sum with `over` already adds in row order.
"""

from collections.abc import Iterable
from functools import reduce

import polars as pl


def sum_rows(values: pl.Expr) -> pl.Expr:
    """Return the sum of `values`, in an order that depends only on that of the rows."""
    return values.implode().list.sum()


def average_rows(values: pl.Expr) -> pl.Expr:
    """Return the mean of `values`, in an order that depends only on that of the rows."""
    return values.implode().list.mean()


def sum_terms(terms: Iterable[pl.Expr]) -> pl.Expr:
    """Return each row's sum of `terms`, added from left to right. It is null if any term is."""
    return reduce(pl.Expr.add, terms)
