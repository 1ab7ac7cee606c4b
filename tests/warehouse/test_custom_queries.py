"""Running a user's query and storing its rows, without Prefect."""

import pytest

from pollhouse.errors import QueryError
from pollhouse.warehouse.connection import connect
from pollhouse.warehouse.custom_queries import run_custom_query
from pollhouse.warehouse.custom_rows import build_decoded_query
from pollhouse.warehouse.store import Store

# DuckDB's minimum, maximum and null of each type.
TYPES_QUERY = """
    SELECT interval, hugeint, uhugeint, small_enum, "union", time_tz, timestamp_s, uuid, bit, blob, float,
        dec38_10, varchar_array, struct_of_arrays, map, fixed_int_array
    FROM test_all_types()
"""


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def fetch_typed_rows(query):
    """Return the column names, the types and the values as text."""
    with connect() as connection:
        relation = connection.sql(query)
        return (
            relation.columns,
            list(map(str, relation.types)),
            relation.select("COLUMNS(*)::VARCHAR").fetchall(),
        )


def fetch_stored_rows(store, rows):
    with connect() as connection:
        return fetch_typed_rows(build_decoded_query(connection, store.build_scan(rows)))


def test_stored_rows_keep_types_and_values(store):
    rows = run_custom_query(store, TYPES_QUERY, {})
    assert fetch_stored_rows(store, rows) == fetch_typed_rows(TYPES_QUERY)


def test_query_reads_custom_input_in_its_original_types(store):
    inputs = {"custom.spans": run_custom_query(store, "SELECT INTERVAL 2 DAYS AS span", {})}
    rows = run_custom_query(store, "SELECT 2 * span AS span FROM custom.spans", inputs)
    assert fetch_stored_rows(store, rows) == (["span"], ["INTERVAL"], [("4 days",)])


def test_untyped_null_is_stored_as_integer(store):
    rows = run_custom_query(store, "SELECT NULL AS a, [NULL] AS b", {})
    assert fetch_stored_rows(store, rows) == (["a", "b"], ["INTEGER", "INTEGER[]"], [(None, "[NULL]")])


@pytest.mark.parametrize(
    ("query", "expected_columns"),
    [
        ("SELECT 'é;' AS a; -- done", ["a"]),
        ("SELECT 1 AS a -- done", ["a"]),
        ("""SELECT 1.5 AS "it's" """, ["it's"]),
        ("SELECT 1 AS a, 2 AS a", ["a", "a_1"]),
        ("CREATE TABLE result AS SELECT 1 AS a; FROM result", ["a"]),
    ],
)
def test_valid_query_returns_its_columns(store, query, expected_columns):
    columns, _, _ = fetch_stored_rows(store, run_custom_query(store, query, {}))
    assert columns == expected_columns


def test_nested_type_that_duckdb_1_0_lacks_is_rejected(store):
    with pytest.raises(QueryError, match='"times" has type TIME_NS'):
        run_custom_query(store, "SELECT ['12:00:00'::TIME_NS] AS times", {})
