"""Benchmarks of the forecast's speed: its simulations and its fits."""

import time
from pathlib import Path

import polars as pl

from benchmarks.families import run_family
from benchmarks.measure import Comparison, measure_function
from pollhouse.api.error_model import read_inputs, read_parameters
from pollhouse.models.forecast.error_model.prediction import forecast_margins
from pollhouse.models.forecast.outcomes.scenarios import Scenario
from pollhouse.warehouse.published import Warehouse

_DRAW_COUNT = 100_000
_LATEST_CYCLE_QUERY = "SELECT max(cycle) FROM marts.forecast_backtest WHERE office = 'president'"


def run_benchmarks(warehouse_path: Path) -> list[Comparison]:
    """Measure the simulation of the latest presidential cycle, and all the family's fits."""
    with Warehouse(warehouse_path) as warehouse:
        cycle = warehouse.query(_LATEST_CYCLE_QUERY).item()
    simulation_cost = measure_function(time_simulation, warehouse_path, cycle)
    backtest_cost = measure_function(run_family, warehouse_path, "forecast")
    return [
        Comparison(
            f"{_DRAW_COUNT:,} joint simulations of all races of {cycle}",
            "CPU s",
            simulation_cost.result,
            "under 1",
            peak_mb=simulation_cost.peak_mb,
        ),
        Comparison(
            "Every forecast and correlation backtest",
            "CPU s",
            backtest_cost.cpu_seconds,
            "under 30",
            peak_mb=backtest_cost.peak_mb,
        ),
    ]


def time_simulation(warehouse_path: Path, cycle: int) -> float:
    """Return the CPU seconds from the poll averages to the draws of all races on `cycle`'s main day."""
    with Warehouse(warehouse_path) as warehouse:
        inputs = read_inputs(warehouse, cycle)
        parameters = read_parameters(warehouse, cycle)
    elections = inputs.build_elections(pl.col("cycle") == cycle)
    main_election = max(elections, key=lambda election: len(election.races))
    start_time = time.process_time()
    race_ids = main_election["race_id"][main_election.is_state_race].tolist()
    scenario = Scenario(main_election, forecast_margins(main_election, parameters), {})
    scenario.draw_deciding_margins(race_ids, _DRAW_COUNT, seed=0)
    return time.process_time() - start_time
