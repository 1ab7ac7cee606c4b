"""Reader of the results in corrections.toml, which the publishers have wrong or lack."""

import tomllib
from pathlib import Path

import polars as pl

from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections import races, result_rows
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import ReadContext, ReaderOptions, ReaderSpec


def read_corrections(context: ReadContext[ReaderOptions]) -> ParseResult:
    """Read the correct results into raw.results, and the counts that they replace into raw.wrong_counts.

    `line` is a row's position among the file's candidates, or among its entries in raw.wrong_counts.
    """
    records = tomllib.loads(context.path.read_text("utf-8"))["result"]
    entries = pl.DataFrame(records, infer_schema_length=None).with_row_index("line", offset=1)
    wrong_entries = entries.drop_nulls("wrong_votes")
    wrong_counts = (
        races.parse_races(_build_parser(wrong_entries, context.path))
        .select("line", "race_id", "cycle")
        .hstack(wrong_entries.select("wrong_votes", "layout", "reason"))
    )
    candidate_entries = (
        entries.drop_nulls("right")
        .explode("right")
        .unnest("right")
        .with_columns(line=pl.int_range(1, pl.len() + 1))
    )
    results = result_rows.parse_results(_build_parser(candidate_entries, context.path)).with_columns(
        total_votes=candidate_entries["right_votes"], is_decided=True, layout=pl.lit("corrections")
    )
    return ParseResult({"raw.results": results, "raw.wrong_counts": wrong_counts})


def _build_parser(entries: pl.DataFrame, path: Path) -> ColumnParser:
    text_rows = entries.select(pl.exclude("right", "line").cast(pl.String), pl.col("line").cast(pl.Int64))
    return ColumnParser(text_rows, path)


READERS = (ReaderSpec("corrections", read_corrections, ReaderOptions),)
