import json
from datetime import datetime

import polars as pl
import pytest

from pollhouse.domain import states
from pollhouse.sources.catalog import Source, load_built_in_sources
from pollhouse.sources.reading import read_source
from pollhouse.warehouse.builder import TableBuilder
from tests.factories.election_tables import (
    CsvWriter,
    ElectionTables,
    build_locations,
    get_source_path,
    load_real_elections,
)

# Every state cast 1,000 ballots in the last midterm and 1,400 in the last presidential election.
TURNOUT_CSV = "year,state,vep,vep_turnout_rate\n" + "".join(
    f"2022,{state},2000,50\n2024,{state},2000,70\n" for state in states.CODES
)


@pytest.fixture(scope="session")
def real_elections(shared):
    return load_real_elections(shared)


@pytest.fixture(scope="session")
def write_csv(tmp_path_factory):
    """Return a function that writes a text to a new CSV file and returns its path."""
    return CsvWriter(tmp_path_factory.mktemp("sources"))


@pytest.fixture(scope="session")
def create_built_in_source(write_csv):
    """Return a function that creates a built-in source from the text of its file."""

    def create_source(kind, text, precedence=100, **options):
        locations = build_locations(write_csv(text))
        name = f"{kind}_{precedence}"
        return Source(name=name, kind=kind, precedence=precedence, locations=locations, options=options)

    return create_source


@pytest.fixture(scope="session")
def build_elections(write_csv):
    """Return a function that builds `ElectionTables` from built-in sources and added files.

    Each added file is a keyword argument `<kind>=text` or `<kind>_<number>=text`, which names its source.
    """

    def build_tables(*built_in_sources, **added_texts):
        sources = list(built_in_sources)
        for name, text in added_texts.items():
            kind = name.rstrip("_0123456789")
            locations = build_locations(write_csv(text))
            sources.append(Source(name=name, kind=kind, is_added=True, locations=locations))
        return ElectionTables(sources)

    return build_tables


@pytest.fixture(scope="session")
def build_results(write_csv):
    """Return a function that loads sources of results, fetched on `today`, into a new `TableBuilder`.

    Each keyword argument is a source, in order of precedence: CSV text, or a civicAPI response. A name that
    starts with `added` makes it an added source.
    """

    def build_tables(today="2027-01-02", built_in_names=("schedule",), **contents):
        source_paths = [
            (source, get_source_path(source))
            for source in load_built_in_sources()
            if source.name in built_in_names
        ]
        source_paths.append((Source(name="turnout", kind="turnout", precedence=0), write_csv(TURNOUT_CSV)))
        for precedence, (name, content) in enumerate(contents.items(), 1):
            is_csv = isinstance(content, str)
            kind = "results" if is_csv else "civicapi"
            source = Source(name=name, kind=kind, precedence=precedence, is_added=name.startswith("added"))
            source_paths.append((source, write_csv(content if is_csv else json.dumps(content))))

        builder = TableBuilder()
        source_records = []
        for source, path in source_paths:
            tables = read_source(source, path).tables
            builder.load_source(source.name, tables)
            if "raw.results" in tables and not source.is_added:
                partitions = (
                    tables["raw.results"]
                    .select("cycle")
                    .unique()
                    .with_columns(table_name=pl.lit("raw.results"), fetched_at=datetime.fromisoformat(today))
                )
                builder.load_source(source.name, {"meta.partitions": partitions})
            source_records.append(
                {
                    "source": source.name,
                    "kind": source.kind,
                    "is_added": source.is_added,
                    "precedence": source.precedence,
                    "loaded_at": datetime.fromisoformat(today),
                    "checked_at": datetime.fromisoformat(today),
                    "location": str(path),
                }
            )
        builder.append_records("meta.sources", source_records)
        return builder

    return build_tables
