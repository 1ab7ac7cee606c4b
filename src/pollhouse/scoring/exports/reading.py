"""Reading a poll from a file or a data frame, and choosing the header for each canonical column."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from pollhouse.domain.respondents.columns import INTENT_COLUMNS, POLL_COLUMNS
from pollhouse.errors import InputError
from pollhouse.files.tabular import read_original_table
from pollhouse.files.values import format_name_list
from pollhouse.scoring.exports.column_parsing import ParsedColumn, parse_column
from pollhouse.scoring.exports.headers import (
    find_candidate_headers,
    is_inferred_header,
    list_expected_headers,
)
from pollhouse.scoring.exports.poll_export import PARSED_COLUMNS, PollExport
from pollhouse.sources.surveys import non_data_rows
from pollhouse.sources.surveys.mapping import ColumnMapping, find_column, format_suggestion
from pollhouse.warehouse.workspace import StrPath

if TYPE_CHECKING:
    import pandas as pd

type PollSource = pl.DataFrame | pd.DataFrame | StrPath

# Of several candidate headers, the preferred one is chosen if it has this share of the highest answer count.
_MIN_RELATIVE_ANSWER_COUNT = 0.9
# An invalid value in one of these is an error even if the header was inferred.
_STRICT_COLUMNS = ("intent", "weight")


@dataclass(frozen=True)
class VendorPoll:
    """A poll's original rows, which are returned to the caller, and its parsed export."""

    # For a file, only the respondents' rows. For a data frame, all its rows.
    rows: pl.DataFrame | pd.DataFrame
    export: PollExport

    def append_columns(self, new_columns: pl.DataFrame) -> pl.DataFrame | pd.DataFrame:
        """Return `rows` with `new_columns`, which has one row per respondent. Other rows get nulls."""
        if len(self.rows) > new_columns.height:
            is_respondent = self.export.is_respondent
            respondent_index = pl.when(is_respondent).then(is_respondent.cum_sum().cast(pl.Int64) - 1)
            new_columns = new_columns.select(pl.all().gather(respondent_index))
        if isinstance(self.rows, pl.DataFrame):
            return self.rows.with_columns(new_columns)
        return self.rows.assign(**{column.name: column.to_numpy() for column in new_columns})


@dataclass(frozen=True)
class _ColumnChoice:
    """The candidate that was chosen for one canonical column, if any, with the messages about it."""

    parsed: ParsedColumn | None
    notes: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()


def read_poll(source: PollSource, mapping: ColumnMapping, *, is_training_survey: bool = False) -> VendorPoll:
    """Read and parse a poll from a path, a polars frame or a pandas frame."""
    if isinstance(source, str | PathLike):
        original = read_original_table(Path(source), expected_columns=list_expected_headers(mapping))
        export = parse_export(
            original.labelled_rows,
            str(source),
            mapping,
            original.lines,
            is_training_survey=is_training_survey,
        )
        return VendorPoll(original.rows.filter(export.is_respondent), export)
    table = source if isinstance(source, pl.DataFrame) else _convert_from_pandas(source)
    origin = "the training survey" if is_training_survey else "the poll"
    return VendorPoll(source, parse_export(table, origin, mapping, is_training_survey=is_training_survey))


def parse_export(
    table: pl.DataFrame,
    origin: str,
    mapping: ColumnMapping,
    line_numbers: pl.Series | None = None,
    *,
    is_training_survey: bool = False,
) -> PollExport:
    """Parse `table` by its headers, its answers and `mapping`. Only a training survey's `voted` is parsed.

    Raise one UnmatchedError that lists every missing column and invalid value.
    """
    exclusion_reasons = _find_exclusion_reasons(table, origin, mapping)
    notes = list(_describe_excluded_rows(exclusion_reasons, line_numbers))
    is_respondent = exclusion_reasons.is_null()
    table = table.filter(is_respondent)
    if line_numbers is not None:
        line_numbers = line_numbers.filter(is_respondent)

    errors = list(_describe_missing_headers(table.columns, origin, mapping))
    parsed_columns = {}
    for column in (*PARSED_COLUMNS, "voted") if is_training_survey else PARSED_COLUMNS:
        headers = find_candidate_headers(table.columns, column, mapping, origin)
        candidates = [parse_column(table[header], column, mapping, line_numbers) for header in headers]
        choice = _choose_candidate(candidates, column, mapping)
        notes += choice.notes
        errors += choice.errors
        if choice.parsed is not None:
            parsed_columns[column] = choice.parsed

    export = PollExport(table, origin, mapping, line_numbers, is_respondent, parsed_columns, tuple(notes))
    _validate_export(export, errors)
    return export


def _validate_export(export: PollExport, errors: list[str]) -> None:
    intents = [export.parsed_columns[column] for column in INTENT_COLUMNS if column in export.parsed_columns]
    if not intents:
        unused_headers = format_name_list(export.unused_headers) or "none"
        errors = [f"There is no intent column. Columns not recognised: {unused_headers}.", *errors]
    if errors:
        raise export.build_unmatched_error(errors, export.parsed_columns)
    if not any(parsed.answer_count for parsed in intents):
        raise InputError(f"Cannot score {export.origin}: no respondent has a value for intent.")


def _find_exclusion_reasons(table: pl.DataFrame, origin: str, mapping: ColumnMapping) -> pl.Series:
    """Return why each row is not a respondent, or null for a respondent."""

    def find_first_header(*columns: str) -> str | None:
        headers = [
            header
            for column in columns
            for header in find_candidate_headers(table.columns, column, mapping, origin)
        ]
        return headers[0] if headers else None

    intent_header = find_first_header(*INTENT_COLUMNS)
    weight_header = find_first_header("weight")
    return non_data_rows.classify_rows(table, intent_header, weight_header, mapping)


def _describe_excluded_rows(reasons: pl.Series, line_numbers: pl.Series | None) -> Iterator[str]:
    unit = "row" if line_numbers is None else "line"
    numbers = pl.int_range(1, len(reasons) + 1, eager=True) if line_numbers is None else line_numbers
    for reason in reasons.drop_nulls().unique(maintain_order=True):
        excluded_numbers = numbers.filter(reasons.eq_missing(reason)).head(100).cast(pl.String).to_list()
        label = f"{unit}s" if len(excluded_numbers) > 1 else unit
        yield f"Excluded as {reason}: {label} {format_name_list(excluded_numbers)}."


def _describe_missing_headers(headers: list[str], origin: str, mapping: ColumnMapping) -> Iterator[str]:
    """Yield an error message for each header that `mapping` names and the export lacks."""
    for column, header in mapping.columns.items():
        if header and column != "voted" and not find_candidate_headers(headers, column, mapping, origin):
            hint = format_suggestion(header, headers)
            yield f"There is no column {header!r}, which the mapping names for {column}.{hint}"
    for name in mapping.values:
        if name not in POLL_COLUMNS and not find_column(headers, name, origin):
            hint = format_suggestion(name, [*headers, *POLL_COLUMNS])
            yield f"There is no column {name!r}, for which the mapping has values.{hint}"


def _choose_candidate(candidates: list[ParsedColumn], column: str, mapping: ColumnMapping) -> _ColumnChoice:
    """Choose among `candidates`, which are in order of preference.

    A header that the user named must be entirely valid. An inferred one may have a few invalid values, and is
    skipped if it has more.
    """

    def is_inferred(candidate: ParsedColumn) -> bool:
        return is_inferred_header(candidate.header, column, mapping)

    usable = [candidate for candidate in candidates if candidate.is_mostly_valid]
    if usable:
        min_answer_count = _MIN_RELATIVE_ANSWER_COUNT * max(candidate.answer_count for candidate in usable)
        eligible = [candidate for candidate in usable if candidate.answer_count >= min_answer_count]
    else:
        eligible = [
            candidate for candidate in candidates if column in _STRICT_COLUMNS or not is_inferred(candidate)
        ]
    if not eligible:
        notes = tuple(
            f"{candidate.header} was not used. {candidate.error_message}"
            for candidate in candidates
            if candidate.error_message
        )
        return _ColumnChoice(None, notes=notes)
    chosen = eligible[0]
    if not chosen.error_message:
        return _ColumnChoice(chosen)
    if chosen.is_mostly_valid and is_inferred(chosen):
        return _ColumnChoice(chosen, notes=(f"{chosen.error_message} Such values count as blank.",))
    return _ColumnChoice(chosen, errors=(chosen.error_message,))


def _convert_from_pandas(frame: pd.DataFrame) -> pl.DataFrame:
    """Convert `frame` to polars, casting non-numeric columns to text.

    A duplicate header gets a trailing space, which header matching ignores.
    """
    columns: dict[str, pl.Series] = {}
    for label, values in frame.items():
        header = str(label)
        while header in columns:
            header += " "
        is_numeric = values.dtype.kind in "biuf"
        columns[header] = pl.from_pandas(values if is_numeric else values.astype("string"))
    return pl.DataFrame(columns)
