"""Estimating variances and coefficients from independent elections, by penalized Gaussian likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from pollhouse.errors import InsufficientDataError
from pollhouse.models.forecast.arrays import FloatArray, IndexArray
from pollhouse.models.forecast.error_model.terms import (
    ForecastParameters,
    Predictor,
    VarianceComponent,
    build_design_matrix,
    build_kernels,
)
from pollhouse.models.forecast.preparation.elections import Election

# With this value, 95% of the prior of a component's sd is within a factor of 2.7 of its `prior_sd`.
_LOG_VARIANCE_PRIOR_SD = 1.0
# These two affect only the optimizer: its bounds, and the approximate posterior sd of a log variance.
_MAX_PRIOR_SDS = 10
_LOG_VARIANCE_POSTERIOR_SD = 0.6


@dataclass(frozen=True)
class LikelihoodFactor:
    """One election's `observed` values, which are normal with the terms' mean and covariance."""

    election: Election
    observed: FloatArray
    components: Sequence[VarianceComponent]
    predictors: Sequence[Predictor]
    # The exponent of the density. A negative one divides by the density, which conditions on `observed`.
    weight: float


@dataclass(frozen=True)
class _FactorArrays:
    """A factor's matrices, computed once for all evaluations of the objective."""

    observed: FloatArray
    weight: float
    # One flattened matrix per component.
    kernels: FloatArray
    design: FloatArray
    # The positions of the factor's terms among those of the whole objective.
    component_indexes: IndexArray
    predictor_indexes: IndexArray

    def invert_covariance(self, all_variances: FloatArray) -> tuple[FloatArray, float]:
        """Return the inverse and the log determinant of the factor's covariance."""
        covariance = (all_variances[self.component_indexes] @ self.kernels).reshape(len(self.observed), -1)
        cholesky = np.linalg.cholesky(covariance)
        inverse_cholesky, _ = lapack.dtrtri(cholesky, lower=True)
        return inverse_cholesky.T @ inverse_cholesky, 2 * np.log(cholesky.diagonal()).sum()


class Objective:
    """The negative log posterior and its gradient, at a point measured in prior standard deviations.

        loss = the sum over factors of weight x (log det C + r' C^-1 r) / 2 + point' point / 2

    C is the sum of variance x kernel K, and r = observed - X coefficients. With a = C^-1 r, a factor's
    gradient is weight x trace(K (C^-1 - a a')) / 2 for a variance, and -weight x X' a for the coefficients.
    """

    def __init__(self, factors: Sequence[LikelihoodFactor]) -> None:
        self._components = list(dict.fromkeys(term for factor in factors for term in factor.components))
        self._predictors = list(dict.fromkeys(term for factor in factors for term in factor.predictors))
        self._prior_variances = np.array([component.prior_sd**2 for component in self._components])
        self._prior_sds = np.array([predictor.prior_sd for predictor in self._predictors])
        self._prior_means = np.array([predictor.prior_mean for predictor in self._predictors])
        self._factors = [self._build_arrays(factor) for factor in factors]
        self.parameter_count = len(self._components) + len(self._predictors)

    def __call__(self, point: FloatArray) -> tuple[float, FloatArray]:
        variances, coefficients = self._unpack_point(point)
        loss = 0.0
        variance_gradient = np.zeros_like(variances)
        coefficient_gradient = np.zeros_like(coefficients)
        for factor in self._factors:
            residuals = factor.observed - factor.design @ coefficients[factor.predictor_indexes]
            precision, log_determinant = factor.invert_covariance(variances)
            scaled_residuals = precision @ residuals
            traces = factor.kernels @ (precision - np.outer(scaled_residuals, scaled_residuals)).ravel()
            loss += factor.weight * float(log_determinant + residuals @ scaled_residuals) / 2
            variance_gradient[factor.component_indexes] += factor.weight * traces / 2
            coefficient_gradient[factor.predictor_indexes] -= factor.weight * (
                scaled_residuals @ factor.design
            )
        gradient = np.concatenate(
            [variance_gradient * variances * _LOG_VARIANCE_PRIOR_SD, coefficient_gradient * self._prior_sds]
        )
        return float(loss + point @ point / 2), gradient + point

    def estimate_scales(self) -> FloatArray:
        """Return each coordinate's approximate posterior sd. The optimizer is fastest in these units."""
        information = np.zeros(len(self._predictors))
        for factor in self._factors:
            precision, _ = factor.invert_covariance(self._prior_variances)
            factor_information = (factor.design * (precision @ factor.design)).sum(axis=0)
            information[factor.predictor_indexes] += factor.weight * factor_information
        variance_scales = np.full(len(self._components), _LOG_VARIANCE_POSTERIOR_SD)
        coefficient_scales = 1 / np.sqrt(1 + information * self._prior_sds**2)
        return np.concatenate([variance_scales, coefficient_scales])

    def build_parameters(self, point: FloatArray) -> ForecastParameters:
        """Return the variances and coefficients at `point`, by name."""
        variances, coefficients = self._unpack_point(point)
        return ForecastParameters(
            {term.name: float(value) for term, value in zip(self._components, variances, strict=True)},
            {term.name: float(value) for term, value in zip(self._predictors, coefficients, strict=True)},
        )

    def _build_arrays(self, factor: LikelihoodFactor) -> _FactorArrays:
        return _FactorArrays(
            observed=factor.observed,
            weight=factor.weight,
            kernels=build_kernels(factor.election, factor.components).reshape(len(factor.components), -1),
            design=build_design_matrix(factor.election.races, factor.predictors),
            component_indexes=np.array([self._components.index(term) for term in factor.components]),
            predictor_indexes=np.array(
                [self._predictors.index(term) for term in factor.predictors], dtype=int
            ),
        )

    def _unpack_point(self, point: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the variances and the coefficients, in their natural units."""
        variance_scores, coefficient_scores = np.split(point, [len(self._components)])
        variances = self._prior_variances * np.exp(_LOG_VARIANCE_PRIOR_SD * variance_scores)
        coefficients = self._prior_means + self._prior_sds * coefficient_scores
        return variances, coefficients


def estimate_parameters(factors: Sequence[LikelihoodFactor]) -> ForecastParameters:
    """Return the posterior mode. Raise `InsufficientDataError` if the optimizer does not converge."""
    objective = Objective(factors)
    scales = objective.estimate_scales()

    def evaluate_scaled_objective(scaled_point: FloatArray) -> tuple[float, FloatArray]:
        loss, gradient = objective(scaled_point * scales)
        return loss, gradient * scales

    # The bounds keep every covariance far enough from singular to be factored.
    bounds = [(-limit, limit) for limit in _MAX_PRIOR_SDS / scales]
    solution = minimize(
        evaluate_scaled_objective,
        np.zeros(objective.parameter_count),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"ftol": 1e-6, "maxcor": 40},
    )
    if not solution.success:
        raise InsufficientDataError(f"The error model did not converge: {solution.message}")
    return objective.build_parameters(solution.x * scales)
