import html
import re

import pytest

from pollhouse.report.chapters import CHAPTERS, SECTIONS
from pollhouse.warehouse.published import Warehouse


@pytest.fixture(scope="module")
def columns_by_table(sample_warehouse):
    with Warehouse(sample_warehouse) as warehouse:
        tables = warehouse.fetch_records("""
            SELECT schema_name || '.' || table_name AS name, list(column_name) AS columns
            FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
            WHERE schema_name IN ('core', 'marts') GROUP BY name
        """)
    return {table["name"]: table["columns"] for table in tables}


@pytest.fixture(scope="module")
def embedded_queries(sample_report):
    escaped_queries = re.findall("<pre hidden><code>(.*?)</code>", sample_report.read_text("utf-8"), re.S)
    return [html.unescape(query) for query in escaped_queries]


@pytest.fixture(scope="module")
def empty_report(write_sample_report, columns_by_table):
    truncate_tables = "".join(f"TRUNCATE {table_name};" for table_name in columns_by_table)
    return write_sample_report(f"""
        {truncate_tables}
        UPDATE meta.fits SET absent_reason = 'It did not converge.' WHERE fit = 'poll_bias/senate';
        UPDATE meta.runs SET settings = '{{"models": ["poll_bias", "forecast"]}}';
    """)


def read_section_html(report_path, section_id):
    match = re.search(f'<section id="{section_id}">(.*?)<pre', report_path.read_text("utf-8"), re.S)
    return html.unescape(match[1])


def test_shared_link_parameters_are_stable():
    chapter_ids = [chapter.id for chapter in CHAPTERS]
    assert chapter_ids == ["errors", "pollsters", "forecast", "causes", "turnout", "data"]
    assert {section.id: [menu.column for menu in section.menus] for section in SECTIONS} == {
        "latest_election": [],
        "error_by_cycle": [],
        "scorecard": ["cycle"],
        "error_by_state": ["office", "cycle"],
        "race": ["cycle", "office", "race"],
        "margin_of_error": ["max_days"],
        "pollster_ratings": [],
        "pollster": ["pollster"],
        "poll_types": ["cycle"],
        "control": ["cycle", "office"],
        "race_forecasts": ["cycle", "office"],
        "forecast_calibration": [],
        "correlations": ["state", "method"],
        "correlation_methods": [],
        "parts_of_the_miss": ["office"],
        "undecided_by_week": ["office"],
        "undecided_breaks": ["office"],
        "voter_methods": ["cycle"],
        "voter_calibration": ["cycle"],
        "age_and_intent": ["cycle"],
        "freshness": [],
        "sources": [],
        "set_aside": [],
        "credits": [],
    }


def test_page_embeds_each_section_query(embedded_queries):
    assert embedded_queries == [section.query for section in SECTIONS]


def test_embedded_queries_return_rows(embedded_queries, sample_warehouse):
    with Warehouse(sample_warehouse) as warehouse:
        assert all(warehouse.fetch_records(query) for query in embedded_queries)


def test_sample_page_is_under_5_megabytes(sample_report):
    assert sample_report.stat().st_size < 5_000_000


def test_synthetic_page_has_synthetic_title(sample_report):
    assert "<title>SYNTHETIC" in sample_report.read_text("utf-8")


def test_real_page_has_no_synthetic_notice(write_sample_report):
    report_path = write_sample_report("UPDATE meta.warehouse SET is_synthetic = false")
    assert "SYNTHETIC" not in report_path.read_text("utf-8")


def test_page_after_rollback_shows_original_build_time(write_sample_report):
    report_path = write_sample_report("""
        UPDATE meta.runs SET started_at = '2030-01-01 09:00', fingerprint = 'old';
        INSERT INTO meta.runs (run_id, command, started_at, fingerprint)
            VALUES ('8', 'refresh', '2030-01-02', 'new'), ('9', 'rollback', '2030-01-03', 'old');
    """)
    assert "Refreshed 2030-01-01 09:00 UTC" in report_path.read_text("utf-8")


def test_sections_without_rows_show_empty_state(empty_report):
    # sources, set_aside and credits read the meta schema, which still has rows.
    assert empty_report.read_text("utf-8").count('class="empty-state"') == len(SECTIONS) - 3
    assert "No decided statewide race" in read_section_html(empty_report, "error_by_state")


def test_empty_state_lists_absent_fits_of_its_model_only(empty_report):
    assert "poll_bias/senate: It did not converge." in read_section_html(empty_report, "parts_of_the_miss")
    assert "converge" not in read_section_html(empty_report, "correlations")


def test_empty_state_names_disabled_model(empty_report):
    assert "leaves out likely_voters" in read_section_html(empty_report, "voter_methods")


@pytest.mark.parametrize("cycle", [2008, 2014, 2024])
def test_page_renders_from_single_cycle(write_sample_report, columns_by_table, cycle):
    statements = [
        f"DELETE FROM {table_name} WHERE cycle <> {cycle};"
        for table_name, columns in columns_by_table.items()
        if "cycle" in columns
    ]
    report_path = write_sample_report("".join(statements))
    assert f"In {cycle}, " in read_section_html(report_path, "latest_election")
    assert not re.search(r'class="finding"[^>]*>[^<]*\b(None|nan)\b', report_path.read_text("utf-8"))
