"""A whole election against loopback feeds, with no manual input. Every figure is synthetic."""

import hashlib
from datetime import datetime

import pytest

from pollhouse import Warehouse, clock
from pollhouse.models.fits import FitSettings
from pollhouse.models.poll_bias import MODEL
from pollhouse.pipeline import selection
from pollhouse.sources.catalog import Location, load_built_in_sources
from pollhouse.sources.fetching import civicapi
from tests.factories.civicapi_responses import build_national_response, build_nominees
from tests.loopback import StaticFile, make_json_response

POLL_TEMPLATE = (
    "{0},q{0},Synthetic Pollster {0},{1},10/2{0}/26,10/2{0}/26,800,lv,2026,U.S. Senate,2026-11-03,general"
)
POLLS = [
    "poll_id,question_id,pollster,state,start_date,end_date,sample_size,population,cycle,office_type,"
    "election_date,stage,candidate_name,candidate_id,party,pct",
    *(
        f"p{POLL_TEMPLATE.format(number, state)},{answer}"
        for number, state in enumerate(["GA", "GA", "GA", "US", "Atlantis"])
        for answer in ("Democrat Alpha,a,DEM,50", "Republican Beta,b,REP,45")
    ),
]
TURNOUT = "YEAR,STATE,TOTAL_BALLOTS_COUNTED,VEP,VEP_TURNOUT_RATE\n2022,Georgia,4000000,8000000,50%\n"
MIT_HEADER = (
    "year,state_po,office,district,stage,special,candidate,party_detailed,writein,candidatevotes,totalvotes"
)


def make_mit_rows(year, dem, rep):
    return [
        f"{year},GA,US SENATE,statewide,GEN,FALSE,{name},{party},FALSE,{votes},{dem + rep}"
        for name, party, votes in (
            ("DEMOCRAT ALPHA", "DEMOCRAT", dem),
            ("REPUBLICAN BETA", "REPUBLICAN", rep),
        )
    ]


@pytest.fixture
def publisher_server(empty_project, monkeypatch):
    """Serve the real catalog's entries from loopback addresses, without their known totals."""
    server = empty_project.server
    catalog = {source.name: source for source in load_built_in_sources()}
    locations = {
        "nyt_senate_polls": Location(
            url=server.set_responses("/senate.csv", StaticFile("\n".join(POLLS).encode()))
        ),
        "turnout_1980_2022": Location(url=server.set_responses("/lab.csv", StaticFile(TURNOUT.encode()))),
        "mit_senate_results": catalog["mit_senate_results"]
        .locations[0]
        .model_copy(update={"server": server.url}),
    }
    sources = [
        catalog[name].model_copy(
            update={"name": f"{name}_mock", "locations": (location,), "is_synthetic": True}
        )
        for name, location in locations.items()
    ]
    monkeypatch.setattr(selection, "load_built_in_sources", lambda: [*sources, catalog["schedule"]])
    monkeypatch.setattr("pollhouse.sources.catalog.CIVICAPI_SERVER", server.url)
    monkeypatch.setattr(civicapi, "KNOWN_IDS", {})
    monkeypatch.setattr(civicapi, "OFFICES", {"senate": civicapi.OFFICES["senate"]})
    empty_project.workspace.settings_path.write_text("models = []")
    return server


def test_race_progresses_from_campaign_to_certified_count(empty_project, publisher_server, monkeypatch):
    def serve_certified_results(name, *rows):
        content = "\n".join([MIT_HEADER, *rows]).encode()
        data_file = {
            "id": 9,
            "filename": name,
            "checksum": {"type": "MD5", "value": hashlib.md5(content).hexdigest()},
        }
        versions = "/api/datasets/:persistentId/versions"
        publisher_server.set_responses(
            f"{versions}/:latest-published", make_json_response({"data": {"versionNumber": 1}})
        )
        publisher_server.set_responses(
            f"{versions}/1.0/files", make_json_response({"data": [{"dataFile": data_file}]})
        )
        publisher_server.set_responses("/api/access/datafile/9", StaticFile(content))

    def serve_count(dem, rep):
        race = {"id": 555, "province": "US", "election_date": "2026-11-03T05:00:00.000Z"}
        publisher_server.set_responses("/api/v2/race/search", make_json_response({"races": [race]}))
        publisher_server.set_responses(
            "/api/v2/race/555",
            make_json_response(build_national_response("US Senate", ga=build_nominees(dem, rep))),
        )

    def refresh_on(*day):
        """Return is_decided, is_provisional, the polls' error, and whether a model trains on the race."""
        monkeypatch.setattr(clock, "get_utc_now", lambda: datetime(*day))
        empty_project.refresh()
        (race,) = empty_project.fetch_rows("""
            SELECT is_decided, races.is_provisional, error FROM core.races AS races
            LEFT JOIN marts.race_errors USING (race_id) WHERE race_id = '2026-senate-GA'
        """)
        with Warehouse(empty_project.warehouse_path) as warehouse:
            fits = {fit.name: fit for fit in MODEL.plan_fits(warehouse.read, FitSettings())}
        return (*race, bool(fits["senate"].arguments["polls"].height))

    previous_rows = make_mit_rows(2022, 2_000_000, 1_900_000)
    serve_certified_results("1976-2024-senate-state.tab", *previous_rows)
    publisher_server.set_responses("/api/v2/race/search", make_json_response({"races": []}))
    assert refresh_on(2026, 10, 30) == (False, False, None, False)
    assert empty_project.poll_count == 3
    assert empty_project.fetch_value("SELECT count(*) FROM meta.rejected_rows WHERE source LIKE 'nyt%'") == 4

    # Called on the night, with under half of the votes in.
    serve_count(1_000_000, 600_000)
    assert refresh_on(2026, 11, 4) == (False, False, None, False)

    serve_count(2_040_000, 1_960_000)
    assert refresh_on(2026, 11, 12) == (True, True, 3, False)
    assert refresh_on(2026, 12, 7) == (True, True, 3, True)

    serve_certified_results(
        "1976-2026-senate-state.tab", *previous_rows, *make_mit_rows(2026, 2_060_000, 1_940_000)
    )
    assert refresh_on(2027, 12, 1) == (True, False, 2, True)
    assert not list(empty_project.workspace.inbox_directory.glob("*/*"))
