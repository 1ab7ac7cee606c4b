"""Detect the rows of a survey export that are not respondents: extra headers, totals, notes and test runs."""

import polars as pl

from pollhouse.domain.normalization import normalize_header
from pollhouse.domain.respondents.columns import is_valid_answer
from pollhouse.files.values import cast_to_text
from pollhouse.sources.surveys.mapping import ColumnMapping

# Qualtrics records in this column whether a row is a real interview.
STATUS_COLUMN = "status"
_TEST_RUN_STATUSES = ("Survey Preview", "Survey Test", "Spam")
# Qualtrics and SurveyMonkey write these in their last header row.
_LAST_HEADER_PATTERN = r'^\{"ImportId"|^(?:Open-Ended )?Response$'
_UNIT_PATTERN = r"^[(\[].*[)\]]$"
_MAX_EXTRA_HEADER_ROWS = 2

TOTAL_PATTERN = (
    r"(?i)^(?:(?:[\w ]+ )?(?:sub-?)?totals?|sum)"
    r"(?: (?:respondents|responses|sample|weights?|count|n))?\W*(?:\(.*\))?$"
)
# These can also be answers, such as a rating, so they count only if unique in the first column, near the end.
_SUMMARY_PATTERN = (
    r"(?i)^(?:(?:un)?weighted )?(?:(?:average|avg|mean|median|count|base|all|overall)\W*|n *[=:].*)$"
)
_SUMMARY_SEARCH_ROWS = 5
# A total's label is searched for in this many columns from the left.
_TOTAL_SEARCH_COLUMNS = 5
_NOTE_PATTERN = r"(?i)^(?:(?:source|notes?|filters?)\s*:|(?:exported|generated|downloaded|end of) |[*©])"
# Among fewer weights, a real one can equal the sum of the others.
_MIN_WEIGHTS_TO_DETECT_SUM = 11
_SUM_RELATIVE_TOLERANCE = 0.01


def classify_rows(
    table: pl.DataFrame, intent_header: str | None, weight_header: str | None, mapping: ColumnMapping
) -> pl.Series:
    """Return the reason why each row is not a respondent, or null for a respondent."""
    all_null = pl.repeat(None, table.height, dtype=pl.String, eager=True)
    if table.is_empty():
        return all_null
    intent = cast_to_text(table[intent_header]) if intent_header else all_null
    recoded_intent = mapping.recode(intent, "intent")
    valid_intents = [cell for cell in recoded_intent.drop_nulls().unique() if is_valid_answer("intent", cell)]
    lacks_intent = ~recoded_intent.is_in(valid_intents).fill_null(False)
    is_total = _has_total_label(table, intent, lacks_intent)
    if weight_header:
        is_total |= lacks_intent & _is_sum_of_others(table[weight_header])
    masks_by_reason = {
        "a further header row": lacks_intent & _is_header(table, intent),
        "a total": is_total,
        "a note": lacks_intent & _is_note(table),
        "a test run or spam": _is_test_run(table),
    }
    reasons = [pl.when(mask).then(pl.lit(reason)) for reason, mask in masks_by_reason.items()]
    return pl.select(pl.coalesce(reasons)).to_series()


def _is_header(table: pl.DataFrame, intent: pl.Series) -> pl.Series:
    """Mark the extra header rows at the top, and their repetitions where exports were concatenated."""
    header_row_count = 0
    for row_index in range(min(table.height, _MAX_EXTRA_HEADER_ROWS)):
        if _has_header_content(table.slice(row_index, 1), intent[row_index]):
            header_row_count = row_index + 1
    is_leading_header = pl.int_range(table.height, eager=True) < header_row_count
    intent_key = normalize_header(intent.name)
    header_cells = [cell for cell in intent.drop_nulls().unique() if normalize_header(cell) == intent_key]
    header_cells.extend(intent.head(header_row_count).drop_nulls())
    return is_leading_header | intent.is_in(header_cells).fill_null(False)


def _has_header_content(row: pl.DataFrame, intent: str | None) -> bool:
    """Return whether a one-row frame holds a survey tool's marker, units, a column name or a question."""
    cells = _cast_all_to_text(row).row(0)
    non_null_cells = pl.Series(cells, dtype=pl.String).drop_nulls()
    has_marker = non_null_cells.str.contains(_LAST_HEADER_PATTERN).any()
    # The dash of a column without a unit has become null, so text is looked for in the original row.
    has_text = any(isinstance(cell, str) for cell in row.row(0))
    has_only_units = row.width > 2 and has_text and non_null_cells.str.contains(_UNIT_PATTERN).all()
    repeats_column_name = any(
        cell and normalize_header(cell) == normalize_header(name)
        for cell, name in zip(cells, row.columns, strict=True)
    )
    is_question = "?" in (intent or "")[1:]
    return has_marker or has_only_units or repeats_column_name or is_question


def _has_total_label(table: pl.DataFrame, intent: pl.Series, lacks_intent: pl.Series) -> pl.Series:
    label_columns = _cast_all_to_text(table[:, :_TOTAL_SEARCH_COLUMNS])
    has_total_label = label_columns.select(
        pl.any_horizontal(pl.all().str.contains(TOTAL_PATTERN), intent.str.contains(TOTAL_PATTERN))
    ).to_series()
    # A sum or mean of numeric codes can itself be a valid code.
    may_be_aggregate = lacks_intent | intent.cast(pl.Float64, strict=False).is_not_null()
    is_near_end = pl.int_range(table.height, eager=True) >= table.height - _SUMMARY_SEARCH_ROWS
    first_column = label_columns.to_series()
    summary_labels = first_column.filter(first_column.str.contains(_SUMMARY_PATTERN))
    unique_summary_labels = summary_labels.filter(summary_labels.is_unique())
    has_summary_label = is_near_end & first_column.is_in(unique_summary_labels.implode())
    return (may_be_aggregate & (has_total_label | has_summary_label)).fill_null(False)


def _is_sum_of_others(column: pl.Series) -> pl.Series:
    weights = cast_to_text(column).str.replace(",", ".").cast(pl.Float64, strict=False)
    sum_of_others = weights.sum() - weights
    is_close = ((weights - sum_of_others).abs() < _SUM_RELATIVE_TOLERANCE * weights).fill_null(False)
    return is_close & (weights.count() >= _MIN_WEIGHTS_TO_DETECT_SUM)


def _is_note(table: pl.DataFrame) -> pl.Series:
    """Mark the rows whose only value is a remark in the first column."""
    starts_with_remark = cast_to_text(table.to_series()).str.contains(_NOTE_PATTERN).fill_null(False)
    if not starts_with_remark.any():
        return starts_with_remark
    value_counts = _cast_all_to_text(table).select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
    return starts_with_remark & (value_counts == 1)


def _is_test_run(table: pl.DataFrame) -> pl.Series:
    for column in table:
        if normalize_header(column.name) == STATUS_COLUMN:
            return cast_to_text(column).is_in(_TEST_RUN_STATUSES).fill_null(False)
    return pl.repeat(False, table.height, eager=True)


def _cast_all_to_text(table: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([cast_to_text(column) for column in table])
