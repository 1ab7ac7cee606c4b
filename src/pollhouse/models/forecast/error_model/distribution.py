"""The heavy-tailed distributions of forecast margins."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from pollhouse.models.forecast.arrays import FloatArray, Mask

# The covariance is fitted on about ten elections, and a normal with so uncertain a variance is this t.
DEGREES_OF_FREEDOM = 10
# A t's squared scale per unit of its variance.
SHAPE_PER_VARIANCE = (DEGREES_OF_FREEDOM - 2) / DEGREES_OF_FREEDOM
# The coverage of the published intervals, in percent.
INTERVAL_LEVELS = (80, 95)
# The sign and the level of each interval bound, by its column name.
INTERVAL_BOUNDS = {"lo80": (-1, 80), "hi80": (1, 80), "lo95": (-1, 95), "hi95": (1, 95)}

# A race is an outlier with this probability, which adds this multiple of its conditional variance. The rest
# of the covariance shrinks to compensate. All three constants were chosen on the cycles up to 2024.
_OUTLIER_PROBABILITY = 0.1
_OUTLIER_VARIANCE_MULTIPLE = 4.0
_BASELINE_VARIANCE_MULTIPLE = 0.75
_OUTLIER_ITERATIONS = 3
_BISECTION_STEPS = 30


def compute_bound_probability(sign: int, level: int) -> float:
    """Return the cumulative probability at one bound of a central interval: 0.025 or 0.975 at level 95."""
    return 0.5 + sign * level / 200


@dataclass(frozen=True)
class MultivariateT:
    """A multivariate Student t distribution, whose `shape` is its scale matrix."""

    mean: FloatArray
    shape: FloatArray
    df: float = DEGREES_OF_FREEDOM

    @classmethod
    def from_covariance(cls, mean: FloatArray, covariance: FloatArray) -> MultivariateT:
        return cls(mean, SHAPE_PER_VARIANCE * covariance)

    def select_marginal(self, mask: Mask) -> MultivariateT:
        """Return the marginal distribution of the variables for which `mask` is true."""
        return MultivariateT(self.mean[mask], self.shape[np.ix_(mask, mask)], self.df)

    def condition_on(self, is_observed: Mask, values: FloatArray) -> MultivariateT:
        """Return the distribution of the other variables. Improbable `values` widen it as well as moving it.

        With gain K = S21 S11^-1 and d^2 the squared Mahalanobis distance of the k values, the mean moves by
        K (values - their mean), and the shape is (df + d^2) / (df + k) x (S22 - K S12).
        """
        observed = self.select_marginal(is_observed)
        unobserved = self.select_marginal(~is_observed)
        cross_shape = self.shape[np.ix_(is_observed, ~is_observed)]
        gain = np.linalg.solve(observed.shape, cross_shape).T
        df = self.df + len(values)
        inflation = (self.df + observed._compute_squared_distance(values)) / df
        mean = unobserved.mean + gain @ (values - observed.mean)
        return MultivariateT(mean, inflation * (unobserved.shape - gain @ cross_shape), df)

    def compute_leave_group_out_means(self, values: FloatArray, groups: NDArray[np.uint32]) -> FloatArray:
        """Return each group's mean given the values of all the other groups, with a single inversion.

        With P the precision, a group g has the mean values[g] - P[g, g]^-1 (P (values - mean))[g].
        """
        precision = np.linalg.inv(self.shape)
        within_group_precision = precision * (groups[:, None] == groups)
        return values - np.linalg.solve(within_group_precision, precision @ (values - self.mean))

    def compute_log_density(self, values: FloatArray) -> float:
        """Return the log density at the k `values`.

        lgamma((df + k)/2) - lgamma(df/2) - log((df pi)^k det S) / 2 - (df + k)/2 x log(1 + d^2 / df)
        """
        k = len(values)
        log_gamma_ratio = math.lgamma((self.df + k) / 2) - math.lgamma(self.df / 2)
        log_volume = k * math.log(self.df * math.pi) + np.linalg.slogdet(self.shape).logabsdet
        log_kernel = (self.df + k) / 2 * math.log1p(self._compute_squared_distance(values) / self.df)
        return float(log_gamma_ratio - log_volume / 2 - log_kernel)

    def _compute_squared_distance(self, values: FloatArray) -> float:
        """Return the squared Mahalanobis distance, d^2 = (values - mean)' S^-1 (values - mean)."""
        deviations = values - self.mean
        return float(deviations @ np.linalg.solve(self.shape, deviations))


@dataclass(frozen=True)
class OutlierMixture:
    """Margins that follow `baseline`, except for outliers, which carry little information about other races.

    Each race is an outlier independently, and then its squared scale grows by its `outlier_shape`.
    """

    baseline: MultivariateT
    outlier_shape: FloatArray

    @classmethod
    def from_joint(cls, joint: MultivariateT, may_be_outlier: Mask) -> OutlierMixture:
        """Add outliers to `joint`, each scaled by the race's variance given every other result."""
        conditional_shape = 1 / np.linalg.inv(joint.shape).diagonal()
        shrinkage = np.sqrt(np.where(may_be_outlier, _BASELINE_VARIANCE_MULTIPLE, 1))
        baseline = replace(joint, shape=joint.shape * np.outer(shrinkage, shrinkage))
        return cls(baseline, may_be_outlier * _OUTLIER_VARIANCE_MULTIPLE * conditional_shape)

    @property
    def mean(self) -> FloatArray:
        return self.baseline.mean

    @property
    def sd(self) -> FloatArray:
        shape = self.baseline.shape.diagonal() + _OUTLIER_PROBABILITY * self.outlier_shape
        return np.sqrt(shape * self.baseline.df / (self.baseline.df - 2))

    def select_marginal(self, mask: Mask) -> OutlierMixture:
        """Return the marginal distribution of the races for which `mask` is true."""
        return OutlierMixture(self.baseline.select_marginal(mask), self.outlier_shape[mask])

    def compute_cdf(self, deviations: FloatArray) -> FloatArray:
        """Return, for each race, the probability that its margin is below its mean plus its deviation."""
        shape = self.baseline.shape.diagonal()
        baseline_cdf: FloatArray = stdtr(self.baseline.df, deviations / np.sqrt(shape))
        outlier_cdf: FloatArray = stdtr(self.baseline.df, deviations / np.sqrt(shape + self.outlier_shape))
        return (1 - _OUTLIER_PROBABILITY) * baseline_cdf + _OUTLIER_PROBABILITY * outlier_cdf

    def compute_half_width(self, level: int) -> FloatArray:
        """Return the half-width of each race's central interval, by bisection between the two parts' own."""
        shape = self.baseline.shape.diagonal()
        probability = compute_bound_probability(1, level)
        t_quantile = stdtrit(self.baseline.df, probability)
        lower = np.sqrt(shape) * t_quantile
        upper: FloatArray = np.sqrt(shape + self.outlier_shape) * t_quantile
        for _ in range(_BISECTION_STEPS):
            midpoint = (lower + upper) / 2
            is_too_narrow = self.compute_cdf(midpoint) < probability
            lower = np.where(is_too_narrow, midpoint, lower)
            upper = np.where(is_too_narrow, upper, midpoint)
        return upper

    def condition_on(self, is_observed: Mask, values: FloatArray) -> OutlierMixture:
        """Return the distribution of the other races. A probable outlier among `values` has less weight."""
        extra_shape = np.zeros(len(is_observed))
        extra_shape[is_observed] = self.select_marginal(is_observed)._estimate_extra_shape(values)
        widened = replace(self.baseline, shape=self.baseline.shape + np.diag(extra_shape))
        return OutlierMixture(widened.condition_on(is_observed, values), self.outlier_shape[~is_observed])

    def draw_margins(self, draw_count: int, rng: np.random.Generator) -> FloatArray:
        """Return one row per draw and one column per race, in column-major order."""
        margins = np.linalg.cholesky(self.baseline.shape) @ rng.standard_normal((len(self.mean), draw_count))
        for race_margins, shape in zip(margins, self.outlier_shape, strict=True):
            outlier_indexes = np.flatnonzero(rng.random(draw_count, np.float32) < _OUTLIER_PROBABILITY)
            race_margins[outlier_indexes] += rng.normal(0, math.sqrt(shape), len(outlier_indexes))
        margins *= np.sqrt(self.baseline.df / rng.chisquare(self.baseline.df, draw_count))
        margins += self.mean[:, None]
        return margins.T

    def _estimate_extra_shape(self, values: FloatArray) -> FloatArray:
        """Return the addition to each race's squared scale that gives it its mixture's influence on the rest.

        Given the other values, let a race have the residual r and the squared scale v, and be an outlier with
        posterior probability p. Its influence is r ((1 - p) / v + p / (v + outlier)), or r / (v + extra).
        This gives the exact mean for one value, and an approximation for several.
        """
        df = self.baseline.df
        prior_probabilities = np.array([[1 - _OUTLIER_PROBABILITY], [_OUTLIER_PROBABILITY]])
        extra_shape = np.zeros(len(values))
        for _ in range(_OUTLIER_ITERATIONS):
            precision = np.linalg.inv(self.baseline.shape + np.diag(extra_shape))
            residuals = precision @ (values - self.mean) / precision.diagonal()
            baseline_shape = 1 / precision.diagonal() - extra_shape
            shapes = np.array([baseline_shape, baseline_shape + self.outlier_shape])
            densities = (1 + residuals**2 / shapes / df) ** (-(df + 1) / 2) / np.sqrt(shapes)
            posterior_weights = prior_probabilities * densities
            effective_shape = posterior_weights.sum(axis=0) / (posterior_weights / shapes).sum(axis=0)
            extra_shape = effective_shape - baseline_shape
        return extra_shape
