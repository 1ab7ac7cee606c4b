"""Writing a warehouse's tables to files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pollhouse.errors import UsageError
from pollhouse.files.formula_escaping import escape_formulas
from pollhouse.sql import get_schema
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, StrPath

DEFAULT_TABLES = ("core", "marts")


def export(
    output_directory: StrPath,
    tables: str | Sequence[str] = DEFAULT_TABLES,
    *,
    format: Literal["parquet", "csv"] = "parquet",
    warehouse: StrPath = DEFAULT_WAREHOUSE,
) -> list[Path]:
    """Write each table, view or schema in `tables` to `<schema>.<table>.<format>`, and return the paths.

    The file names of a synthetic warehouse start with `synthetic.`.
    """
    if format not in ("parquet", "csv"):
        raise UsageError(f"Invalid format={format!r}: expected parquet or csv.")
    selectors = [tables] if isinstance(tables, str) else tables
    with Warehouse(warehouse) as published:
        all_names = [record["table_name"] for record in published.fetch_records("FROM meta.tables")]
        table_names = [name for selector in selectors for name in _select_tables(selector.lower(), all_names)]
        Path(output_directory).mkdir(parents=True, exist_ok=True)
        prefix = "synthetic." if published.is_synthetic else ""
        paths = {name: Path(output_directory, f"{prefix}{name}.{format}") for name in table_names}
        for name, path in paths.items():
            if format == "csv":
                escape_formulas(published.read(name)).write_csv(path)
            else:
                published.read(name).write_parquet(path)
    return list(paths.values())


def _select_tables(selector: str, table_names: Sequence[str]) -> list[str]:
    matches = [name for name in table_names if selector in (name, get_schema(name))]
    if not matches:
        raise UsageError(
            f'There is no table or schema {selector}. List them with `pollhouse query "FROM meta.tables"`.'
        )
    return matches
