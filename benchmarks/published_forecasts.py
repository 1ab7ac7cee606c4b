"""The Brier scores of pollhouse's election-eve forecasts and of published ones, on the same races.

    python -m benchmarks.published_forecasts FORECASTS.csv... [--warehouse WAREHOUSE]

Each file has the columns publisher, office, cycle, state, special, p_republican and republican_won.
"""

from pathlib import Path

import polars as pl
import typer

from pollhouse.cli.options import Format
from pollhouse.cli.output import print_frame, print_message
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE

_STATEWIDE_FORECASTS_QUERY = """
    SELECT
        race_id, races.office, races.cycle::BIGINT AS cycle, races.state, p_rep,
        is_special, count(*) OVER (PARTITION BY races.office, races.cycle, races.state) AS contests_in_state
    FROM marts.race_forecasts JOIN core.races AS races USING (race_id)
    WHERE is_statewide_general_stage
"""


def pair_forecasts(forecast_paths: list[Path], warehouse_path: Path) -> pl.DataFrame:
    """Return each published forecast with two squared errors, `published` and `pollhouse`.

    `pollhouse` is null if the warehouse lacks the race.
    """
    with Warehouse(warehouse_path) as warehouse:
        pollhouse_forecasts = warehouse.query(_STATEWIDE_FORECASTS_QUERY)
    published_forecasts = pl.concat(map(pl.read_csv, forecast_paths), how="diagonal_relaxed").with_row_index()
    # Publishers differ on which races are special, so the flag only distinguishes two races in one state.
    is_same_race = (pl.col("contests_in_state") == 1) | (pl.col("special") == pl.col("is_special"))
    matches = published_forecasts.join(pollhouse_forecasts, on=["office", "cycle", "state"]).filter(
        is_same_race
    )
    pairs = published_forecasts.join(matches.select("index", "race_id", "p_rep"), on="index", how="left")
    outcome = pl.col("republican_won")
    return pairs.with_columns(
        pollhouse=(pl.col("p_rep") - outcome) ** 2, published=(pl.col("p_republican") - outcome) ** 2
    )


def compute_brier_scores(pairs: pl.DataFrame, *group_columns: str) -> pl.DataFrame:
    """Return both Brier scores and their difference, by publisher and `group_columns`.

    The standard error treats races as independent, so it is too small.
    """
    difference = pl.col("pollhouse") - pl.col("published")
    return (
        pairs.drop_nulls("pollhouse")
        .group_by("publisher", *group_columns)
        .agg(
            pl.len().alias("races"),
            pl.col("pollhouse", "published").mean(),
            difference=difference.mean(),
            standard_error=difference.std() / pl.len().sqrt(),
        )
        .sort("publisher", *group_columns)
    )


def _score_without_cycle(pairs: pl.DataFrame, cycle: int) -> pl.DataFrame:
    """Score the publishers who forecast `cycle` on their other cycles."""
    is_excluded = pl.col("cycle") == cycle
    other_cycles = pairs.filter(is_excluded.any().over("publisher"), ~is_excluded)
    return compute_brier_scores(other_cycles.with_columns(excluded_cycle=cycle), "excluded_cycle")


def main(forecasts: list[Path], warehouse: Path = DEFAULT_WAREHOUSE) -> None:
    """Print the Brier scores, and list the races that the warehouse lacks."""
    pairs = pair_forecasts(forecasts, warehouse)
    leave_one_out_scores = pl.concat(_score_without_cycle(pairs, cycle) for cycle in pairs["cycle"].unique())
    scores_by_title = {
        "By cycle and office": compute_brier_scores(pairs, "cycle", "office"),
        "Pooled": compute_brier_scores(pairs),
        "Pooled, excluding each cycle in turn": leave_one_out_scores.sort("publisher", "excluded_cycle"),
    }
    for title, scores in scores_by_title.items():
        print(f"\n{title}")
        print_frame(scores, Format.table)
    unmatched = pairs.filter(pl.col("pollhouse").is_null())
    for race in unmatched.select("publisher", "cycle", "office", "state").rows():
        print_message(f"Omitted {race}: the warehouse has no forecast for it.")


if __name__ == "__main__":
    typer.run(main)
