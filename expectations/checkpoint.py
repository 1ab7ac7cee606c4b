"""Run a suite through a GX checkpoint. GX cannot query DuckDB, so it receives the rows as a pandas frame."""

import html
import json
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from pollhouse.errors import CheckError
from pollhouse.expectations.suites import Expectation, Suite
from pollhouse.warehouse.connection import Connection, quote_identifier, quote_literal

if TYPE_CHECKING:
    import pandas as pd
    from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult
    from great_expectations.core.batch_definition import BatchDefinition
    from great_expectations.data_context import AbstractDataContext
    from great_expectations.data_context.types.resource_identifiers import ValidationResultIdentifier

_MAX_REPORTED_FAILURES = 3
_MAX_EXAMPLE_VALUES = 3

# GX has one current context for the whole process.
_gx_lock = threading.Lock()


@dataclass(frozen=True)
class CheckResult:
    """The result of one expectation: a row of meta.checks, and the URL of any Data Docs page."""

    source: str | None
    table_name: str
    expectation: str
    arguments: str
    is_passed: bool
    observed: str
    data_docs_url: str | None = None

    def __str__(self) -> str:
        description = self.expectation.replace("_", " ").replace("expect", "expected", 1)
        arguments = json.loads(self.arguments)
        row_condition = arguments.pop("row_condition", None)
        argument_list = shorten(", ".join(f"{name} {value}" for name, value in arguments.items()), 200)
        where_clause = f" where {_format_condition(row_condition)}" if row_condition else ""
        return f"{description} ({argument_list}){where_clause}, but found {self.observed}"


def validate_relation(
    connection: Connection,
    relation: str,
    suite: Suite,
    source_name: str | None = None,
    data_docs_directory: Path | None = None,
) -> list[CheckResult]:
    """Run `suite` on `relation`, or on its rows from `source_name`, and return one result per expectation.

    If any fails and `data_docs_directory` is given, write a Data Docs page there.
    """
    columns = _select_required_columns(suite.expectations, connection.sql(f"FROM {relation}").columns)
    column_list = ", ".join(map(quote_identifier, columns))
    row_filter = f"source = {quote_literal(source_name)}" if source_name else "true"
    checkpoint_name = re.sub(r"\W", "_", f"{source_name} {suite.table}" if source_name else suite.table)
    with _gx_lock:
        frame = connection.sql(f"SELECT {column_list} FROM {relation} WHERE {row_filter}").df()
        result_id, suite_result = _run_checkpoint(checkpoint_name, suite, frame)
        results_by_index = {
            result.expectation_config.meta["index"]: result for result in suite_result.results
        }
        checks = [
            _convert_result(expectation, results_by_index.get(index), suite.table, source_name)
            for index, expectation in enumerate(suite.expectations)
        ]
        if data_docs_directory and not all(check.is_passed for check in checks):
            url = _write_data_docs(result_id, suite_result, data_docs_directory)
            return [replace(check, data_docs_url=url) for check in checks]
    return checks


def require_passed(checks: Sequence[CheckResult]) -> None:
    """Raise CheckError if any of `checks` failed. It describes the first failures, and carries all checks."""
    failures = [check for check in checks if not check.is_passed]
    if not failures:
        return
    descriptions = "; ".join(map(str, failures[:_MAX_REPORTED_FAILURES]))
    if len(failures) > _MAX_REPORTED_FAILURES:
        descriptions += f" ({len(failures) - _MAX_REPORTED_FAILURES} more failed)"
    message = f"{failures[0].table_name} failed its checks: {descriptions}."
    if failures[0].data_docs_url:
        message += f" See {failures[0].data_docs_url}"
    raise CheckError(message, [asdict(check) for check in checks])


def _select_required_columns(expectations: list[Expectation], columns: list[str]) -> list[str]:
    """Return the columns that `expectations` may read, so that the others are not copied to pandas."""
    if any(map(_may_read_any_column, expectations)):
        return columns
    argument_strings = set(_iterate_strings([expectation.get("kwargs") for expectation in expectations]))
    # A row count needs at least one column.
    return [column for column in columns if column in argument_strings] or columns[:1]


def _may_read_any_column(expectation: Expectation) -> bool:
    """Return whether `expectation` checks the set of columns, or has a row condition written as text."""
    match expectation:
        case {"kwargs": {"row_condition": str()}}:
            return True
    return str(expectation.get("type")).startswith("expect_table_column")


def _iterate_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _iterate_strings(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _iterate_strings(item)


def _run_checkpoint(
    name: str, suite: Suite, frame: pd.DataFrame
) -> tuple[ValidationResultIdentifier, ExpectationSuiteValidationResult]:
    import great_expectations as gx

    context, batch_definition = _get_context()
    # GX reorders its results, and drops an expectation that equals an earlier one.
    indexed_expectations = [
        expectation | {"meta": {**expectation.get("meta", {}), "index": index}}
        for index, expectation in enumerate(suite.expectations)
    ]
    try:
        gx_suite = gx.ExpectationSuite(name=name, expectations=indexed_expectations)
        gx_suite = context.suites.add_or_update(gx_suite)
    except (gx.exceptions.GreatExpectationsError, TypeError, ValueError) as error:
        raise CheckError(f"{suite.table}: its suite is not valid. {shorten(str(error), 300)}") from None
    definition = gx.ValidationDefinition(name=name, data=batch_definition, suite=gx_suite)
    definition = context.validation_definitions.add_or_update(definition)
    checkpoint = gx.Checkpoint(name=name, validation_definitions=[definition], result_format="SUMMARY")
    checkpoint_result = context.checkpoints.add_or_update(checkpoint).run(
        batch_parameters={"dataframe": frame}
    )
    (result_id,) = checkpoint_result.run_results
    return result_id, checkpoint_result.run_results[result_id]


@cache
def _get_context() -> tuple[AbstractDataContext, BatchDefinition]:
    """Return the process's in-memory GX context, and its definition of a batch as a whole frame."""
    import great_expectations as gx

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    asset = context.data_sources.add_pandas("warehouse").add_dataframe_asset("rows")
    return context, asset.add_batch_definition_whole_dataframe("all")


def _convert_result(
    expectation: Expectation, result: ExpectationValidationResult | None, table: str, source_name: str | None
) -> CheckResult:
    if result is None:
        # GX omits an invalid expectation from the suite.
        is_passed = False
        observed = "no such expectation, or wrong arguments"
    else:
        # GX passes any expectation about values if there are none. Data Docs must show this failure too.
        may_match_no_rows = expectation.get("meta", {}).get("may_match_no_rows")
        if result.result.get("element_count") == 0 and not may_match_no_rows:
            result.success = False
        is_passed = bool(result.success)
        observed = _describe_observation(result)[:300]
    arguments = json.dumps(expectation.get("kwargs", {}))
    return CheckResult(source_name, table, str(expectation.get("type")), arguments, is_passed, observed)


def _describe_observation(result: ExpectationValidationResult) -> str:
    details = result.result
    if "observed_value" in details:
        return str(details["observed_value"])
    if details.get("element_count") == 0:
        return "no rows to check"
    if "unexpected_count" in details:
        description = f"{details['unexpected_count']} of {details['element_count']} rows unexpected"
        examples = list(dict.fromkeys(map(str, details.get("partial_unexpected_list", ()))))
        if examples:
            description += f", such as {', '.join(examples[:_MAX_EXAMPLE_VALUES])}"
        return description
    # If an expectation cannot be evaluated, GX reports the cause only here, either per metric or directly.
    metric_errors = [value for value in result.exception_info.values() if isinstance(value, dict)]
    error = metric_errors[0] if metric_errors else result.exception_info
    return str(error.get("exception_message"))


def _format_condition(condition: object) -> str:
    match condition:
        case {"type": conjunction, "conditions": operands}:
            return f" {conjunction} ".join(map(_format_condition, operands))
        case {"column": {"name": name}, "operator": operator, "parameter": value}:
            return f"{name} {operator} {value}"
    return json.dumps(condition)


def _write_data_docs(
    result_id: ValidationResultIdentifier, suite_result: ExpectationSuiteValidationResult, directory: Path
) -> str:
    """Write the Data Docs page of a failed suite into `directory`, and return its URL."""
    context, _ = _get_context()
    # Data Docs would render a source's text as HTML.
    for result in suite_result.results:
        result.result = _escape_html(result.result)
    suite_result.success = False
    context.validation_results_store.set(result_id, suite_result)
    for site_name in list(context.list_data_docs_sites()):
        context.delete_data_docs_site(site_name)
    backend = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(directory)}
    context.add_data_docs_site("failures", {"class_name": "SiteBuilder", "store_backend": backend})
    context.build_data_docs(resource_identifiers=[result_id, result_id.expectation_suite_identifier])
    return str(context.get_docs_sites_urls(result_id)[0]["site_url"])


def _escape_html(value: object) -> object:
    if isinstance(value, dict):
        return {key: _escape_html(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_escape_html(item) for item in value]
    return html.escape(value) if isinstance(value, str) else value
