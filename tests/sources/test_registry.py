"""Discovery of readers, and the choice of a file's layout."""

import sys
from pathlib import Path

import pytest

from pollhouse.errors import InputError, UsageError
from pollhouse.sample import write_sources
from pollhouse.sources import readers, registry
from pollhouse.sources.catalog import load_built_in_sources
from pollhouse.sources.reader_spec import DefaultLayout
from pollhouse.sources.reading import parse_file
from tests.factories.election_tables import CsvWriter

NEW_READER_CODE = """
import polars as pl

from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.reader_spec import PublishedLayout, ReaderOptions, ReaderSpec
from pollhouse.sources.source_file import ColumnSet

class AcmeOptions(ReaderOptions):
    wave: int = 1

def read_acme(context):
    file = context.load_table(ColumnSet(("acme_share",)))
    return ParseResult({"raw.poll_answers": file.rows.with_columns(wave=pl.lit(context.options.wave))})

READERS = (ReaderSpec("polls", read_acme, AcmeOptions, PublishedLayout("acme", "Acme's", ("acme_share",))),)
"""
TYPED_RESULTS = "cycle,office,state,candidate,party,votes\n2022,senate,KY,Alpha,DEM,4"


@pytest.fixture
def write_csv(tmp_path):
    return CsvWriter(tmp_path)


@pytest.fixture
def new_reader_module(tmp_path, monkeypatch):
    """Add a module to the `readers` package for one test, and yield its name."""
    (tmp_path / "acme.py").write_text(NEW_READER_CODE)
    monkeypatch.setattr(readers, "__path__", [*readers.__path__, str(tmp_path)])
    registry._discover_readers.cache_clear()
    yield "pollhouse.sources.readers.acme"
    sys.modules.pop("pollhouse.sources.readers.acme", None)
    registry._discover_readers.cache_clear()


@pytest.fixture(scope="module")
def sample_paths_by_kind(tmp_path_factory):
    sources = write_sources(tmp_path_factory.mktemp("sample"))
    return {source.kind: Path(source.locations[0].path) for source in sources}


def test_get_option_names_covers_every_built_in_source():
    for source in load_built_in_sources():
        assert source.options.keys() <= registry.get_option_names(source.kind), source.name


def test_get_option_names_combines_the_layouts_of_a_kind():
    expected_names = {"layout", "separator", "encoding", "date_order", "first_cycle"}
    assert registry.get_option_names("results") == expected_names


def test_get_readers_has_one_default_and_unique_layout_names_per_kind():
    for kind in {source.kind for source in load_built_in_sources()}:
        layouts = [reader.layout for reader in registry.get_readers(kind)]
        if len(layouts) > 1:
            assert len({layout.name for layout in layouts}) == len(layouts), kind
            assert sum(isinstance(layout, DefaultLayout) for layout in layouts) == 1, kind


def test_get_reader_modules_lists_only_the_layouts_of_the_kind():
    layout_modules = ("bon_polls", "huffpost", "polls", "raw_polls", "shirani_mehr")
    expected_modules = {f"pollhouse.sources.readers.{name}" for name in layout_modules}
    assert set(registry.get_reader_modules("polls")) == {"pollhouse.sources.reading", *expected_modules}


def test_get_reader_modules_raises_for_unknown_kind():
    with pytest.raises(UsageError, match=r"kind='ballots'.*polls"):
        registry.get_reader_modules("ballots")


def test_new_reader_module_is_detected_by_its_signature(new_reader_module, write_csv):
    result = parse_file("polls", write_csv("Acme Share\n48"), {"wave": 3})
    assert result.tables["raw.poll_answers"].select("acme_share", "wave").rows() == [("48", 3)]


def test_new_reader_module_adds_its_code_and_options_to_its_kind(new_reader_module):
    assert new_reader_module in registry.get_reader_modules("polls")
    assert "wave" in registry.get_option_names("polls")


@pytest.mark.parametrize("kind", ["raw_polls", "huffpost", "bon_polls", "shirani_mehr"])
def test_polls_kind_reads_published_layout_like_its_own_kind(sample_paths_by_kind, kind):
    expected_tables = parse_file(kind, sample_paths_by_kind[kind]).tables
    tables = parse_file("polls", sample_paths_by_kind[kind]).tables
    assert tables.keys() == expected_tables.keys()
    for table_name, rows in tables.items():
        assert rows.equals(expected_tables[table_name]), table_name


@pytest.mark.parametrize(
    ("text", "expected_layout"),
    [
        (TYPED_RESULTS, "typed"),
        ("cycle,office,state,candidate,party,votes,state_po\n2022,senate,KY,Alpha,DEM,4,KY", "typed"),
        ("cycle,Ballot Party\n2022,DEM", "fte"),
        ("year,state_po,totalvotes\n2022,KY,9", "mit"),
        ("YEAR,STATE_PO,TOTALVOTES\n2022,KY,9", "mit"),
        ("cycle,incumbent_party,winning_party\n2022,REP,REP", "calendar"),
        ("year,Dem_vote,Rep_vote\n2004,48,50", "bon"),
        ('[ { "election_name": "Senate" } ]', "civicapi"),
    ],
)
def test_select_reader_detects_layout_of_results(write_csv, text, expected_layout):
    assert registry.select_reader("results", write_csv(text), {}).reader.layout.name == expected_layout


@pytest.mark.parametrize(
    ("options", "expected_encoding"), [({}, "utf-8"), ({"encoding": "cp1252"}, "cp1252")]
)
def test_select_reader_defaults_to_encoding_of_signature(write_csv, options, expected_encoding):
    selection = registry.select_reader("results", write_csv("year,state_po,totalvotes\n2022,KY,9"), options)
    assert selection.options.encoding == expected_encoding


def test_select_reader_prefers_declared_layout(write_csv):
    assert (
        registry.select_reader("results", write_csv(TYPED_RESULTS), {"layout": "fte"}).reader.layout.name
        == "fte"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "acme"}, "layout='acme'.*fte, mit"),
        ({"date_order": "year_first"}, "date_order='year_first'"),
    ],
)
def test_select_reader_raises_for_invalid_option_value(write_csv, options, message):
    with pytest.raises(InputError, match=message):
        registry.select_reader("results", write_csv(TYPED_RESULTS), options)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("polls", "who,when,lead\nFirm A,May,3", "a row per answer.*HuffPost.*raw-polls.csv"),
        (
            "polls",
            "pollster,end_date,harris\nFirm A,2024-05-01,48",
            "a row per answer.*HuffPost.*raw-polls.csv",
        ),
        ("results", "year,state,dem,rep\n2026,TX,48,50", "no column.*Results need a row per candidate.*MIT"),
        ("turnout", "year,state,turnout\n2022,OH,48", "Turnout needs the columns.*UF Election Lab"),
    ],
)
def test_select_reader_lists_supported_layouts_for_unknown_one(write_csv, kind, text, message):
    with pytest.raises(InputError, match=f"file_1.csv.*{message}"):
        registry.select_reader(kind, write_csv(text), {})
