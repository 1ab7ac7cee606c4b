"""Reader of respondents with validated turnout, in the respondent schema or mapped to it."""

from pathlib import Path

import polars as pl

from pollhouse.files.tabular import read_selected_columns
from pollhouse.files.values import ColumnParser
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import ReadContext, ReaderOptions, ReaderSpec
from pollhouse.sources.surveys.mapping import read_mapping
from pollhouse.sources.surveys.non_data_rows import STATUS_COLUMN
from pollhouse.sources.surveys.respondent_format import (
    RESPONDENT_SCHEMA,
    classify_non_respondents,
    list_expected_headers,
    normalize_respondents,
)

_REQUIRED_COLUMNS = ("cycle", "state", "voted", "intent")
_RAW_SCHEMA = RESPONDENT_SCHEMA | {"line": pl.Int64, "layout": pl.String}
_MAX_RECORD_CHARACTERS = 100


class RespondentOptions(ReaderOptions):
    """The path of a mapping file, for a survey with its own column names or codes."""

    mapping: str | None = None


def read_respondents(context: ReadContext[RespondentOptions]) -> ParseResult:
    """Read raw.respondents."""
    path = context.path
    mapping = read_mapping(Path(context.options.mapping)) if context.options.mapping else None
    selection = read_selected_columns(path, expected_columns=[*list_expected_headers(mapping), STATUS_COLUMN])
    reasons = classify_non_respondents(selection.rows.drop("line"), str(path), mapping)
    record = pl.concat_str(pl.exclude("line"), separator=", ", ignore_nulls=True)
    rejected_rows = selection.rows.filter(reasons.is_not_null()).select(
        "line", reason=reasons.drop_nulls(), record=record.str.head(_MAX_RECORD_CHARACTERS)
    )
    text_rows = selection.rows.filter(reasons.is_null())
    rows = normalize_respondents(text_rows, origin=str(path), mapping=mapping, lines=text_rows["line"])
    ColumnParser(rows.drop("age_band", strict=False), path).require_columns(*_REQUIRED_COLUMNS)
    raw_rows = build_raw_respondents(rows.with_columns(text_rows["line"]), path, layout="respondents")
    return ParseResult({"raw.respondents": raw_rows}, rejected_rows, unread_columns=selection.unread_columns)


def build_raw_respondents(rows: pl.DataFrame, path: Path, *, layout: str) -> pl.DataFrame:
    """Convert decoded respondents to rows of raw.respondents, each with an id that is unique in its cycle."""
    parser = ColumnParser(rows, path)
    parser.require_values("cycle")
    default_id = pl.format("row-{}", pl.int_range(1, pl.len() + 1))
    rows = rows.with_columns(
        respondent_id=pl.coalesce(parser.get_text("respondent_id"), default_id), layout=pl.lit(layout)
    )
    parser.require_unique(rows["cycle"], rows["respondent_id"])
    return rows.match_to_schema(_RAW_SCHEMA, missing_columns="insert")


READERS = (ReaderSpec("respondents", read_respondents, RespondentOptions),)
