"""Reader of civicAPI's unofficial results. Until a race is called, its rows only name the nominees."""

import re

import polars as pl

from pollhouse.domain import election_calendar, voting_rules
from pollhouse.domain.normalization import normalize_label
from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections import result_rows
from pollhouse.sources.elections.civicapi_json import read_candidate_rows
from pollhouse.sources.elections.coverage import UNCOVERED_OFFICE_REASON, reject_uncovered_contests
from pollhouse.sources.invalid_rows import RowGroup
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import PublishedLayout, ReadContext, ReaderOptions, ReaderSpec
from pollhouse.sources.source_file import DUPLICATE_REASON, SourceFile

# These states omit an unopposed candidate from the ballot.
_STATES_WITHOUT_UNOPPOSED_VOTES = ("FL", "LA", "OK")
_INTERMEDIATE_COLUMNS = ("contest", "response", "party_label", "is_advanced", "is_disputed")
_AS_OF_DATE = pl.max_horizontal("fetched_on", "updated_on")


def read_civicapi(context: ReadContext[ReaderOptions]) -> ParseResult:
    """Read raw.results."""
    file = SourceFile(ColumnParser(read_candidate_rows(context.path), context.path))
    return context.parse_rows(file, _parse_results, RowGroup("race", ("contest",)))


def _parse_results(file: SourceFile) -> ParseResult:
    file.reject_rows(file.parser.get_text("office") == "other", UNCOVERED_OFFICE_REASON)
    _infer_stages(file)
    file.reject_rows(
        file.parser.parse_boolean("is_ambiguous"), "not on election day, yet not a special election or runoff"
    )
    file.reject_rows(file.parser.parse_boolean("is_later_round"), result_rows.LATER_ROUND_REASON)
    reject_uncovered_contests(file)
    _deduplicate_candidates(file)

    parser = file.parser
    rows = result_rows.parse_results(parser).with_columns(
        contest=parser.parse_integer("contest"),
        response=parser.parse_integer("response"),
        party_label=parser.get_text("party"),
        is_winner=parser.parse_boolean("winner").fill_null(False),
        is_advanced=parser.parse_boolean("advanced").fill_null(False),
        is_disputed=parser.parse_boolean("disputed").fill_null(False),
        updated_on=parser.parse_date("updated_on"),
        fetched_on=parser.parse_date("fetched_on"),
        is_provisional=True,
    )
    rows = _reject_conflicting_contests(file, rows)
    rows = _reject_superseded_contests(file, rows)
    rows = result_rows.unlist_minor_write_ins(rows, file.match_pattern("party", r"^write.?in"))
    lacks_party = pl.col("party_label").is_null() & result_rows.is_possible_nominee()
    rows = result_rows.reject_races(file, rows, lacks_party, result_rows.MISSING_PARTY_REASON)
    notes = result_rows.build_unknown_party_notes(rows)
    rows = _apply_race_calls(rows).drop(_INTERMEDIATE_COLUMNS)
    return result_rows.build_parse_result(file, rows, _LAYOUT.name, notes)


def _infer_stages(file: SourceFile) -> None:
    """Set `cycle`, `stage`, `special`, `is_ambiguous` and `is_later_round`.

    A special election is marked only in its name, and a runoff may be evident only from its date.
    """
    date = pl.col("election_date")
    office = pl.col("office")
    rows = file.rows.with_columns(
        election_date=file.parser.parse_date("election_date"), round=file.parser.parse_integer("round")
    ).with_columns(cycle=date.dt.year() - (date.dt.month() == 1).cast(pl.Int32))
    is_on_election_day = date == election_calendar.get_election_day()
    is_after_election_day = date > election_calendar.get_election_day()
    is_louisiana_governor = (pl.col("state") == "LA") & (office == "governor")
    may_have_runoff = election_calendar.has_regular_election() & voting_rules.requires_majority()
    has_two_candidates = (~pl.col("candidate").str.contains("(?i)^write")).sum().over("contest") == 2
    is_runoff = (
        _has_label("run.?off")
        | (is_louisiana_governor & (date.dt.month() >= 11))
        | (is_after_election_day & may_have_runoff & ~_has_label("special") & has_two_candidates)
    )
    is_irregular_date = (
        pl.when(is_runoff).then(is_after_election_day & ~may_have_runoff).otherwise(~is_on_election_day)
    )
    is_special = _has_label("special|recall") | ((office == "house") & is_irregular_date)
    is_primary = _has_label("primary|caucus|convention") & ~(is_runoff & is_louisiana_governor)
    inferred_columns = rows.select(
        cycle=date.dt.year().cast(pl.String),
        stage=pl.when(is_primary & is_runoff)
        .then(pl.lit("primary runoff"))
        .when(is_primary)
        .then(pl.lit("primary"))
        .when(is_runoff)
        .then(pl.lit("runoff")),
        special=pl.when(is_special).then(pl.lit("yes")),
        is_ambiguous=~(is_on_election_day | is_runoff | is_special | is_primary | is_louisiana_governor),
        is_later_round=(pl.col("round") > 1) & ~is_runoff,
    )
    file.parser.require_values("election_date")
    file.set_columns(**inferred_columns.cast(pl.String).to_dict())


def _has_label(word_pattern: str) -> pl.Expr:
    return pl.col("labels").str.contains(rf"(?i)\b({word_pattern})\b")


def _deduplicate_candidates(file: SourceFile) -> None:
    """Give one id to a person who is listed twice, and reject the second row if it repeats the votes.

    Otherwise each row has a part of the person's votes.
    """
    person_key = ("contest", "name")
    rows = file.rows.with_columns(name=file.parser.parse_with("candidate", normalize_label, "a name"))
    # Alaska's ballot has several candidates per party, so two rows with one name can be two people.
    is_namesake = (pl.col("state") == "AK") & (pl.col("votes").n_unique().over(person_key) > 1)
    first_id = pl.col("candidate_id").first().over(person_key)
    candidate_ids = rows.select(pl.when(is_namesake).then("candidate_id").otherwise(first_id)).to_series()
    file.set_columns(candidate_id=candidate_ids)
    is_duplicate = ~pl.struct(*person_key, "votes").is_first_distinct() & (pl.col("votes") != "0")
    file.reject_rows(rows.select(is_duplicate).to_series(), DUPLICATE_REASON)


def _reject_conflicting_contests(file: SourceFile, rows: pl.DataFrame) -> pl.DataFrame:
    """Reject different contests with one `race_id`. A state's response may repeat the national one's."""
    contest_count = pl.col("contest").n_unique().over("race_id")
    is_in_every_contest = pl.col("contest").n_unique().over("race_id", "name_key") == contest_count
    is_same_contest = (
        (pl.col("is_candidate") & is_in_every_contest).any().over("race_id")
        & (pl.col("response").n_unique().over("race_id") == contest_count)
        & (pl.col("election_date").n_unique().over("race_id") == 1)
    )
    reason = "two contests for one seat, and nothing distinguishes them"
    return result_rows.reject_races(file, rows, (contest_count > 1) & ~is_same_contest, reason)


def _reject_superseded_contests(file: SourceFile, rows: pl.DataFrame) -> pl.DataFrame:
    """Keep each race's latest copy, breaking ties by the number of votes and then by position in the file."""
    latest_contest = pl.col("contest").sort_by(_AS_OF_DATE, "contest_votes", "contest").last().over("race_id")
    is_superseded = (
        rows.with_columns(contest_votes=pl.col("votes").sum().over("contest"))
        .select(pl.col("contest") != latest_contest)
        .to_series()
    )
    file.reject_rows(is_superseded, "the file has a later count of this race")
    return rows.filter(~is_superseded)


def _apply_race_calls(rows: pl.DataFrame) -> pl.DataFrame:
    """Mark a race as decided once it is called for its leader, or its leaders advance to a runoff."""
    rows = rows.with_columns(
        pl.col("is_winner", "is_advanced").any().over("race_id", "candidate_id"),
        candidate_votes=pl.col("votes").sum().over("race_id", "candidate_id"),
    )
    has_call = pl.col("is_winner") | pl.col("is_advanced")
    called_count = pl.col("candidate_id").filter(has_call).n_unique().over("race_id")
    has_winner = (called_count == 1) & pl.col("is_winner").any().over("race_id")
    has_runoff = called_count >= 2
    max_votes = pl.col("candidate_votes").max().over("race_id")
    is_called_for_leader = (has_call & (pl.col("candidate_votes") == max_votes)).any().over("race_id")
    # The winner of a runoff or a ranked-choice count may have trailed in the first round.
    lacks_majority = pl.col("needs_majority") & (2 * max_votes <= pl.col("votes").sum().over("race_id"))
    is_called = (has_winner | has_runoff) & (is_called_for_leader | lacks_majority) & ~pl.col("is_disputed")

    has_votes = result_rows.has_votes_or_shares()
    is_after_election = (pl.col("election_date") < _AS_OF_DATE).fill_null(False)
    has_voting_ended = (pl.col("votes").sum().over("response") > 0) | is_after_election
    is_unopposed = (pl.col("is_candidate").sum().over("race_id") == 1) & ~has_votes
    is_elected_without_vote = is_unopposed & pl.col("state").is_in(_STATES_WITHOUT_UNOPPOSED_VOTES)
    return rows.with_columns(
        is_decided=(is_called & has_votes) | (is_elected_without_vote & has_voting_ended),
        votes=pl.when(has_votes).then("votes"),
        # This stays null for the candidates who advance to a runoff.
        is_winner=pl.when(has_winner).then("is_winner").when(has_runoff, ~has_call).then(False),
    ).drop("candidate_votes")


_LAYOUT = PublishedLayout(
    name="civicapi",
    description="civicAPI's JSON for a race",
    # The start of a JSON object, after any byte order mark or `[`. UTF-16 adds the null bytes.
    signature_pattern=re.compile(rb'\W*?\{[\s\x00]*"'),
)
READERS = (
    ReaderSpec("civicapi", read_civicapi, ReaderOptions),
    ReaderSpec("results", read_civicapi, ReaderOptions, _LAYOUT),
)
