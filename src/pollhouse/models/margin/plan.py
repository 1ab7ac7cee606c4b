"""The family's one fit: the parameters of each even year, and a backtest of them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import polars as pl
import polars.selectors as cs

from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import Fit, FitSettings, ReadTable, Tables
from pollhouse.models.margin.total_error import (
    CONFIDENCE_LEVELS,
    RACE_KIND,
    compute_textbook_moe,
    predict_total_error,
)
from pollhouse.models.margin.training import EVEN_YEAR, fit_parameters
from pollhouse.models.pollsters import toplines

_FIRST_BACKTEST_CYCLE = 2006
# The fit's cache key covers its arguments, so it receives only the rows and columns that it reads.
_FIT_COLUMNS = (
    "race_id",
    "poll_id",
    "cycle",
    "race_kind",
    "days",
    "is_late",
    "partisan",
    "sponsor_sign",
    "dem_pct",
    "rep_pct",
    "undecided_pct",
    "margin",
    "sampling_variance",
    "actual_margin",
    "expected_lean",
    "excess_error",
)


def plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterator[Fit]:
    """Yield the fit of the settled races' polls, each with its pollster's rating, or none without any."""
    races = read_table("core.races")
    results = races.filter("is_settled").select("race_id", race_kind=RACE_KIND, actual_margin="margin")
    ratings = read_table("marts.pollster_ratings").select(
        "cycle", "pollster", "lean", "dem_sponsored_lean", "rep_sponsored_lean", "excess_error"
    )
    polls = (
        toplines.add_campaign_columns(read_table("core.polls").filter("is_in_averages"), races)
        .pipe(toplines.filter_campaign_polls)
        .join(results.drop_nulls("actual_margin"), on="race_id", maintain_order="left")
        .join(ratings, on=["cycle", "pollster"], maintain_order="left")
        .with_columns(expected_lean=toplines.EXPECTED_LEAN)
        .select(_FIT_COLUMNS)
    )
    if not polls.is_empty():
        yield Fit("total_error", fit_total_error, {"polls": polls})


def fit_total_error(polls: pl.DataFrame) -> Tables:
    """Return each even year's parameters, and their predictions for the polls of that year and the next.

    The last parameters are for the next election, which has no results yet.
    """
    settled_years = polls.select(EVEN_YEAR).to_series().unique().sort()
    next_cycle = settled_years[-1] + 2
    parameters_by_cycle = {}
    for cycle in settled_years.filter(settled_years >= _FIRST_BACKTEST_CYCLE):
        with suppress(InsufficientDataError):
            parameters_by_cycle[cycle] = fit_parameters(polls, cycle)
    parameters_by_cycle[next_cycle] = fit_parameters(polls, next_cycle)

    parameter_rows = [
        (cycle, name, value)
        for cycle, parameters in parameters_by_cycle.items()
        for name, value in parameters.items()
    ]
    backtest = pl.concat(
        _backtest_polls(polls.filter(EVEN_YEAR.eq(cycle)), parameters)
        for cycle, parameters in parameters_by_cycle.items()
    )
    return {
        "marts.margin_parameters": pl.DataFrame(parameter_rows, ["cycle", "name", "value"], orient="row"),
        "marts.margin_backtest": backtest.with_columns(cs.float().round(6)),
    }


def _backtest_polls(polls: pl.DataFrame, parameters: Mapping[str, float]) -> pl.DataFrame:
    """Return what `margin` predicts from each poll and its sponsor, without and with its pollster."""
    textbook_moes = {f"textbook_moe{level}": compute_textbook_moe(level) for level in CONFIDENCE_LEVELS}
    poll_columns = polls.select(
        "race_id",
        "poll_id",
        "cycle",
        "race_kind",
        "days",
        "partisan",
        **textbook_moes,
        poll_margin="margin",
        actual_margin="actual_margin",
    )
    unrated_polls = polls.with_columns(expected_lean=None, excess_error=None)
    without_pollster = predict_total_error(unrated_polls, parameters).rename(
        {f"moe{level}": f"total_moe{level}" for level in CONFIDENCE_LEVELS}
    )
    with_pollster = predict_total_error(polls, parameters).select(pl.all().name.prefix("pollster_"))
    return poll_columns.hstack(without_pollster).hstack(with_pollster)
