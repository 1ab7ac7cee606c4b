"""The forecast's fits: one per even year, which also covers the next odd year and receives no later data."""

from collections.abc import Iterator

import polars as pl
import polars.selectors as cs

from pollhouse.models.fits import Fit, FitSettings, ReadTable, Tables
from pollhouse.models.forecast.backtests.correlation import backtest_correlation
from pollhouse.models.forecast.backtests.daily_averages import compute_daily_averages
from pollhouse.models.forecast.backtests.forecasts import backtest_forecasts
from pollhouse.models.forecast.backtests.replication import replicate_oracle, select_replicated_races
from pollhouse.models.forecast.error_model.training import fit_error_model
from pollhouse.models.forecast.preparation.inputs import ForecastInputs
from pollhouse.models.forecast.preparation.tables import (
    CoreTables,
    filter_by_races,
    read_core_tables,
    select_model_rows,
)

FIRST_CYCLE = 2006


def plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterator[Fit]:
    """Yield the replication of the oracle method, and then one fit per even year."""
    tables = read_core_tables(read_table)
    replicated_races = select_replicated_races(tables.races)
    replication_arguments = {
        "races": replicated_races,
        "polls": filter_by_races(tables.polls, replicated_races),
        "states": tables.states,
    }
    yield Fit("oracle_replication", replicate_oracle, replication_arguments, cost=0.1)
    for cycle in _list_fit_cycles(tables.races):
        cycle_tables = select_model_rows(tables, last_cycle=cycle + 1)
        arguments = {"tables": cycle_tables, "cycle": cycle, "seed": settings.seed}
        yield Fit(f"forecast_{cycle}", fit_cycle, arguments, cost=2)


def fit_cycle(tables: CoreTables, cycle: int, seed: int) -> Tables:
    """Fit the error model on the cycles before `cycle`, and return the marts' rows from `cycle` on."""
    inputs = ForecastInputs(tables)
    parameters = fit_error_model(inputs, cycle)
    marts = {"marts.forecast_parameters": parameters.to_frame().with_columns(cycle=cycle)}
    marts |= backtest_forecasts(inputs, parameters, cycle, seed)
    marts |= backtest_correlation(inputs, parameters, cycle)
    marts |= compute_daily_averages(inputs, parameters, cycle)
    return {name: rows.with_columns(cs.float().round(6)) for name, rows in marts.items()}


def _list_fit_cycles(races: pl.DataFrame) -> list[int]:
    """Return the even years that have results, and the next even year."""
    cycles = {cycle - cycle % 2 for cycle in races.filter("is_decided")["cycle"].unique()}
    if cycles:
        cycles.add(max(cycles) + 2)
    return sorted(cycle for cycle in cycles if cycle >= FIRST_CYCLE)
