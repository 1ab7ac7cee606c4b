"""Opening the warehouses that earlier releases wrote. `released/generate.py` made the files."""

import re
import shutil

import duckdb
import pytest

import pollhouse
from pollhouse import Warehouse, sql
from pollhouse.errors import QueryError
from pollhouse.warehouse.migrations import FORMAT_VERSION
from tests.factories.warehouse import extract_released_warehouse
from tests.processes import run_cli

pytestmark = pytest.mark.slow

MANAGED_COLUMNS = """
    SELECT schema_name || '.' || table_name AS name, column_name, data_type FROM duckdb_columns()
    WHERE name IN (SELECT table_name FROM meta.tables)
"""


@pytest.fixture(scope="module", params=range(1, FORMAT_VERSION))
def released_path(request, tmp_path_factory):
    return extract_released_warehouse(request.param, tmp_path_factory.mktemp("released"))


def fetch_unmigrated_rows(path, query):
    with duckdb.connect(path, read_only=True) as connection:
        return connection.execute(query).fetchall()


def test_released_columns_are_still_declared(released_path):
    declared_columns = {
        (table.name, column.name, column.type)
        for table in sql.load_tables().values()
        for column in table.columns
    }
    released_columns = set(fetch_unmigrated_rows(released_path, MANAGED_COLUMNS))
    assert len(released_columns) > 500
    assert released_columns <= declared_columns


def test_released_rows_are_readable_unchanged(released_path):
    column_names = {}
    for table_name, column_name, _ in fetch_unmigrated_rows(released_path, MANAGED_COLUMNS):
        # A migration rewrites the paths in these two columns.
        if table_name != "meta.sources" or column_name not in ("entry", "location"):
            column_names.setdefault(table_name, []).append(f'"{column_name}"')
    queries = [
        f"SELECT {', '.join(names)} FROM {table} ORDER BY ALL" for table, names in column_names.items()
    ]
    queries.append("FROM analyst.notes")
    with duckdb.connect(released_path, read_only=True) as connection:
        expected_rows = [connection.execute(query).fetchall() for query in queries]
    with Warehouse(released_path) as warehouse:
        assert [list(warehouse.stream_rows(query)[1]) for query in queries] == expected_rows


def test_released_url_shows_only_its_host(released_path):
    with Warehouse(released_path) as warehouse:
        location = warehouse.query("SELECT location FROM meta.sources WHERE source = 'feed'").item()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+", location)


def test_opening_does_not_modify_released_file(released_path):
    original_bytes = released_path.read_bytes()
    with Warehouse(released_path) as warehouse:
        assert warehouse.read("meta.alerts").is_empty()
    assert released_path.read_bytes() == original_bytes


@pytest.mark.parametrize("arguments", [["status"], ["lineage", "core.polls"], ["query", "FROM core.polls"]])
def test_commands_read_released_file(released_path, arguments):
    process = run_cli(*arguments, cwd=released_path.parent)
    assert process.returncode == 0, process.stderr


def test_status_check_reads_released_file(released_path):
    process = run_cli("status", "--check", cwd=released_path.parent)
    # The file's last run becomes stale as time passes.
    assert process.stdout.startswith(("No alerts", "STALE", "OVERDUE")), process.stderr


def test_format_1_query_error_advises_refresh(tmp_path):
    with (
        Warehouse(extract_released_warehouse(1, tmp_path)) as warehouse,
        pytest.raises(QueryError, match="`pollhouse refresh`"),
    ):
        warehouse.read("marts.pollster_ratings")


def test_format_2_has_every_current_column(tmp_path):
    with Warehouse(extract_released_warehouse(2, tmp_path)) as warehouse:
        for name, table in sql.load_tables().items():
            assert warehouse.read(name).columns == table.column_names
        assert warehouse.query("SELECT DISTINCT side_margin FROM core.polls").item() == 3


def test_format_2_gives_the_results_of_the_current_format(sample_warehouse, tmp_path):
    old_path = shutil.copy(sample_warehouse, tmp_path)
    with duckdb.connect(old_path) as connection:
        connection.execute("UPDATE meta.warehouse SET format_version = 2")
        for table in sql.load_tables().values():
            for column_name in table.computed_columns:
                connection.execute(f"ALTER TABLE {table.name} DROP COLUMN {column_name}")
    with Warehouse(old_path) as old, Warehouse(sample_warehouse) as current:
        for table_name in ("core.races", "core.polls"):
            assert old.read(table_name).equals(current.read(table_name))
    simulations = [pollhouse.simulate(2024, warehouse=path) for path in (old_path, sample_warehouse)]
    assert simulations[0].races.equals(simulations[1].races)
