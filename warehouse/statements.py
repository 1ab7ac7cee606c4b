"""The SQL that wraps a table's own query: its declared columns, its order and its rejected rows."""

from collections.abc import Collection

from pollhouse import sql
from pollhouse.warehouse.connection import quote_identifier, quote_literal

REJECTED_ROWS = "meta.rejected_rows"
# A staging query rejects rows by having these columns.
_REJECTION_COLUMNS = {"source", "line", "rejection", "record"}
_REJECTION_DEFAULTS = {"row_count": "1", "is_refusal": "false", "replaced_by": "NULL::VARCHAR"}


def build_cast_query(table: sql.Table, relation: str, available_columns: Collection[str]) -> str:
    """Return a subquery with the rows of `relation`, in the columns and types of `table`.

    A column that is not in `available_columns` is null.
    """
    expressions = []
    for column in table.columns:
        name = quote_identifier(column.name)
        value = name if column.name in available_columns else "NULL"
        expressions.append(f"{value}::{column.type} AS {name}")
    return f"(SELECT {', '.join(expressions)} FROM {relation})"


def build_empty_query(table: sql.Table) -> str:
    """Return a subquery with the columns and types of `table`, and no rows."""
    return build_cast_query(table, "range(0)", ())


def add_computed_columns(table: sql.Table, relation: str) -> str:
    """Return `relation`, which has every column of `table`, with values in the computed columns."""
    if not table.computed_columns:
        return relation
    expressions = sql.load_computed_columns()
    computed = ", ".join(f"{expressions[name]} AS {name}" for name in table.computed_columns)
    inputs = f"(SELECT * EXCLUDE ({', '.join(table.computed_columns)}) FROM {relation}) {table.computed_join}"
    return build_cast_query(table, f"(SELECT *, {computed} FROM {inputs})", table.column_names)


def build_sorted_query(relation: str, key_columns: Collection[str] = ()) -> str:
    """Return a query that sorts `relation` by `key_columns`, or by every column if there are none."""
    order = ", ".join(map(quote_identifier, key_columns)) or "ALL"
    return f"FROM {relation} ORDER BY {order}"


def build_cycle_condition(table: sql.Table, cycles: Collection[int | None]) -> str:
    """Return a condition for the rows of `table` in `cycles`. A table without cycles is selected whole."""
    if "cycle" not in table.column_names:
        return "true"
    years = sorted(cycle for cycle in cycles if cycle is not None)
    condition = f"list_contains({years}::INTEGER[], cycle)"
    return f"({condition} OR cycle IS NULL)" if None in cycles else condition


def build_table_query(table_name: str) -> str:
    """Return the complete query of a table: its own SQL, cast to its declaration and sorted."""
    relation = f"(\n{sql.load_queries()[table_name]}\n)"
    table = sql.load_tables().get(table_name)
    if table is None:
        return build_sorted_query(relation)
    queried_columns = [name for name in table.column_names if name not in table.computed_columns]
    relation = build_cast_query(table, relation, queried_columns)
    return build_sorted_query(add_computed_columns(table, relation), table.key)


def build_view_query(table: sql.Table) -> str:
    """Return the query of a view, limited to its declared columns."""
    columns = ", ".join(map(quote_identifier, table.column_names))
    return f"SELECT {columns} FROM (\n{table.query}\n)"


def build_rejection_query(table_name: str, relation: str, columns: Collection[str]) -> str | None:
    """Return the query for a staging table's rows of meta.rejected_rows, or None if it rejects none."""
    if sql.get_schema(table_name) != "staging" or not _REJECTION_COLUMNS.issubset(columns):
        return None
    optional_columns = [
        name if name in columns else f"{default} AS {name}" for name, default in _REJECTION_DEFAULTS.items()
    ]
    return f"""
        SELECT source, line, {quote_literal(table_name)} AS step, rejection AS reason, record,
            {", ".join(optional_columns)}
        FROM {relation} WHERE rejection IS NOT NULL ORDER BY ALL
    """
