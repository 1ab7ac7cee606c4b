"""Reader of FiveThirtyEight's election_results files: a row per race, candidate, ballot line and round."""

import polars as pl

from pollhouse.sources.elections import candidates, races, result_rows
from pollhouse.sources.elections.coverage import reject_uncovered_contests
from pollhouse.sources.elections.non_data_rows import reject_tally_rows
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DialectOptions, PublishedLayout, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

# The file's `party` column describes a primary, so it is not read.
_COLUMNS = ColumnSet(
    (
        *races.COLUMNS,
        *candidates.COLUMNS,
        "id",
        "politician_id",
        "ballot_party",
        "ranked_choice_round",
        "votes",
        "winner",
    ),
    {
        **races.SYNONYMS,
        "candidate": candidates.SYNONYMS["candidate"],
        "pct": candidates.SYNONYMS["pct"],
        "non_candidate": ("alt_result_text",),
    },
)


def read_fte_results(context: ReadContext[DialectOptions]) -> ParseResult:
    """Read raw.results."""
    file = context.load_table(_COLUMNS)
    file.parser.require_columns("candidate", "ballot_party", "pct" if file.has_column("pct") else "votes")
    return context.parse_rows(file, _parse_results, result_rows.RACE_GROUP)


def _parse_results(file: SourceFile) -> ParseResult:
    reject_uncovered_contests(file)
    result_rows.reject_later_rounds(file)
    reject_tally_rows(file, "non_candidate", "candidate")
    file.reject_duplicate_rows()

    parser = file.parser
    rows = result_rows.parse_results(parser, party_column="ballot_party").with_columns(
        is_winner=parser.parse_boolean("winner"), person_id=races.parse_publisher_id(parser, "politician_id")
    )
    has_winner = pl.col("is_winner").any().over("race_id")
    rows = rows.with_columns(
        # The file's percentages count blank ballots, so they are used only for a race without votes.
        pct=pl.when(pl.col("votes").is_null().all().over("race_id")).then("pct"),
        # An unopposed winner may have no votes.
        is_decided=result_rows.has_votes_or_shares() | has_winner,
        is_winner=pl.when(has_winner).then("is_winner"),
    )
    return result_rows.build_parse_result(file, rows, _LAYOUT.name)


_LAYOUT = PublishedLayout("fte", "FiveThirtyEight's election_results files", ("ballot_party",))
READERS = (ReaderSpec("results", read_fte_results, DialectOptions, _LAYOUT),)
