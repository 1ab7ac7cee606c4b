"""Prediction of a pollster's gap in one cycle from its records of earlier cycles.

    gap(pollster, cycle) = traits . coefficients + persistent + transient + noise

`persistent` is an AR(1) process by year for each pollster, and `transient` is independent in every cycle. A
Kalman filter processes the cycles in order, and predicts each before it reads its records, so no data leak.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pollhouse.models.sums import sum_terms

type FloatArray = NDArray[np.float64]

# The discount and the priors were chosen on 2006-2024.
# The factor by which a record's weight in the coefficients and variances decays yearly, as polling changes.
_DISCOUNT_PER_YEAR = 0.95
# The grid of the persistent and the transient standard deviation, in multiples of `GapModel.prior_sd`.
_SD_MULTIPLIERS = np.geomspace(1 / 4, 4, 11)
# The prior of each has 95% of its mass within a factor of 2.7 of `prior_sd`.
_LOG_SD_PRIOR_SD = 0.5
# The noise scale has a prior of 1, with the weight of this many records.
_PRIOR_RECORD_COUNT = 20


@dataclass(frozen=True)
class GapModel:
    """The priors of one kind of gap between pollsters."""

    # The prior standard deviation of each trait's coefficient, by the trait's column name.
    trait_prior_sds: Mapping[str, float]
    # The prior median of the persistent and of the transient standard deviation.
    prior_sd: float
    # The AR(1) coefficient of the persistent component, per year.
    persistence: float


@dataclass(frozen=True)
class _Prediction:
    # By pollster.
    persistent: FloatArray
    standard_error: FloatArray
    predictive_sd: FloatArray
    # By trait.
    coefficients: FloatArray


def predict_components(model: GapModel, records: pl.DataFrame, pollster_cycles: pl.DataFrame) -> pl.DataFrame:
    """Add to each row of `pollster_cycles` the estimates from the `records` of earlier cycles.

    They are the `persistent` component, its `standard_error`, the `predictive_sd`, which includes the
    transient component, and the cycle's `coefficients`, a struct by trait.
    """
    pollsters = pl.Enum(pl.concat([records["pollster"], pollster_cycles["pollster"]]).unique().sort())
    record_pollsters = records["pollster"].cast(pollsters).to_physical().to_numpy()
    row_pollsters = pollster_cycles["pollster"].cast(pollsters).to_physical().to_numpy()
    record_cycles = records["cycle"].to_numpy()
    row_cycles = pollster_cycles["cycle"].to_numpy()
    observations = records.select("gap", *model.trait_prior_sds).to_numpy()
    noise_variances = records["variance"].to_numpy()

    kalman_filter = _KalmanFilter(model, len(pollsters.categories))
    persistent = np.zeros(pollster_cycles.height)
    standard_error = np.zeros(pollster_cycles.height)
    predictive_sd = np.zeros(pollster_cycles.height)
    coefficients = np.zeros((pollster_cycles.height, len(model.trait_prior_sds)))
    for cycle in np.union1d(record_cycles, row_cycles):
        kalman_filter.advance_to_cycle(cycle)
        row_mask = row_cycles == cycle
        if row_mask.any():
            prediction = kalman_filter.predict(row_pollsters[row_mask])
            persistent[row_mask] = prediction.persistent
            standard_error[row_mask] = prediction.standard_error
            predictive_sd[row_mask] = prediction.predictive_sd
            coefficients[row_mask] = prediction.coefficients
        record_mask = record_cycles == cycle
        kalman_filter.update_state(
            record_pollsters[record_mask], observations[record_mask], noise_variances[record_mask]
        )
    return pollster_cycles.with_columns(
        persistent=persistent,
        standard_error=standard_error,
        predictive_sd=predictive_sd.round(6),
        coefficients=pl.DataFrame(coefficients, list(model.trait_prior_sds), orient="row").to_struct(),
    )


def compute_expected_gap(model: GapModel, **trait_overrides: float) -> pl.Expr:
    """Return traits . coefficients + persistent, for rows of `predict_components`.

    `trait_overrides` replace the pollster's values of those traits.
    """
    coefficients = pl.col("coefficients").struct
    terms = [
        coefficients.field(trait) * trait_overrides.get(trait, pl.col(trait))
        for trait in model.trait_prior_sds
    ]
    # The last digit can differ between machines, which an optimizer would magnify.
    return sum_terms([pl.col("persistent"), *terms]).round(6)


class _KalmanFilter:
    """One filter for each grid point, a pair of persistent and transient variances, all run at once.

    Arrays are indexed by grid point, pollster and column. The columns are the gap and the traits: filtering
    the traits too gives their generalized least squares estimates. Variances are in units of the noise
    scale, which is estimated in closed form.
    """

    def __init__(self, model: GapModel, pollster_count: int) -> None:
        multipliers = np.array(list(product(_SD_MULTIPLIERS, repeat=2)))
        grid_variances = (model.prior_sd * multipliers) ** 2
        self._persistent_variance, self._transient_variance = np.hsplit(grid_variances, 2)
        self._log_prior = -(np.log(multipliers) ** 2).sum(axis=1) / (2 * _LOG_SD_PRIOR_SD**2)
        self._persistence = model.persistence
        self._ridge_penalty = np.diag([1 / prior_sd**2 for prior_sd in model.trait_prior_sds.values()])
        grid_size = len(multipliers)
        column_count = 1 + len(model.trait_prior_sds)
        # Each pollster's state as of its last record.
        self._mean = np.zeros((grid_size, pollster_count, column_count))
        self._variance = np.repeat(self._persistent_variance, pollster_count, axis=1)
        self._last_record_cycle = np.zeros(pollster_count)
        # The likelihood's discounted sufficient statistics.
        self._cross_products = np.zeros((grid_size, column_count, column_count))
        self._log_variance_sum = np.zeros(grid_size)
        self._record_count = 0.0
        self._cycle = 0

    def advance_to_cycle(self, cycle: int) -> None:
        """Discount the sufficient statistics by the years up to `cycle`."""
        discount = _DISCOUNT_PER_YEAR ** (cycle - self._cycle)
        self._cross_products *= discount
        self._log_variance_sum *= discount
        self._record_count *= discount
        self._cycle = cycle

    def update_state(
        self, pollster_indices: NDArray[np.intp], observations: FloatArray, noise_variances: FloatArray
    ) -> None:
        """Condition the state on the current cycle's records.

        gain = variance / (variance + transient + noise), and the mean moves by gain x innovation.
        """
        mean, variance = self._compute_current_state(pollster_indices, slice(None))
        innovation = observations - mean
        innovation_variance = variance + self._transient_variance + noise_variances
        gain = variance / innovation_variance
        self._mean[:, pollster_indices] = mean + gain[..., None] * innovation
        self._variance[:, pollster_indices] = variance * (1 - gain)
        self._last_record_cycle[pollster_indices] = self._cycle
        self._cross_products += (innovation / innovation_variance[..., None]).mT @ innovation
        self._log_variance_sum += np.log(innovation_variance).sum(axis=1)
        self._record_count += len(pollster_indices)

    def predict(self, pollster_indices: NDArray[np.intp]) -> _Prediction:
        """Predict the current cycle at the grid point with the highest posterior density.

        With n records, a grid point's log likelihood is -(sum of log innovation variances + n log scale) / 2,
        where the scale is the mean squared standardized residual.
        """
        trait_products = self._cross_products[:, 1:, 1:]
        trait_gap_products = self._cross_products[:, 1:, :1]
        grid_coefficients = np.linalg.solve(trait_products + self._ridge_penalty, trait_gap_products)
        explained_squares = (trait_gap_products * grid_coefficients).sum(axis=(1, 2))
        residual_squares = self._cross_products[:, 0, 0] - explained_squares
        record_count = self._record_count + _PRIOR_RECORD_COUNT
        scales = (residual_squares + _PRIOR_RECORD_COUNT) / record_count
        log_posterior = self._log_prior - (self._log_variance_sum + record_count * np.log(scales)) / 2
        best_index = int(np.argmax(log_posterior))

        mean, variance = self._compute_current_state(pollster_indices, best_index)
        coefficients = grid_coefficients[best_index, :, 0].astype(np.float64)
        scale = scales[best_index]
        return _Prediction(
            persistent=mean[:, 0] - mean[:, 1:] @ coefficients,
            standard_error=np.sqrt(scale * variance),
            predictive_sd=np.sqrt(scale * (variance + self._transient_variance[best_index])),
            coefficients=coefficients,
        )

    def _compute_current_state(
        self, pollster_indices: NDArray[np.intp], grid_index: int | slice
    ) -> tuple[FloatArray, FloatArray]:
        """Return the mean and the variance in the current cycle, which decay towards a new pollster's.

        With k = persistence^years, they are k x mean and k^2 x variance + (1 - k^2) x persistent variance.
        """
        decay = self._persistence ** (self._cycle - self._last_record_cycle[pollster_indices])
        mean = decay[:, None] * self._mean[grid_index, pollster_indices]
        retained_variance = decay**2 * self._variance[grid_index, pollster_indices]
        return mean, retained_variance + (1 - decay**2) * self._persistent_variance[grid_index]
