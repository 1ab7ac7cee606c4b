"""Validation of a poll's dates and shares."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from pollhouse import clock
from pollhouse.errors import RowError
from pollhouse.files.values import ColumnParser, format_name_list
from pollhouse.sources.elections import candidates
from pollhouse.sources.elections.checks import RowCheck, run_checks
from pollhouse.sources.source_file import SourceFile

# Rounding alone can take the total of a long list of shares past 100.
MAX_TOTAL_PCT = 105
_MIN_TOTAL_PCT = 50
# The longest field period in the built-in files is 126 days.
_MAX_FIELD_DAYS = 183
# Polls of a Senate seat can start as soon as its previous election is over.
_MAX_YEARS_BEFORE_ELECTION = 6


def validate_dates(parser: ColumnParser, questions: pl.DataFrame, *, is_user_entered: bool) -> None:
    """Raise `RowError` for an impossible field period. Only a user's poll must not end in the future."""
    start_date = pl.col("start_date")
    end_date = pl.col("end_date")
    cycle = pl.col("cycle")
    is_near_election = (cycle - end_date.dt.year()).is_between(-1, _MAX_YEARS_BEFORE_ELECTION)
    is_invalid_period = ~(end_date - start_date).dt.total_days().is_between(0, _MAX_FIELD_DAYS)
    is_end_further_from_cycle = (end_date.dt.year() - cycle).abs() > (start_date.dt.year() - cycle).abs()
    checks = [
        RowCheck(
            ~is_near_election,
            "end_date",
            f"a date in the {_MAX_YEARS_BEFORE_ELECTION} years before the election",
        ),
        RowCheck(
            is_invalid_period & is_end_further_from_cycle,
            "end_date",
            "a date no earlier than start_date, and within six months",
        ),
        RowCheck(is_invalid_period, "start_date", "a date no later than end_date, and within six months"),
    ]
    if is_user_entered:
        # The user's time zone may be ahead of UTC.
        max_end_date = clock.get_utc_now().date() + timedelta(days=1)
        checks.append(RowCheck(end_date > max_end_date, "end_date", "a date that is not in the future"))
    run_checks(parser, questions, checks)


def validate_shares(parser: ColumnParser, rows: pl.DataFrame, share_columns: Sequence[str]) -> None:
    """Raise `RowError` for fractions, a misplaced decimal point, or a question's total above 100.

    `rows` has a row per answer. `share_columns` names the file's column for each `position`.
    """
    share = pl.col("pct")
    total = pl.col("total")
    is_candidate = pl.col("answer") == "candidate"
    rank = pl.when(is_candidate).then(share).rank("ordinal", descending=True)
    is_nominee = (pl.col("party") != "other") & (rank.over("question", "party") == 1)
    is_contender = is_candidate & (is_nominee | (rank.over("question") <= 2))

    def is_valid_if_scaled(factor: int) -> pl.Expr:
        return (share > 0) & (total + (factor - 1) * share <= MAX_TOTAL_PCT)

    is_fraction = (share < 1) & is_valid_if_scaled(100) & (is_contender | (pl.col("answer") == "undecided"))
    # As in 4.8 for 48: the total is far too low, and ten times this share would correct it.
    has_misplaced_decimal = is_contender & (total < 60) & is_valid_if_scaled(10) & (total + 9 * share >= 80)
    checks = [
        ((total <= candidates.MAX_FRACTION_TOTAL) | is_fraction, candidates.EXPECTED_POINTS),
        (
            has_misplaced_decimal & (pl.col("archive") == "typed"),
            "shares that add up to about 100, so look for a misplaced decimal point",
        ),
        (
            total > MAX_TOTAL_PCT,
            "shares that add up to 100 at most; distinguish a poll's match-ups with a question_id column",
        ),
    ]
    rows = rows.with_columns(total=share.sum().over("question"))
    for is_invalid, expected in checks:
        invalid_rows = rows.filter(is_invalid)
        if invalid_rows.is_empty():
            continue
        position = invalid_rows["position"].sort()[0]
        lines = invalid_rows.filter(position=position)["line"]
        parser.raise_if_invalid(
            parser.frame["line"].is_in(lines.implode()), share_columns[position - 1], expected
        )


def reject_partial_questions(file: SourceFile, rows: pl.DataFrame) -> pl.DataFrame:
    """Reject the questions with a low total, and return the other `rows`.

    Such a question may be correct, as in a first round with many candidates, but more often it lacks one.
    """
    is_partial = (pl.col("pct").sum().over("question") < _MIN_TOTAL_PCT) & (pl.len().over("question") > 1)
    reason = f"shares add up to less than {_MIN_TOTAL_PCT}; give the rest as other or undecided"
    file.reject_lines(rows.filter(is_partial)["line"], reason)
    return rows.remove(is_partial)


def validate_poll_versions(file: SourceFile, keys: pl.DataFrame) -> None:
    """Raise `RowError` if rows with equal `keys`, which would be averaged, differ in an unread column."""
    is_duplicate = keys.is_duplicated()
    if not (file.unread_columns and is_duplicate.any()):
        return
    lines = file.rows["line"].filter(is_duplicate)
    group_ids = keys.filter(is_duplicate).select(pl.struct(pl.all()).rank("dense")).to_series()
    differences = file.read_unread_values(lines).select(pl.all().n_unique().over(group_ids) > 1)
    differing_columns = [column.name for column in differences if column.any()]
    if not differing_columns:
        return
    is_invalid = differences.select(pl.any_horizontal(pl.all())).to_series()
    first_group_id = group_ids.filter(is_invalid)[0]
    first_line, second_line = lines.filter(group_ids == first_group_id).head(2)
    raise RowError(
        f"{file.parser.origin}, lines {first_line} and {second_line}: one poll has two rows, which differ in "
        f"{format_name_list(differing_columns)}, and pollhouse does not read that. Keep one row; or rename "
        "the column to population, subpopulation or poll_id, if it is one; or remove it to have the rows "
        "averaged.",
        lines.filter(is_invalid).to_list(),
        "versions of a poll that differ only in an unread column",
    )
