"""The errors of pollhouse's and FiveThirtyEight's election-day poll averages, on the same races.

    python -m benchmarks.published_averages presidential_general_averages.csv [--warehouse WAREHOUSE]

The file is FiveThirtyEight's, with each candidate's daily average for 2020 and 2024.
"""

from pathlib import Path

import polars as pl
import typer

from pollhouse.cli.options import Format
from pollhouse.cli.output import print_frame, print_message
from pollhouse.domain.states import NATION, get_postal_code
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE

_ELECTION_DAY_AVERAGES_QUERY = """
    SELECT race_id, day, average AS pollhouse, margin AS result
    FROM marts.poll_averages JOIN core.races AS races USING (race_id)
    WHERE races.office = 'president' AND day = election_date AND margin IS NOT NULL
"""
# The sign of a candidate's share in the margin, which is 0 for a third party.
_CANDIDATE_SIGN = (
    pl.col("candidate").str.extract("Biden|Harris|Trump", 0).replace_strict({"Trump": -1, None: 0}, default=1)
)


def pair_averages(averages_path: Path, warehouse_path: Path) -> pl.DataFrame:
    """Return each `published` election-day average, with `pollhouse` and `result` where both exist."""
    with Warehouse(warehouse_path) as warehouse:
        pollhouse_averages = warehouse.query(_ELECTION_DAY_AVERAGES_QUERY)
    shares = pl.read_csv(averages_path, infer_schema=False).with_columns(day=pl.col("date").str.to_date())
    area_codes = {name: _parse_area_code(name) for name in shares["state"].unique()}
    race_id = pl.format("{}-president-{}", "cycle", pl.col("state").replace(area_codes))
    share = pl.coalesce("pct_trend_adjusted", "pct_estimate").cast(pl.Float64)
    return (
        shares.join(pollhouse_averages, on="day", how="semi")
        .group_by("cycle", "day", race_id=race_id)
        .agg(published=(_CANDIDATE_SIGN * share).sum())
        .join(pollhouse_averages, on=["race_id", "day"], how="left")
    )


def _parse_area_code(name: str) -> str:
    """Convert a name such as National, Maine, ME-2 or Maine Cd 2 to the suffix of a race_id."""
    state, _, district = name.partition(" Cd ")
    state_code = NATION if state == "National" else get_postal_code(state) or state
    return f"{state_code}-{district}" if district else state_code


def summarize_errors(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the mean absolute error and the RMSE of both averages, by cycle and pooled."""
    complete_pairs = pairs.drop_nulls("pollhouse")
    errors = pl.col("pollhouse", "published") - pl.col("result")
    return (
        pl.concat([complete_pairs, complete_pairs.with_columns(cycle=pl.lit("both"))])
        .group_by("cycle")
        .agg(
            pl.len().alias("races"),
            errors.abs().mean().name.suffix("_mean_abs_error"),
            errors.pow(2).mean().sqrt().name.suffix("_rmse"),
        )
        .sort("cycle")
    )


def main(averages: Path, warehouse: Path = DEFAULT_WAREHOUSE) -> None:
    """Print the errors of both averages, and list the races that the warehouse lacks."""
    pairs = pair_averages(averages, warehouse)
    print_frame(summarize_errors(pairs), Format.table)
    for race_id in pairs.filter(pl.col("pollhouse").is_null())["race_id"].sort():
        print_message(f"Omitted {race_id}: the warehouse has no election-day average for it.")


if __name__ == "__main__":
    typer.run(main)
