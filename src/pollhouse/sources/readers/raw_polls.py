"""Reader of FiveThirtyEight's raw-polls.csv: polls of the last 21 days, with the top two shares."""

import polars as pl

from pollhouse.files.formats import DateOrder
from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections import candidates, poll_rows, races
from pollhouse.sources.elections.coverage import reject_uncovered_contests
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DialectOptions, PublishedLayout, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

_FINISHERS = ("cand1", "cand2")
_FINISHER_COLUMNS = tuple(
    f"{finisher}_{suffix}" for finisher in _FINISHERS for suffix in ("name", "id", "party", "pct", "actual")
)
_REQUIRED_COLUMNS = ("race_id", "type_detail", "polldate", "comment", *_FINISHER_COLUMNS)
_COLUMNS = ColumnSet(
    (*_REQUIRED_COLUMNS, *poll_rows.COLUMNS, "methodology"), races.SYNONYMS | {"sample_size": ("samplesize",)}
)


class RawPollsOptions(DialectOptions):
    """The dialect of raw-polls.csv, whose dates are American."""

    date_order: DateOrder | None = "month_first"


def read_raw_polls(context: ReadContext[RawPollsOptions]) -> ParseResult:
    """Read raw.poll_answers."""
    file = context.load_table(_COLUMNS)
    file.parser.require_columns(*_REQUIRED_COLUMNS, "poll_id", "question_id", "sample_size", "election_date")
    return context.parse_rows(file, _parse_polls)


def _parse_polls(file: SourceFile) -> ParseResult:
    reject_uncovered_contests(file)
    _decode_stages(file)
    parser = file.parser
    parser.require_values("polldate", "poll_id", "question_id")
    questions = _parse_questions(parser)
    answers = [_parse_finisher(parser, finisher) for finisher in _FINISHERS]
    return poll_rows.build_parse_result(file, poll_rows.stack_answers(questions, answers))


def _decode_stages(file: SourceFile) -> None:
    """Decode the suffix of `type_detail`: S is special, R a runoff and O an all-party first round."""
    suffix = pl.col("type_detail").str.extract(r"-(\w+)$")
    stage = (
        pl.when(suffix.str.contains("R"))
        .then(pl.lit("runoff"))
        .when(suffix.str.contains("O"))
        .then(pl.lit("jungle primary"))
    )
    file.set_columns(stage=stage, special=suffix.str.contains("S").cast(pl.String))


def _parse_questions(parser: ColumnParser) -> pl.DataFrame:
    comment = parser.get_text("comment").fill_null("")
    sponsors = comment.str.extract(r"^for ([^;]+)")
    population = comment.str.extract(r"among '?(registered|voters|all adults)")
    # The comment on a campaign's own poll says that it is `for` the candidate.
    is_for_candidate = pl.any_horizontal(
        pl.lit(sponsors).str.contains(pl.lit(parser.get_text(f"{finisher}_name")), literal=True)
        for finisher in _FINISHERS
    )
    is_nonpartisan = parser.get_text("partisan").is_null()
    # Each ranked-choice round has a row, and the top two have their lowest result in the first.
    top_two_pct = pl.col("top_two_pct")
    return (
        races.parse_races(parser)
        .hstack(poll_rows.parse_poll_metadata(parser))
        .with_columns(top_two_pct=parser.parse_number("cand1_actual") + parser.parse_number("cand2_actual"))
        .with_columns(
            archive=pl.lit("538"),
            is_final_selection=True,
            is_averaged=comment.str.contains("average of multiple versions"),
            sponsors=pl.when(~sponsors.str.starts_with("unspecified")).then(sponsors),
            is_internal=pl.when(is_for_candidate).then(True).when(is_nonpartisan).then(False),
            mid_date=parser.parse_date("polldate"),
            sample_size=pl.when(~comment.str.contains("sample size unavailable")).then("sample_size"),
            population=population.replace(poll_rows.POPULATION_BY_SPELLING),
            is_reallocated=top_two_pct > top_two_pct.min().over("race_id"),
        )
        .drop("top_two_pct")
    )


def _parse_finisher(parser: ColumnParser, finisher: str) -> pl.DataFrame:
    candidate = candidates.parse_candidates(parser, f"{finisher}_name", f"{finisher}_party", f"{finisher}_id")
    return candidate.with_columns(
        answer=pl.lit("candidate"), pct=parser.parse_number(f"{finisher}_pct", 0, 100)
    )


_LAYOUT = PublishedLayout("raw_polls", "FiveThirtyEight's raw-polls.csv of 2023", ("cand1_pct",))
READERS = (
    ReaderSpec("raw_polls", read_raw_polls, RawPollsOptions),
    ReaderSpec("polls", read_raw_polls, RawPollsOptions, _LAYOUT),
)
