"""Which of several added files is used, and when an added vote count is settled."""

from datetime import datetime

import pytest

from pollhouse.pipeline.earlier_counts import EARLIER_COUNTS, find_earlier_counts
from pollhouse.sources.reading import parse_file
from pollhouse.warehouse.builder import TableBuilder
from pollhouse.warehouse.connection import connect
from pollhouse.warehouse.snapshot import Snapshot
from tests.sql.conftest import TURNOUT_CSV

HEADER = "cycle,office,state,candidate,party,pct,votes,provisional\n"
ELECTION_NIGHT = datetime(2026, 11, 4)
LAST_UNSETTLED_DAY = datetime(2026, 12, 2)
SETTLING_DAY = datetime(2026, 12, 3)
LATER_DAY = datetime(2027, 1, 2)


def format_race(state, dem_pct="", rep_pct="", provisional="", votes=("", ""), democrat="Dana Demo"):
    return (
        f"2026,senate,{state},{democrat},DEM,{dem_pct},{votes[0]},{provisional}\n"
        f"2026,senate,{state},Rex Repo,REP,{rep_pct},{votes[1]},{provisional}\n"
    )


def build_source_record(name, loaded_at, **fields):
    record = {"source": name, "is_added": True}
    return record | {"loaded_at": loaded_at, "checked_at": loaded_at} | fields


@pytest.fixture(scope="module")
def load_text(write_csv):
    def load_csv_text(builder, name, kind, text, loaded_at, fetched_at=None, **fields):
        builder.load_source(name, parse_file(kind, write_csv(text), {}).tables)
        builder.append_records("meta.sources", [build_source_record(name, loaded_at, **fields)])
        partition = {"source": name, "table_name": f"raw.{kind}", "cycle": 2026, "fetched_at": fetched_at}
        builder.append_records("meta.partitions", [partition])

    return load_csv_text


@pytest.fixture(scope="module")
def results(load_text):
    """Return tables in which each state's Senate race is one scenario."""
    with TableBuilder() as builder:

        def load_results(name, loaded_at, *races, **fields):
            load_text(builder, name, "results", HEADER + "".join(races), loaded_at, **fields)

        load_text(builder, "turnout", "turnout", TURNOUT_CSV, LATER_DAY, is_added=False)
        load_results(
            "a",
            SETTLING_DAY,
            *(format_race(state, 52, 48) for state in ("AL", "AR", "CO", "DE", "GA", "IA")),
            format_race("ID", 52, 48, "yes"),
            format_race("IL"),
            format_race("KS", 50.02, 49.98),
        )
        load_results(
            "b",
            SETTLING_DAY,
            format_race("AL", 48, 52),
            format_race("AR", votes=(523, 477), democrat="D. Demo"),
            format_race("CO", 52, 48, democrat="Olive Other"),
            format_race("DE"),
            format_race("GA", 48, 52),
            format_race("ID", 48, 52, "no"),
            format_race("IL", democrat="Olive Other"),
            format_race("KS", 49.98, 50.02),
        )
        load_results("correction", LATER_DAY, format_race("GA", 51, 49), format_race("NJ", 51, 49, "yes"))
        load_results(
            "night",
            ELECTION_NIGHT,
            *(format_race(state, 52, 48) for state in ("KY", "ME", "MI")),
            format_race("MN", 52, 48, "no"),
            format_race("MS", votes=(350, 340)),
        )
        load_results("late", LAST_UNSETTLED_DAY, format_race("MT", 52, 48))
        load_results(
            "built_in",
            LATER_DAY,
            *(format_race(state, 53, 47) for state in ("ME", "IA")),
            *(format_race(state, 53, 47, "yes") for state in ("MI", "NJ")),
            is_added=False,
            fetched_at=LATER_DAY,
        )
        load_results("url", ELECTION_NIGHT, format_race("NC", 52, 48, "yes"), fetched_at=LATER_DAY)
        load_results("mirror", LATER_DAY, format_race("NE", 52, 48, "yes"), fetched_at=ELECTION_NIGHT)
        load_results("edited", LATER_DAY, format_race("NH", 52, 48), format_race("NM", 52, 47))
        figures = {"source": "edited", "first_seen_at": ELECTION_NIGHT}
        builder.append_records(
            EARLIER_COUNTS,
            [
                figures | {"race_id": f"2026-senate-{state}", "party": party, "pct": pct}
                for state in ("NH", "NM")
                for party, pct in (("democrat", 52), ("republican", 48))
            ],
        )
        yield builder


def fetch_status(builder, state):
    query = "SELECT source, is_provisional, is_settled FROM core.races WHERE state = ?"
    return builder.query(query, [state]).row(0)


def fetch_rejections(builder, state):
    query = """
        SELECT DISTINCT source, is_refusal, rejection FROM staging.result_lines
        WHERE record[13:14] = ? AND rejection IS NOT NULL ORDER BY source
    """
    return builder.query(query, [state]).rows()


@pytest.mark.parametrize("state", ["AL", "CO", "IL", "KS"], ids=["shares", "candidate", "nominee", "leader"])
def test_disagreement_in_one_run_is_refusal_that_names_used_source(results, state):
    ((source, is_refusal, reason),) = fetch_rejections(results, state)
    assert (source, is_refusal) == ("b", True)
    assert "disagrees with a," in reason


@pytest.mark.parametrize(
    ("state", "expected_rejections"),
    [
        pytest.param("AR", [("b", False, "replaced by a")], id="rounding"),
        pytest.param("DE", [("b", False, "replaced by a")], id="only_nominees"),
        pytest.param("ID", [("a", False, "replaced by b")], id="certified"),
        pytest.param("GA", [(name, False, "replaced by correction") for name in "ab"], id="later_run"),
        pytest.param("ME", [("night", False, "replaced by built_in")], id="built_in"),
    ],
)
def test_replacement_is_no_conflict(results, state, expected_rejections):
    assert fetch_rejections(results, state) == expected_rejections


@pytest.mark.parametrize(
    ("state", "expected_status"),
    [
        pytest.param("KY", ("night", True, False), id="election_night"),
        pytest.param("MT", ("late", True, False), id="day_29"),
        pytest.param("IA", ("a", False, True), id="day_30"),
        pytest.param("MN", ("night", False, True), id="stated_certified"),
        pytest.param("NH", ("edited", True, False), id="unchanged_in_edited_file"),
        pytest.param("NM", ("edited", False, True), id="changed_in_edited_file"),
    ],
)
def test_added_count_is_provisional_by_statement_or_date(results, state, expected_status):
    assert fetch_status(results, state) == expected_status


def test_settled_feed_replaces_count_that_was_added_early(results):
    assert fetch_status(results, "MI") == ("built_in", True, True)


def test_count_that_was_added_late_corrects_settled_feed(results):
    assert fetch_status(results, "NJ") == ("correction", True, False)


@pytest.mark.parametrize(("state", "source"), [("NC", "url"), ("NE", "mirror")])
def test_election_night_download_is_never_settled(results, state, source):
    assert fetch_status(results, state) == (source, True, False)


def test_partial_early_count_without_statement_is_refusal(results):
    ((_, is_refusal, reason),) = fetch_rejections(results, "MS")
    assert is_refusal
    assert "too few votes so far" in reason


@pytest.mark.parametrize(
    ("kind", "table_name", "texts"),
    [
        (
            "turnout",
            "staging.turnout",
            [f"cycle,state,vep_turnout_pct\n2024,OH,{pct}" for pct in (60.14, 60.1, 65)],
        ),
        (
            "respondents",
            "staging.respondent_cycles",
            [
                f"cycle,state,voted,intent\n2018,OH,yes,{first}\n2018,OH,yes,{second}"
                for first, second in (("no", "probably"), ("probably", "no"), ("no", "no"))
            ],
        ),
    ],
)
def test_only_disagreeing_file_of_same_run_is_refusal(load_text, kind, table_name, texts):
    with TableBuilder() as builder:
        for name, text in zip(("a", "agreeing", "disagreeing"), texts, strict=True):
            load_text(builder, name, kind, text, LATER_DAY)
        load_text(builder, "earlier", kind, texts[-1], ELECTION_NIGHT)
        refusals = builder.query(f"SELECT source FROM {table_name} WHERE is_refusal")
    assert refusals.rows() == [("disagreeing",)]


@pytest.fixture
def previous_build(tmp_path):
    """Return a build from SETTLING_DAY, whose count in GA was first seen on election night."""
    path = tmp_path / "previous.duckdb"
    with connect(path) as connection:
        connection.execute(f"""
            CREATE SCHEMA meta; CREATE SCHEMA raw;
            CREATE TABLE meta.warehouse AS SELECT 3 AS format_version, false AS is_synthetic;
            CREATE TABLE meta.sources AS
                SELECT 'a' AS source, true AS is_added, TIMESTAMP '{SETTLING_DAY}' AS loaded_at,
                    loaded_at AS checked_at;
            CREATE TABLE raw.results AS
                SELECT 'a' AS source, unnest(['GA', 'TX']) AS race_id, 'democrat' AS party,
                    NULL::BIGINT AS votes, 52::DOUBLE AS pct, true AS is_decided;
            CREATE TABLE meta.earlier_counts AS
                SELECT * EXCLUDE is_decided, TIMESTAMP '{ELECTION_NIGHT}' AS first_seen_at
                FROM raw.results WHERE race_id = 'GA';
        """)
    return Snapshot(path)


@pytest.mark.parametrize(
    ("loaded_at", "expected_times"),
    [(SETTLING_DAY, {"GA": ELECTION_NIGHT}), (LATER_DAY, {"GA": ELECTION_NIGHT, "TX": SETTLING_DAY})],
)
def test_find_earlier_counts_retains_times_before_current_copy(previous_build, loaded_at, expected_times):
    counts = find_earlier_counts(previous_build, [build_source_record("a", loaded_at)])
    assert {count["race_id"]: count["first_seen_at"] for count in counts} == expected_times
