"""The warehouse's tables: a YAML description for each, and a query for those that SQL derives.

`<layer>/<name>.yml` describes a table. If `<name>.sql` is beside it, that query fills the table; otherwise a
reader or a model does. `staging` holds intermediate queries, which have no description and are not published.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import yaml

from pollhouse.domain.poll_statistics import ASSUMED_SAMPLE_SIZE

SCHEMAS = ("raw", "core", "marts", "meta")
_SQL_DIRECTORY = Path(__file__).parent


@dataclass(frozen=True)
class ColumnDescription:
    """The name, DuckDB type and comment of a column."""

    name: str
    type: str
    description: str


@dataclass(frozen=True)
class Table:
    """The declaration of a published table or view."""

    name: str
    description: str
    columns: tuple[ColumnDescription, ...]
    key: tuple[str, ...] = ()
    is_view: bool = False
    query: str | None = None
    # The columns that computed_columns.yml defines, and a join that supplies their other inputs.
    computed_columns: tuple[str, ...] = ()
    computed_join: str = ""

    @property
    def schema(self) -> str:
        return get_schema(self.name)

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]


def get_schema(table_name: str) -> str:
    """Return the schema of a qualified table name."""
    return table_name.partition(".")[0]


@cache
def load_tables() -> dict[str, Table]:
    """Return every published table and view, by qualified name."""
    shared_columns = read_yaml(_SQL_DIRECTORY / "columns.yml")
    paths = [path for schema in SCHEMAS for path in sorted((_SQL_DIRECTORY / schema).glob("*.yml"))]
    return {_get_qualified_name(path): _load_table(path, shared_columns) for path in paths}


@cache
def load_queries() -> dict[str, str]:
    """Return the text of every query, by the qualified name of its table."""
    paths = sorted(_SQL_DIRECTORY.rglob("*.sql"))
    return {_get_qualified_name(path): path.read_text("utf-8") for path in paths}


@cache
def load_computed_columns() -> dict[str, str]:
    """Return the SQL expression of each computed column, by column name."""
    expressions = read_yaml(_SQL_DIRECTORY / "computed_columns.yml")
    return {
        name: Template(expression).substitute(assumed_sample_size=ASSUMED_SAMPLE_SIZE)
        for name, expression in expressions.items()
    }


def list_stored_tables(*schemas: str) -> list[str]:
    """Return the names of the tables in `schemas`, without the views."""
    return [name for name, table in load_tables().items() if table.schema in schemas and not table.is_view]


def read_yaml(path: Path) -> Any:
    """Parse a YAML file with the C loader."""
    return yaml.load(path.read_text("utf-8"), yaml.CSafeLoader)


def _get_qualified_name(path: Path) -> str:
    schema = path.relative_to(_SQL_DIRECTORY).parts[0]
    return f"{schema}.{path.stem}"


def _load_table(path: Path, shared_columns: dict[str, str]) -> Table:
    declaration = read_yaml(path)
    columns = []
    for name, definition in declaration["columns"].items():
        column_type, _, description = (definition or shared_columns[name]).partition(" | ")
        columns.append(ColumnDescription(name, column_type, description))
    table_name = _get_qualified_name(path)
    return Table(
        name=table_name,
        description=declaration["description"].strip(),
        columns=tuple(columns),
        key=tuple(declaration.get("key", ())),
        is_view=declaration.get("view", False),
        query=load_queries().get(table_name),
        computed_columns=tuple(declaration.get("computed", ())),
        computed_join=declaration.get("computed_join", ""),
    )
