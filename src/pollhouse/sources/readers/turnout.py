"""Reader of eligible voters' turnout: the UF Election Lab's files, or a user's `vep_turnout_pct` by state."""

import re
from functools import partial
from pathlib import Path

import polars as pl

from pollhouse import clock
from pollhouse.domain.election_calendar import get_election_day
from pollhouse.errors import InputError
from pollhouse.files.values import ColumnParser, format_name_list
from pollhouse.sources.elections.coverage import reject_territories
from pollhouse.sources.elections.non_data_rows import reject_tally_rows
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DefaultLayout, DialectOptions, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile
from pollhouse.sources.state_columns import parse_states

_COUNT_COLUMNS = ("total_ballots_counted", "vote_for_highest_office", "vep")
_COLUMNS = ColumnSet(("state", "vep_turnout_pct", "vep_turnout_rate", *_COUNT_COLUMNS), {"cycle": ("year",)})
_MISSING_TURNOUT_REASON = "no turnout figure"
# Since 1980 no state has been below 20 or above 80 in an even year.
_MIN_TURNOUT_PCT = 10
_MAX_TURNOUT_PCT = 95


class TurnoutOptions(DialectOptions):
    """The dialect, and the cycle of a file of one election that has no year column."""

    cycle: int | None = None


def read_turnout(context: ReadContext[TurnoutOptions]) -> ParseResult:
    """Read raw.turnout."""
    file = context.load_table(_COLUMNS)
    default_cycle = None
    if not file.has_column("cycle"):
        default_cycle = context.options.cycle or _parse_cycle_from_file_name(context.path)
    return context.parse_rows(file, partial(_parse_turnout, default_cycle=default_cycle))


def _get_rate_column(file: SourceFile) -> str:
    return "vep_turnout_rate" if file.has_column("vep_turnout_rate") else "vep_turnout_pct"


def _require_columns(file: SourceFile) -> None:
    file.parser.require_columns("state", _get_rate_column(file))


def _parse_cycle_from_file_name(path: Path) -> int:
    if match := re.search(r"(?i)turnout_(\d{4})G", path.name):
        return int(match[1])
    raise InputError(f"{path} has no column cycle. Add one with the election year.")


def _parse_turnout(file: SourceFile, default_cycle: int | None) -> ParseResult:
    rate_column = _get_rate_column(file)
    _reject_non_state_rows(file, rate_column)
    # An asterisk refers to a footnote.
    file.set_columns(state=pl.col("state").str.strip_chars("* "))
    file.reject_duplicate_rows()
    if default_cycle is not None:
        file.set_columns(cycle=pl.lit(str(default_cycle)))
    _clear_unused_counts(file, rate_column)

    parser = file.parser
    parser.require_values("cycle", "state")
    rows = file.rows.select(
        "line", cycle=parser.parse_year("cycle"), state=parse_states(parser, "state", allow_nation=True)
    )
    _validate_unique_states(file, rows)
    rows = rows.with_columns(_parse_turnout_columns(parser, rate_column))
    has_turnout = rows["vep_turnout_pct"].is_not_null()
    is_in_future = rows.select(get_election_day() > clock.get_utc_now().date()).to_series()
    parser.raise_if_invalid(is_in_future & has_turnout, "cycle", "an election that has been held")
    file.reject_rows(~has_turnout, _MISSING_TURNOUT_REASON)
    return file.build_result({"raw.turnout": rows.filter(has_turnout)})


def _reject_non_state_rows(file: SourceFile, rate_column: str) -> None:
    reject_tally_rows(file, "state", "cycle")
    is_average_of_states = file.match_pattern("state", "^(average|mean|median)")
    file.reject_rows(is_average_of_states | file.match_pattern("cycle", "^(average|mean)"), "an average")
    reject_territories(file)
    value_count = file.rows.select(pl.sum_horizontal(pl.exclude("line").is_not_null())).to_series()
    file.reject_rows(
        (value_count == 1) & file.parser.get_text(rate_column).is_null(), _MISSING_TURNOUT_REASON
    )


def _clear_unused_counts(file: SourceFile, rate_column: str) -> None:
    """Clear the URLs that the Lab puts among its counts, and any other text there if the row has a rate."""
    for column in file.filter_existing_columns(_COUNT_COLUMNS):
        is_number = pl.col(column).str.contains(r"^[\d,. ']+$")
        is_url = pl.col(column).str.contains(r"(?i)https?:|www\.")
        is_retained = is_number | (pl.col(rate_column).is_null() & ~is_url)
        file.set_columns(**{column: pl.when(is_retained).then(column)})


def _validate_unique_states(file: SourceFile, rows: pl.DataFrame) -> None:
    key = pl.struct("cycle", "state")
    repeated_rows = rows.filter(key.is_duplicated())
    if repeated_rows.is_empty():
        return
    columns = file.find_distinguishing_columns(repeated_rows["line"], repeated_rows.select(key).to_series())
    expected = "one row for each cycle and state"
    if columns:
        expected += f"; these rows differ in {format_name_list(columns)}, which is not read"
    file.parser.raise_if_invalid(rows.select(~key.is_first_distinct()).to_series(), "state", expected)


def _parse_turnout_columns(parser: ColumnParser, rate_column: str) -> list[pl.Expr]:
    """Return `vep_turnout_pct` from the best basis that each row has, that `basis`, and `eligible_voters`."""
    rate = parser.parse_number(rate_column, 0, 100)
    eligible_voters = parser.parse_number("vep", minimum=1)
    parser.raise_if_invalid(rate <= 1, rate_column, "a percentage such as 61.5, not a fraction")
    is_plausible = rate.is_between(_MIN_TURNOUT_PCT, _MAX_TURNOUT_PCT)
    parser.raise_if_invalid(
        ~is_plausible, rate_column, f"a percentage from {_MIN_TURNOUT_PCT} to {_MAX_TURNOUT_PCT}"
    )
    total_ballots = parser.parse_number("total_ballots_counted", minimum=0)
    highest_office_votes = parser.parse_number("vote_for_highest_office", minimum=0)
    estimates = [
        ("total_ballots" if rate_column == "vep_turnout_rate" else "stated", rate),
        ("total_ballots", (100 * total_ballots / eligible_voters).round(2)),
        ("highest_office", (100 * highest_office_votes / eligible_voters).round(2)),
    ]
    available_bases = [pl.when(pct.is_not_null()).then(pl.lit(basis)) for basis, pct in estimates]
    return [
        pl.coalesce(pct for _, pct in estimates).alias("vep_turnout_pct"),
        pl.coalesce(available_bases).alias("basis"),
        pl.lit(eligible_voters.round().cast(pl.Int64, strict=False)).alias("eligible_voters"),
    ]


_LAYOUT = DefaultLayout(
    name="standard",
    description=(
        "Turnout needs the columns cycle, state and vep_turnout_pct. The UF Election Lab's files, of one "
        "election or of several, are also read as published."
    ),
    columns=_COLUMNS,
    require_columns=_require_columns,
)
READERS = (ReaderSpec("turnout", read_turnout, TurnoutOptions, _LAYOUT),)
