"""Records of core.races and core.polls, and helpers that build the pollster marts from them."""

import datetime

import numpy as np

from pollhouse.models.fits import FitSettings
from pollhouse.models.pollsters import MODEL
from pollhouse.warehouse.builder import TableBuilder


def build_race(race_id, margin=0.0, **overrides):
    """Return a Senate race in the cycle that `race_id` starts with. It is undecided if `margin` is None."""
    cycle = int(race_id[:4])
    is_decided = margin is not None
    shares = {"dem_pct": 48 + margin / 2, "rep_pct": 48 - margin / 2} if is_decided else {}
    return {
        "race_id": race_id,
        "cycle": cycle,
        "office": "senate",
        "state": "PA",
        "stage": "general",
        "is_statewide": True,
        "election_date": datetime.date(cycle, 11, 6),
        "matchup": "dem_rep",
        "margin": margin,
        "is_decided": is_decided,
        "is_settled": is_decided,
        "is_provisional": False,
        **shares,
        **overrides,
    }


def build_poll(race_id, pollster, margin, days=7, **overrides):
    return {
        "race_id": race_id,
        "pollster": pollster,
        "mid_date": datetime.date(int(race_id[:4]), 11, 6) - datetime.timedelta(days),
        "is_late": days <= 21,
        "is_in_averages": True,
        "sample_size": 1000,
        "mode": "live_phone",
        "population": "lv",
        "dem_pct": 50 + margin / 2,
        "rep_pct": 50 - margin / 2,
        "margin": float(margin),
        **overrides,
    }


def create_builder(races, polls):
    builder = TableBuilder()
    builder.append_records("core.races", races)
    builder.append_records(
        "core.polls", [{"poll_id": f"{index:05}", **poll} for index, poll in enumerate(polls)]
    )
    return builder


def run_fit(fit_name, races, polls):
    """Run one of the family's fits, and return its table with the published types, in key order."""
    with create_builder(races, polls) as builder:
        fits = {fit.name: fit for fit in MODEL.plan_fits(builder.read_table, FitSettings())}
        ((table_name, rows),) = fits[fit_name].run().items()
        builder.append_rows(table_name, rows)
        return builder.read_table(table_name)


def simulate_races_and_polls():
    """Return six cycles, in which a third of the races have a large shared error.

    The pollsters named Baseline are identically distributed, and the others differ as their names say.
    """
    rng = np.random.default_rng(0)
    races = []
    polls = []
    for cycle in range(2010, 2021, 2):
        for index in range(24):
            race_id = f"{cycle}-{index}"
            actual_margin = rng.normal(0, 8)
            has_large_error = index < 8
            expected_margin = actual_margin + rng.normal(0, 8 if has_large_error else 1)
            pollsters = [f"Baseline {number}" for number in rng.choice(20, 5, replace=False)]
            margins = {pollster: expected_margin + rng.normal(0, 3.2) for pollster in pollsters}
            margins["Herder"] = np.mean(list(margins.values()))
            margins["Leans Democratic"] = expected_margin + rng.normal(4, 3.2)
            margins["Noisy"] = expected_margin + rng.normal(0, 9)
            if has_large_error:
                margins["Large-error races only"] = expected_margin + rng.normal(0, 3.2)
            races.append(build_race(race_id, actual_margin))
            polls.extend(build_poll(race_id, pollster, margin) for pollster, margin in margins.items())
            sponsored_pollster = f"Sponsored {rng.integers(6)}"
            sponsored_margin = expected_margin + rng.normal(-5, 3.2)
            polls.append(build_poll(race_id, sponsored_pollster, sponsored_margin, partisan="republican"))
    return races, polls
