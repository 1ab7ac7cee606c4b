"""Storing a custom table's rows in Parquet, without changing their types or values.

Parquet lacks or alters many DuckDB types, such as INTERVAL, HUGEINT and ENUM. Such a column is stored as
text, under a name that records its own name and type.
"""

import json
import re

from pollhouse.errors import QueryError
from pollhouse.warehouse.connection import Connection, get_column_names, quote_identifier
from pollhouse.warehouse.store import Store, StoredRows

_ENCODED_COLUMN_PREFIX = "pollhouse_encoded_column:"
_LOSSLESS_TYPES = {"VARCHAR", "BOOLEAN", "INTEGER", "BIGINT", "DOUBLE", "DATE", "TIMESTAMP"}
# The type of an untyped NULL, which DuckDB 1.0 stores as INTEGER. A field of that name precedes a space.
_NULL_TYPE_PATTERN = re.compile(r'"NULL"(?! )')


def write_custom_rows(store: Store, connection: Connection, table_name: str) -> StoredRows:
    """Store the rows of `table_name`. Raise `QueryError` if a value would change."""
    table = connection.sql(f"FROM {table_name}")
    expressions = []
    for name, original_type in zip(table.columns, map(str, table.types), strict=True):
        column = quote_identifier(name)
        if original_type in _LOSSLESS_TYPES:
            expressions.append(column)
            continue
        column_type = _NULL_TYPE_PATTERN.sub("INTEGER", original_type)
        text = f"{column}::{_get_text_type(column_type)}"
        is_changed = f"TRY_CAST({text} AS {column_type}) IS DISTINCT FROM {column}"
        if connection.sql(f"SELECT 1 FROM {table_name} WHERE {is_changed} LIMIT 1").fetchall():
            raise QueryError(f"Column {column} of type {column_type} cannot be stored. Cast it to VARCHAR.")
        encoded_name = _ENCODED_COLUMN_PREFIX + json.dumps([name, column_type])
        expressions.append(f"{text} AS {quote_identifier(encoded_name)}")
    return store.write_query(connection, f"SELECT {', '.join(expressions)} FROM {table_name}")


def build_decoded_query(connection: Connection, relation: str) -> str:
    """Return a query of the stored rows in `relation`, with their original names and types."""
    expressions = []
    for stored_name in get_column_names(connection, relation):
        expression = quote_identifier(stored_name)
        if stored_name.startswith(_ENCODED_COLUMN_PREFIX):
            name, column_type = json.loads(stored_name.removeprefix(_ENCODED_COLUMN_PREFIX))
            expression += f"::{_get_text_type(column_type)}::{column_type} AS {quote_identifier(name)}"
        expressions.append(expression)
    return f"SELECT {', '.join(expressions)} FROM {relation}"


def _get_text_type(column_type: str) -> str:
    """Return the type that encodes `column_type`. A UNION value's plain text would omit its tag."""
    return "JSON" if "UNION(" in column_type else "VARCHAR"
