"""Conversion of parameter draws to draws of the published quantities.

The results are in points of two-party share, and are positive where the Democrat was overstated.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from pollhouse.models.poll_bias.design import GAMMA_UNIT, Design
from pollhouse.models.poll_bias.parameters import BiasParameters

# For each signed quantity, the name of its mean absolute value.
_ABSOLUTE_QUANTITIES = {
    "dem_share_bias": "abs_bias",
    "dem_share_election_day_bias": "abs_election_day_bias",
    "dem_share_undecided_bias": "abs_undecided_bias",
    "dem_share_house_bias": "abs_house_bias",
}


@dataclass(frozen=True)
class Estimates:
    """Posterior draws of several quantities. Each row of `labels` identifies that row of `draws`."""

    labels: pl.DataFrame
    draws: np.ndarray

    def summarize_draws(self) -> pl.DataFrame:
        """Return `labels` with each quantity's mean, standard deviation and 95% interval."""
        # Sorting first is faster than the partition that `quantile` would do.
        lower_bounds, upper_bounds = np.quantile(np.sort(self.draws), [0.025, 0.975], axis=1)
        columns = {
            "mean": self.draws.mean(axis=1, dtype=float),
            "sd": self.draws.std(axis=1, dtype=float),
            "lo95": lower_bounds,
            "hi95": upper_bounds,
        }
        return self.labels.hstack(pl.DataFrame(columns).cast(pl.Float64).select(pl.all().round(4)))


def estimate_race_quantities(parameters: BiasParameters, design: Design) -> Estimates:
    """Return the draws of each race's quantities, averaged over its polls."""
    race_indices = []
    quantity_names = []
    draws = []
    # The last row is for polls without a house effect.
    padded_kappa = np.pad(parameters.kappa, [(0, 1), (0, 0)])
    poll_boundaries = [0, *design.races["polls"].cum_sum()]
    for race_index, (start, stop) in enumerate(pairwise(poll_boundaries)):
        race_draws = _compute_race_draws(parameters, design, race_index, slice(start, stop), padded_kappa)
        for quantity, quantity_draws in race_draws.items():
            race_indices.append(race_index)
            quantity_names.append(quantity)
            draws.append(quantity_draws)
    labels = design.races[race_indices].with_columns(quantity=pl.Series(quantity_names))
    return Estimates(labels, np.array(draws, dtype=np.float32))


def estimate_cycle_quantities(
    parameters: BiasParameters, design: Design, race_estimates: Estimates
) -> Estimates:
    """Average the races' quantities by cycle, and overall (a null cycle) for those that every race has."""
    indices_by_label = defaultdict(list)
    for index, (cycle, quantity) in enumerate(race_estimates.labels.select("cycle", "quantity").iter_rows()):
        if quantity != "undecided_level":
            indices_by_label[cycle, quantity].append(index)
            indices_by_label[None, quantity].append(index)

    mean_draws = {}
    absolute_draws = {}
    for (cycle, quantity), indices in indices_by_label.items():
        if cycle is None and len(indices) != design.races.height:
            continue
        race_draws = race_estimates.draws[indices]
        mean_draws[cycle, quantity] = race_draws.mean(axis=0)
        if quantity in _ABSOLUTE_QUANTITIES:
            absolute_draws[cycle, _ABSOLUTE_QUANTITIES[quantity]] = np.abs(race_draws).mean(axis=0)

    draws_by_label = mean_draws | absolute_draws
    undecided_cycles = design.groups["cycle"].unique(maintain_order=True)
    for cycle, mean_level in zip(undecided_cycles, parameters.undecided.means, strict=True):
        draws_by_label[cycle, "undecided_level"] = 100 * mean_level
    labels = pl.DataFrame(
        list(draws_by_label), schema={"cycle": pl.Int32, "quantity": pl.String}, orient="row"
    )
    return Estimates(labels, np.array(list(draws_by_label.values())))


def estimate_house_effects(parameters: BiasParameters, design: Design) -> Estimates:
    """Return the draws of each pollster's house effect in a tied race."""
    expected_share = _compute_shifted_share(1.0, parameters.kappa)
    return Estimates(design.houses, _compute_dem_share_bias(0.5, expected_share))


def _compute_race_draws(
    parameters: BiasParameters, design: Design, race_index: int, poll_slice: slice, padded_kappa: np.ndarray
) -> dict[str, np.ndarray]:
    """Return one race's draws by quantity. Intermediate arrays have a row per poll and a column per draw."""
    polls = design.arrays.polls
    result_odds = polls.result_odds[poll_slice, None].astype(np.float32)
    time = polls.time[poll_slice, None].astype(np.float32)
    inverse_size = polls.inverse_size[poll_slice, None].astype(np.float32)
    result = result_odds / (1 + result_odds)

    def compute_mean_bias(shift: np.ndarray) -> np.ndarray:
        """Return the mean over polls of result - p, where logit p = logit result + shift."""
        return np.asarray(
            _compute_dem_share_bias(result, _compute_shifted_share(result_odds, shift)).mean(axis=0)
        )

    draws = {}
    bias_components = {}
    election_day_shift = parameters.bias.intercept[race_index]
    if race_index < design.arrays.sizes.undecided_race_count:
        gamma = parameters.gamma[design.arrays.undecided_lines["group_index"][race_index]]
        undecided_level = parameters.undecided.intercept[race_index]
        undecided_shift = -GAMMA_UNIT * gamma * undecided_level
        draws["undecided_level"] = 100 * undecided_level
        bias_components["dem_share_undecided_bias"] = compute_mean_bias(undecided_shift)
        election_day_shift = election_day_shift + undecided_shift
    if design.arrays.sizes.house_count:
        kappa = padded_kappa[polls.house_index[poll_slice]]
        bias_components["dem_share_house_bias"] = compute_mean_bias(kappa)
        election_day_shift = election_day_shift + kappa

    share = _compute_shifted_share(result_odds, election_day_shift + parameters.bias.slope[race_index] * time)
    total_bias = _compute_dem_share_bias(result, share).mean(axis=0)
    excess_variance = parameters.bias.variance[race_index]
    return {
        **draws,
        **bias_components,
        "dem_share_bias": total_bias,
        "dem_share_election_day_bias": compute_mean_bias(election_day_shift),
        "dem_share_other_bias": total_bias - sum(bias_components.values()),
        "excess_variance": 100**2 * excess_variance,
        "poll_sd": 100 * np.sqrt(share * (1 - share) * inverse_size + excess_variance).mean(axis=0),
    }


def _compute_shifted_share(result_odds: np.ndarray | float, shift: np.ndarray) -> np.ndarray:
    """Return p, where logit p = logit result + shift."""
    odds = result_odds * np.exp(shift)
    return np.asarray(odds / (1 + odds))


def _compute_dem_share_bias(rep_result: np.ndarray | float, rep_share: np.ndarray) -> np.ndarray:
    return np.asarray(100 * (rep_result - rep_share))
