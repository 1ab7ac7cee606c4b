"""Polls simulated from the bias model itself, with the true values behind them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, logit

TRUE_GAMMA_BY_GROUP = {"close": 0.0, "strong_dem": -0.05, "strong_rep": 0.2}


@dataclass(frozen=True)
class Simulation:
    polls: pl.DataFrame
    undecided_polls: pl.DataFrame
    true_race_quantities: pl.DataFrame
    true_house_effects: np.ndarray


def simulate_polls(seed, *, race_count=60, poll_count=600, pollster_count=6, undecided_cycles=(2016,)):
    """Simulate races in 2012 and 2016. The Greek names, a, b and w2 are those of docs/poll-bias.md."""
    rng = np.random.default_rng(seed)
    cycle = np.resize((2012, 2016), race_count)
    result = rng.uniform(0.35, 0.65, race_count)
    result_group = np.select([result > 0.53, result < 0.47], ["strong_rep", "strong_dem"], "close")
    has_undecided = np.isin(cycle, undecided_cycles)
    gamma = np.array([TRUE_GAMMA_BY_GROUP[group] for group in result_group])
    # The last element is for polls without a house effect.
    kappa = np.append(rng.normal(0, 0.05, pollster_count), 0)
    alpha = rng.normal(np.where(cycle == 2016, -0.06, 0.04), 0.05)
    beta = rng.normal(-0.02, 0.05, race_count)
    tau2 = np.abs(rng.normal(0, 2e-4, race_count))
    w2 = np.abs(rng.normal(0, 2e-4, race_count))
    a = rng.normal(0.05, 0.015, race_count)
    b = rng.normal(0.02, 0.01, race_count)
    alpha -= 10 * gamma * a * has_undecided

    race = np.append(np.arange(race_count), rng.integers(race_count, size=poll_count - race_count))
    house = rng.integers(pollster_count + 1, size=poll_count)
    time = rng.integers(36, size=poll_count) / 35
    sample_size = rng.integers(400, 1500, poll_count).astype(float)
    election_day_log_odds = logit(result[race]) + alpha[race] + kappa[house]
    expected_share = expit(election_day_log_odds + beta[race] * time)
    share_variance = expected_share * (1 - expected_share) / sample_size + tau2[race]
    pollsters = [f"Pollster {index:02}" if index < pollster_count else None for index in house]
    polls = pl.DataFrame(
        {
            "race_id": [f"race-{index:03}" for index in race],
            "cycle": cycle[race],
            "result_group": result_group[race],
            "pollster": pl.Series(pollsters, dtype=pl.String),
            "time": time,
            "sample_size": sample_size,
            "share": rng.normal(expected_share, np.sqrt(share_variance)),
            "result": result[race],
        }
    )
    undecided_shares = rng.normal(a[race] + b[race] * time, np.sqrt(w2[race]))
    true_poll_quantities = polls.select(
        "race_id",
        dem_share_bias=100 * (result[race] - expected_share),
        dem_share_election_day_bias=100 * (result[race] - expit(election_day_log_odds)),
        excess_variance=100**2 * tau2[race],
        undecided_level=100 * a[race],
    )
    return Simulation(
        polls=polls,
        undecided_polls=polls.select("race_id", "time", share=undecided_shares).filter(has_undecided[race]),
        true_race_quantities=true_poll_quantities.group_by("race_id").mean().sort("race_id"),
        true_house_effects=100 * (0.5 - expit(kappa[:-1])),
    )
