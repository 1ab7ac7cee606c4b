"""Reader of FiveThirtyEight's races.csv: the date of each contest, and whether it is special."""

from pollhouse.sources.elections import races
from pollhouse.sources.elections.coverage import reject_uncovered_contests
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import DialectOptions, PublishedLayout, ReadContext, ReaderSpec
from pollhouse.sources.source_file import ColumnSet, SourceFile

_COLUMNS = ColumnSet(
    ("stage",), {**races.SYNONYMS, "state": (), "race_id": ("id",), "election_date": ("date",)}
)


def read_race_calendar(context: ReadContext[DialectOptions]) -> ParseResult:
    """Read raw.race_calendar."""
    file = context.load_table(_COLUMNS)
    file.parser.require_columns("race_id", "stage", "special", "election_date")
    return context.parse_rows(file, _parse_calendar)


def _parse_calendar(file: SourceFile) -> ParseResult:
    reject_uncovered_contests(file)
    return file.build_result({"raw.race_calendar": races.parse_races(file.parser)})


_LAYOUT = PublishedLayout("calendar", "FiveThirtyEight's races.csv", ("incumbent_party", "winning_party"))
READERS = (
    ReaderSpec("race_calendar", read_race_calendar, DialectOptions),
    ReaderSpec("results", read_race_calendar, DialectOptions, _LAYOUT),
)
