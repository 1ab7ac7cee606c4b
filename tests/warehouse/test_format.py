import subprocess
import sys

import pytest

from pollhouse import Warehouse, sql

COLUMNS = """
    SELECT schema_name || '.' || table_name AS table_name, column_name, data_type, comment
    FROM duckdb_columns() WHERE database_name = current_database() AND NOT internal
"""


@pytest.fixture
def warehouse(sample_warehouse):
    with Warehouse(sample_warehouse) as warehouse:
        yield warehouse


def test_columns_have_declared_types_and_comments(warehouse):
    declared = {
        (table.name, column.name, column.type, column.description)
        for table in sql.load_tables().values()
        for column in table.columns
        if column.description
    }
    assert set(warehouse.query(COLUMNS).iter_rows()) == declared


def test_sample_tables_are_labelled_synthetic(warehouse):
    comments = warehouse.query("""
        SELECT comment FROM duckdb_tables() UNION ALL SELECT comment FROM duckdb_views() WHERE NOT internal
    """)["comment"]
    assert comments.str.contains(r"^SYNTHETIC DATA\. (.+\? )?One row").sum() == len(sql.load_tables())


def test_race_errors_match_mean_poll_errors(warehouse):
    from_polls = warehouse.query("""
        SELECT race_id, avg(error) AS error FROM marts.poll_errors
        WHERE is_late AND error IS NOT NULL GROUP BY ALL ORDER BY race_id
    """)
    from_races = warehouse.query("SELECT race_id, error FROM marts.race_errors ORDER BY race_id")
    assert from_races["race_id"].equals(from_polls["race_id"])
    assert from_races["error"].to_list() == pytest.approx(from_polls["error"].to_list(), abs=1e-5)


def test_excess_error_compares_with_other_pollsters(warehouse):
    by_pairs = warehouse.query("""
        WITH late AS (FROM marts.poll_errors WHERE is_late AND error IS NOT NULL),
        gaps AS (
            SELECT rated.cycle, rated.pollster, rated.race_id, rated.poll_id,
                avg(abs(rated.error) - abs(other.error)) AS gap
            FROM late rated JOIN late other USING (race_id) WHERE rated.pollster <> other.pollster
            GROUP BY ALL
        )
        SELECT avg(gap) AS gap, any_value(excess_absolute_error) AS published
        FROM gaps JOIN marts.pollster_errors USING (cycle, pollster) GROUP BY cycle, pollster
    """)
    assert by_pairs.height > 20
    assert by_pairs["published"].to_list() == pytest.approx(by_pairs["gap"].to_list(), abs=1e-5)


def test_python_api_imports_neither_prefect_nor_gx():
    program = """
import sys, pollhouse
[getattr(pollhouse, name) for name in pollhouse.__all__]
print(sorted({"prefect", "great_expectations"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_no_column_is_nested():
    # DuckDB 1.0 cannot read a column of lists that a later release wrote, if all of them are empty.
    types = {column.type for table in sql.load_tables().values() for column in table.columns}
    assert types <= {"VARCHAR", "BOOLEAN", "INTEGER", "BIGINT", "DOUBLE", "DATE", "TIMESTAMP"}
