"""Building the poll and result tables from source files, with the production readers and queries."""

import textwrap
from datetime import datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

from pollhouse.sources.catalog import Location, Source, load_built_in_sources
from pollhouse.sources.fetching import mirror
from pollhouse.sources.reading import parse_file
from pollhouse.warehouse.builder import TableBuilder

ELECTION_SOURCE_KINDS = {
    "polls",
    "results",
    "raw_polls",
    "huffpost",
    "bon_polls",
    "bon_votes",
    "shirani_mehr",
    "race_calendar",
    "turnout",
    "corrections",
    "schedule",
    "pollster_ratings",
}
_FIRST_LOAD_TIME = datetime(2027, 1, 1)


class CsvWriter:
    """Writes each text that it is called with to a new file in `directory`, and returns the path."""

    def __init__(self, directory):
        self._directory = directory
        self._file_numbers = count(1)

    def __call__(self, text):
        path = self._directory / f"file_{next(self._file_numbers)}.csv"
        path.write_text(textwrap.dedent(text).strip() + "\n", encoding="utf-8")
        return path


class ElectionTables:
    """The tables derived from `sources`, which count as loaded in the order given.

    `parse_results` has the readers' results, by source name, for any sources that were already read.
    """

    def __init__(self, sources, parse_results=None):
        self.sources = {source.name: source for source in sources}
        self.parse_results = dict(parse_results or {})
        self.builder = TableBuilder()
        source_records = []
        for index, source in enumerate(sources):
            if source.name not in self.parse_results:
                self.parse_results[source.name] = parse_source(source)
            self.builder.load_source(source.name, self.parse_results[source.name].tables)
            source_records.append(
                {
                    "source": source.name,
                    "loaded_at": _FIRST_LOAD_TIME + timedelta(days=index),
                    "is_added": source.is_added,
                    "precedence": source.precedence,
                }
            )
        self.builder.append_records("meta.sources", source_records)

    def copy_with_added_polls(self, *paths):
        """Return new tables from the same sources, and the poll files at `paths` as added sources."""
        added_sources = [
            Source(name=f"added_{index}", kind="polls", is_added=True, locations=build_locations(path))
            for index, path in enumerate(paths)
        ]
        return ElectionTables([*self.sources.values(), *added_sources], self.parse_results)

    def get_path(self, source_name):
        return get_source_path(self.sources[source_name])

    def read_table(self, table_name):
        return self.builder.read_table(table_name)

    def fetch_rows(self, query, *parameters):
        return self.builder.query(query, parameters).rows()

    def fetch_column(self, query, *parameters):
        return self.builder.query(query, parameters).to_series().to_list()

    def fetch_value(self, query, *parameters):
        return self.builder.query(query, parameters).item()

    def fetch_race(self, race_id):
        return self.builder.query("FROM core.races WHERE race_id = ?", [race_id]).row(named=True)

    def fetch_polls(self, race_id, poll_id_pattern="%"):
        query = "FROM core.polls WHERE race_id = ? AND poll_id LIKE ? ORDER BY mid_date, pollster"
        return self.builder.query(query, [race_id, poll_id_pattern]).to_dicts()

    def run_rejecting_queries(self):
        """Run every query that can reject a poll or a result, so that meta.rejected_rows is complete."""
        self.builder.read_table("core.polls")

    def read_rejected_rows(self):
        self.run_rejecting_queries()
        return self.builder.read_table("meta.rejected_rows")

    def count_rejection_reasons(self):
        return dict(self.read_rejected_rows()["reason"].value_counts().rows())


def get_source_path(source):
    return Path(source.locations[0].path)


def parse_source(source):
    return parse_file(source.kind, get_source_path(source), source.options)


def build_locations(path):
    return (Location(path=str(path)),)


def get_mirror_path(source, shared_directory):
    """Return the path of the pinned copy of a built-in source."""
    location = source.locations[-1]
    if location.path:
        return Path(location.path)
    return mirror.get_mirror_path(shared_directory / "mirror", location)


@cache
def load_real_elections(shared_directory):
    """Return the tables of every mirrored poll and result source. Callers must not append rows."""
    sources = []
    for source in load_built_in_sources():
        if source.kind not in ELECTION_SOURCE_KINDS:
            continue
        path = get_mirror_path(source, shared_directory)
        if path.is_file():
            sources.append(source.model_copy(update={"locations": build_locations(path)}))
    elections = ElectionTables(sources)
    elections.run_rejecting_queries()
    return elections
