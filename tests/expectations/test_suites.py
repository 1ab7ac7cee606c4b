import pytest

from pollhouse import sql
from pollhouse.expectations.suites import SUITES_DIRECTORY, has_exact_totals, load_source_suite
from pollhouse.sources.catalog import Source, load_built_in_sources


def list_suite_names(directory_name):
    return {path.stem for path in (SUITES_DIRECTORY / directory_name).glob("*.yml")}


def list_row_counts(source, table):
    expectations = load_source_suite(source, table).expectations
    return [
        expectation["kwargs"]["value"]
        for expectation in expectations
        if expectation["type"] == "expect_table_row_count_to_equal"
    ]


def test_table_suites_match_core_and_marts_tables():
    assert list_suite_names("tables") == set(sql.list_stored_tables("core", "marts"))


def test_source_suites_match_raw_tables():
    assert {f"raw.{name}" for name in list_suite_names("sources")} == set(sql.list_stored_tables("raw"))


def test_named_suites_belong_to_built_in_sources():
    assert list_suite_names("sources/by_name") <= {source.name for source in load_built_in_sources()}


@pytest.mark.slow
def test_suite_files_load_in_gx_unchanged():
    from great_expectations import ExpectationSuite

    for path in SUITES_DIRECTORY.rglob("*.yml"):
        suite = ExpectationSuite(**sql.read_yaml(path))
        assert suite.name == path.stem
        assert suite.expectations, path


def test_source_suite_checks_expected_row_count():
    source = Source(name="example", kind="turnout", expected_row_count=52)
    assert list_row_counts(source, "raw.turnout") == [52]


def test_source_suite_checks_row_count_of_named_table_only():
    source = Source(name="example", kind="bon_polls", expected_row_count={"raw.study_polls": 7})
    assert list_row_counts(source, "raw.study_polls") == [7]
    assert list_row_counts(source, "raw.poll_answers") == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"name": "example", "expected_row_count": 52}, True),
        ({"name": "ces_2008"}, True),
        ({"name": "ces_2008", "is_added": True}, False),
        ({"name": "example"}, False),
    ],
)
def test_has_exact_totals_reads_entry_and_named_suite(fields, expected):
    assert has_exact_totals(Source(kind="ces", **fields)) is expected
