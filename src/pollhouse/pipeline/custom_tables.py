"""A user's own tables: `queries/NAME.sql`, with an optional `NAME.yml` that describes and checks it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pollhouse import sql
from pollhouse.expectations.suites import Suite, build_key_expectations
from pollhouse.settings import format_validation_error

# A comment is written as a SQL literal, which cannot hold a NUL character.
type _Comment = Annotated[str, Field(pattern=r"^[^\x00]*$")]

# An alias can repeat a value that holds aliases, so their number bounds what a description expands to.
_MAX_DESCRIPTION_BYTES = 100_000
_MAX_ALIAS_COUNT = 20


class _TableDescription(BaseModel):
    model_config = ConfigDict(extra="forbid")

    description: _Comment = ""
    key: tuple[str, ...] = ()
    columns: dict[str, _Comment] = {}
    # The fields of a GX suite, so that one can be pasted in.
    name: str | None = None
    id: str | None = None
    meta: dict[str, Any] | None = None
    notes: str | None = None
    expectations: list[dict[str, Any]] = []


@dataclass(frozen=True)
class CustomTable:
    """The declaration, query and suite of a custom table."""

    table: sql.Table
    query: str
    suite: Suite
    # Why its files are invalid, if they are.
    error_message: str | None = None


def load_custom_tables(directory: Path) -> dict[str, CustomTable]:
    """Return the custom tables in `directory`, by qualified name."""
    paths_by_name: dict[str, list[Path]] = {}
    for path in sorted(directory.glob("*")):
        if path.suffix.lower() == ".sql" and not path.name.startswith((".", "~")):
            table_name = "custom." + re.sub(r"[^a-z0-9]+", "_", path.stem.lower())
            paths_by_name.setdefault(table_name, []).append(path)
    return {name: _load_custom_table(name, paths) for name, paths in paths_by_name.items()}


def _load_custom_table(table_name: str, query_paths: Sequence[Path]) -> CustomTable:
    query_path = query_paths[0]
    description_path = next(filter(Path.exists, map(query_path.with_suffix, (".yml", ".yaml"))), None)
    description = _TableDescription()
    suite = Suite.from_expectations(table_name, [])
    query = ""
    error_message = None
    try:
        query = query_path.read_text("utf-8-sig")
        if description_path:
            description = _read_description(description_path)
            expectations = [*build_key_expectations(description.key), *description.expectations]
            suite = Suite.from_expectations(table_name, expectations)
    except ValidationError as error:
        error_message = f"{description_path}: {format_validation_error(error)}"
    # Besides its own errors, PyYAML raises others, as for an invalid date or deep nesting.
    except Exception as error:
        error_message = f"{description_path if query else query_path} cannot be read: {error}"
    if not re.fullmatch(r"custom\.[a-z_]\w*", table_name):
        error_message = f"{query_path} needs a name that starts with a letter."
    if len(query_paths) > 1:
        file_names = " and ".join(f"queries/{path.name}" for path in query_paths)
        error_message = f"{file_names} have the same table name. Rename all but one of them."
    file_name = query_path.name.encode(errors="replace").decode()
    table = sql.Table(
        name=table_name,
        description=description.description or f"Made by queries/{file_name}.",
        columns=tuple(sql.ColumnDescription(name, "", text) for name, text in description.columns.items()),
        key=description.key,
    )
    return CustomTable(table, query, suite, error_message)


def _read_description(path: Path) -> _TableDescription:
    size_bytes = path.stat().st_size
    if size_bytes > _MAX_DESCRIPTION_BYTES:
        raise ValueError(f"it has {size_bytes:,} bytes, over the limit of {_MAX_DESCRIPTION_BYTES:,}")
    events = yaml.parse(path.read_text("utf-8"), yaml.CSafeLoader)
    alias_count = sum(isinstance(event, yaml.AliasEvent) for event in events)
    if alias_count > _MAX_ALIAS_COUNT:
        raise ValueError(f"it has {alias_count:,} YAML aliases, over the limit of {_MAX_ALIAS_COUNT}")
    return _TableDescription.model_validate(sql.read_yaml(path) or {})
