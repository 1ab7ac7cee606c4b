"""The summary's lines about marts that lost all their rows."""

import shutil

import pytest

from pollhouse.pipeline.emptied_tables import describe_emptied_marts
from pollhouse.warehouse.connection import connect
from pollhouse.warehouse.published import Warehouse
from tests.factories.warehouse import write_warehouse

# core.polls -> model.margin -> marts.fitted -> marts.derived, and both marts are emptied.
EMPTY_TWO_MARTS = """
    INSERT INTO meta.lineage (node, input) VALUES
        ('model.margin', 'core.polls'), ('marts.fitted', 'model.margin'), ('marts.derived', 'marts.fitted');
    INSERT INTO meta.tables (table_name, previous_row_count, row_count) VALUES
        ('core.polls', 5, 5), ('marts.fitted', 5, 0), ('marts.derived', 5, 0), ('marts.never_filled', 0, 0);
    INSERT INTO meta.runs (run_id, command, fingerprint, settings) VALUES
        ('1', 'refresh', 'a', '{"models": ["margin"]}');
"""


@pytest.fixture(scope="module")
def original_path(tmp_path_factory):
    path = write_warehouse(None, tmp_path_factory.mktemp("emptied") / "pollhouse.duckdb")
    with connect(path) as connection:
        connection.execute(EMPTY_TWO_MARTS)
    return path


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("""UPDATE meta.runs SET settings = '{"models": []}'""", "`models` setting omits margin"),
        ("UPDATE meta.tables SET row_count = 0", "no rows remain in core.polls"),
        ("INSERT INTO meta.fits (fit, absent_reason) VALUES ('margin/all', 'few polls')", "fits of margin"),
        ("UPDATE meta.runs SET command = 'rollback'", "restored version"),
        ("SELECT 1", "no row of their inputs"),
    ],
)
def test_summary_names_emptied_marts_and_cause(original_path, tmp_path, statement, cause):
    path = shutil.copy(original_path, tmp_path)
    with connect(path) as connection:
        connection.execute(statement)
    with Warehouse(path) as warehouse:
        (line,) = describe_emptied_marts(warehouse)
    assert cause in line
    assert line.endswith(": marts.derived, marts.fitted.")
