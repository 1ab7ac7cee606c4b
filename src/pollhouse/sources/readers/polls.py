"""Reader of polls in FiveThirtyEight's and the New York Times's layouts, or entered by a user.

A file has either a row per answer, or (the wide form) a row per question with a column for each party. Ids
are optional.
"""

from collections.abc import Sequence

import polars as pl

from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections import candidates, poll_rows, poll_validation, races
from pollhouse.sources.elections.coverage import reject_uncovered_contests
from pollhouse.sources.elections.non_data_rows import reject_non_poll_rows
from pollhouse.sources.invalid_rows import RowGroup
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DefaultLayout, DialectOptions, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

_PARTY_BY_COLUMN = {"dem": "democrat", "rep": "republican", "ind": "other"}
_WIDE_SHARE_COLUMNS = (*_PARTY_BY_COLUMN, "undecided", "other")
_COLUMNS = ColumnSet(
    (
        *races.COLUMNS,
        *candidates.COLUMNS,
        *poll_rows.COLUMNS,
        "dem_candidate",
        "rep_candidate",
        "ind_candidate",
        "sponsor_candidate",
        "ranked_choice_reallocated",
        "ranked_choice_round",
        "ranked_choice_final",
    ),
    {
        **races.SYNONYMS,
        **candidates.SYNONYMS,
        "dem": ("dem_pct", "democrat"),
        "rep": ("rep_pct", "republican"),
        "ind": ("ind_pct", "independent"),
        "undecided": ("undecided_pct",),
        "other": ("other_pct", "others"),
        "pollster": ("poll_source", "polling_firm", "firm", "poll"),
        "start_date": ("start",),
        "end_date": ("end", "date"),
        "sample_size": ("n", "sample"),
        "population": ("sample_type", "voter_type", "universe", "pop"),
        "subpopulation": ("subgroup",),
        "tracking": ("is_tracking",),
        "internal": ("is_internal",),
        "sponsors": ("sponsor", "client"),
        "methodology": ("mode", "method"),
        "url": ("link",),
    },
)
_ID_COLUMNS = ("poll_id", "question_id")
# The parsed columns that identify a poll, even in a file without ids.
_POLL_KEY = ("race_id", "publisher_poll_id", "pollster", "sponsors", "start_date", "end_date", "population")
# As web pages write it: `800 LV` or `800 (LV)`.
_SIZE_AND_POPULATION_PATTERN = r"(?i)^(.*\d)\s*\(?(lv|rv|v|a)\)?$"
_FULL_SAMPLE_PATTERN = "^(all|total|overall|full sample|everyone)( voters)?$"


def read_polls(context: ReadContext[DialectOptions]) -> ParseResult:
    """Read raw.poll_answers."""
    file = context.load_table(_COLUMNS)
    return context.parse_rows(file, _parse_polls, _get_question_group(file))


def _require_columns(file: SourceFile) -> None:
    share_columns = ("dem", "rep") if _is_wide(file) else ("candidate", "party", "pct")
    file.parser.require_columns("pollster", "end_date", *share_columns, "cycle", "office", "state")


def _is_wide(file: SourceFile) -> bool:
    return file.has_column("dem") or file.has_column("rep")


def _has_ids(file: SourceFile) -> bool:
    return all(file.has_column(column) for column in _ID_COLUMNS)


def _get_question_group(file: SourceFile) -> RowGroup | None:
    if _is_wide(file):
        return None
    if _has_ids(file):
        return RowGroup("question", _ID_COLUMNS)
    return RowGroup("question", ("cycle", "office", "state", "pollster", "end_date"))


def _parse_polls(file: SourceFile) -> ParseResult:
    has_ids = _has_ids(file)
    is_wide = _is_wide(file)
    reject_non_poll_rows(file)
    reject_uncovered_contests(file)
    _reject_subgroups(file)
    file.reject_duplicate_rows()
    _split_sample_sizes(file)

    parser = file.parser
    questions = _parse_questions(parser, has_ids=has_ids, is_wide=is_wide)
    poll_validation.validate_dates(parser, questions, is_user_entered=not has_ids)
    answers = _parse_wide_answers(parser) if is_wide else [_parse_row_answer(parser)]
    # A publisher's unread columns describe its questions, and are known not to matter.
    is_published = has_ids and (file.has_column("pollster_rating_id") or file.has_column("candidate_id"))
    if not is_published:
        poll_validation.validate_poll_versions(file, _build_version_keys(questions, answers))

    rows = poll_rows.stack_answers(questions, answers)
    poll_validation.validate_shares(parser, rows, _WIDE_SHARE_COLUMNS if is_wide else ["pct"])
    if not has_ids:
        rows = poll_validation.reject_partial_questions(file, rows)
    rows = rows.with_columns(
        is_reallocated=_is_reallocated(),
        lists_all_candidates=_has_third_party_candidates() & (has_ids and not is_wide),
    )
    return poll_rows.build_parse_result(file, rows.drop("question", "ranked_round", "is_last_round"))


def _reject_subgroups(file: SourceFile) -> None:
    has_subpopulation = file.parser.get_text("subpopulation").is_not_null()
    is_full_sample = file.match_pattern("subpopulation", _FULL_SAMPLE_PATTERN)
    file.reject_rows(has_subpopulation & ~is_full_sample, poll_rows.SUBGROUP_REASON)


def _split_sample_sizes(file: SourceFile) -> None:
    sample_labels = file.parser.get_text("sample_size")
    sample_size, population = sample_labels.str.extract_groups(_SIZE_AND_POPULATION_PATTERN).struct.unnest()
    file.set_columns(
        sample_size=sample_size.fill_null(sample_labels),
        population=file.parser.get_text("population").fill_null(population),
    )


def _parse_questions(parser: ColumnParser, *, has_ids: bool, is_wide: bool) -> pl.DataFrame:
    """Return a row per line. `question` is the first line of its question."""
    parser.require_values("end_date")
    if has_ids:
        parser.require_values(*_ID_COLUMNS)
    start_date = parser.parse_date("start_date", month_first=has_ids)
    end_date = parser.parse_date("end_date", month_first=has_ids)
    column_groups = [
        races.parse_races(parser, month_first=has_ids),
        poll_rows.parse_poll_metadata(parser),
        poll_rows.build_field_dates(start_date, end_date),
    ]
    questions = pl.concat(column_groups, how="horizontal").with_columns(
        archive=_identify_archive(has_ids),
        population=parser.parse_category("population", poll_rows.POPULATION_BY_SPELLING),
        is_tracking=parser.parse_boolean("tracking"),
        is_reallocated=parser.parse_boolean("ranked_choice_reallocated"),
        is_last_round=parser.parse_boolean("ranked_choice_final"),
        ranked_round=parser.parse_integer("ranked_choice_round", 0),
    )
    first_line = pl.col("line").min().over(*_POLL_KEY, "sample_size", "question_id", "ranked_round")
    questions = questions.with_columns(question=pl.col("line") if is_wide else first_line)

    # Each round of a ranked-choice count is a separate question, even if the rounds share an id.
    ranked_round = pl.col("ranked_round")
    shares_earlier_id = ranked_round > ranked_round.min().over("publisher_poll_id", "question_id")
    return questions.with_columns(
        question_id=pl.when(shares_earlier_id)
        .then(pl.format("{} round {}", "question_id", ranked_round))
        .otherwise("question_id")
        .fill_null(pl.col("question"))
    )


def _identify_archive(has_ids: bool) -> pl.Expr:
    if not has_ids:
        return pl.lit("typed")
    has_numeric_id = pl.col("publisher_poll_id").str.contains(r"^\d+$")
    return pl.when(has_numeric_id).then(pl.lit("538")).otherwise(pl.lit("nyt"))


def _parse_wide_answers(parser: ColumnParser) -> list[pl.DataFrame]:
    """Return an answer for each of `_WIDE_SHARE_COLUMNS`."""
    answers = [
        poll_rows.parse_party_answer(parser, party, column, f"{column}_candidate")
        for column, party in _PARTY_BY_COLUMN.items()
    ]
    answers.append(poll_rows.parse_non_candidate_answer(parser, "undecided"))
    answers.append(poll_rows.parse_non_candidate_answer(parser, "other"))
    return answers


def _parse_row_answer(parser: ColumnParser) -> pl.DataFrame:
    name = parser.get_text("candidate")
    party = parser.get_text("party")
    is_undecided = name.fill_null(party).str.contains(candidates.UNDECIDED_PATTERN).fill_null(False)
    # The Times gives every answer an id, and gives those that are not candidates the party NONE.
    has_party_none = (party == "NONE") & parser.get_text("candidate_id").is_not_null()
    is_other = (name.str.contains(candidates.NON_CANDIDATE_PATTERN) | has_party_none).fill_null(False)
    parser.raise_if_invalid(
        party.is_null() & ~is_undecided & ~is_other, "party", "a party, such as DEM, REP or IND"
    )
    return candidates.parse_candidates(parser).with_columns(
        answer=pl.when(is_undecided)
        .then(pl.lit("undecided"))
        .when(is_other)
        .then(pl.lit("other"))
        .otherwise(pl.lit("candidate")),
        pct=parser.parse_number("pct", 0, 100),
    )


def _build_version_keys(questions: pl.DataFrame, answers: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Return a key per line that is equal for versions of one poll that offer the same candidates."""
    candidate_key = pl.struct("name_key", "party", pl.col("pct").is_null())
    candidate_answers = answers[: len(_PARTY_BY_COLUMN)]
    answer_keys = [
        answer.select(candidate_key.alias(f"answer {index}"))
        for index, answer in enumerate(candidate_answers)
    ]
    return pl.concat([questions.select(_POLL_KEY), *answer_keys], how="horizontal")


def _is_reallocated() -> pl.Expr:
    """Return whether ranked-choice votes in a question were transferred from eliminated candidates."""
    is_marked = pl.col("is_reallocated")
    ranked_round = pl.col("ranked_round")
    # FiveThirtyEight numbers some polls of Maine by the deciding round, though no votes were transferred.
    is_only_numbered = (
        ~is_marked.fill_null(True)
        & (ranked_round.fill_null(1).min().over("publisher_poll_id", "race_id") > 1)
        & (pl.col("pct").sum().over("question") < 99)
    )
    is_later_round = pl.coalesce(ranked_round > 1, "is_last_round", False)
    return (is_marked.fill_null(False) & ranked_round.ne_missing(1)) | (is_later_round & ~is_only_numbered)


def _has_third_party_candidates() -> pl.Expr:
    """Return whether any poll of the row's cycle and office lists a candidate of neither major party.

    If none does, such candidates were removed from the file, which inflates its undecided remainders.
    """
    is_third_party = (pl.col("answer") == "candidate") & (pl.col("party") == "other")
    return is_third_party.any().over("cycle", "office")


_LAYOUT = DefaultLayout(
    name="standard",
    description=(
        "Polls need the columns cycle, office, state, pollster and end_date, and either dem and rep (a row "
        "per poll) or candidate, party and pct (a row per answer), as in FiveThirtyEight's and the New York "
        "Times's poll files."
    ),
    columns=_COLUMNS,
    require_columns=_require_columns,
)
READERS = (ReaderSpec("polls", read_polls, DialectOptions, _LAYOUT),)
