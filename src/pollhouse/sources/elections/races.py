"""Identification of a race by its attributes, so that files with different ids, or none, can be joined."""

from collections.abc import Iterator

import polars as pl

from pollhouse.domain import election_calendar, seats, voting_rules
from pollhouse.files.values import ColumnParser
from pollhouse.sources.elections.checks import RowCheck, run_checks
from pollhouse.sources.elections.constituencies import parse_constituencies

COLUMNS = ("district", "seat_number", "stage", "race_id")
SYNONYMS = {
    "cycle": ("year",),
    "office": ("office_type", "office_name", "type_simple"),
    "state": ("state_abbrev", "location"),
    "seat_name": ("office_seat_name",),
    "special": ("is_special",),
    "election_date": ("electiondate",),
}

_STAGE_BY_SPELLING = {
    **dict.fromkeys(("general", "general election", "jungle primary", "recall"), "general"),
    **dict.fromkeys(("special", "special election", "special general"), "general"),
    **dict.fromkeys(("runoff", "general runoff", "special runoff"), "runoff"),
}
# The columns that can give a district. An error names the first that the file has.
_DISTRICT_COLUMNS = ("district", "seat_number", "seat_name", "state")

_CYCLE = pl.col("cycle")
_OFFICE = pl.col("office")
_STATE = pl.col("state")
_ELECTION_DATE = pl.col("election_date")
_IS_RUNOFF = pl.col("stage") == "runoff"
_IS_MARKED_SPECIAL = pl.col("is_special").fill_null(False)


def parse_races(
    parser: ColumnParser, *, month_first: bool = True, allow_unscheduled_governors: bool = False
) -> pl.DataFrame:
    """Return the race of each row. A general election without a date gets the regular one.

    With `allow_unscheduled_governors`, a governor's race in the wrong even year is neither an error nor
    marked special, so the caller must handle it.
    """
    cycle = parser.parse_year("cycle")
    stage_label = parser.get_text("stage").str.to_lowercase().fill_null("")
    races = parse_constituencies(parser).with_columns(
        cycle=cycle,
        stage=parser.parse_category("stage", _STAGE_BY_SPELLING).fill_null("general"),
        is_special=pl.when(stage_label.str.contains("special|recall"))
        .then(True)
        .otherwise(parser.parse_boolean("special")),
        election_date=parser.parse_date("election_date", month_first=month_first, reference_years=cycle),
        publisher_race_id=parse_publisher_id(parser, "race_id"),
        seat_name=parser.get_text("seat_name"),
    )
    races = _correct_cycles(races)
    is_unscheduled = _is_unscheduled(allow_unscheduled_governors)
    district_column = next(column for column in _DISTRICT_COLUMNS if column in parser.frame.columns)
    run_checks(parser, races, _build_date_checks())
    run_checks(parser, races, _build_seat_checks(is_unscheduled, district_column))

    is_general = pl.col("stage") == "general"
    is_all_party = stage_label.str.contains("jungle") | voting_rules.has_no_party_primaries()
    regular_date = pl.when(is_general, stage_label != "recall").then(election_calendar.get_first_round_day())
    return (
        races.with_columns(
            is_special=is_unscheduled | pl.col("is_special").fill_null(_is_implicitly_special()),
            is_all_party=is_general & is_all_party,
            election_date=_ELECTION_DATE.fill_null(regular_date),
        )
        .with_columns(race_id=build_race_id(), line=parser.frame["line"])
        .drop("seat_name")
    )


def build_race_id() -> pl.Expr:
    """Return the `race_id` of each row. This is its only definition: a query looks ids up in a table."""
    return pl.concat_str(
        "cycle",
        "office",
        "state",
        "district",
        pl.when("is_special").then(pl.lit("special")),
        pl.when(pl.col("stage") != "general").then("stage"),
        separator="-",
        ignore_nulls=True,
    )


def parse_publisher_id(parser: ColumnParser, column: str) -> pl.Series:
    """Return ids as text, without the `.0` that they gain when pandas rewrites a file."""
    return parser.get_text(column).str.replace(r"^(\d+)\.0+$", "$1")


def _correct_cycles(races: pl.DataFrame) -> pl.DataFrame:
    """Set `cycle` to the year of `election_date`, or to the previous year for a runoff in January.

    Some publishers list an odd year's races under the next even year, or a January runoff under its own year.
    """
    is_january_runoff = _IS_RUNOFF & (_ELECTION_DATE.dt.month() == 1)
    date_cycle = _ELECTION_DATE.dt.year() - is_january_runoff.cast(pl.Int32)
    is_regular_governor_race = (
        races.with_columns(cycle=date_cycle)
        .select((_OFFICE == "governor") & election_calendar.has_regular_election())
        .to_series()
    )
    is_correctable = pl.col("is_special") | _IS_RUNOFF | is_regular_governor_race
    is_adjacent_year = (date_cycle - _CYCLE).abs() == 1
    return races.with_columns(
        cycle=pl.when(is_correctable, is_adjacent_year).then(date_cycle).otherwise(_CYCLE)
    )


def _build_date_checks() -> Iterator[RowCheck]:
    is_in_cycle = (_ELECTION_DATE.dt.year() - _CYCLE).is_between(0, 1)
    yield RowCheck(~is_in_cycle, "election_date", "a date in the year of the cycle, or the next")

    is_regular = ~_IS_MARKED_SPECIAL & (_OFFICE != "house")
    regular_day_of_month = election_calendar.get_election_day().dt.day()
    is_swapped = (_ELECTION_DATE.dt.day() == 11) & (_ELECTION_DATE.dt.month() == regular_day_of_month)
    yield RowCheck(
        is_regular & is_swapped, "election_date", "day and month in the order of the file's other dates"
    )


def _build_seat_checks(is_unscheduled: pl.Expr, district_column: str) -> Iterator[RowCheck]:
    """Yield checks for an office or district that did not exist in the row's state and cycle."""
    is_president = _OFFICE == "president"
    is_senate_or_governor = _OFFICE.is_in(["senate", "governor"])
    has_district = pl.col("district").is_not_null()
    yield RowCheck(
        is_president & ~election_calendar.has_regular_election(),
        "cycle",
        "the year of a presidential election",
    )
    yield RowCheck(
        is_senate_or_governor & (_STATE == "DC"), "state", "a state, as DC elects no senator or governor"
    )

    is_known_year = _CYCLE.is_between(election_calendar.FIRST_KNOWN_YEAR, election_calendar.LAST_KNOWN_YEAR)
    is_special = election_calendar.has_known_special_election() | _IS_MARKED_SPECIAL
    yield RowCheck(
        is_unscheduled & is_known_year & ~is_special,
        "state",
        "a state that elects this office in this cycle; if this is a special election, mark it so",
    )
    yield RowCheck(is_senate_or_governor & has_district, district_column, "no district in a statewide race")
    yield RowCheck(
        is_president & has_district & ~_STATE.is_in(["ME", "NE"]),
        district_column,
        "no district, as only Maine's and Nebraska's choose an elector",
    )

    # A special election in a redistricting year fills a district of the previous apportionment.
    previous_seat_count = pl.when(_IS_MARKED_SPECIAL).then(seats.count_house_seats(_CYCLE - 1))
    max_district = pl.max_horizontal(seats.get_max_house_seats(), previous_seat_count)
    yield RowCheck(
        pl.col("district") > max_district, district_column, "a district that this state has in this cycle"
    )


def _is_unscheduled(allow_unscheduled_governors: bool) -> pl.Expr:
    """Return whether the state has no regular election for this Senate or governor's race.

    Such a race is special whatever the file says: the Times does not mark Florida and Ohio in 2026.
    """
    is_governor = _OFFICE == "governor"
    # Governors' terms were different before the first known year.
    has_known_schedule = (_OFFICE == "senate") | (is_governor & _CYCLE.ge(election_calendar.FIRST_KNOWN_YEAR))
    is_unscheduled = has_known_schedule & ~election_calendar.has_regular_election()
    if allow_unscheduled_governors:
        is_unscheduled &= ~is_governor | (_CYCLE % 2 == 1) | election_calendar.has_known_special_election()
    return is_unscheduled


def _is_implicitly_special() -> pl.Expr:
    """Return whether the Senate class, or the date of a House race, implies a special election."""
    senate_class = pl.col("seat_name").str.extract(r"(?i)class (I+)").str.to_uppercase()
    is_other_class = senate_class != election_calendar.get_regular_senate_class()
    is_irregular_date = (_CYCLE % 2 == 1) | _ELECTION_DATE.dt.month().is_between(2, 10)
    return (is_other_class | ((_OFFICE == "house") & is_irregular_date)).fill_null(False)
