"""Printing results to stdout, and messages to stderr."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import count
from typing import TYPE_CHECKING

from pollhouse.cli.options import Format
from pollhouse.files.formula_escaping import escape_formula, escape_formulas

if TYPE_CHECKING:
    import polars as pl

type Row = Sequence[object]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_message(message: str) -> None:
    """Print to stderr, without control characters."""
    print(_CONTROL_CHARACTERS.sub(" ", message), file=sys.stderr)


def print_result(text: str) -> None:
    """Print to stdout, without control characters."""
    print(_CONTROL_CHARACTERS.sub(" ", text))


def print_frame(rows: pl.DataFrame, format: Format) -> None:
    """Print a frame to stdout."""
    if format is Format.csv:
        sys.stdout.write(escape_formulas(rows).write_csv())
    else:
        print_rows(rows.columns, rows.iter_rows(), format)


def print_rows(columns: Sequence[str], rows: Iterable[Row], format: Format) -> None:
    """Print rows to stdout."""
    if format is Format.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(escape_formula, columns))
        writer.writerows(map(_to_csv_value, row) for row in rows)
    elif format is Format.json:
        keys = _deduplicate_names(columns)
        records = (dict(zip(keys, map(_to_json_value, row), strict=True)) for row in rows)
        print("[" + ",\n ".join(json.dumps(record, default=str) for record in records) + "]")
    else:
        print(format_table(columns, rows))


def format_table(columns: Sequence[str], rows: Iterable[Row]) -> str:
    """Return rows as aligned text, with numbers right-aligned."""
    rows = list(rows)
    padded_columns = []
    for index, name in enumerate(columns):
        values = [row[index] for row in rows]
        is_numeric = any(type(value) in (int, float, Decimal) for value in values)
        cells = [_CONTROL_CHARACTERS.sub(" ", name), *_format_column(values)]
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        padded_columns.append([cell.rjust(width) if is_numeric else cell.ljust(width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded_columns, strict=True))


def _format_column(values: Sequence[object]) -> list[str]:
    max_magnitude = max((abs(value) for value in values if isinstance(value, float)), default=0)
    decimal_places = 2 if max_magnitude > 1 else 4
    return [_format_cell(value, decimal_places) for value in values]


def _format_cell(value: object, decimal_places: int) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:z.{decimal_places}f}"
    return _CONTROL_CHARACTERS.sub(" ", str(value)).replace("\n", " ")


def _to_csv_value(value: object) -> object:
    """Escape formulas, and write booleans as Polars does, so that `query` and `export` agree."""
    return str(value).lower() if isinstance(value, bool) else escape_formula(value)


def _deduplicate_names(columns: Sequence[str]) -> list[str]:
    """Return unique keys for a JSON object. A second `x` becomes `x_1`, as in DuckDB."""
    keys: list[str] = []
    for name in columns:
        numbered_names = (f"{name}_{number}" for number in count(1))
        unused_names = (key for key in numbered_names if key not in keys and key not in columns)
        keys.append(next(unused_names) if name in keys else name)
    return keys


def _to_json_value(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
