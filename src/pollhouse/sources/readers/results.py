"""Reader of results that a user entered, with a row per candidate.

A race without votes or shares only names its nominees.
"""

from collections.abc import Iterator

import polars as pl

from pollhouse.domain import election_calendar
from pollhouse.files.values import ColumnParser, format_name_list
from pollhouse.sources.elections import candidates, non_data_rows, races, result_rows
from pollhouse.sources.elections.checks import RowCheck, run_checks
from pollhouse.sources.elections.coverage import reject_uncovered_contests
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DefaultLayout, DialectOptions, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

_COLUMNS = ColumnSet(
    (*races.COLUMNS, *candidates.COLUMNS, "votes", "ranked_choice_round", "winner"),
    {**races.SYNONYMS, **candidates.SYNONYMS, "provisional": ("is_provisional", "unofficial")},
)
_TWO_RACES_ADVICE = "if these are two races, mark the special election or runoff"
# Rounding alone can take the total past 100.
_MAX_TOTAL_PCT = 101.5
# Minor candidates may be omitted. The top two have at least this total in 98% of real races.
_MIN_TOTAL_PCT = 85
# The largest difference, in points, between `pct` and the share that `votes` implies.
_MAX_SHARE_DIFFERENCE = 1

_VOTES = pl.col("votes")
_PCT = pl.col("pct")
_IS_CANDIDATE = pl.col("is_candidate")
_IS_DECIDED = pl.col("is_decided")
_IS_MAJOR_PARTY = pl.col("party") != "other"
_HAS_RESULT = _VOTES.is_not_null() | _PCT.is_not_null()


def read_results(context: ReadContext[DialectOptions]) -> ParseResult:
    """Read raw.results."""
    return context.parse_rows(context.load_table(_COLUMNS), _parse_results, result_rows.RACE_GROUP)


def _require_columns(file: SourceFile) -> None:
    result_column = "pct" if file.has_column("pct") else "votes"
    file.parser.require_columns("cycle", "office", "state", "candidate", "party", result_column)


def _parse_results(file: SourceFile) -> ParseResult:
    non_data_rows.reject_repeated_headers(file)
    non_data_rows.reject_tally_rows(file, "candidate", "party", "cycle", "office", "state", "district")
    reject_uncovered_contests(file)
    result_rows.reject_later_rounds(file)
    file.reject_duplicate_rows()
    _validate_pct_is_not_a_count(file.parser)

    rows = result_rows.parse_results(file.parser, is_user_entered=True).with_columns(
        party_label=file.parser.get_text("party"),
        is_winner=file.parser.parse_boolean("winner"),
        is_provisional=file.parser.parse_boolean("provisional"),
    )
    is_total = rows.select(_is_total_row()).to_series()
    file.reject_rows(is_total, non_data_rows.TOTAL_REASON)
    rows = rows.filter(~is_total).with_columns(is_decided=result_rows.has_votes_or_shares())

    _validate_unique_candidates(file, rows)
    run_checks(file.parser, rows, _build_candidate_checks())
    run_checks(file.parser, rows, _build_completeness_checks("votes" if file.has_column("votes") else "pct"))
    run_checks(file.parser, rows, _build_share_checks())
    has_winner = pl.col("is_winner").any().over("race_id")
    rows = rows.drop("party_label").with_columns(
        # Shares have priority over votes, whose total may omit minor candidates.
        pct=pl.when(_is_complete(_PCT)).then(_PCT),
        votes=pl.when(_is_complete(_VOTES)).then(_VOTES),
        is_winner=pl.when(has_winner).then(pl.col("is_winner").fill_null(False)),
        # Unlike `any`, `max` is null if no row of the race has a value.
        is_provisional=pl.col("is_provisional").max().over("race_id"),
    )
    return result_rows.build_parse_result(file, rows, _LAYOUT.name, _build_unscheduled_governor_notes(rows))


def _build_unscheduled_governor_notes(rows: pl.DataFrame) -> tuple[str, ...]:
    """Return a note on governors' races in a year without one.

    They are not an error here, so that their results can be checked alone. A staging query keeps them out of
    a real warehouse.
    """
    unscheduled_rows = rows.filter(
        ~election_calendar.has_regular_election(),
        ~pl.col("is_special"),
        pl.col("cycle") >= election_calendar.FIRST_KNOWN_YEAR,
        office="governor",
    )
    if unscheduled_rows.is_empty():
        return ()
    race_ids = format_name_list(unscheduled_rows["race_id"].unique(maintain_order=True).to_list())
    return (f"No such election is scheduled, so a refresh rejects these unless marked special: {race_ids}.",)


def _is_complete(column: pl.Expr) -> pl.Expr:
    """Return whether `column` has a value in every row of the race that has votes or a share."""
    return column.is_not_null().eq(_HAS_RESULT).all().over("race_id")


def _is_total_row() -> pl.Expr:
    """Return whether a row is the sum of its race's other rows, whatever its label."""
    is_vote_total = _VOTES.sum().over("race_id") == 2 * _VOTES
    is_pct_total = (_PCT == 100) & (_PCT.sum().over("race_id") > 150)
    has_two_other_rows = (pl.max_horizontal(_VOTES, _PCT) > 0).sum().over("race_id") > 2
    return ((is_vote_total | is_pct_total) & has_two_other_rows & ~_IS_MAJOR_PARTY).fill_null(False)


def _validate_pct_is_not_a_count(parser: ColumnParser) -> None:
    is_swapped = (parser.parse_number("pct") > 1000) & (parser.parse_number("votes").fill_null(0) <= 100)
    parser.raise_if_invalid(
        is_swapped, "pct", "a share of 100; this looks like a count, which goes under votes"
    )


def _validate_unique_candidates(file: SourceFile, rows: pl.DataFrame) -> None:
    """Require one row per candidate and party. Further rows may be counties or rounds, so are not summed."""
    key = pl.struct("race_id", "name_key", "party_label")
    repeated_rows = rows.filter(_IS_CANDIDATE & key.is_duplicated())
    if repeated_rows.is_empty():
        return
    columns = file.find_distinguishing_columns(repeated_rows["line"], repeated_rows.select(key).to_series())
    advice = _TWO_RACES_ADVICE
    if columns:
        column_list = format_name_list(columns)
        advice = f"these rows differ in {column_list}, which is not read, so give the whole race's totals"
    is_repeat = rows.select(_IS_CANDIDATE & ~key.is_first_distinct()).to_series()
    file.parser.raise_if_invalid(
        is_repeat, "candidate", f"one row per candidate and party in a race; {advice}"
    )


def _build_candidate_checks() -> Iterator[RowCheck]:
    yield RowCheck(
        _IS_CANDIDATE & pl.col("party_label").is_null(), "party", "a party, such as DEM, REP or IND"
    )
    yield RowCheck(~_IS_CANDIDATE & _IS_MAJOR_PARTY & _HAS_RESULT, "candidate", "the candidate's name")
    yield RowCheck(pl.col("election_date").is_null(), "election_date", "the date of this runoff or recall")
    is_in_both_parties = pl.col("party").filter(_IS_MAJOR_PARTY).n_unique().over("race_id", "name_key") > 1
    has_name = pl.col("name_key").is_not_null()
    yield RowCheck(has_name & is_in_both_parties, "candidate", "a name that differs from the opponent's")


def _build_completeness_checks(result_column: str) -> Iterator[RowCheck]:
    needs_result = _IS_CANDIDATE & (_IS_MAJOR_PARTY | (_HAS_RESULT.sum().over("race_id") < 2))
    lacks_result = _IS_DECIDED & needs_result & ~_HAS_RESULT
    expected = "a value, like the other rows of this race; leave them all blank until it is decided"
    yield RowCheck(lacks_result & _PCT.is_not_null().any().over("race_id"), "pct", expected)
    yield RowCheck(lacks_result, result_column, expected)

    is_mixed = ~_is_complete(_PCT) & ~_is_complete(_VOTES)
    yield RowCheck(is_mixed, result_column, "votes for everyone in this race, or pct for everyone")

    for column in ("votes", "pct"):
        is_party_at_zero = _is_complete(pl.col(column)) & (pl.col(column).max().over("race_id", "party") == 0)
        expected = "more than 0 for a nominee; omit one who was not on the ballot"
        yield RowCheck(_IS_DECIDED & _IS_MAJOR_PARTY & is_party_at_zero, column, expected)


def _build_share_checks() -> Iterator[RowCheck]:
    total_pct = pl.when(_is_complete(_PCT), _IS_DECIDED).then(_PCT.sum().over("race_id"))
    is_total_low = total_pct < _MIN_TOTAL_PCT
    is_fraction = _PCT.le(candidates.MAX_FRACTION_TOTAL) & _IS_MAJOR_PARTY
    yield RowCheck(is_total_low & is_fraction, "pct", candidates.EXPECTED_POINTS)
    expected = f"shares that add up to 100 at most in a race; {_TWO_RACES_ADVICE}"
    yield RowCheck(total_pct > _MAX_TOTAL_PCT, "pct", expected)

    is_only_candidate = _IS_CANDIDATE.sum().over("race_id") == 1
    yield RowCheck(is_only_candidate & is_total_low, "pct", "a row for the runner-up as well")

    # If the remainder exceeds the runner-up's share, an unlisted candidate may have come second.
    runner_up_pct = _PCT.filter(_IS_CANDIDATE).top_k(2).min().over("race_id")
    expected = "shares that add up to about 100 in a race; check the decimal points, or add a row for Others"
    yield RowCheck(is_total_low | (100 - total_pct > runner_up_pct + 1), "pct", expected)

    share_difference = (result_rows.VOTE_SHARE_PCT - 100 * _PCT / total_pct).abs()
    is_inconsistent = _is_complete(_VOTES) & (share_difference > _MAX_SHARE_DIFFERENCE)
    yield RowCheck(is_inconsistent, "pct", "a share that agrees with the votes")


_LAYOUT = DefaultLayout(
    name="typed",
    description=(
        "Results need a row per candidate, with the columns cycle, office, state, candidate, party, and "
        "votes or pct."
    ),
    columns=_COLUMNS,
    require_columns=_require_columns,
)
READERS = (ReaderSpec("results", read_results, DialectOptions, _LAYOUT),)
