"""Raking with trimming.

    weight = base weight x clip(the product of one factor for each of the respondent's groups, 1/5, 5)

The factors are adjusted in turn until every group has its target share. Trimming inside the loop, rather than
after it, keeps the targets met. It is Deville and Sarndal's bounded raking, as in R's `survey::calibrate`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pollhouse.models.likely_voters.prediction import FloatArray

# The conventional limits in polling on the ratio of a raked weight to its base weight.
TRIM_BOUNDS = (0.2, 5.0)
_TOLERANCE = 1e-9
_MAX_ITERATIONS = 2000


@dataclass(frozen=True)
class RakingTarget:
    """The target shares of the groups of one variable."""

    # Each respondent's group, named by the variable. Null and unlisted groups keep their share of the poll.
    groups: pl.Series
    # In any unit. Each group needs a respondent with a positive weight.
    shares: Mapping[str, float]

    @property
    def code_count(self) -> int:
        return len(self.shares) + 1

    def encode_groups(self) -> pl.Series:
        """Return the index of each respondent's group in `shares`, or `len(shares)` if it has no target."""
        unlisted_code = len(self.shares)
        return (
            self.groups.cast(pl.String)
            .replace_strict(
                list(self.shares), range(unlisted_code), default=unlisted_code, return_dtype=pl.Int32
            )
            .fill_null(unlisted_code)
        )

    def compute_target_shares(self, base_shares: NDArray[np.number]) -> FloatArray:
        """Return the target share of each code, given each code's share before raking."""
        shares = np.array(list(self.shares.values()))
        unlisted_share = base_shares[-1]
        return np.append(shares / shares.sum() * (1 - unlisted_share), unlisted_share)


def rake_weights(base_weights: FloatArray, targets: Sequence[RakingTarget]) -> FloatArray:
    """Rake `base_weights` to `targets`, keeping their sum. A target that trimming prevents is missed."""
    codes = pl.DataFrame({str(index): target.encode_groups() for index, target in enumerate(targets)})
    # Respondents with the same groups have the same factor, so the loop runs on cells and not on respondents.
    cells = (
        codes.with_columns(share=base_weights / base_weights.sum())
        .group_by(codes.columns)
        .sum()
        .sort(codes.columns)
    )
    cell_codes = [cells[name].to_numpy() for name in codes.columns]
    log_factors = _fit_log_factors(cells["share"].to_numpy(), cell_codes, targets)
    log_ratios = sum(factors[column.to_numpy()] for factors, column in zip(log_factors, codes, strict=True))
    weights = base_weights * _compute_trimmed_ratios(np.asarray(log_ratios))
    rescaled_weights: FloatArray = weights * base_weights.sum() / weights.sum()
    return rescaled_weights


def build_fit_table(
    base_weights: FloatArray, weights: FloatArray, targets: Sequence[RakingTarget]
) -> pl.DataFrame:
    """Tabulate each group's share before raking, its target, and its share after raking."""
    tables = []
    for target in targets:
        codes = target.encode_groups().to_numpy()
        base_shares = np.bincount(codes, base_weights, target.code_count) / base_weights.sum()
        raked_shares = np.bincount(codes, weights, target.code_count) / weights.sum()
        columns = {
            "variable": target.groups.name,
            "group": [*target.shares, "Without a target"],
            "respondents": np.bincount(codes[base_weights > 0], minlength=target.code_count),
            "before_pct": 100 * base_shares,
            "target_pct": 100 * target.compute_target_shares(base_shares),
            "weighted_pct": 100 * raked_shares,
        }
        tables.append(pl.DataFrame(columns).filter(pl.col("respondents") > 0))
    return pl.concat(tables)


def _fit_log_factors(
    cell_shares: FloatArray, cell_codes: Sequence[NDArray[np.integer]], targets: Sequence[RakingTarget]
) -> Sequence[FloatArray]:
    """Return the log factor of each code of each target, by iterative proportional fitting."""
    target_shares = [
        target.compute_target_shares(np.bincount(codes, cell_shares, target.code_count))
        for target, codes in zip(targets, cell_codes, strict=True)
    ]
    log_factors = [np.zeros(target.code_count) for target in targets]
    cell_log_ratios = np.zeros(len(cell_shares))
    for _ in range(_MAX_ITERATIONS):
        max_residual = 0.0
        for codes, shares, factors in zip(cell_codes, target_shares, log_factors, strict=True):
            raked_cell_shares = cell_shares * _compute_trimmed_ratios(cell_log_ratios)
            current_shares = np.bincount(codes, raked_cell_shares, len(shares))
            max_residual = max(max_residual, np.abs(shares - current_shares).max())
            step = np.log((shares + _TOLERANCE) / (current_shares + _TOLERANCE))
            factors += step
            cell_log_ratios += step[codes]
        if max_residual < _TOLERANCE:
            break
    return log_factors


def _compute_trimmed_ratios(log_ratios: FloatArray) -> FloatArray:
    min_log_ratio, max_log_ratio = np.log(TRIM_BOUNDS)
    ratios: FloatArray = np.exp(log_ratios.clip(min_log_ratio, max_log_ratio))
    return ratios
