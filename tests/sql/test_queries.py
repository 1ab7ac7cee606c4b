import pytest

from pollhouse import sql
from pollhouse.pipeline import lineage
from pollhouse.sql.parsing import find_input_tables, is_deterministic


def test_every_staging_query_feeds_a_published_table():
    used_nodes = lineage.find_reachable_nodes(lineage.build_edges({}), sql.load_tables())
    assert set(sql.load_queries()) <= used_nodes


@pytest.mark.parametrize(
    ("query", "expected_tables"),
    [
        ('FROM "Core"."Races" JOIN marts.race_errors USING (race_id);', ("core.races", "marts.race_errors")),
        ("SELECT 'core.polls' -- raw.results\nFROM /* meta.runs */ core . states", ("core.states",)),
        ("""SELECT 1 AS "it's" FROM core.polls WHERE mode = 'text'""", ("core.polls",)),
        ("SELECT raw.results FROM core.races AS raw", ("core.races",)),
        ("SELECT (SELECT max(cycle) FROM staging.answers)", ("staging.answers",)),
        ("PIVOT (SELECT 'é', * FROM \"core\".turnout) ON state -- core.polls", ("core.turnout",)),
        ("CREATE MACRO twice(x) AS 2 * x; SELECT twice(pct) FROM custom.shares", ("custom.shares",)),
        ("FROM analyst.notes", ()),
    ],
)
def test_find_input_tables_returns_tables_read(query, expected_tables):
    assert find_input_tables(query) == expected_tables


@pytest.mark.parametrize(
    "query",
    [
        "SELECT NOW /* comment */ ()",
        "SELECT current_date",
        "SELECT random()",
        "SELECT ago(INTERVAL 1 DAY)",
        "SELECT age(end_date) FROM core.polls",
        "FROM core.polls USING SAMPLE 5",
        "FROM query('SELECT now()')",
        "CREATE MACRO new_id() AS uuid(); SELECT new_id()",
    ],
)
def test_is_deterministic_rejects_clock_and_random_values(query):
    assert not is_deterministic(query)


def test_is_deterministic_ignores_columns_strings_and_comments():
    assert is_deterministic("SELECT avg(age) + (1), 'now()' FROM core.respondents -- random()")
