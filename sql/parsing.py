"""Finding the tables and functions that a query uses, with DuckDB's own parser."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

import duckdb

from pollhouse.sql import SCHEMAS

_INPUT_SCHEMAS = {*SCHEMAS, "staging", "custom"}
# The clock's functions that take no parentheses, and the clauses that select rows at random.
_NONDETERMINISTIC_KEYWORDS = {
    *("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"),
    *("sample", "tablesample"),
}
# These run SQL from a string, which the tokenizer does not inspect.
_DYNAMIC_SQL_FUNCTIONS = {"query", "json_execute_serialized_sql"}
# One inconsistent overload is enough. Operators are omitted, since theirs read only the session's time zone.
_INCONSISTENT_FUNCTIONS = """
    SELECT DISTINCT function_name FROM duckdb_functions()
    WHERE stability <> 'CONSISTENT' AND regexp_matches(function_name, '^[a-z]')
"""
_BUILT_IN_MACROS = (
    "SELECT function_name, macro_definition FROM duckdb_functions() WHERE macro_definition NOT NULL"
)


@cache
def find_input_tables(query: str) -> tuple[str, ...]:
    """Return the qualified names of the warehouse tables that `query` reads, sorted and in lower case."""
    references: list[tuple[str, str]] = []

    def collect_reference(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "BASE_TABLE":
            references.append((node["schema_name"], node["table_name"]))
        return node

    is_parsed = False
    with _open_parser().cursor() as connection, suppress(duckdb.Error, RecursionError):
        ((syntax_tree,),) = connection.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
        is_parsed = not json.loads(syntax_tree, object_hook=collect_reference)["error"]
    if not is_parsed:
        # DuckDB exposes a syntax tree only for SELECT, and not for a user's PIVOT or CREATE MACRO.
        references = list(_iterate_dotted_names(query))
    names = {(schema.lower(), table.lower()) for schema, table in references}
    return tuple(sorted(f"{schema}.{table}" for schema, table in names if schema in _INPUT_SCHEMAS))


def is_deterministic(query: str) -> bool:
    """Return whether `query` uses no clock, random value or other inconsistent function of DuckDB."""
    return not _uses_any_function(query, _load_nondeterministic_functions())


def strip_terminator(query: str) -> str:
    """Return `query` without its final semicolons and any comments after them."""
    end_offset = None
    for offset, text in reversed(_tokenize_query(query)):
        if text != ";":
            break
        end_offset = offset
    return query.encode()[:end_offset].decode()


@cache
def _open_parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect()


@cache
def _load_nondeterministic_functions() -> set[str]:
    """Return the names of the inconsistent functions, and of the built-in macros that use one."""
    with _open_parser().cursor() as connection:
        names = {name for (name,) in connection.execute(_INCONSISTENT_FUNCTIONS).fetchall()}
        macros = connection.execute(_BUILT_IN_MACROS).fetchall()
    return names | _DYNAMIC_SQL_FUNCTIONS | {name for name, body in macros if _uses_any_function(body, names)}


def _uses_any_function(query: str, function_names: set[str]) -> bool:
    """Return whether `query` calls one of `function_names`, or has a nondeterministic keyword."""
    tokens = [text.lower() for _, text in _tokenize_query(query)]
    called_names = {name for name, following in pairwise(tokens) if following == "("}
    return bool(called_names & function_names or _NONDETERMINISTIC_KEYWORDS.intersection(tokens))


def _iterate_dotted_names(query: str) -> Iterator[tuple[str, str]]:
    """Yield each pair of tokens around a dot."""
    tokens = [text for _, text in _tokenize_query(query)]
    for left, separator, right in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if separator == ".":
            yield left, right


def _tokenize_query(query: str) -> list[tuple[int, str]]:
    """Return the byte offset and unquoted text of each token, except comments."""
    tokens = duckdb.tokenize(query)
    encoded_query = query.encode()
    spans = pairwise([*(offset for offset, _ in tokens), len(encoded_query)])
    return [
        (start, encoded_query[start:end].decode().strip().strip('"'))
        for (start, end), (_, token_type) in zip(spans, tokens, strict=True)
        if token_type != duckdb.token_type.comment
    ]
