"""Reader of the state presidential polls of Bon, Ballard and Baffour (2019), with their undecided shares."""

from dataclasses import replace

import polars as pl

from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections import poll_rows, races
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DialectOptions, PublishedLayout, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

_NON_NULL_COLUMNS = (
    "state",
    "pollster",
    "pollster_grp",
    "sample_size",
    "dem_poll",
    "rep_poll",
    "end_days_to_election",
)
_NULLABLE_COLUMNS = ("undecided", "start_days_to_election")
_COLUMNS = ColumnSet(_NON_NULL_COLUMNS + _NULLABLE_COLUMNS, {"cycle": ("year",)})
# The authors' group for pollsters with too few polls to have a house effect.
_UNGROUPED_LABEL = "0_None"


def read_bon_polls(context: ReadContext[DialectOptions]) -> ParseResult:
    """Read raw.poll_answers, and the same polls with the study's own values into raw.study_polls."""
    file = context.load_table(_COLUMNS)
    file.parser.require_columns(*_NULLABLE_COLUMNS)
    return context.parse_rows(file, _parse_polls)


def _parse_polls(file: SourceFile) -> ParseResult:
    file.parser.require_values("cycle", *_NON_NULL_COLUMNS)
    file.set_columns(office=pl.lit("president"))
    parser = file.parser
    race_columns = races.parse_races(parser)
    study_polls = race_columns.select(
        "line",
        "race_id",
        "cycle",
        "office",
        "state",
        study=pl.lit("bon"),
        pollster=parser.get_text("pollster"),
        pollster_group=parser.get_text("pollster_grp").replace(_UNGROUPED_LABEL, None),
        days_to_election=parser.parse_integer("end_days_to_election", 0),
        sample_size=parser.parse_number("sample_size", 1),
        dem_pct=parser.parse_number("dem_poll", 0, 100),
        rep_pct=parser.parse_number("rep_poll", 0, 100),
        undecided_pct=parser.parse_number("undecided", 0, 100),
    )
    result = poll_rows.build_parse_result(file, _parse_answer_rows(parser, race_columns))
    return replace(result, tables=result.tables | {"raw.study_polls": study_polls})


def _parse_answer_rows(parser: ColumnParser, race_columns: pl.DataFrame) -> pl.DataFrame:
    start_date = _subtract_days(race_columns, parser.parse_integer("start_days_to_election", 0))
    end_date = _subtract_days(race_columns, parser.parse_integer("end_days_to_election", 0))
    column_groups = [
        race_columns,
        poll_rows.parse_poll_metadata(parser),
        poll_rows.build_field_dates(start_date, end_date),
    ]
    line_id = pl.col("line").cast(pl.String)
    questions = pl.concat(column_groups, how="horizontal").with_columns(
        archive=pl.lit("bon"),
        publisher_poll_id=line_id,
        question_id=line_id,
        # A party's letter alone, as in `PPP(D)`, describes the pollster and not the sponsor.
        partisan=pl.when(pl.col("sponsors").is_not_null()).then("partisan"),
    )
    return poll_rows.stack_answers(questions, poll_rows.parse_nominee_answers(parser, "dem_poll", "rep_poll"))


def _subtract_days(race_columns: pl.DataFrame, day_counts: pl.Series) -> pl.Series:
    return race_columns.select(pl.col("election_date") - pl.duration(days=pl.lit(day_counts))).to_series()


_LAYOUT = PublishedLayout("bon", "Bon, Ballard and Baffour's polls", ("dem_poll",))
READERS = (
    ReaderSpec("bon_polls", read_bon_polls, DialectOptions),
    ReaderSpec("polls", read_bon_polls, DialectOptions, _LAYOUT),
)
