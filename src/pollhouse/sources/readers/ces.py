"""Reader of the Cooperative Election Study: the cumulative file, or one year's Common Content."""

from collections.abc import Callable
from functools import partial

import polars as pl

from pollhouse.domain.normalization import normalize_label
from pollhouse.domain.respondents.answers import MAX_AGE, MIN_AGE
from pollhouse.errors import InputError, RowError
from pollhouse.files.tabular import read_coded_table
from pollhouse.files.values import ColumnParser, cast_to_text, format_name_list
from pollhouse.sources.parse_result import REJECTED_ROW_SCHEMA, ParseResult
from pollhouse.sources.reader_spec import ReadContext, ReaderOptions, ReaderSpec
from pollhouse.sources.readers.respondents import build_raw_respondents
from pollhouse.sources.state_columns import parse_states
from pollhouse.sources.surveys.ces_codebook import PARTY_VARIABLES_BY_SLOT, CesLayout, load_codebook

# Earlier surveys lack the questions that the models use.
_FIRST_CYCLE = 2008
# Only the cumulative file has this variable.
_CUMULATIVE_VARIABLE = "vv_turnout_gvm"
# If a larger share of a year's answers to a question is invalid, the rest would be a biased sample, so they
# are set to null too.
_MAX_INVALID_SHARE = 0.01
# A variable that fails this many checks is not the variable that the codebook describes.
_MAX_FAILED_CHECKS = 4
# `row_count` is a whole year's respondents, or 0 if only some answers are discarded.
_REJECTION_SCHEMA = pl.Schema([*REJECTED_ROW_SCHEMA.items(), ("row_count", pl.Int64())])

# The file's value labels, by variable and code.
type _ValueLabels = dict[str, dict[str, str]]
# Parses the named variable, and raises RowError for invalid values.
type _VariableParser = Callable[[ColumnParser, str], pl.Series]


def read_ces(context: ReadContext[ReaderOptions]) -> ParseResult:
    """Read raw.respondents. The codebook identifies the file from its variables."""
    path = context.path
    codebook = load_codebook()
    table, labels = read_coded_table(path, expected_columns=codebook.variables)
    parser = ColumnParser(table, path)
    if _CUMULATIVE_VARIABLE in table.columns:
        parser.require_values("year")
        years = parser.parse_year("year")
        is_cycle = (years % 2 == 0) & (years >= _FIRST_CYCLE)
        cycle_parser = ColumnParser(table.filter(is_cycle), path)
        decoder = _Decoder(cycle_parser, labels, codebook.cumulative, years.filter(is_cycle))
        rejected_years = _summarize_rejected_years(table.select("line", years).filter(~is_cycle))
        layout = "ces_cumulative"
    elif year := codebook.detect_year(set(table.columns)):
        cycles = pl.repeat(year, table.height, dtype=pl.Int32, eager=True)
        decoder = _Decoder(parser, labels, codebook.years[year], cycles)
        rejected_years = pl.DataFrame(schema=_REJECTION_SCHEMA)
        layout = "ces_yearly"
    else:
        raise InputError(
            f"{path} is neither the CES cumulative file (it has no {_CUMULATIVE_VARIABLE}) nor the Common "
            f"Content of {min(codebook.years)}-{max(codebook.years)} (it has none of their questions on "
            "intent to vote)."
        )
    rows = build_raw_respondents(decoder.decode_respondents(), path, layout=layout)
    discarded_answers = decoder.discarded_answers
    notes = tuple(f"{reason}: {record}." for reason, record in discarded_answers["reason", "record"].rows())
    return ParseResult({"raw.respondents": rows}, pl.concat([rejected_years, discarded_answers]), notes)


def _summarize_rejected_years(rows: pl.DataFrame) -> pl.DataFrame:
    """Return one rejection record for each `year` in `rows`."""
    return (
        rows.group_by("year", maintain_order=True)
        .agg(pl.col("line").min(), row_count=pl.len().cast(pl.Int64))
        .select(
            "line",
            reason=pl.lit(f"not an election year from {_FIRST_CYCLE} on"),
            record=pl.format("all {} respondents of {}", "row_count", "year"),
            row_count="row_count",
        )
    )


class _Decoder:
    """Converts one file's variables to the respondent schema, and records the answers that it discards."""

    def __init__(
        self, parser: ColumnParser, labels: _ValueLabels, layout: CesLayout, cycles: pl.Series
    ) -> None:
        self._parser = parser
        self._labels = labels
        self._layout = layout
        self._cycles = cycles.alias("cycle")
        self.discarded_answers = pl.DataFrame(schema=_REJECTION_SCHEMA)

    def decode_respondents(self) -> pl.DataFrame:
        parser = self._parser
        layout = self._layout
        parser.require_columns(layout.state)
        parser.require_values(layout.respondent_id)
        weight_variable = next((name for name in layout.weight if name in parser.frame), layout.weight[0])
        item_columns = dict.fromkeys(("voted", *layout.items))
        rows = parser.frame.select(
            "line",
            self._cycles,
            # R writes a round id in scientific notation, such as 4e+08.
            respondent_id=parser.parse_integer(layout.respondent_id).cast(pl.String),
            state=self._parse_variable(layout.state, parse_states),
            weight=self._parse_variable(weight_variable, partial(ColumnParser.parse_number, minimum=0)),
            age=self._parse_variable(layout.birth_year, self._parse_age),
            **{column: self._decode_item(column) for column in item_columns},
        )
        # Until a year is validated, nobody has a record of voting. That is unknown turnout, not zero turnout.
        voted = pl.col("voted") == "yes"
        return rows.with_columns(voted=pl.when(voted.any().over("cycle")).then(voted))

    def _parse_age(self, parser: ColumnParser, birth_year_variable: str) -> pl.Series:
        age = self._cycles - parser.parse_year(birth_year_variable)
        is_valid = age.is_between(MIN_AGE, MAX_AGE)
        parser.raise_if_invalid(~is_valid, birth_year_variable, "an adult's year of birth")
        return age

    def _decode_item(self, column: str) -> pl.Series:
        """Return each respondent's first non-null answer among the variables of `column`."""
        answers = pl.repeat(None, len(self._cycles), dtype=pl.String, eager=True)
        for variable, code_list_name in self._layout.items.get(column, {}).items():
            if variable in self._parser.frame:
                variable_answers = self._decode_variable(column, variable, code_list_name)
                answers = answers.zip_with(answers.is_not_null(), variable_answers)
        return answers

    def _decode_variable(self, column: str, variable: str, code_list_name: str) -> pl.Series:
        code_list = load_codebook().code_lists[code_list_name]
        labels = self._labels.get(variable, {})

        def decode_cell(cell: str) -> str | None:
            return code_list.decode_cell(column, cell, labels.get(normalize_label(cell)))

        def parse_answers(parser: ColumnParser, variable: str) -> pl.Series:
            answers = parser.parse_with(variable, decode_cell, f"a code or label known for {column}")
            if code_list.blank_value:
                return answers.set(self._parser.frame[variable].is_null(), code_list.blank_value)
            return answers

        answers = self._parse_variable(variable, parse_answers)
        # Slot 1 is not always the Democrat, so the party is looked up among each respondent's candidates.
        for slot in sorted(PARTY_VARIABLES_BY_SLOT.keys() & code_list.values_by_code.values()):
            slot_parties = self._decode_variable(column, PARTY_VARIABLES_BY_SLOT[slot], "party")
            answers = answers.zip_with(answers.ne_missing(slot), slot_parties)
        return answers

    def _parse_variable(self, variable: str, parse: _VariableParser) -> pl.Series:
        """Parse `variable`, with null for invalid values and for every answer of a cycle with too many."""
        parser = self._parser
        errors: list[RowError] = []
        while True:
            try:
                values = parse(parser, variable)
                break
            except RowError as error:
                errors.append(error)
                if len(errors) == _MAX_FAILED_CHECKS:
                    raise errors[0] from None
                valid_values = pl.when(~pl.col("line").is_in(error.lines)).then(variable)
                parser = ColumnParser(parser.frame.with_columns(valid_values), parser.origin)
        if not errors:
            return values

        cycle_summary = self._summarize_invalid_values(variable, parser.frame[variable].is_null())
        discarded_cycles = cycle_summary.filter("is_discarded")["cycle"]
        # Invalid values in most cycles mean a changed layout, not a new label in one year.
        if len(discarded_cycles) > max(1, self._cycles.n_unique() / 2):
            raise errors[0]
        self._record_discarded_answers(variable, cycle_summary)
        return pl.select(pl.when(~self._cycles.is_in(discarded_cycles.implode())).then(values)).to_series()

    def _summarize_invalid_values(self, variable: str, is_null_after_parsing: pl.Series) -> pl.DataFrame:
        """Return a row for each cycle in which `variable` has invalid values."""
        value = pl.col(variable)
        is_invalid = pl.col("is_null") & value.is_not_null()
        return (
            self._parser.frame.select("line", variable, self._cycles, is_null=is_null_after_parsing)
            .group_by("cycle", maintain_order=True)
            .agg(
                pl.col("line").filter(is_invalid).min(),
                invalid_values=value.filter(is_invalid).unique(maintain_order=True),
                invalid_count=is_invalid.sum(),
                answer_count=value.count(),
            )
            .filter(pl.col("invalid_count") > 0)
            .with_columns(is_discarded=pl.col("invalid_count") > _MAX_INVALID_SHARE * pl.col("answer_count"))
        )

    def _record_discarded_answers(self, variable: str, cycle_summary: pl.DataFrame) -> None:
        labels = self._labels.get(variable, {})
        records = []
        for index, row in enumerate(cycle_summary.iter_rows(named=True)):
            cells = cast_to_text(cycle_summary["invalid_values"][index])
            value_list = format_name_list([repr(labels.get(normalize_label(cell), cell)) for cell in cells])
            count = f"all {row['answer_count']:,}" if row["is_discarded"] else f"{row['invalid_count']:,}"
            reason = f"{variable} of {row['cycle']} has unrecognized values"
            record = f"{count} of its answers are left blank because of {value_list}"
            records.append((row["line"], reason, record, 0))
        new_records = pl.DataFrame(records, _REJECTION_SCHEMA, orient="row")
        self.discarded_answers = pl.concat([self.discarded_answers, new_records]).unique(maintain_order=True)


READERS = (ReaderSpec("ces", read_ces, ReaderOptions),)
