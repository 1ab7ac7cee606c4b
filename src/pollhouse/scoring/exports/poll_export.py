"""A vendor's export of a poll, with the columns that were recognised in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import polars as pl

from pollhouse import clock
from pollhouse.domain.respondents.columns import ANSWER_PARSERS, HISTORY_COLUMNS, POLL_COLUMNS
from pollhouse.errors import InputError, UnmatchedError
from pollhouse.files.values import ColumnParser, cast_to_text
from pollhouse.scoring.exports.column_parsing import ParsedColumn, has_non_ces_intents, parse_column
from pollhouse.scoring.exports.headers import find_candidate_headers, find_turnout_headers, parse_turnout_year
from pollhouse.scoring.exports.starter_mapping import build_starter_mapping
from pollhouse.sources.surveys.mapping import ColumnMapping, find_column, format_suggestion

# The columns that are parsed in a poll to score. `voted` is excluded: its meaning varies between pollsters,
# and no prediction may use it.
PARSED_COLUMNS = (
    *(column for column in ANSWER_PARSERS if column != "voted"),
    "cycle",
    "weight",
    "turnout_score",
)
_DATE_SAMPLE_SIZE = 200
# Dates that span a longer period are not interview dates.
_MAX_FIELD_DAYS = 180


@dataclass(frozen=True)
class PollExport:
    """The respondents of a vendor's export. `reading.parse_export` builds and validates one."""

    # The respondents' rows, under the vendor's headers.
    table: pl.DataFrame
    # The path or a description of the export, for messages.
    origin: str
    mapping: ColumnMapping
    # The line of each row of `table` in its file. None for a data frame.
    line_numbers: pl.Series | None
    # Which rows of the input are in `table`. The others are extra headers, totals and notes.
    is_respondent: pl.Series
    parsed_columns: Mapping[str, ParsedColumn]
    # One sentence for each group of rows or values that was excluded.
    notes: tuple[str, ...]

    @property
    def header_by_column(self) -> dict[str, str]:
        """The vendor's header for each parsed column."""
        return {column: parsed.header for column, parsed in self.parsed_columns.items()}

    @cached_property
    def series_by_column(self) -> dict[str, pl.Series]:
        return {series.name: series for parsed in self.parsed_columns.values() for series in parsed.series}

    @cached_property
    def turnout_headers(self) -> dict[int, str]:
        """The headers that record turnout in a general election, keyed by its year."""
        return find_turnout_headers(self.table.columns)

    @property
    def unused_headers(self) -> list[str]:
        unparsed_headers = [
            self.find_header(column) for column in POLL_COLUMNS if column not in PARSED_COLUMNS
        ]
        used_headers = {*self.header_by_column.values(), *self.turnout_headers.values(), *unparsed_headers}
        return [header for header in self.table.columns if header not in used_headers]

    @property
    def has_ces_wording(self) -> bool:
        """Whether intent has only the CES's answers, both before and after the mapping."""
        intent_header = self.header_by_column.get("intent")
        if intent_header is None or "intent_scale" in self.series_by_column:
            return False
        raw_intents = self.table[intent_header]
        return not (has_non_ces_intents(raw_intents) or has_non_ces_intents(self.series_by_column["intent"]))

    @property
    def cycles(self) -> list[int]:
        """The distinct values of the `cycle` column, in ascending order."""
        if "cycle" not in self.series_by_column:
            return []
        return sorted(self.series_by_column["cycle"].drop_nulls().unique())

    @cached_property
    def interview_date(self) -> date | None:
        """The median interview date, or None unless a column holds plausible interview dates."""
        if not self.find_header("interview_date"):
            return None
        cells = self.read_labels("interview_date").drop_nulls().alias("day")
        if cells.is_empty():
            return None
        sampled_cells = cells.gather_every(max(1, len(cells) // _DATE_SAMPLE_SIZE))
        try:
            dates = (
                ColumnParser(sampled_cells.to_frame(), self.origin).parse_date("day", month_first=True).sort()
            )
        except InputError:
            return None
        if (dates[-1] - dates[0]).days > _MAX_FIELD_DAYS or dates[-1].year > clock.get_utc_now().year + 1:
            return None
        median_date: date = dates[len(dates) // 2]
        return median_date

    def find_header(self, name: str) -> str | None:
        """Find the header for `name`, which is a canonical column or any spelling of a vendor's header."""
        if name in self.parsed_columns:
            return self.parsed_columns[name].header
        if name in POLL_COLUMNS:
            candidates = find_candidate_headers(self.table.columns, name, self.mapping, self.origin)
            return candidates[0] if candidates else None
        return find_column(self.table.columns, name, self.origin)

    def read_labels(self, name: str) -> pl.Series:
        """Read the column `name` as text, with the mapping's values applied."""
        header = self.find_header(name)
        if not header:
            raise InputError(
                f"{self.origin} has no column {name!r}.{format_suggestion(name, self.table.columns)}"
            )
        column = next((column for column in POLL_COLUMNS if self.find_header(column) == header), name)
        return self.mapping.recode(cast_to_text(self.table[header]), column)

    def select_headers(self, cycle: int) -> dict[str, str]:
        """Return the header of each column that a prediction of `cycle` reads, including vote history.

        Raise InputError if the mapping uses the turnout of `cycle` or later as a predictor.
        """
        headers = {column: header for column, header in self.header_by_column.items() if column != "voted"}
        for column, header in headers.items():
            year = parse_turnout_year(header)
            if year is not None and year >= cycle:
                raise InputError(
                    f"{self.origin}: column {header} records turnout in {year}, so it cannot be used as "
                    f"{column} in a prediction of {cycle}."
                )
        for column, year in get_history_years(cycle).items():
            if column not in self.mapping.columns and column not in headers and year in self.turnout_headers:
                headers[column] = self.turnout_headers[year]
        return headers

    def read_respondents(self, cycle: int) -> pl.DataFrame:
        """Read the respondents under the canonical columns, without the turnout of `cycle` or later."""
        columns = {column: series for column, series in self.series_by_column.items() if column != "voted"}
        for column in self.select_headers(cycle):
            if column not in columns:
                columns[column] = self._parse_turnout(get_history_years(cycle)[column], column)
        respondents = pl.DataFrame(columns)
        if "hispanic" in columns and "race" in columns:
            race = pl.when(pl.col("hispanic") == "yes").then(pl.lit("hispanic")).otherwise("race")
            respondents = respondents.with_columns(race=race)
        return respondents

    def read_validated_turnout(self, cycle: int) -> pl.Series | None:
        """Read who voted in `cycle`, for a training survey. Return None if no column records it."""
        if "voted" in self.series_by_column:
            return self.series_by_column["voted"]
        if cycle in self.turnout_headers:
            return self._parse_turnout(cycle, HISTORY_COLUMNS[0]).alias("voted")
        return None

    def build_unmatched_error(
        self, error_messages: Sequence[str], parsed_columns: Mapping[str, ParsedColumn]
    ) -> UnmatchedError:
        """Build an error that lists `error_messages` and carries a starter mapping for `parsed_columns`."""
        starter = build_starter_mapping(self.table, self.mapping, parsed_columns, self.line_numbers)
        lines = [f"Cannot parse {self.origin}:", *error_messages, *starter.proposal_messages]
        return UnmatchedError("\n  ".join(lines), self.origin, starter.text)

    def _parse_turnout(self, year: int, column: str) -> pl.Series:
        parsed = parse_column(self.table[self.turnout_headers[year]], column, self.mapping, self.line_numbers)
        if parsed.error_message:
            raise self.build_unmatched_error([parsed.error_message], {**self.parsed_columns, column: parsed})
        return parsed.series[0]


def get_history_years(cycle: int) -> dict[str, int]:
    """Return the election year of each vote history column: the last of its kind before `cycle`."""
    presidential_year = (cycle - 1) // 4 * 4
    midterm_year = presidential_year + 2 if presidential_year + 2 < cycle else presidential_year - 2
    return dict(zip(HISTORY_COLUMNS, (midterm_year, presidential_year), strict=True))
