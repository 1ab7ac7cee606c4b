import json

import pytest

from pollhouse.report import describe_added_rows
from pollhouse.warehouse.published import Warehouse
from tests.report.warehouses import SECTIONS_BY_ID, write_records

SOURCES = [
    {"source": "built_in", "kind": "polls", "is_added": False},
    *({"source": kind, "kind": kind, "is_added": True} for kind in ("polls", "results", "turnout", "ces")),
]


def describe_records(path, records_by_table):
    with Warehouse(write_records(path, {"meta.sources": SOURCES} | records_by_table)) as warehouse:
        return describe_added_rows(warehouse)


@pytest.mark.parametrize(
    ("records_by_table", "expected_counts"),
    [
        ({"core.polls": [{"source": "polls"}, {"source": "polls"}, {"source": "built_in"}]}, "2 polls"),
        ({"core.races": [{"source": "results", "is_decided": True}]}, "1 result"),
        (
            {
                "core.races": [{"race_id": "a", "source": "built_in", "is_decided": False}],
                "core.candidates": [{"race_id": "a", "source": "results"}] * 2,
            },
            "1 nominee list",
        ),
        (
            {"core.turnout": [{"source": "turnout"}], "core.respondents": [{"source": "ces"}] * 3},
            "statistics computed from 1 turnout figure and 3 survey respondents",
        ),
    ],
)
def test_describe_added_rows_counts_each_kind(tmp_path, records_by_table, expected_counts):
    assert describe_records(tmp_path / "a.duckdb", records_by_table).endswith(f": {expected_counts}.")


def test_describe_added_rows_ignores_added_source_without_rows(tmp_path):
    assert describe_records(tmp_path / "a.duckdb", {"core.polls": [{"source": "built_in"}]}) is None


def test_page_header_has_added_rows_notice(write_sample_report):
    report_path = write_sample_report("UPDATE meta.sources SET is_added = true")
    assert "a user added" in report_path.read_text("utf-8").partition("<section")[0]


def test_page_without_added_rows_has_no_notice(sample_report):
    assert "a user added" not in sample_report.read_text("utf-8")


@pytest.mark.parametrize("change", ["is_added = true", "status = 'failed'"])
def test_sections_omit_source_locations(open_sample_copy, change):
    location = "'https://example.org/private-token/polls.csv'"
    statement = (
        f"UPDATE meta.sources SET {change}, location = {location}, entry = {location}, note = {location}"
    )
    with open_sample_copy(statement) as warehouse:
        rows = [SECTIONS_BY_ID[section_id].fetch_rows(warehouse) for section_id in ("sources", "credits")]
    assert "private-token" not in json.dumps(rows, default=str)
