"""Generating a mapping file for the user to complete, from the contents of a poll's columns."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from textwrap import shorten

import polars as pl

from pollhouse.domain.respondents.columns import (
    INTENT_COLUMNS,
    POLL_COLUMNS,
    POLL_ONLY_COLUMNS,
    describe_allowed_values,
)
from pollhouse.files.values import cast_to_text
from pollhouse.scoring.exports.column_parsing import ParsedColumn, parse_column
from pollhouse.scoring.exports.headers import is_vote_header, is_weight_header
from pollhouse.sources.surveys.mapping import PLACEHOLDER, ColumnMapping, find_column

# The columns that can be identified by their answers, unlike yes/no columns.
_DETECTABLE_COLUMNS = (
    "intent",
    "intent_scale",
    "party_id",
    "education",
    "race",
    "gender",
    "interest",
    "income",
    "age",
    "state",
)
# The columns that no answer identifies. They are listed as comments.
_UNDETECTABLE_COLUMNS = ("weight", "registered", "voted_last", "citizen", *POLL_ONLY_COLUMNS)
# Answers that many questions share, so they identify no column.
_GENERIC_ANSWERS = ("no", "undecided", "not_sure", "other", "refused")
_SAMPLE_ROW_COUNT = 2000
# Each column is parsed up to ten times. A yearly CES file has about 700.
_SAMPLE_COLUMN_COUNT = 1000
_MAX_DISTINCT_VALUES = 100
_EXAMPLE_VALUE_COUNT = 12
_MAX_COMMENT_WIDTH = 120
_INSTRUCTIONS = (
    "# Check each column, and replace each question mark with one of the allowed values.",
    '# "" excludes a column, or marks an answer as unknown.',
)


@dataclass(frozen=True)
class StarterMapping:
    """The TOML text of an incomplete mapping file."""

    text: str
    # One message for each proposed column, with any invalid values in it.
    proposal_messages: tuple[str, ...]


def build_starter_mapping(
    table: pl.DataFrame,
    mapping: ColumnMapping,
    parsed_columns: Mapping[str, ParsedColumn],
    line_numbers: pl.Series | None,
) -> StarterMapping:
    """Extend `mapping` with a proposed header for each missing column, and every unmatched value."""
    proposals = {
        column: parse_column(table[header], column, mapping, line_numbers)
        for column, header in _propose_headers(table, mapping, parsed_columns).items()
    }
    all_columns = {**parsed_columns, **proposals}
    header_by_column = {
        column: header
        for column, header in mapping.columns.items()
        if not header or find_column(table.columns, header, "")
    }
    header_by_column |= {column: parsed.header for column, parsed in all_columns.items()}
    other_headers = [header for header in table.columns if header not in header_by_column.values()]

    lines = list(_INSTRUCTIONS)
    lines += _format_columns_section(header_by_column, proposals)
    lines += _format_values_sections(table.columns, mapping, all_columns)
    lines += _format_example_values(table.select(other_headers[:_SAMPLE_COLUMN_COUNT]))
    messages = tuple(_describe_proposal(column, parsed) for column, parsed in proposals.items())
    return StarterMapping("\n".join(lines) + "\n", messages)


def _propose_headers(
    table: pl.DataFrame, mapping: ColumnMapping, parsed_columns: Mapping[str, ParsedColumn]
) -> dict[str, str]:
    """Propose, for each missing column, the unused header with the most answers specific to that column."""
    sample = table.head(_SAMPLE_ROW_COUNT)
    used_headers = {parsed.header for parsed in parsed_columns.values()}
    unused_headers = [header for header in table.columns if header not in used_headers]
    available_headers = [
        header
        for header in unused_headers[:_SAMPLE_COLUMN_COUNT]
        if 2 <= cast_to_text(sample[header]).n_unique() <= _MAX_DISTINCT_VALUES
    ]
    proposals = {}
    for column in _DETECTABLE_COLUMNS:
        if column in parsed_columns or mapping.columns.get(column) == "":
            continue
        match_counts = {
            header: _count_specific_answers(sample[header], column) for header in available_headers
        }
        best_header = max(match_counts, key=match_counts.__getitem__, default=None)
        if best_header and match_counts[best_header]:
            proposals[column] = best_header
            available_headers.remove(best_header)

    # "lv" marks a likely-voter weight, which would apply turnout twice.
    weight_headers = [
        header for header in table.columns if is_weight_header(header) and "lv" not in header.lower()
    ]
    if weight_headers and "weight" not in parsed_columns and "weight" not in mapping.columns:
        proposals["weight"] = weight_headers[0]
    return proposals


def _count_specific_answers(cells: pl.Series, column: str) -> int:
    """Count the distinct answers in `cells` that are specific to `column`.

    Return 0 unless there are at least two, and they fill over a third of the rows.
    """
    is_numeric = cast_to_text(cells).cast(pl.Float64, strict=False).count() > 0
    if (is_numeric and column in ("state", "income")) or is_vote_header(cells.name):
        return 0
    # Words are proposed as `intent`, and numbers as `intent_scale`.
    if column in INTENT_COLUMNS and is_numeric != (column == "intent_scale"):
        return 0
    parsed = parse_column(cells, column, ColumnMapping())
    answers = parsed.series[0].drop_nulls().cast(pl.String)
    specific_answers = answers.filter(~answers.is_in(_GENERIC_ANSWERS))
    # A column of Democrats and Republicans with no independents is as likely to be a vote question.
    may_be_vote_question = column == "party_id" and "independent" not in specific_answers
    if may_be_vote_question or (is_numeric and not parsed.is_mostly_valid):
        return 0
    distinct_count = specific_answers.n_unique()
    return distinct_count if distinct_count > 1 and len(specific_answers) > len(cells) / 3 else 0


def _describe_proposal(column: str, parsed: ParsedColumn) -> str:
    message = f"{parsed.header} looks like {column}."
    return f"{message} {parsed.error_message}" if parsed.error_message else message


def _format_columns_section(
    header_by_column: Mapping[str, str], proposed_columns: Collection[str]
) -> Iterator[str]:
    yield "\n[columns]"
    for column in dict.fromkeys([*_DETECTABLE_COLUMNS, *header_by_column, *_UNDETECTABLE_COLUMNS]):
        if column in header_by_column:
            comment = "  # A guess." if column in proposed_columns else ""
            yield f"{column} = {_format_toml_string(header_by_column[column])}{comment}"
        else:
            yield f'# {column} = ""'


def _format_values_sections(
    headers: list[str], mapping: ColumnMapping, parsed_columns: Mapping[str, ParsedColumn]
) -> Iterator[str]:
    for column in dict.fromkeys([*mapping.values, *parsed_columns]):
        value_by_code = dict(mapping.values.get(column, {}))
        if column in parsed_columns:
            unmatched_codes = list(parsed_columns[column].unmatched_counts)[:_MAX_DISTINCT_VALUES]
            value_by_code |= dict.fromkeys(sorted(unmatched_codes), PLACEHOLDER)
        is_known_column = column in POLL_COLUMNS or find_column(headers, column, "")
        if value_by_code and is_known_column:
            yield f"\n[values.{_format_toml_key(column)}]"
            yield f"# Allowed: {describe_allowed_values(column)}."
            for code, value in value_by_code.items():
                yield f"{_format_toml_key(code)} = {_format_toml_string(value)}"


def _format_example_values(table: pl.DataFrame) -> Iterator[str]:
    if table.width:
        yield "\n# The other columns, with their first answers:"
    for cells in table.head(_SAMPLE_ROW_COUNT):
        examples = cast_to_text(cells).drop_nulls().unique(maintain_order=True).head(_EXAMPLE_VALUE_COUNT)
        comment = f"{cells.name}: {' | '.join(examples)}"
        printable_comment = "".join(filter(str.isprintable, comment))
        yield f"#   {shorten(printable_comment, _MAX_COMMENT_WIDTH, placeholder=' ...')}"


def _format_toml_key(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z0-9_]+", text) else _format_toml_string(text)


def _format_toml_string(text: str) -> str:
    """Quote `text` for TOML, which accepts JSON's escapes and also requires one for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
