"""Election-eve forecasts of every race, and of each office's total."""

import polars as pl

from pollhouse.models.fits import Tables
from pollhouse.models.forecast.error_model.prediction import forecast_margins
from pollhouse.models.forecast.error_model.terms import ForecastParameters
from pollhouse.models.forecast.outcomes import offices
from pollhouse.models.forecast.outcomes.scenarios import Scenario
from pollhouse.models.forecast.preparation.inputs import ForecastInputs
from pollhouse.models.forecast.preparation.missing_inputs import tabulate_missing_inputs

_DRAW_COUNT = 50_000


def backtest_forecasts(
    inputs: ForecastInputs, parameters: ForecastParameters, first_cycle: int, seed: int
) -> Tables:
    """Return marts.race_forecasts, outcome_distribution and control_forecasts, from `first_cycle` on.

    Each election day is forecast separately, so that none uses the polls of a later runoff.
    """
    is_in_range = pl.col("cycle") >= first_cycle
    scenarios = {
        election.date: Scenario(election, forecast_margins(election, parameters), {})
        for election in inputs.build_elections(is_in_range)
    }
    if not scenarios:
        return {}
    # On a day with no contested race, every scenario gives the same winners.
    default_scenario = next(iter(scenarios.values()))
    contests = inputs.contests.filter(is_in_range)
    totals = []
    controls = []
    tipping_points = [pl.DataFrame(schema={"race_id": pl.String, "p_tipping_point": pl.Float64})]
    for cycle, office in _list_offices_with_prizes(contests, inputs.electors):
        main_contests = offices.select_main_contests(inputs, cycle, office)
        scenario = scenarios.get(main_contests["election_date"][0], default_scenario)
        outcome = offices.simulate_office(inputs, scenario, main_contests, _DRAW_COUNT, seed)
        key_columns = {"cycle": pl.lit(cycle), "office": pl.lit(office)}
        totals.append(_mark_actual_totals(outcome.totals, main_contests).with_columns(**key_columns))
        controls.append(outcome.control.with_columns(**key_columns))
        tipping_points.append(outcome.tipping_points)

    race_summaries = pl.concat(scenario.summarize_races() for scenario in scenarios.values())
    race_forecasts = offices.build_race_forecasts(contests, race_summaries, pl.concat(tipping_points))
    marts = {"marts.race_forecasts": race_forecasts}
    if totals:
        marts["marts.outcome_distribution"] = pl.concat(totals)
        marts["marts.control_forecasts"] = pl.concat(controls)
    missing_inputs = tabulate_missing_inputs(inputs, contests)
    return {
        name: rows.join(missing_inputs, on=["cycle", "office"], how="left", maintain_order="left")
        for name, rows in marts.items()
    }


def _list_offices_with_prizes(contests: pl.DataFrame, electors: pl.DataFrame) -> list[tuple[int, str]]:
    """Return each cycle and office of a general election, except a presidential one without `electors`."""
    has_prizes = (pl.col("office") != "president") | pl.col("cycle").is_in(electors["cycle"].implode())
    general_contests = contests.filter(has_prizes, stage="general")
    return general_contests.select("cycle", "office").unique(maintain_order=True).rows()


def _mark_actual_totals(totals: pl.DataFrame, contests: pl.DataFrame) -> pl.DataFrame:
    """Add `is_actual`, null until every contest has a winner, and a row for an undrawn actual total."""
    if contests["winning_party"].has_nulls():
        return totals.with_columns(is_actual=pl.lit(None, pl.Boolean))
    prizes_won = [int(contests.filter(winning_party=party)["prize"].sum()) for party in offices.PARTIES]
    actual_totals = pl.DataFrame({"party": list(offices.PARTIES), "total": prizes_won, "is_actual": True})
    return totals.join(actual_totals, on=["party", "total"], how="full", coalesce=True).with_columns(
        pl.col("probability").fill_null(0.0), pl.col("is_actual").fill_null(False)
    )
