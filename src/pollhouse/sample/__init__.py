"""Small synthetic source files in the publishers' layouts, drawn from known parameters. No figure is real."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
import yaml

from pollhouse.sample import ces_files, poll_files, race_files, state_files
from pollhouse.sample.geography import simulate_states
from pollhouse.sample.polls import simulate_polls
from pollhouse.sample.races import simulate_races
from pollhouse.sample.respondents import simulate_respondents
from pollhouse.sample.truth import SURVEY_CYCLES, TRUTH
from pollhouse.sources.catalog import Location, Source

__all__ = ["DEFAULT_SEED", "TRUTH", "SampleData", "simulate", "write_sources"]

DEFAULT_SEED = 1


@dataclass(frozen=True)
class SampleData:
    """The simulated values, including the latent ones that the source files omit."""

    states: pl.DataFrame
    races: pl.DataFrame
    polls: pl.DataFrame
    respondents: pl.DataFrame


@dataclass(frozen=True)
class _SourceFile:
    name: str
    kind: str
    # A frame is written as CSV, TSV or Feather, a dict as JSON, and a list as YAML.
    content: pl.DataFrame | dict[str, object] | list[dict[str, object]]
    precedence: int = 100
    cycle: int | None = None
    options: dict[str, int | str] = field(default_factory=dict)


def simulate(seed: int = DEFAULT_SEED) -> SampleData:
    """Draw the sample's states, races, polls and respondents from `TRUTH`."""
    state_rng, race_rng, poll_rng, respondent_rng = np.random.default_rng(seed).spawn(4)
    states = simulate_states(state_rng)
    races = simulate_races(states, race_rng)
    return SampleData(
        states=states,
        races=races,
        polls=simulate_polls(races, poll_rng),
        respondents=simulate_respondents(states, respondent_rng),
    )


def write_sources(output_directory: Path, seed: int = DEFAULT_SEED) -> list[Source]:
    """Write the sample's files and return their catalog entries. One `seed` always gives the same bytes."""
    output_directory.mkdir(parents=True, exist_ok=True)
    sources = []
    for source_file in _build_source_files(simulate(seed)):
        path = output_directory.resolve() / f"sample_{source_file.name}"
        _write_source_file(source_file, path)
        sources.append(_build_catalog_entry(source_file, path))
    return sources


def _build_source_files(data: SampleData) -> Iterator[_SourceFile]:
    yield _SourceFile("ces_cumulative.feather", "ces", ces_files.build_cumulative_file(data.respondents))
    for cycle in SURVEY_CYCLES:
        yearly_rows = ces_files.build_yearly_file(data.respondents, cycle)
        yield _SourceFile(f"ces_{cycle}.csv", "ces", yearly_rows, cycle=cycle)
    races = data.races
    polls = data.polls
    yield _SourceFile("races.csv", "race_calendar", race_files.build_race_calendar(races))
    yield _SourceFile("results.csv", "results", race_files.build_results(races))
    yield _SourceFile("civicapi.json", "civicapi", race_files.build_civicapi_response(races), precedence=300)
    yield _SourceFile("raw_polls.csv", "raw_polls", poll_files.build_raw_polls(polls), precedence=10)
    yield _SourceFile("long_polls.csv", "polls", poll_files.build_long_polls(polls), precedence=20)
    yield _SourceFile("times_polls.csv", "polls", poll_files.build_times_polls(polls), precedence=30)
    yield _SourceFile("huffpost.csv", "huffpost", poll_files.build_huffpost_polls(polls), precedence=40)
    yield _SourceFile("bon_polls.csv", "bon_polls", poll_files.build_bon_polls(polls), precedence=50)
    yield _SourceFile("bon_votes.csv", "bon_votes", race_files.build_bon_votes(races))
    yield _SourceFile("shirani_mehr_polls.tsv", "shirani_mehr", poll_files.build_shirani_mehr_polls(polls))
    yield _SourceFile(
        "ratings.csv", "pollster_ratings", poll_files.build_pollster_ratings(), options={"release_year": 2023}
    )
    yield _SourceFile("turnout.csv", "turnout", state_files.build_turnout(data.respondents))
    yield _SourceFile("electors.csv", "electors", state_files.build_electors(data.states))
    yield _SourceFile("legislators.yaml", "legislators", race_files.build_legislators(races, data.states))
    for file_stem, rows in state_files.build_feature_files(data.states).items():
        yield _SourceFile(f"{file_stem}.csv", "state_features", rows)


def _write_source_file(source_file: _SourceFile, path: Path) -> None:
    content = source_file.content
    if isinstance(content, dict):
        path.write_text(json.dumps(content), "utf-8")
    elif isinstance(content, list):
        path.write_text(yaml.safe_dump(content), "utf-8")
    elif path.suffix == ".feather":
        content.write_ipc(path, compression="lz4")
    else:
        # Rounding also removes the last bits of a sum, which can depend on the thread count.
        rounded_rows = content.with_columns(pl.col(pl.Float64).round(4))
        rounded_rows.write_csv(path, separator="\t" if path.suffix == ".tsv" else ",")


def _build_catalog_entry(source_file: _SourceFile, path: Path) -> Source:
    return Source(
        name=path.stem,
        kind=source_file.kind,
        locations=(Location(path=str(path)),),
        publisher="pollhouse (synthetic)",
        licence="MIT",
        citation="Synthetic data from pollhouse's sample. It describes no real election.",
        precedence=source_file.precedence,
        cycle=source_file.cycle,
        options=source_file.options,
        is_synthetic=True,
    )
