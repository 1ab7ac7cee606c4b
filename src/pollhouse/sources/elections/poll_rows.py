"""Construction of the rows of raw.poll_answers, into which every layout of polls is read."""

from collections.abc import Iterable
from typing import Literal

import polars as pl

from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections import candidates
from pollhouse.sources.elections.parties import suggest_major_party
from pollhouse.sources.elections.pollsters import parse_mode, parse_pollster_label, parse_sponsor_party
from pollhouse.sources.elections.races import parse_publisher_id
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.source_file import SourceFile

COLUMNS = ("pollster", "pollster_rating_id", "pollster_rating_name", "poll_id", "question_id", "partisan")
POPULATION_BY_SPELLING = {
    spelling: population
    for population, spellings in {
        "lv": ("lv", "likely", "likely voters"),
        "v": ("v", "voters"),
        "rv": ("rv", "registered", "registered voters"),
        "a": ("a", "adults", "all adults"),
    }.items()
    for spelling in spellings
}
SUBGROUP_REASON = "subgroup of the sample"
# The built-in files have samples from 72 to 134,000. A number far outside that range is from another column.
_MIN_SAMPLE_SIZE = 30
_MAX_SAMPLE_SIZE = 1_000_000


def parse_poll_metadata(parser: ColumnParser) -> pl.DataFrame:
    """Return the ids, pollster, sponsors, mode and sample size of each row's poll."""
    parser.require_values("pollster")
    rating_id = parse_publisher_id(parser, "pollster_rating_id")
    pollster = parser.parse_with("pollster", lambda label: parse_pollster_label(label).pollster, "a name")
    label_party = parser.parse_with("pollster", lambda label: parse_pollster_label(label).party, "a name")
    label_sponsor = parser.parse_with("pollster", lambda label: parse_pollster_label(label).sponsor, "a name")
    rated_name = parser.get_text("pollster_rating_name").fill_null(pollster)
    sponsor_candidate = parser.get_text("sponsor_candidate")
    # A publisher fills in `internal` only for some sponsored polls, and the Times never does.
    has_sponsor_column = "sponsor_candidate" in parser.frame.columns
    is_campaign_poll = pl.when(has_sponsor_column).then(sponsor_candidate.is_not_null())
    sample_size = parser.parse_number("sample_size", 0, _MAX_SAMPLE_SIZE).replace(0, None)
    parser.raise_if_invalid(
        sample_size < _MIN_SAMPLE_SIZE, "sample_size", f"at least {_MIN_SAMPLE_SIZE} people"
    )
    return pl.select(
        publisher_poll_id=parse_publisher_id(parser, "poll_id"),
        question_id=parse_publisher_id(parser, "question_id"),
        pollster=pollster,
        pollster_rating_id=rating_id,
        rated_name=pl.when(rating_id.is_not_null()).then(rated_name),
        partisan=pl.when(parser.get_text("partisan").is_null())
        .then(label_party)
        .otherwise(parse_partisan(parser, "partisan")),
        sponsors=pl.coalesce(parser.get_text("sponsors"), sponsor_candidate, label_sponsor),
        is_internal=pl.coalesce(parser.parse_boolean("internal"), is_campaign_poll),
        mode=parser.parse_with("methodology", parse_mode, "a method"),
        methodology=parser.get_text("methodology"),
        url=parser.get_text("url"),
        sample_size=sample_size.round().cast(pl.Int32),
    )


def parse_partisan(parser: ColumnParser, column: str) -> pl.Series:
    """Return the major party that sponsored each poll, or null."""
    is_ambiguous = parser.parse_with(column, _is_ambiguous_party, "a party", pl.Boolean)
    parser.raise_if_invalid(is_ambiguous, column, "the sponsoring party, such as DEM or REP")
    return parser.parse_with(column, parse_sponsor_party, "a party")


def build_field_dates(start_date: pl.Series, end_date: pl.Series) -> pl.DataFrame:
    """Return `start_date`, `end_date` and `mid_date`.

    The median of an even number of days is the later one, as in FiveThirtyEight's files.
    """
    half_period = pl.duration(days=pl.lit(end_date - start_date).dt.total_days().fill_null(0) // 2)
    return pl.select(start_date=start_date, end_date=end_date, mid_date=pl.lit(end_date) - half_period)


def parse_party_answer(
    parser: ColumnParser, party: str, share_column: str, name_column: str = ""
) -> pl.DataFrame:
    """Return the answer in a column of one party's shares. Without `name_column`, the candidate is null."""
    return candidates.parse_candidates(parser, name_column, party_column="", id_column="").with_columns(
        party=pl.lit(party), answer=pl.lit("candidate"), pct=parser.parse_number(share_column, 0, 100)
    )


def parse_non_candidate_answer(parser: ColumnParser, answer: Literal["undecided", "other"]) -> pl.DataFrame:
    """Return the answer in the column that is named `answer`."""
    return pl.select(pct=parser.parse_number(answer, 0, 100)).with_columns(answer=pl.lit(answer))


def parse_nominee_answers(parser: ColumnParser, dem_column: str, rep_column: str) -> list[pl.DataFrame]:
    """Return the answers in a file that has only the actual match-up, and so needs no names."""
    return [
        parse_party_answer(parser, "democrat", dem_column),
        parse_party_answer(parser, "republican", rep_column),
        parse_non_candidate_answer(parser, "undecided"),
    ]


def stack_answers(questions: pl.DataFrame, answers: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Return a row per line and answer, from frames that each have a row per line. Drop blank shares."""
    answer_rows = [
        questions.hstack(answer).with_columns(position=position) for position, answer in enumerate(answers, 1)
    ]
    return pl.concat(answer_rows, how="diagonal").drop_nulls("pct")


def build_parse_result(file: SourceFile, rows: pl.DataFrame, notes: tuple[str, ...] = ()) -> ParseResult:
    """Return `rows` as raw.poll_answers, and reject the lines of `file` that gave no answer."""
    file.reject_rows(~file.rows["line"].is_in(rows["line"].implode()), "no share is given")
    rows = candidates.standardize_candidates(rows)
    return file.build_result({"raw.poll_answers": rows.sort("line", "position")}, notes)


def _is_ambiguous_party(label: str) -> bool:
    return label.lower() in ("yes", "y", "true", "1") or suggest_major_party(label) is not None
