"""Construction of the rows of raw.results, into which every layout of results is read."""

import polars as pl

from pollhouse import clock
from pollhouse.domain import seats, voting_rules
from pollhouse.files.values import ColumnParser, format_name_list
from pollhouse.sources.elections import candidates, parties, races
from pollhouse.sources.invalid_rows import RowGroup
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.source_file import SourceFile

RACE_GROUP = RowGroup(
    "race", ("race_id", "cycle", "office", "state", "district", "seat_name", "stage", "special")
)
VOTE_SHARE_PCT = 100 * pl.col("votes") / pl.col("votes").sum().over("race_id")
LATER_ROUND_REASON = "later round of a ranked-choice count"
MISSING_PARTY_REASON = "a leading candidate's party is not given"

# Labels for the combined votes of several minor candidates.
_COMBINED_VOTES_PATTERN = (
    r"(?i)^(misc(ellaneous)?|scatter(ed)?|(minor|remaining) (candidates|parties)|all other.*)\b"
)
# A candidate with a smaller share is not a contender, whatever the party.
_MIN_CONTENDER_PCT = 20
_MIN_LISTED_WRITE_IN_PCT = 1


def parse_results(
    parser: ColumnParser, party_column: str = "party", *, is_user_entered: bool = False
) -> pl.DataFrame:
    """Return the race, candidate, votes and share of each row."""
    name = pl.col("candidate")
    is_placeholder = name.str.contains(candidates.NON_CANDIDATE_PATTERN)
    is_person = ~is_placeholder & ~name.str.contains(_COMBINED_VOTES_PATTERN)
    may_have_later_round = (
        pl.col("is_all_party") | voting_rules.requires_majority() | voting_rules.has_ranked_choice()
    )
    race_columns = races.parse_races(
        parser, month_first=not is_user_entered, allow_unscheduled_governors=is_user_entered
    )
    return race_columns.hstack(candidates.parse_candidates(parser, party_column=party_column)).with_columns(
        votes=parser.parse_integer("votes", 0),
        pct=parser.parse_number("pct", 0, 100),
        needs_majority=(pl.col("stage") == "general") & may_have_later_round,
        districts=pl.when(pl.col("district").is_not_null()).then(seats.estimate_house_seats()),
        is_candidate=pl.when(office="generic_ballot")
        .then(pl.col("party") != "other")
        .otherwise(is_person.fill_null(False)),
    )


def has_votes_or_shares() -> pl.Expr:
    """Return whether any row of the race has a positive `votes` or `pct`."""
    return (pl.max_horizontal("votes", "pct") > 0).any().over("race_id")


def is_possible_nominee() -> pl.Expr:
    """Return whether a contender of neither major party is in a race that lacks one of those parties."""
    is_major = pl.col("party") != "other"
    major_party_count = pl.col("party").filter(is_major).n_unique().over("race_id")
    has_no_major_line = ~is_major.any().over("race_id", "name_key")
    is_contender = pl.col("is_candidate") & VOTE_SHARE_PCT.ge(_MIN_CONTENDER_PCT)
    return is_contender & has_no_major_line & (major_party_count < 2)


def unlist_minor_write_ins(rows: pl.DataFrame, is_write_in: pl.Series) -> pl.DataFrame:
    """Clear `is_candidate` for minor write-ins, who can number over a hundred. Their votes still count."""
    share = VOTE_SHARE_PCT.fill_nan(0).fill_null(0)
    is_minor = (pl.col("party") == "other") & (share < _MIN_LISTED_WRITE_IN_PCT)
    return rows.with_columns(is_candidate=pl.col("is_candidate") & ~(is_minor & is_write_in))


def build_unknown_party_notes(rows: pl.DataFrame) -> tuple[str, ...]:
    """Return a note on possible nominees whose `party_label` is unknown, and so counts as a minor party."""
    contenders = rows.filter(is_possible_nominee()).drop_nulls("party_label")
    unknown_labels = [
        f"{label} ({race_id})"
        for race_id, label in contenders.select("race_id", "party_label").rows()
        if not parties.is_known_party(label)
    ]
    if not unknown_labels:
        return ()
    return (f"Treated as neither Democrat nor Republican: {format_name_list(unknown_labels)}.",)


def reject_later_rounds(file: SourceFile) -> None:
    """Reject the rows whose `ranked_choice_round` is after the first."""
    file.reject_rows(file.parser.parse_integer("ranked_choice_round") > 1, LATER_ROUND_REASON)


def reject_races(file: SourceFile, rows: pl.DataFrame, is_invalid: pl.Expr, reason: str) -> pl.DataFrame:
    """Reject every race that has an invalid row, and return the other `rows`.

    `rows` has one row for each of `file`'s.
    """
    is_rejected = rows.select(is_invalid.fill_null(False).any().over("race_id")).to_series()
    file.reject_rows(is_rejected, reason)
    return rows.filter(~is_rejected)


def build_parse_result(
    file: SourceFile, rows: pl.DataFrame, layout: str, notes: tuple[str, ...] = ()
) -> ParseResult:
    """Return `rows` as raw.results. Raise `RowError` if a future election has a result."""
    today = clock.get_utc_now().date()
    is_in_future = (pl.col("election_date") > today).fill_null(pl.col("cycle") > today.year)
    has_result = pl.col("is_decided") | has_votes_or_shares()
    is_premature = rows.select(is_in_future & has_result).to_series()
    file.parser.raise_if_invalid(
        is_premature, "cycle", "an election that has been held, or rows without votes or pct"
    )
    rows = candidates.standardize_candidates(rows).with_columns(layout=pl.lit(layout))
    return file.build_result({"raw.results": rows}, notes)
