"""The sample's files are deterministic, and the readers recover the simulated data from them."""

import os
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pollhouse import Warehouse
from pollhouse.sample import write_sources
from pollhouse.sample.polls import FIRST_LONG_LAYOUT_CYCLE
from pollhouse.sources.catalog import load_built_in_sources
from tests.factories.election_tables import ElectionTables, get_source_path

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sample_sources(tmp_path_factory):
    return write_sources(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module", params=[2, 3])
def reseeded_sources(request, tmp_path_factory):
    return write_sources(tmp_path_factory.mktemp("reseeded"), seed=request.param)


@pytest.fixture(scope="module")
def builder(sample_sources):
    """Return a builder that has loaded the sample's files with the production readers."""
    with ElectionTables(sample_sources).builder as builder:
        yield builder


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def read_source_files(sources):
    return read_files(get_source_path(sources[0]).parent)


def assert_rows_match(actual, expected):
    actual = actual.select(expected.columns)
    assert_frame_equal(actual, expected, check_dtypes=False, check_row_order=False, abs_tol=1e-3)


def test_write_sources_is_deterministic_across_processes_and_thread_counts(sample_sources, tmp_path):
    script = (
        "import pathlib, sys, pollhouse.sample; pollhouse.sample.write_sources(pathlib.Path(sys.argv[1]))"
    )
    environment = os.environ | {"POLARS_MAX_THREADS": "3"}
    subprocess.run([sys.executable, "-c", script, tmp_path], env=environment, check=True)
    assert read_files(tmp_path) == read_source_files(sample_sources)


def test_write_sources_with_another_seed_changes_every_random_file(sample_sources, reseeded_sources):
    default_files = read_source_files(sample_sources)
    reseeded_files = read_source_files(reseeded_sources)
    unchanged_names = {name for name, content in reseeded_files.items() if content == default_files[name]}
    assert unchanged_names == {"sample_races.csv", "sample_ratings.csv", "sample_civicapi.json"}


def test_write_sources_with_another_seed_writes_readable_files(reseeded_sources):
    for source_name, parse_result in ElectionTables(reseeded_sources).parse_results.items():
        assert all(rows.height for rows in parse_result.tables.values()), source_name


def test_write_sources_covers_every_remote_source_kind(sample_sources):
    remote_kinds = {source.kind for source in load_built_in_sources() if source.is_remote}
    assert {source.kind for source in sample_sources} >= remote_kinds


def test_write_sources_marks_every_source_synthetic(sample_sources):
    assert all(source.is_synthetic and source.name.startswith("sample_") for source in sample_sources)


def test_readers_reject_only_subgroup_rows(sample_warehouse):
    with Warehouse(sample_warehouse) as warehouse:
        rejections = warehouse.query(
            "SELECT DISTINCT source, reason FROM meta.rejected_rows WHERE step = 'reader'"
        )
    assert rejections.rows() == [("sample_huffpost", "subgroup of the sample")]


def test_core_respondents_match_simulated_respondents(builder, sample_data):
    expected = sample_data.respondents.drop("fips", "lean", "socioeconomic_status", "turnout_probability")
    expected = expected.with_columns(
        pl.col("respondent_id").cast(pl.String),
        pl.col("registered", "voted_last").replace_strict({True: "yes", False: "no"}),
    )
    assert_rows_match(builder.read_table("core.respondents"), expected)


def test_core_races_match_simulated_races(builder, sample_data):
    """The margins include New York's fusion lines, and the upcoming cycle has none."""
    margin = pl.when("is_decided", dem_party="DEM").then("margin")
    expected = sample_data.races.select("race_id", "election_date", "is_decided", margin=margin)
    assert_rows_match(builder.read_table("core.races"), expected)


def test_core_races_include_georgia_runoff(builder):
    races = builder.read_table("core.races").filter(cycle=2020, office="senate", state="GA")
    has_majority = pl.max_horizontal("dem_pct", "rep_pct") > 50
    assert races.select("stage", has_majority).rows() == [("general", False), ("runoff", True)]


def test_core_races_include_vermont_independent(builder):
    races = builder.read_table("core.races").filter(office="senate", state="VT")
    assert races["matchup"].to_list() == ["ind_rep"] * 4


def test_core_polls_have_preferred_question_of_each_poll(builder, sample_data):
    preferred_questions = sample_data.polls.filter(
        pl.col("population") == pl.col("population").min().over("poll_id")
    )
    assert preferred_questions.height < sample_data.polls.height
    is_late = (pl.col("election_date") - pl.col("mid_date")).dt.total_days() <= 21
    is_archived = is_late | (pl.col("cycle") >= FIRST_LONG_LAYOUT_CYCLE)
    polls = builder.query(
        "SELECT polls.*, cycle, election_date FROM core.polls JOIN core.races USING (race_id)"
    )
    expected = preferred_questions.filter(is_archived).select(
        "race_id", "pollster", "mid_date", "sample_size", "rep_pct"
    )
    assert_rows_match(polls.filter(is_archived), expected)


def test_core_states_have_every_feature(builder):
    assert builder.read_table("core.states").drop_nulls().height == 51


def test_core_electors_sum_to_538_in_every_cycle(builder):
    assert builder.query("SELECT DISTINCT sum(electors)::INT FROM core.electors GROUP BY cycle").item() == 538
