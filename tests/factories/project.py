"""A user's project directory for tests of the flows, and small synthetic files to load into it."""

from pollhouse.pipeline.request import Request
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace
from tests.loopback import StaticFile


def make_polls_csv(counts_by_cycle, dem=48):
    rows = [
        f"{cycle},governor,NH,Synthetic Pollster {number},{cycle}-10-28,800,{dem},45"
        for cycle, poll_count in counts_by_cycle.items()
        for number in range(poll_count)
    ]
    return "\n".join(["cycle,office,state,pollster,end_date,sample_size,dem,rep", *rows, ""]).encode()


def make_turnout_csv(pct, cycle=2022):
    """Return a file of turnout, which feeds few tables and so is the fastest source to change."""
    return f"cycle,state,vep_turnout_pct\n{cycle},PA,{pct}\n".encode()


def make_results_csv(cycle, state, dem_pct):
    rows = [
        f"{cycle},governor,{state},Democrat A,DEM,{dem_pct}",
        f"{cycle},governor,{state},Republican B,REP,{99 - dem_pct}",
    ]
    return "\n".join(["cycle,office,state,candidate,party,pct", *rows]).encode()


class Project:
    """A directory whose settings have two feeds on a loopback server, and no models."""

    def __init__(self, directory, server):
        self.directory = directory
        self.server = server
        self.workspace = Workspace(directory / "pollhouse.duckdb")
        self.warehouse_path = self.workspace.warehouse_path
        self.serve_turnout(50)
        self.write_settings([self.serve_polls({2020: 30, 2022: 30})])

    def write_settings(self, poll_urls, turnout_urls=None, settings="download_attempts = 1"):
        text = f"use_built_in_sources = false\nmodels = []\ndownload_timeout = 1\n{settings}\n"
        turnout_urls = turnout_urls or [f"{self.server.url}/turnout.csv"]
        for name, kind, urls in (("feed", "polls", poll_urls), ("turnout", "turnout", turnout_urls)):
            locations = ", ".join(f'{{ url = "{url}" }}' for url in urls)
            text += f'[sources.{name}]\nkind = "{kind}"\nlocations = [{locations}]\n'
        self.workspace.settings_path.write_text(text)

    def append_settings(self, text):
        self.workspace.settings_path.write_text(self.workspace.settings_path.read_text() + text)

    def serve_polls(self, counts_by_cycle, dem=48):
        return self.server.set_responses("/polls.csv", StaticFile(make_polls_csv(counts_by_cycle, dem)))

    def serve_turnout(self, pct, cycle=2022):
        return self.server.set_responses("/turnout.csv", StaticFile(make_turnout_csv(pct, cycle)))

    def refresh(self, **parameters):
        from pollhouse.flows.refresh import refresh

        return refresh(Request(warehouse=self.warehouse_path, **parameters))

    def write_file(self, name, content):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def fetch_rows(self, query):
        with Warehouse(self.warehouse_path) as warehouse:
            return list(warehouse.stream_rows(query)[1])

    def fetch_value(self, query):
        return self.fetch_rows(query)[0][0]

    def fetch_column(self, query):
        return [row[0] for row in self.fetch_rows(query)]

    @property
    def turnout_pct(self):
        return self.fetch_value("SELECT vep_turnout_pct FROM core.turnout")

    @property
    def poll_count(self):
        return self.fetch_value("SELECT count(*) FROM core.polls")
