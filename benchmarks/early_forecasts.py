"""The accuracy of forecasts made 30 to 150 days before the election, in the cycles with polls that early.

python -m benchmarks.early_forecasts [WAREHOUSE]
"""

from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from pollhouse.api.error_model import read_inputs, read_parameters
from pollhouse.cli.options import Format
from pollhouse.cli.output import print_frame
from pollhouse.models.forecast.error_model.distribution import INTERVAL_LEVELS
from pollhouse.models.forecast.error_model.prediction import forecast_margins
from pollhouse.models.forecast.error_model.training import MIN_POLLED_RACES
from pollhouse.models.forecast.outcomes.scenarios import Scenario
from pollhouse.models.forecast.plan import FIRST_CYCLE
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE

_HORIZON_DAYS = (30, 90, 150)


def compute_early_forecasts(warehouse_path: Path) -> pl.DataFrame:
    """Forecast the decided dem_rep races, which are those of marts.forecast_backtest, at each horizon."""
    is_in_range = pl.col("cycle") >= FIRST_CYCLE
    is_scored = pl.col("result").is_not_null() & (pl.col("matchup") == "dem_rep")
    frames = []
    with Warehouse(warehouse_path) as warehouse:
        inputs = read_inputs(warehouse)
        for days in _HORIZON_DAYS:
            elections = inputs.build_elections(
                is_in_range, days_before=days, min_polled_races=MIN_POLLED_RACES
            )
            for election in elections:
                forecast = forecast_margins(election, read_parameters(warehouse, election.cycle))
                races = Scenario(election, forecast, {}).summarize_races()
                frames.append(races.filter(election.is_state_race, is_scored).with_columns(days_before=days))
    return pl.concat(frames)


def score_forecasts(forecasts: pl.DataFrame, *group_columns: str) -> pl.DataFrame:
    """Return the RMSE and the intervals' coverage in each group."""
    result = pl.col("result")
    coverages = {
        f"coverage{level}_pct": 100 * result.is_between(f"lo{level}", f"hi{level}").mean()
        for level in INTERVAL_LEVELS
    }
    rmse = (pl.col("predicted_margin") - result).pow(2).mean().sqrt()
    return forecasts.group_by(group_columns).agg(races=pl.len(), rmse=rmse, **coverages).sort(group_columns)


def main(warehouse: Annotated[Path, typer.Argument()] = DEFAULT_WAREHOUSE) -> None:
    """Print the scores by horizon and cycle, and then by horizon."""
    forecasts = compute_early_forecasts(warehouse)
    for group_columns in (("days_before", "cycle"), ("days_before",)):
        print_frame(score_forecasts(forecasts, *group_columns), Format.table)
        print()


if __name__ == "__main__":
    typer.run(main)
