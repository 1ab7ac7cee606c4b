"""Parsing one column of a poll, and collecting the values that are not recognised."""

from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from pollhouse.domain.respondents import answers
from pollhouse.domain.respondents.columns import (
    ANSWER_PARSERS,
    HISTORY_COLUMNS,
    INTENT_COLUMNS,
    describe_allowed_values,
)
from pollhouse.errors import RowError
from pollhouse.files.values import ColumnParser, cast_to_text, format_name_list
from pollhouse.sources.surveys import respondent_format
from pollhouse.sources.surveys.mapping import ColumnMapping

# A column that was inferred from its header is used only if at most this share of its answers is unmatched.
_MAX_UNMATCHED_SHARE = 0.05
_TOP_INTENTS = ("10", "definitely", "almost_certain")
_MAX_QUOTED_VALUE_LENGTH = 60


@dataclass(frozen=True)
class ParsedColumn:
    """The result of parsing one vendor column as a canonical column."""

    header: str
    # Named by canonical column. `age` is followed by `age_band`. Empty if a numeric column is invalid.
    series: tuple[pl.Series, ...]
    # The row count of each unrecognised value, most frequent first.
    unmatched_counts: dict[str, int]
    # A sentence that names the invalid values and the first line that has one.
    error_message: str | None = None

    @property
    def answer_count(self) -> int:
        return self.series[0].count() if self.series else 0

    @property
    def is_mostly_valid(self) -> bool:
        unmatched_count = sum(self.unmatched_counts.values())
        max_unmatched_count = _MAX_UNMATCHED_SHARE * (unmatched_count + self.answer_count)
        return self.answer_count > 0 and unmatched_count <= max_unmatched_count


def parse_column(
    cells: pl.Series, column: str, mapping: ColumnMapping, line_numbers: pl.Series | None = None
) -> ParsedColumn:
    """Parse the vendor's `cells` as the canonical `column`, with null for each unrecognised value."""
    text = mapping.recode(cast_to_text(cells), column)
    error_prefix = f"Invalid value in column {cells.name}"
    if column not in ANSWER_PARSERS:
        try:
            return ParsedColumn(cells.name, _parse_numbers(text, column, line_numbers, error_prefix), {})
        except RowError as error:
            return ParsedColumn(cells.name, (), {}, str(error))
    if column == "intent_scale":
        text = _rescale_unit_interval(text)

    value_counts = text.drop_nulls().alias("cell").value_counts()
    value_counts = value_counts.sort("count", "cell", descending=[True, False])
    answer_by_cell = _match_answers(value_counts["cell"], column)
    is_declared_scale = column == "intent_scale" and (cells.name == column or column in mapping.columns)
    values = _translate_cells(text, answer_by_cell, column)
    if column in INTENT_COLUMNS and not is_declared_scale and _has_numeric_codes(values):
        answer_by_cell = {
            cell: answer for cell, answer in answer_by_cell.items() if not (answer or "").isdecimal()
        }
        values = _translate_cells(text, answer_by_cell, column)

    unmatched_counts = {cell: count for cell, count in value_counts.iter_rows() if cell not in answer_by_cell}
    error_message = None
    if unmatched_counts:
        error_message = f"{error_prefix}, {_describe_unmatched(text, column, unmatched_counts, line_numbers)}"
    return ParsedColumn(cells.name, _cast_answers(values, text), unmatched_counts, error_message)


def has_non_ces_intents(cells: pl.Series) -> bool:
    """Return whether the intent question in `cells` has an answer that the CES does not offer."""
    for cell in cast_to_text(cells).drop_nulls().unique():
        with suppress(KeyError):
            if answers.parse_intent(cell) in (*answers.LIKELIHOODS, "10"):
                return True
    return False


def _parse_numbers(
    text: pl.Series, column: str, line_numbers: pl.Series | None, error_prefix: str
) -> tuple[pl.Series, ...]:
    frame = pl.DataFrame({column: text} if line_numbers is None else {column: text, "line": line_numbers})
    parser = ColumnParser(frame, error_prefix)
    if column != "turnout_score":
        return tuple(respondent_format.parse_column(parser, column))
    scores = parser.parse_number(column, minimum=0, maximum=100)
    is_percentage = (scores > 1).any()
    if is_percentage and not (scores > 10).any():
        parser.raise_if_invalid(scores > 1, column, "a probability from 0 to 1, or from 0 to 100")
    return (scores / 100 if is_percentage else scores,)


def _rescale_unit_interval(text: pl.Series) -> pl.Series:
    """Restore a 1-10 or 0-10 scale that the vendor has rescaled to 0-1. Return other columns unchanged."""
    numbers = text.cast(pl.Float64, strict=False)
    is_in_unit_interval = numbers.count() == text.count() and numbers.is_between(0, 1).all()
    if not is_in_unit_interval or numbers.is_in([0.0, 1.0]).all():
        return text
    ninths = 9 * numbers
    is_in_ninths = ((ninths - ninths.round()).abs() < 0.05).all()
    points = 1 + ninths if is_in_ninths else 10 * numbers
    return points.round().cast(pl.Int8).cast(pl.String)


def _match_answers(distinct_cells: pl.Series, column: str) -> dict[str, str | None]:
    """Return the canonical answer of each recognised cell."""
    answer_by_cell = {}
    for cell in distinct_cells:
        with suppress(KeyError, ValueError):
            answer_by_cell[cell] = ANSWER_PARSERS[column](cell)
    return answer_by_cell


def _translate_cells(text: pl.Series, answer_by_cell: dict[str, str | None], column: str) -> pl.Series:
    return text.replace_strict(answer_by_cell, default=None, return_dtype=pl.String).alias(column)


def _has_numeric_codes(intents: pl.Series) -> bool:
    """Return whether the numbers in `intents` are a vendor's codes rather than points on a scale.

    On a scale of intent, the most frequent answer is the top one.
    """
    count_by_intent = dict(intents.drop_nulls().value_counts().iter_rows())
    count_by_point = {intent: count for intent, count in count_by_intent.items() if intent.isdecimal()}
    if not count_by_point:
        return False
    # In a labelled file the top of the scale may be a word.
    has_top_of_scale = "10" in count_by_point or {"5", "6", "7", "8", "9"} <= count_by_point.keys()
    top_count = sum(count_by_intent.get(intent, 0) for intent in _TOP_INTENTS)
    return not (has_top_of_scale and top_count >= max(count_by_point.values()))


def _cast_answers(values: pl.Series, text: pl.Series) -> tuple[pl.Series, ...]:
    """Convert canonical `values` to the column's type. `text` shows which cells were blank."""
    if values.name == "age":
        return tuple(respondent_format.parse_column(ColumnParser(values.to_frame(), ""), "age"))
    if values.name in ("voted", *HISTORY_COLUMNS):
        voted = values == "yes"
        # Many voter files mark only the voters, and leave the non-voters blank.
        if values.name in HISTORY_COLUMNS and voted.all() and voted.any():
            voted = voted.set(text.is_null(), False)
        return (voted,)
    return (values,)


def _describe_unmatched(
    text: pl.Series, column: str, unmatched_counts: dict[str, int], line_numbers: pl.Series | None
) -> str:
    first_index = text.is_in(list(unmatched_counts)).arg_true()[0]
    location = f"row {first_index + 1}" if line_numbers is None else f"line {line_numbers[first_index]}"
    row_count = sum(unmatched_counts.values())
    if row_count > 1:
        location += f" and {row_count - 1:,} more"
    quoted_values = format_name_list([repr(cell[:_MAX_QUOTED_VALUE_LENGTH]) for cell in unmatched_counts])
    return f"{location}: {column} is {quoted_values}; expected {describe_allowed_values(column)}."
