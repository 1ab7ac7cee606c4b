import json
from datetime import datetime

import pytest

from pollhouse import clock
from pollhouse.errors import DownloadError, NotPublishedError
from pollhouse.sources.fetching import civicapi
from tests.loopback import make_json_response

SEARCH = {"type": "US Senate", "start": "2028-10-01", "end": "2029-01-31", "due": "2028-11-09"}
SEARCH_PATH = "/api/v2/race/search"


def make_race(race_id, province, day, name="Senate"):
    return {
        "id": race_id,
        "province": province,
        "election_date": f"{day}T05:00:00.000Z",
        "election_name": name,
    }


@pytest.fixture
def location(server):
    """Return a search that finds five races, of which 1 and 3 are to be fetched."""
    races = [
        make_race(1, "US", "2028-11-07"),
        make_race(2, "GA", "2028-11-07"),
        make_race(3, "GA", "2028-12-05"),
        make_race(4, "TX", "2028-10-10", "Republican Primary"),
        make_race(5, "US", "2026-11-03"),
    ]
    server.set_responses(SEARCH_PATH, make_json_response({"count": 5, "races": races}))
    for race_id in (1, 3):
        server.set_responses(f"/api/v2/race/{race_id}", make_json_response({"round": race_id}))
    return {"server": server.url, "search": SEARCH}


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (datetime(2027, 8, 31), {"senate_2026", "house_2026", "governor_2026"}),
        (datetime(2027, 9, 1), {"governor_2027"}),
        (datetime(2029, 1, 2), {"president_2028", "senate_2028", "house_2028", "governor_2028"}),
    ],
)
def test_list_sources_adds_each_election_in_september(monkeypatch, today, expected):
    monkeypatch.setattr(clock, "get_utc_now", lambda: today)
    sources = [source for source in civicapi.list_sources() if "runoffs" not in source.name]
    latest_cycle = max(source.cycle for source in sources)
    latest_names = {
        source.name.removeprefix("civicapi_") for source in sources if source.cycle == latest_cycle
    }
    assert latest_names == expected


def test_search_fetches_national_race_and_races_of_other_dates(fetch_file, location):
    assert json.loads(fetch_file(location).path.read_text()) == [{"round": 1}, {"round": 3}]


def test_search_sends_type_dates_and_limit(fetch_file, server, location):
    fetch_file(location)
    assert server.requests[0].query == {
        "type": "US Senate",
        "country": "US",
        "startDate": "2028-10-01",
        "endDate": "2029-01-31",
        "limit": "5000",
    }


@pytest.mark.parametrize(("day", "error_type"), [(1, NotPublishedError), (20, DownloadError)])
def test_empty_search_is_a_failure_only_once_due(
    capture_fetch_error, server, location, monkeypatch, day, error_type
):
    monkeypatch.setattr(clock, "get_utc_now", lambda: datetime(2028, 11, day))
    server.set_responses(SEARCH_PATH, make_json_response({"count": 0, "races": []}))
    assert type(capture_fetch_error(location)) is error_type
