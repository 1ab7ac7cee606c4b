"""civicAPI's unofficial results: a generated source per office and year, and the search for its races."""

import json
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, JsonValue, RootModel

from pollhouse import clock
from pollhouse.domain.states import NATION
from pollhouse.errors import DownloadError, NotPublishedError
from pollhouse.sources.catalog import CIVICAPI_SERVER, Location, RaceSearch, Source
from pollhouse.sources.fetching.cache import DownloadCache
from pollhouse.sources.fetching.http_client import parse_url, request_json


class Office(NamedTuple):
    """An office's `type` in a civicAPI search, and the interval between its elections."""

    race_type: str
    interval_years: int


OFFICES = {
    "president": Office("President", 4),
    "senate": Office("US Senate", 2),
    "house": Office("US House", 2),
    # Some state elects a governor every year.
    "governor": Office("Governor", 1),
}
# By office and year, the id of the national race that contains all the office's contests.
KNOWN_IDS = {("senate", 2026): 87528, ("governor", 2026): 87535, ("house", 2026): 87524}

_FIRST_YEAR = 2026
# An election's sources exist from this month, when its nominees are known.
_FIRST_MONTH = 9
# The count of the last runoff is considered final after this.
_SETTLING_PERIOD = timedelta(days=60)
# A search takes up to 35 seconds.
_SEARCH_TIMEOUT_MULTIPLIER = 3
# Without a limit, a search returns 20 races.
_MAX_SEARCH_RESULTS = 5000
_MAX_FETCHED_RACES = 500


class _RaceSummary(BaseModel):
    id: int
    province: str | None = None
    election_date: datetime
    election_name: str = ""
    election_type: str | None = None
    election_scope: str | None = None

    @property
    def is_primary(self) -> bool:
        labels = f"{self.election_name} {self.election_type} {self.election_scope}".lower()
        # Louisiana's first rounds are open to all parties, and can decide the seat.
        return "primary" in labels and self.province != "LA"


class _SearchResponse(BaseModel):
    races: list[_RaceSummary]


def list_sources() -> list[Source]:
    """List the sources of every election from 2026 whose September has begun."""
    today = clock.get_utc_now().date()
    last_year = today.year if today.month >= _FIRST_MONTH else today.year - 1
    sources: list[Source] = []
    for year in range(_FIRST_YEAR, last_year + 1):
        for office_name, office in OFFICES.items():
            if year % office.interval_years == 0:
                sources.extend(_generate_election_sources(office_name, year))
    return sources


def fetch_races(location: Location, search: RaceSearch, cache: DownloadCache, timeout: float) -> Path:
    """Fetch the races that `search` finds, and store their responses in `cache` as one JSON list."""
    endpoint = f"{location.api_server}/api/v2/race"
    race_ids = _select_race_ids(_search_races(endpoint, search, timeout))
    if not race_ids:
        is_due = search.due and search.due <= clock.get_utc_now().date() <= search.end
        error_type = DownloadError if is_due else NotPublishedError
        raise error_type("the search finds no race")
    if len(race_ids) > _MAX_FETCHED_RACES:
        raise DownloadError(
            f"the search finds {len(race_ids):,} races, over the limit of {_MAX_FETCHED_RACES}"
        )
    responses = [
        request_json(parse_url(f"{endpoint}/{race_id}"), RootModel[dict[str, JsonValue]], {}, timeout).root
        for race_id in race_ids
    ]
    temporary_path = cache.create_temporary_path()
    temporary_path.write_text(json.dumps(responses))
    return cache.store_file(temporary_path, format_file_name(search))


def format_file_name(search: RaceSearch) -> str:
    """Return the name of the file that holds the result of `search`, such as `us-senate-2028-10-01.json`."""
    return f"{search.type.lower().replace(' ', '-')}-{search.start}.json"


def _search_races(endpoint: str, search: RaceSearch, timeout: float) -> list[_RaceSummary]:
    """Return the races of `search`, without primaries."""
    parameters = {
        "type": search.type,
        "country": NATION,
        "startDate": str(search.start),
        "endDate": str(search.end),
        "limit": str(_MAX_SEARCH_RESULTS),
    }
    url = parse_url(f"{endpoint}/search").copy_merge_params(parameters)
    races = request_json(url, _SearchResponse, {}, _SEARCH_TIMEOUT_MULTIPLIER * timeout).races
    # The API ignores unknown parameters, so the dates are checked here too.
    return [
        race
        for race in races
        if search.start <= race.election_date.date() <= search.end and not race.is_primary
    ]


def _select_race_ids(races: list[_RaceSummary]) -> list[int]:
    """Return the sorted ids of `races`, without state races that a national race of that date contains."""
    national_dates = {race.election_date.date() for race in races if race.province == NATION}
    race_ids = {
        race.id
        for race in races
        if race.province == NATION or race.election_date.date() not in national_dates
    }
    return sorted(race_ids)


def _generate_election_sources(office_name: str, year: int) -> Iterator[Source]:
    name = f"civicapi_{office_name}_{year}"
    race_type = OFFICES[office_name].race_type
    # Election day is November 8 at the latest.
    after_election = date(year, 11, 9)
    last_runoff = date(year + 1, 1, 31)
    if race_id := KNOWN_IDS.get((office_name, year)):
        locations_by_name = {
            name: Location(url=f"{CIVICAPI_SERVER}/api/v2/race/{race_id}"),
            f"{name}_runoffs": Location(
                search=RaceSearch(type=race_type, start=after_election, end=last_runoff)
            ),
        }
    else:
        search = RaceSearch(type=race_type, start=date(year, 10, 1), end=last_runoff, due=after_election)
        locations_by_name = {name: Location(search=search)}
    for source_name, location in locations_by_name.items():
        yield Source(
            name=source_name,
            kind="civicapi",
            locations=(location,),
            publisher="civicAPI",
            licence="free with attribution",
            citation="civicAPI (civicapi.org), unofficial election results.",
            precedence=300,
            cycle=year,
            final_after=last_runoff + _SETTLING_PERIOD,
        )
