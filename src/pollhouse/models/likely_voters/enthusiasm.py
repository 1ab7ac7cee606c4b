"""The adjustment of turnout for a poll's enthusiasm: the share of a group who are certain to vote.

In a year when fewer respondents are certain to vote, fewer of those who are certain do vote. The same holds
between the parties. Enthusiasm therefore predicts how far turnout will differ from its baseline, and it is
known before the election.

Turnout has three shifts, in log odds: among the young, among the old, and between the parties. Each shift
has a signal, which is the corresponding difference between enthusiasm and its baseline.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy.special import expit, logit

from pollhouse.models.likely_voters.cutoffs import IS_CERTAIN
from pollhouse.models.likely_voters.prediction import FloatArray, IndexArray
from pollhouse.models.likely_voters.terms import PARTY_SIGN

_MIN_OLD_AGE = 45

# These three were tuned on the CES of 2012-2022.
# A small poll's enthusiasm is mostly noise, so each group gets this many pseudo-respondents at the baseline.
_PRIOR_RESPONDENT_COUNT = 50
# Keeps the slopes near zero until the training cycles differ in enthusiasm.
_SLOPE_PENALTY = 0.02
_MAX_ABSOLUTE_SIGNALS = np.array([1.25, 1.25, 0.6])

# The codes of `StatedCertainty.certainty_codes`.
_UNCERTAIN, _CERTAIN, _UNKNOWN = range(3)


class _Cell(NamedTuple):
    is_old: bool
    # -1 Republican, 0 neither, 1 Democrat.
    party_sign: int


class _Group(NamedTuple):
    """Cells whose enthusiasm is measured together, and the weight of that enthusiasm in each signal."""

    cells: list[_Cell]
    signal_weights: tuple[float, float, float]


_CELLS = [_Cell(is_old, party_sign) for is_old in (False, True) for party_sign in (-1, 0, 1)]
_YOUNG_CELLS = [cell for cell in _CELLS if not cell.is_old]
_OLD_CELLS = [cell for cell in _CELLS if cell.is_old]
_PARTISAN_CELLS = [cell for cell in _CELLS if cell.party_sign]

_AGE_GROUPS = [_Group(_YOUNG_CELLS, (1, 0, 0)), _Group(_OLD_CELLS, (0, 1, 0))]
# The parties are compared within age groups, so that a younger sample does not look like an apathetic party.
_PARTY_GROUPS = [_Group([cell], (0, 0, cell.party_sign / len(_PARTISAN_CELLS))) for cell in _PARTISAN_CELLS]
_GROUPS = _AGE_GROUPS + _PARTY_GROUPS

_CELL_TO_GROUP_MATRIX = np.array([[cell in group.cells for group in _GROUPS] for cell in _CELLS], float)
_GROUP_TO_SIGNAL_MATRIX = np.array([group.signal_weights for group in _GROUPS])
_CELL_TO_SHIFT_MATRIX = np.array(
    [[not cell.is_old, cell.is_old, cell.party_sign] for cell in _CELLS], np.float32
)
_IS_AGE_SHIFT = np.array([True, True, False])


@dataclass(frozen=True)
class StatedCertainty:
    """Each respondent's cell and certainty of voting. The last axis is respondents; any other is polls."""

    # Indices into `_CELLS`.
    cell_indices: IndexArray
    certainty_codes: IndexArray

    @classmethod
    def from_respondents(cls, respondents: pl.DataFrame) -> Self:
        """Encode prepared respondents. A null age counts as old, and a null party as neither party."""
        is_old = (pl.col("age") >= _MIN_OLD_AGE).fill_null(True)
        party_index = PARTY_SIGN.fill_null(0) + 1
        codes = respondents.select(
            cell_index=len(_YOUNG_CELLS) * is_old + party_index,
            certainty=IS_CERTAIN.cast(pl.Int8).fill_null(_UNKNOWN),
        )
        return cls(codes["cell_index"].to_numpy(), codes["certainty"].to_numpy())

    def __getitem__(self, indices: IndexArray) -> StatedCertainty:
        return StatedCertainty(self.cell_indices[indices], self.certainty_codes[indices])

    @property
    def design_matrix(self) -> FloatArray:
        """The multiplier of each of the three shifts for each respondent."""
        return _CELL_TO_SHIFT_MATRIX[self.cell_indices]

    def compute_enthusiasm(self, baseline_share: FloatArray | float = 0.75) -> FloatArray:
        """Return each group's logit((certain + prior count x baseline_share) / (answered + prior count))."""
        table_shape = (_UNKNOWN + 1, len(_CELLS))
        flat_codes = np.ravel_multi_index((self.certainty_codes, self.cell_indices), table_shape)
        cell_counts = np.apply_along_axis(np.bincount, -1, flat_codes, minlength=np.prod(table_shape))
        group_counts = cell_counts.reshape(flat_codes.shape[:-1] + table_shape) @ _CELL_TO_GROUP_MATRIX
        certain_counts = group_counts[..., _CERTAIN, :]
        answered_counts = certain_counts + group_counts[..., _UNCERTAIN, :]
        prior_certain_counts = _PRIOR_RESPONDENT_COUNT * baseline_share
        enthusiasm: FloatArray = logit(
            (certain_counts + prior_certain_counts) / (answered_counts + _PRIOR_RESPONDENT_COUNT)
        )
        return enthusiasm


@dataclass(frozen=True)
class EnthusiasmRegression:
    """shift = baseline shift + slope x signal, for each shift, with one observation per training cycle.

    It is a weighted ridge regression: slope = sum(w signal (shift - baseline)) / (sum(w signal^2) + penalty).
    """

    baseline_enthusiasm: FloatArray
    baseline_shifts: FloatArray
    slopes: FloatArray
    max_signals: FloatArray

    @classmethod
    def fit(cls, enthusiasm: Sequence[FloatArray], shifts: Sequence[FloatArray], weights: FloatArray) -> Self:
        """Fit the regression. Each argument has one element per training cycle."""
        weights = weights / weights.mean()
        baseline_enthusiasm = np.average(enthusiasm, axis=0, weights=weights)
        baseline_shifts = np.average(shifts, axis=0, weights=weights)
        signals = (enthusiasm - baseline_enthusiasm) @ _GROUP_TO_SIGNAL_MATRIX
        covariance = _pool_age_groups(weights @ (signals * (shifts - baseline_shifts)))
        variance = _pool_age_groups(weights @ signals**2)
        slopes = covariance / (variance + _SLOPE_PENALTY)
        # A poll that is more enthusiastic than every training cycle has probably screened out its non-voters.
        max_signals = np.where(_IS_AGE_SHIFT, signals.max(axis=0), _MAX_ABSOLUTE_SIGNALS)
        return cls(baseline_enthusiasm, baseline_shifts, slopes, max_signals)

    def predict_shifts(self, poll: StatedCertainty) -> FloatArray:
        """Return the change in each respondent's log odds of voting."""
        enthusiasm = poll.compute_enthusiasm(expit(self.baseline_enthusiasm))
        signals = (enthusiasm - self.baseline_enthusiasm) @ _GROUP_TO_SIGNAL_MATRIX
        shifts = self.baseline_shifts + self.slopes * signals.clip(-_MAX_ABSOLUTE_SIGNALS, self.max_signals)
        return np.take_along_axis(shifts @ _CELL_TO_SHIFT_MATRIX.T, poll.cell_indices, axis=-1)


def _pool_age_groups(sums: FloatArray) -> FloatArray:
    """Replace the sums of the two age shifts with their mean, so that the young and the old share a slope."""
    return np.where(_IS_AGE_SHIFT, sums[_IS_AGE_SHIFT].mean(), sums)
