"""The whole refresh in a new directory, as data arrives, beside an earlier release given the same files."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import POLLHOUSE, Comparison, Cost, measure_command
from pollhouse.warehouse.published import Warehouse

SCALE_FACTOR = 10


def run_benchmarks(
    warehouse: Path, mirror: Path, respondents: Path, release: Path | None
) -> Iterator[Comparison]:
    """Time five refreshes, beside `release`, the `pollhouse` program of an earlier release."""
    with tempfile.TemporaryDirectory() as name, Warehouse(warehouse) as published:
        directory = Path(name)
        _generate_new_polls(published).write_csv(directory / "polls.csv")
        _generate_late_polls(published).write_csv(directory / "late.csv")
        _generate_results(published).write_csv(directory / "results.csv")
        election = [f"--add=polls={directory / 'late.csv'}", f"--add=results={directory / 'results.csv'}"]
        mirror_option = f"--mirror={mirror}"
        steps = [
            ("`refresh --sample`", "2x", "sample", ["--sample"]),
            (
                "Cold real refresh",
                "2x, under 3,000 MB",
                "real",
                [mirror_option, f"--add=respondents={respondents}"],
            ),
            ("Refresh with nothing new", "", "real", [mirror_option]),
            (
                "Ten new polls",
                "about 20 s",
                "real",
                [mirror_option, f"--add=polls={directory / 'polls.csv'}"],
            ),
            ("A new election", "under 60 s", "real", [mirror_option, *election]),
        ]
        for work, target, kind, options in steps:
            cost = _measure_refresh(POLLHOUSE, directory / "current" / kind, options)
            row = Comparison(work, "s", cost.wall_seconds, target, peak_mb=cost.peak_mb)
            if release:
                release_name = measure_command([release, "--version"]).result.strip()
                release_cost = _measure_refresh([release], directory / "release" / kind, options)
                row = replace(
                    row,
                    peer_name=release_name,
                    peer_value=release_cost.wall_seconds,
                    peer_peak_mb=release_cost.peak_mb,
                )
            yield row


def run_scale_benchmark(warehouse: Path, mirror: Path, respondents: Path) -> Iterator[Comparison]:
    """Time a cold refresh of ten times the polls and respondents, beside one of the real data."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        mirror_option = f"--mirror={mirror}"
        with Warehouse(warehouse) as published:
            _generate_respondents(published).write_parquet(directory / "respondents.parquet")
            generate_polls(published).write_csv(directory / "polls.csv")
        added = [
            f"--add=respondents={directory / 'respondents.parquet'}",
            f"--add=polls={directory / 'polls.csv'}",
        ]
        real = _measure_refresh(
            POLLHOUSE, directory / "real", [mirror_option, f"--add=respondents={respondents}"]
        )
        large = _measure_refresh(POLLHOUSE, directory / "large", [mirror_option, *added])
    yield Comparison(
        "Ten times the respondents and polls",
        "x a cold refresh",
        large.wall_seconds / real.wall_seconds,
        "10 or less, under 6,000 MB",
        peak_mb=large.peak_mb,
    )


def _measure_refresh(program: Sequence[str | Path], directory: Path, options: Sequence[str]) -> Cost:
    directory.mkdir(parents=True, exist_ok=True)
    return measure_command([*program, "refresh", f"--warehouse={directory / 'pollhouse.duckdb'}", *options])


def _query_undecided_races(published: Warehouse) -> pl.DataFrame:
    """Return the polled statewide races of the newest polled cycle, with their mean shares."""
    return published.query("""
        SELECT cycle, office, state, is_special AS special, election_date,
            races.dem_candidate, races.rep_candidate,
            max(mid_date) AS end_date, round(avg(polls.dem_pct)) AS dem, round(avg(polls.rep_pct)) AS rep
        FROM core.polls AS polls JOIN core.races AS races USING (race_id)
        WHERE is_statewide AND NOT is_decided AND polls.margin IS NOT NULL
            AND cycle = (SELECT max(cycle) FROM core.polls JOIN core.races USING (race_id))
        GROUP BY ALL ORDER BY ALL
    """)


def _generate_new_polls(published: Warehouse) -> pl.DataFrame:
    return (
        _query_undecided_races(published)
        .head(10)
        .with_columns(pollster=pl.lit("Synthetic Pollster"), sample_size=800)
    )


def _generate_late_polls(published: Warehouse) -> pl.DataFrame:
    """Return five synthetic polls of each race's last week, which the bias models need."""
    return pl.concat(
        _query_undecided_races(published).with_columns(
            pollster=pl.lit(f"Synthetic Pollster {pollster_name}"),
            sample_size=600 + 100 * days,
            end_date=pl.col("election_date") - pl.duration(days=days),
            dem=pl.col("dem") + days - 3,
        )
        for days, pollster_name in enumerate(("Alder", "Birch", "Cedar", "Elm", "Fir"), 1)
    )


def _generate_results(published: Warehouse) -> pl.DataFrame:
    """Return synthetic results, in which the undecided split evenly."""
    races = _query_undecided_races(published)
    half_undecided_pct = (100 - pl.col("dem") - pl.col("rep")) / 2
    return pl.concat(
        races.select(
            "cycle",
            "office",
            "state",
            "special",
            candidate=f"{party}_candidate",
            party=pl.lit(party.upper()),
            pct=pl.col(party) + half_undecided_pct,
        )
        for party in ("dem", "rep")
    )


def _generate_respondents(published: Warehouse) -> pl.DataFrame:
    """Return synthetic copies. Ages and incomes are perturbed, so that the forests see new combinations."""
    rows = pl.concat([published.read("core.respondents").drop("source", "age_band")] * SCALE_FACTOR)
    random = np.random.default_rng(1)
    return rows.with_columns(
        respondent_id=pl.int_range(pl.len()).cast(pl.String),
        age=(pl.col("age") + pl.Series(random.integers(-3, 4, rows.height))).clip(18, 100),
        income=pl.when(pl.Series(random.random(rows.height) < 0.2))
        .then(pl.col("income").shuffle(1))
        .otherwise("income"),
    )


def generate_polls(published: Warehouse) -> pl.DataFrame:
    """Return synthetic polls, each a real one under another pollster's name and with added noise."""
    polls = published.query("""
        SELECT cycle, office, state, district, stage, is_special AS special, election_date, pollster,
            mid_date AS end_date, sample_size, population, polls.dem_pct AS dem, polls.rep_pct AS rep
        FROM core.polls AS polls JOIN core.races USING (race_id)
        WHERE polls.margin IS NOT NULL AND polls.dem_pct + polls.rep_pct BETWEEN 60 AND 100
            AND least(polls.dem_pct, polls.rep_pct) > 5
    """).unique(["cycle", "office", "state", "district", "pollster", "end_date"], maintain_order=True)
    rows = pl.concat(
        polls.with_columns(pollster=pl.format("Synthetic {} {}", pl.lit(copy), "pollster"))
        for copy in range(1, SCALE_FACTOR)
    )
    swing = pl.Series(np.random.default_rng(1).normal(0, 1.5, rows.height).clip(-5, 5).round(1))
    return rows.with_columns(dem=pl.col("dem") + swing, rep=pl.col("rep") - swing)
