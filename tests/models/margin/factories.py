"""Synthetic polls whose error has known components, and helpers that fit and summarize them."""

import datetime

import numpy as np
import polars as pl

from pollhouse.models import margin, pollsters
from pollhouse.models.fits import FitSettings
from pollhouse.warehouse.builder import TableBuilder
from tests.factories.warehouse import write_warehouse

SPONSOR_BIAS = 4
POLLSTER_LEAN = 3

# The standard deviation of a late poll's non-sampling error, by office and state.
_ERROR_SDS = {("president", "US"): 1, ("generic_ballot", "US"): 1, ("senate", "PA"): 4, ("house", "PA"): 7}
_ACTIVE_POLLSTERS = ["Leaning Research", *(f"Pollster {letter}" for letter in "ABCDEFG")]


def simulate_core_tables():
    """Return core.races, core.polls and core.pollsters, with 100 settled races a cycle in 2002-2010."""
    rng = np.random.default_rng(1)
    races = []
    polls = []
    for cycle in range(2002, 2011, 2):
        for (office, state), error_sd in _ERROR_SDS.items():
            for index in range(25):
                race = {
                    "race_id": f"{cycle}-{office}-{index}",
                    "cycle": cycle,
                    "office": office,
                    "state": state,
                    "election_date": datetime.date(cycle, 11, 6),
                    "is_settled": True,
                    "margin": rng.uniform(-15, 15),
                }
                races.append(race)
                polls.extend(_simulate_polls(race, error_sd, rng))
    pollster_records = [
        {
            "pollster": name,
            "other_names": "LR Polls" if name == "Leaning Research" else None,
            "is_banned": name == "Banned Pollster",
        }
        for name in [*_ACTIVE_POLLSTERS, "Banned Pollster", "Unrated Pollster"]
    ]
    records_by_table = {"core.races": races, "core.polls": polls, "core.pollsters": pollster_records}
    with TableBuilder() as builder:
        for table_name, records in records_by_table.items():
            builder.append_records(table_name, records)
        return {table_name: builder.read_table(table_name) for table_name in records_by_table}


def fit_ratings(core_tables):
    fits = pollsters.MODEL.plan_fits(core_tables.__getitem__, FitSettings())
    return next(fit for fit in fits if fit.name == "ratings").run()


def plan_margin_fits(tables):
    """Plan the margin family from only the tables that it declares."""
    input_tables = {table_name: tables[table_name] for table_name in margin.MODEL.input_tables}
    return list(margin.MODEL.plan_fits(input_tables.__getitem__, FitSettings()))


def fit_marts(core_tables):
    """Return the pollster ratings, and the margin family's marts that are fitted with them."""
    ratings = fit_ratings(core_tables)
    (fit,) = plan_margin_fits(core_tables | ratings)
    return ratings | fit.run()


def create_builder(tables):
    builder = TableBuilder()
    for table_name, rows in tables.items():
        builder.append_rows(table_name, rows)
    return builder


def write_tables(tables, path):
    """Write a warehouse in which every table that is not in `tables` is empty."""
    with create_builder(tables) as builder:
        return write_warehouse(builder, path, *tables)


def pool_summary(builder, group_column, condition="method = 'total_error'"):
    """Average the rows of marts.margin_summary that meet `condition` over polls, by `group_column`."""
    summary = builder.read_table("marts.margin_summary").filter(pl.sql_expr(condition))
    metrics = pl.col("coverage80_pct", "coverage95_pct", "interval_score95")
    return summary.group_by(group_column).agg((metrics * pl.col("polls")).sum() / pl.sum("polls"))


def _simulate_polls(race, error_sd, rng):
    for days, pollster in zip((3, 6, 9, 12, 16, 200), rng.permutation(_ACTIVE_POLLSTERS), strict=False):
        is_late = days <= 21
        sponsor_sign = rng.choice([-1, 0, 1], p=[0.1, 0.8, 0.1])
        pollster_lean = POLLSTER_LEAN if pollster == "Leaning Research" else 0
        sampling_error = rng.normal(0, (94**2 / 800) ** 0.5)
        non_sampling_error = rng.normal(0, error_sd if is_late else 1.5 * error_sd)
        lean = SPONSOR_BIAS * sponsor_sign + pollster_lean
        poll_margin = race["margin"] + lean + sampling_error + non_sampling_error
        yield {
            "race_id": race["race_id"],
            "poll_id": f"{race['race_id']}-{days}",
            "pollster": str(pollster),
            "partisan": {1: "democrat", -1: "republican"}.get(sponsor_sign),
            "mid_date": race["election_date"] - datetime.timedelta(days),
            "is_late": is_late,
            "is_in_averages": True,
            "sample_size": 800,
            "dem_pct": 47 + poll_margin / 2,
            "rep_pct": 47 - poll_margin / 2,
            "margin": poll_margin,
        }
