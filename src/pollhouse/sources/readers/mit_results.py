"""Reader of MIT Election Data and Science Lab's returns for president, Senate and House."""

import re
from functools import partial
from string import ascii_lowercase

import polars as pl

from pollhouse.errors import InputError
from pollhouse.sources.elections import parties, result_rows
from pollhouse.sources.elections.coverage import reject_uncovered_contests
from pollhouse.sources.elections.non_data_rows import reject_tally_rows
from pollhouse.sources.invalid_rows import RowGroup
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DialectOptions, PublishedLayout, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

_COLUMNS = ColumnSet(
    (
        "state_po",
        "office",
        "district",
        "stage",
        "runoff",
        "special",
        "candidate",
        "party_simplified",
        "writein",
        "mode",
        "totalvotes",
        "unofficial",
        "version",
    ),
    {"cycle": ("year",), "party": ("party_detailed",), "votes": ("candidatevotes",)},
)
_RACE_KEY = ("cycle", "office", "state_po", "district", "stage", "runoff", "special")
# In Connecticut and New York, a nominee's second ballot line may have the line's party in place of the name.
# This gives the major party whose nominee each line endorses.
_ENDORSED_PARTY_CODES = {"WORKING FAMILIES": "DEM", "CONSERVATIVE": "REP", "INDEPENDENT": "REP"}
_PARTY_CODES = {"democrat": "DEM", "republican": "REP", "other": "IND"}
# Earlier, Louisiana's first round was before November, and the files have whichever round was in November.
_FIRST_LOUISIANA_CYCLE = 1998
# A candidate who has two rows above this share, under one party label, has the votes of two rounds.
_MIN_REPEATED_LINE_PCT = 10
_NAME_SUFFIX_PATTERN = r",? ((?:JR|SR)\.?|II|III|IV)$"


class MitOptions(DialectOptions):
    """The dialect, and the first cycle to read. Rows of earlier cycles are rejected."""

    first_cycle: int | None = None


def read_mit_results(context: ReadContext[MitOptions]) -> ParseResult:
    """Read raw.results from returns by state or district."""
    file = context.load_table(_COLUMNS)
    file.parser.require_columns("cycle", "state_po", "office", "candidate", "party", "votes", "totalvotes")
    for column in file.unread_columns:
        if re.search("(?i)county|precinct", column):
            raise InputError(
                f"{context.path} has a column {column}. Use MIT's returns by state or district instead."
            )
    file.set_columns(state=pl.col("state_po"))
    parse = partial(_parse_results, first_cycle=context.options.first_cycle)
    return context.parse_rows(file, parse, RowGroup("race", _RACE_KEY))


def _parse_results(file: SourceFile, first_cycle: int | None) -> ParseResult:
    reject_tally_rows(file, "cycle")
    if first_cycle:
        file.reject_rows(file.parser.parse_year("cycle") < first_cycle, f"before {first_cycle}")
    _reject_partial_counts(file)
    _clear_placeholder_votes(file)
    _decode_stages(file)
    reject_uncovered_contests(file)
    _mark_later_rounds(file)
    reject_tally_rows(file, "candidate")
    # `version` matters only as the date of an unofficial count.
    file.set_columns(
        version=pl.when(file.parser.parse_boolean("unofficial")).then(file.parser.get_text("version"))
    )
    _decode_parties(file)
    _decode_candidates(file)

    rows = _reject_ambiguous_races(file, _build_rows(file))
    notes = result_rows.build_unknown_party_notes(rows)
    return result_rows.build_parse_result(file, rows.drop("party_label", "lacks_party"), _LAYOUT.name, notes)


def _build_rows(file: SourceFile) -> pl.DataFrame:
    parser = file.parser
    is_write_in = parser.parse_boolean("writein").fill_null(False)
    rows = result_rows.unlist_minor_write_ins(result_rows.parse_results(parser), is_write_in).with_columns(
        is_provisional=parser.parse_boolean("unofficial"),
        is_later_round=parser.parse_boolean("later_round"),
        updated_on=parser.parse_date("version", month_first=True),
        is_decided=result_rows.has_votes_or_shares() | (pl.len().over("race_id") == 1),
        party_label=parser.get_text("party_label"),
        lacks_party=parser.get_text("party_label").is_null() & ~is_write_in,
    )
    return rows.with_columns(pl.col("is_provisional").any().over("race_id"))


def _reject_ambiguous_races(file: SourceFile, rows: pl.DataFrame) -> pl.DataFrame:
    is_large_line = pl.col("is_candidate") & result_rows.VOTE_SHARE_PCT.gt(_MIN_REPEATED_LINE_PCT)
    has_two_rounds = is_large_line & (is_large_line.sum().over("race_id", "name_key", "party_label") > 1)
    rows = result_rows.reject_races(
        file, rows, has_two_rounds, "a first round and its runoff are listed as one"
    )
    lacks_party = pl.col("lacks_party") & result_rows.is_possible_nominee()
    return result_rows.reject_races(file, rows, lacks_party, result_rows.MISSING_PARTY_REASON)


def _reject_partial_counts(file: SourceFile) -> None:
    """Reject the rows that may be of one round only, and those of one voting mode that have a total."""
    is_louisiana = file.parser.get_text("state") == "LA"
    is_early_louisiana = is_louisiana & (file.parser.parse_year("cycle") < _FIRST_LOUISIANA_CYCLE)
    is_president = file.match_pattern("office", "president")
    file.reject_rows(is_early_louisiana & ~is_president, "Louisiana, where the round is not stated")

    rows = file.rows.with_columns(is_total=file.match_pattern("mode", "^total$"))
    has_total = pl.col("is_total").any().over(file.filter_existing_columns((*_RACE_KEY, "candidate")))
    is_part_of_total = rows.select(has_total & ~pl.col("is_total")).to_series()
    file.reject_rows(is_part_of_total, "one voting mode, which the total includes")


def _clear_placeholder_votes(file: SourceFile) -> None:
    """Clear the 1, 0 or -1 votes of an unopposed candidate who was not on the ballot."""
    is_placeholder = (file.parser.parse_number("totalvotes") <= 1) & (file.parser.parse_number("votes") <= 1)
    file.set_columns(votes=pl.when(~is_placeholder.fill_null(False)).then("votes"))


def _decode_stages(file: SourceFile) -> None:
    """Convert MIT's stage codes to the labels that `parse_races` reads.

    Georgia's first round is `pre` where its runoff is `gen`. A special `pri` is Texas's all-party round of
    1996.
    """
    parser = file.parser
    rows = file.rows.with_columns(
        cycle=parser.parse_year("cycle"),
        stage=parser.get_text("stage").str.to_lowercase().fill_null("gen"),
        special=parser.parse_boolean("special").fill_null(False),
        runoff=parser.parse_boolean("runoff").fill_null(False),
    )
    seat_key = file.filter_existing_columns(("cycle", "office", "state", "district"))
    cycle = pl.col("cycle")
    stage = pl.col("stage")
    is_all_party = (stage == "pri") & pl.col("special")
    follows_first_round = (stage == "gen") & ((stage == "pre") | is_all_party).any().over(seat_key)
    is_runoff = stage.str.contains("runoff") | pl.col("runoff") | follows_first_round
    # The files have no dates, and list Georgia's runoffs of January 2021 under that year.
    is_january_runoff = is_runoff & (pl.col("state") == "GA") & (cycle % 2 == 1)
    decoded_columns = rows.select(
        cycle=pl.when(is_january_runoff).then(cycle - 1).otherwise(cycle),
        stage=pl.when(is_runoff)
        .then(pl.lit("runoff"))
        .when(is_all_party)
        .then(pl.lit("jungle primary"))
        .otherwise(stage.replace({"gen": "general", "pre": "general", "pri": "primary"})),
        special=pl.col("special") | is_all_party.any().over(seat_key),
    )
    file.set_columns(**decoded_columns.cast(pl.String).to_dict())


def _mark_later_rounds(file: SourceFile) -> None:
    """Set `later_round` for a race that counts exhausted ballots, as only a later ranked round does."""
    counts_ballots = pl.col("candidate").str.contains("(?i)^(exhausted|continuing) ballot")
    race_key = file.filter_existing_columns(_RACE_KEY)
    file.set_columns(later_round=counts_ballots.any().over(race_key).cast(pl.String))


def _decode_parties(file: SourceFile) -> None:
    """Set `party_label` to the party as on the ballot, and `party` to its code.

    Some states have only the simplified party, and write-ins have none.
    """
    simplified_party = file.parser.get_text("party_simplified").replace("OTHER", None)
    file.set_columns(party_label=file.parser.get_text("party").fill_null(simplified_party))
    file.set_columns(party=file.parser.parse_with("party_label", _get_party_code, "a party"))


def _get_party_code(label: str) -> str:
    """Return DEM, REP or IND. A misspelled major party is returned unchanged, so that it fails validation."""
    if parties.suggest_major_party(label) and len(label.split()) == 1:
        return label
    return "IND" if label.upper().startswith("WRITE") else _PARTY_CODES[parties.parse_party(label)]


def _decode_candidates(file: SourceFile) -> None:
    name = pl.col("candidate")
    race_key = file.filter_existing_columns(_RACE_KEY)
    is_fusion_state = pl.col("state").is_in(["CT", "NY"])
    endorsed_party = pl.when(is_fusion_state).then(name.replace_strict(_ENDORSED_PARTY_CODES, default=None))
    endorsed_names = [
        pl.when(endorsed_party == code).then(pl.when(party=code).then(name).max().over(race_key))
        for code in ("DEM", "REP")
    ]
    file.set_columns(candidate=pl.coalesce(*endorsed_names, name).str.replace_all(r'["\\]+', '"'))
    file.set_columns(candidate=_format_name(name))


def _format_name(name: pl.Expr) -> pl.Expr:
    """Convert `MCCAIN, JOHN S. III` to `John S. McCain III`."""
    base_name = (
        name.str.normalize("NFC")
        .str.replace(_NAME_SUFFIX_PATTERN, "")
        .str.replace(r"^([^,]+), (.+)$", "$2 $1")
        .str.to_titlecase()
        .str.replace_many({f"Mc{letter}": f"Mc{letter.upper()}" for letter in ascii_lowercase})
    )
    suffix = name.str.extract(_NAME_SUFFIX_PATTERN).str.replace_many({"JR": "Jr", "SR": "Sr"})
    full_name = pl.concat_str(base_name, suffix, separator=" ", ignore_nulls=True)
    return pl.when(name.is_not_null()).then(full_name)


_LAYOUT = PublishedLayout(
    name="mit",
    description="MIT Election Lab's returns by state or district",
    signature_columns=("state_po", "totalvotes"),
    # The Senate file has invalid bytes, which are tolerated only under a declared encoding.
    signature_pattern=re.compile(rb".*state_po.*totalvotes"),
    encoding="utf-8",
)
READERS = (ReaderSpec("results", read_mit_results, MitOptions, _LAYOUT),)
