from pathlib import Path
from urllib.request import url2pathname

import polars as pl
import pytest

from pollhouse.errors import CheckError
from pollhouse.expectations.checkpoint import require_passed, validate_relation
from pollhouse.expectations.suites import Suite, load_source_suite
from pollhouse.sources.catalog import Source
from pollhouse.warehouse.builder import TableBuilder

# GX deprecates row conditions written as text, and warns again when the next test replaces that suite.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pydantic")

TABLE = "raw.turnout"
SOURCE = Source(name="example", kind="turnout", is_added=True)
VALID_COLUMNS = {
    "line": [2, 3],
    "cycle": [2022, 2022],
    "state": ["PA", "OH"],
    "vep_turnout_pct": [54.0, 47.5],
    "basis": "stated",
}


def make_expectation(expectation_type, meta=None, **arguments):
    return {"type": expectation_type, "kwargs": arguments, "meta": meta or {}}


def make_range_expectation(**arguments):
    return make_expectation("expect_column_values_to_be_between", column="vep_turnout_pct", **arguments)


def make_state_condition(state):
    return {"type": "comparison", "column": {"name": "state"}, "operator": "==", "parameter": state}


def run_checks(*expectations, data_docs_directory=None, **column_overrides):
    """Validate the rows of SOURCE, beside another source's invalid rows. The default suite is its own."""
    suite = (
        Suite.from_expectations(TABLE, list(expectations))
        if expectations
        else load_source_suite(SOURCE, TABLE)
    )
    with TableBuilder() as builder:
        builder.load_source(SOURCE.name, {TABLE: pl.DataFrame(VALID_COLUMNS | column_overrides)})
        builder.load_source("other", {TABLE: pl.DataFrame(VALID_COLUMNS | {"vep_turnout_pct": [-1.0, -1.0]})})
        with builder.connect(TABLE) as connection:
            return validate_relation(connection, TABLE, suite, SOURCE.name, data_docs_directory)


def test_validate_relation_ignores_rows_of_other_sources():
    assert {check.is_passed for check in run_checks()} == {True}


@pytest.mark.parametrize(
    ("column_overrides", "cause"),
    [
        ({"cycle": [2022, 2202]}, r"to be between.*cycle.*1 of 2 rows unexpected, such as 2202"),
        ({"vep_turnout_pct": pl.Series([None, None], dtype=pl.Float64)}, r"not be null.*2 of 2"),
        ({"state": ["PA", "PA"], "line": [2, 2]}, "unique"),
    ],
)
def test_require_passed_names_table_column_and_value(column_overrides, cause):
    with pytest.raises(CheckError, match=f"raw.turnout failed its checks.*{cause}"):
        require_passed(run_checks(**column_overrides))


def test_row_condition_selects_rows_and_fails_if_none_match():
    expectations = [
        make_range_expectation(min_value=50, row_condition=make_state_condition(state))
        for state in ("PA", "OH", "TX")
    ]
    assert [check.is_passed for check in run_checks(*expectations)] == [True, False, False]


def test_row_condition_as_text_can_read_any_column():
    expectation = make_range_expectation(
        min_value=50, row_condition='state == "PA"', condition_parser="pandas"
    )
    (check,) = run_checks(expectation)
    assert check.is_passed


def test_two_expectations_of_same_type_and_column_both_run():
    checks = run_checks(make_range_expectation(min_value=50), make_range_expectation(max_value=60))
    assert [check.is_passed for check in checks] == [False, True]


def test_expectation_that_raises_fails_with_cause():
    (check,) = run_checks(make_expectation("expect_column_values_to_be_between", column="state", min_value=1))
    assert not check.is_passed
    assert "type" in check.observed


def test_row_count_fails_when_condition_matches_no_rows():
    expectation = make_expectation(
        "expect_table_row_count_to_be_between",
        min_value=34000,
        max_value=36000,
        row_condition=make_state_condition("TX"),
    )
    (check,) = run_checks(expectation)
    assert (check.is_passed, check.observed) == (False, "0")
    assert "where state == TX, but found 0" in str(check)


def test_may_match_no_rows_passes_when_condition_matches_no_rows():
    expectation = make_expectation(
        "expect_column_values_to_not_be_null",
        meta={"may_match_no_rows": True},
        column="state",
        row_condition=make_state_condition("TX"),
    )
    (check,) = run_checks(expectation)
    assert (check.is_passed, check.observed) == (True, "no rows to check")


def test_failure_links_to_data_docs_with_escaped_values(tmp_path):
    expectation = make_expectation("expect_column_values_to_be_in_set", column="basis", value_set=["stated"])
    checks = run_checks(
        expectation, data_docs_directory=tmp_path, basis=["stated", "<script>alert(1)</script>"]
    )
    with pytest.raises(CheckError, match="See file://") as exception_info:
        require_passed(checks)
    page = Path(url2pathname(str(exception_info.value).partition("See file://")[2])).read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert(1)" not in page


@pytest.mark.parametrize(
    "expectation",
    [
        make_expectation("expect_miracles"),
        make_expectation("expect_column_values_to_be_unique", colum="state"),
    ],
)
def test_unknown_expectation_or_argument_fails(expectation):
    with pytest.raises(CheckError, match=r"miracles|colum"):
        require_passed(run_checks(expectation))
