"""Reader of HuffPost Pollster's presidential polls of 2012 and 2016, which have a column per candidate."""

from functools import partial
from pathlib import Path

import polars as pl

from pollhouse.domain import states
from pollhouse.domain.normalization import to_snake_case
from pollhouse.errors import InputError
from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections import poll_rows, poll_validation, races
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DialectOptions, PublishedLayout, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

# The Democrat's and the Republican's columns, by cycle.
_NOMINEE_COLUMNS = {2012: ("obama", "romney"), 2016: ("clinton", "trump")}
_THIRD_PARTY_NAMES = {"johnson": "Gary Johnson", "stein": "Jill Stein", "mcmullin": "Evan McMullin"}
_REQUIRED_COLUMNS = (
    "pollster",
    "start_date",
    "end_date",
    "population",
    "partisan",
    "affiliation",
    "undecided",
)
_COLUMNS = ColumnSet(
    (
        *_REQUIRED_COLUMNS,
        "state",
        "other",
        *_THIRD_PARTY_NAMES,
        *_NOMINEE_COLUMNS[2012],
        *_NOMINEE_COLUMNS[2016],
    ),
    {
        "sample_size": ("number_of_observations",),
        "poll_id": ("pollster_url",),
        "methodology": ("mode",),
        "url": ("source_url",),
    },
)


class HuffPostOptions(DialectOptions):
    """The dialect, and the state of a file that has no `state` column."""

    state: str | None = None


def read_huffpost(context: ReadContext[HuffPostOptions]) -> ParseResult:
    """Read raw.poll_answers."""
    return _read_chart(context, context.options.state)


def read_huffpost_as_polls(context: ReadContext[DialectOptions]) -> ParseResult:
    """Read raw.poll_answers for the kind `polls`, which has no `state` option."""
    return _read_chart(context, default_state=None)


def _read_chart(context: ReadContext[DialectOptions], default_state: str | None) -> ParseResult:
    file = context.load_table(_COLUMNS)
    file.parser.require_columns(*_REQUIRED_COLUMNS, "sample_size", "poll_id")
    cycle = _detect_cycle(file)
    notes: tuple[str, ...] = ()
    if default_state is None and not file.has_column("state"):
        default_state = _parse_state_from_file_name(context.path)
        notes = (f"The file has no state column, so its polls are assumed to be of {default_state}.",)
    parse = partial(_parse_polls, cycle=cycle, default_state=default_state, notes=notes)
    return context.parse_rows(file, parse)


def _detect_cycle(file: SourceFile) -> int:
    for cycle, columns in _NOMINEE_COLUMNS.items():
        if all(file.has_column(column) for column in columns):
            return cycle
    raise InputError(f"{file.parser.origin} has columns for neither Obama and Romney nor Clinton and Trump.")


def _parse_state_from_file_name(path: Path) -> str:
    """Return the state in a chart's file name, such as `2012-ohio-president-romney-vs-obama.csv`, or US."""
    file_name = f"_{to_snake_case(path.stem)}_"
    matches = [code for code, name in states.NAMES.items() if f"_{to_snake_case(name)}_" in file_name]
    # The longest name wins, because West Virginia contains Virginia.
    return max(matches, key=lambda code: len(states.NAMES[code]), default=states.NATION)


def _parse_polls(
    file: SourceFile, cycle: int, default_state: str | None, notes: tuple[str, ...]
) -> ParseResult:
    file.reject_rows(file.match_pattern("population", " - "), poll_rows.SUBGROUP_REASON)
    file.parser.require_values("poll_id", "end_date")
    share_columns = [*_NOMINEE_COLUMNS[cycle], *_THIRD_PARTY_NAMES, "undecided"]
    total_pct = pl.DataFrame([file.parser.parse_number(column) for column in share_columns]).sum_horizontal()
    file.reject_rows(total_pct > poll_validation.MAX_TOTAL_PCT, "shares add up to far more than 100")
    if not file.has_column("state"):
        file.set_columns(state=pl.lit(default_state))
    file.set_columns(
        cycle=pl.lit(str(cycle)),
        office=pl.lit("president"),
        poll_id=pl.col("poll_id").str.extract(r"([^/]+)/?$"),
        question_id=pl.col("line").cast(pl.String),
    )
    questions = _parse_questions(file.parser)

    answers = poll_rows.parse_nominee_answers(file.parser, *_NOMINEE_COLUMNS[cycle])
    for column, name in _THIRD_PARTY_NAMES.items():
        file.set_columns(third_party_name=pl.lit(name))
        answers.append(poll_rows.parse_party_answer(file.parser, "other", column, "third_party_name"))
    answers.append(poll_rows.parse_non_candidate_answer(file.parser, "other"))
    return poll_rows.build_parse_result(file, poll_rows.stack_answers(questions, answers), notes)


def _parse_questions(parser: ColumnParser) -> pl.DataFrame:
    # The other value, Pollster, marks a pollster that works for one party, whoever sponsored this poll.
    is_sponsored = parser.get_text("partisan") == "Sponsor"
    column_groups = [
        races.parse_races(parser),
        poll_rows.parse_poll_metadata(parser),
        poll_rows.build_field_dates(parser.parse_date("start_date"), parser.parse_date("end_date")),
    ]
    return pl.concat(column_groups, how="horizontal").with_columns(
        archive=pl.lit("huffpost"),
        population=parser.parse_category("population", poll_rows.POPULATION_BY_SPELLING),
        partisan=pl.when(is_sponsored).then(poll_rows.parse_partisan(parser, "affiliation")),
        is_internal=pl.when(~is_sponsored).then(False),
    )


_LAYOUT = PublishedLayout("huffpost", "HuffPost Pollster's files of 2012 and 2016", ("pollster_url",))
READERS = (
    ReaderSpec("huffpost", read_huffpost, HuffPostOptions),
    ReaderSpec("polls", read_huffpost_as_polls, DialectOptions, _LAYOUT),
)
