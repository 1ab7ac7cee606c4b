"""The policy for rows that fail validation: raise, or reject them and keep the rest of the file."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from enum import Enum, auto

import polars as pl

from pollhouse.errors import InputError, RowError
from pollhouse.files.values import format_name_list
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.source_file import SourceFile

# A feed with a larger share of invalid rows has changed its layout or meaning. A short feed may lose a
# question or two regardless of their share, provided that most of its rows remain.
_MAX_INVALID_SHARE = 0.1
_TOLERATED_ROW_COUNT = 10
# Each failed check costs one more pass over the rows in memory.
_MAX_FAILED_CHECKS = 20


class InvalidRowPolicy(Enum):
    """What happens when a check raises `RowError`."""

    # For a user's file, which its owner can correct.
    RAISE = auto()
    # For a publisher's feed, where one invalid row must not block the others.
    REJECT = auto()


@dataclass(frozen=True)
class RowGroup:
    """Rows that are rejected together, such as a race's, because a subset would give wrong shares."""

    name: str
    # The columns that the rows share. Any that the file lacks are ignored.
    key_columns: tuple[str, ...]


def parse_valid_rows(
    file: SourceFile, parse: Callable[[SourceFile], ParseResult], row_group: RowGroup | None
) -> ParseResult:
    """Return the result of `parse` for `file` without its invalid rows, which are rejected.

    A `RowError` lists every row that fails one check. Some checks compare rows, such as the total of a race's
    shares, so after a failure `parse` starts again from the remaining rows in memory. Raise `InputError` if
    too many rows are invalid.
    """
    errors: list[RowError] = []
    while len(errors) <= _MAX_FAILED_CHECKS:
        remaining_file = copy(file)
        _reject_invalid_rows(remaining_file, errors, row_group)
        invalid_row_count = file.rows.height - remaining_file.rows.height
        try:
            result = parse(remaining_file)
        except RowError as error:
            if not error.lines:
                raise
            errors.append(error)
        else:
            return _check_invalid_share(result, invalid_row_count, errors)
    raise InputError(
        f"Too many rows are invalid: over {_MAX_FAILED_CHECKS} checks failed. {_get_largest_error(errors)}"
    )


def _reject_invalid_rows(file: SourceFile, errors: Sequence[RowError], row_group: RowGroup | None) -> None:
    if not errors:
        return
    all_rows = file.rows
    for error in errors:
        file.reject_lines(pl.Series(error.lines), error.reason)
    if row_group is None:
        return
    key_columns = file.filter_existing_columns(row_group.key_columns)
    if key_columns:
        is_invalid = ~all_rows["line"].is_in(file.rows["line"].implode())
        is_in_invalid_group = _expand_to_groups(is_invalid, all_rows.select(key_columns))
        reason = f"another row of its {row_group.name} is invalid"
        file.reject_lines(all_rows["line"].filter(is_in_invalid_group), reason)


def _expand_to_groups(is_invalid: pl.Series, keys: pl.DataFrame) -> pl.Series:
    """Return whether each row has the same `keys` as an invalid row.

    If an invalid row's key is unique, the error may be in the key itself. The row then counts as a member of
    the previous or next row's group, if their keys differ in exactly one column.
    """
    key_columns = keys.columns
    is_isolated = pl.col("is_invalid") & (pl.len().over(key_columns) == 1)
    conditions = [pl.col("is_invalid")]
    for offset in (1, -1):
        difference_count = pl.sum_horizontal(
            pl.col(column).ne_missing(pl.col(column).shift(offset)) for column in key_columns
        )
        conditions.append(is_isolated.shift(offset) & (difference_count == 1))
    return (
        keys.with_columns(is_invalid=is_invalid)
        .with_columns(is_invalid=pl.any_horizontal(conditions).fill_null(False))
        .select(pl.col("is_invalid").any().over(key_columns))
        .to_series()
    )


def _check_invalid_share(
    result: ParseResult, invalid_row_count: int, errors: Sequence[RowError]
) -> ParseResult:
    """Return `result` with a note on its invalid rows. Raise `InputError` if there are too many."""
    if not errors:
        return result
    valid_row_count = max(rows["line"].n_unique() for rows in result.tables.values())
    total_row_count = invalid_row_count + valid_row_count
    max_invalid_row_count = max(_TOLERATED_ROW_COUNT, _MAX_INVALID_SHARE * total_row_count)
    summary = f"{invalid_row_count:,} of {total_row_count:,} rows"
    if invalid_row_count > min(valid_row_count, max_invalid_row_count):
        raise InputError(f"Too many rows are invalid: {summary}. {_get_largest_error(errors)}")
    reasons = format_name_list(sorted({error.reason for error in errors}))
    return replace(result, notes=(*result.notes, f"{summary} were rejected as invalid: {reasons}."))


def _get_largest_error(errors: Sequence[RowError]) -> RowError:
    return max(errors, key=lambda error: len(error.lines))
