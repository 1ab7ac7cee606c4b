"""The kinds of term in the model, their fitted values, and the matrices that they give for an election.

Variance components add up to a covariance, and predictors add up to a mean.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pollhouse.models.forecast.arrays import FloatArray
from pollhouse.models.forecast.preparation.elections import Election
from pollhouse.models.forecast.preparation.similarity import Similarity


@dataclass(frozen=True, eq=False)
class VarianceComponent:
    """A source of error. It adds variance x both loadings x similarity to two races' covariance."""

    name: str
    similarity: Similarity
    loading: pl.Expr = pl.lit(1.0)  # noqa: RUF009 (expressions are immutable)
    # The centre of a wide prior, in points.
    prior_sd: float = 1.5


@dataclass(frozen=True, eq=False)
class Predictor:
    """A regressor, with the normal prior of its coefficient."""

    name: str
    value: pl.Expr
    prior_sd: float = 2.0
    prior_mean: float = 0.0


@dataclass(frozen=True)
class ForecastParameters:
    """The fitted variance of each component and coefficient of each predictor, by name."""

    variances: Mapping[str, float]
    coefficients: Mapping[str, float]

    @classmethod
    def from_frame(cls, rows: pl.DataFrame) -> ForecastParameters:
        """Convert one cycle's rows of marts.forecast_parameters."""
        return cls(
            variances=dict(rows.filter(kind="variance").select("name", "value").rows()),
            coefficients=dict(rows.filter(kind="coefficient").select("name", "value").rows()),
        )

    def to_frame(self) -> pl.DataFrame:
        """Return the rows for marts.forecast_parameters, without `cycle`."""
        rows = [("variance", name, value) for name, value in self.variances.items()]
        rows += [("coefficient", name, value) for name, value in self.coefficients.items()]
        return pl.DataFrame(rows, schema=["kind", "name", "value"], orient="row")

    def get_variances(self, components: Sequence[VarianceComponent]) -> FloatArray:
        return np.array([self.variances[component.name] for component in components])

    def get_coefficients(self, predictors: Sequence[Predictor]) -> FloatArray:
        return np.array([self.coefficients[predictor.name] for predictor in predictors])


def evaluate_expressions(rows: pl.DataFrame, expressions: Sequence[pl.Expr]) -> FloatArray:
    """Return a matrix with one column per expression. A constant is repeated for every row."""
    columns = {f"_{index}": expression.cast(pl.Float64) for index, expression in enumerate(expressions)}
    return rows.with_columns(**columns).select(*columns).to_numpy().reshape(len(rows), len(columns))


def build_design_matrix(races: pl.DataFrame, predictors: Sequence[Predictor]) -> FloatArray:
    """Return the predictors' values, with one row per race and one column per predictor."""
    return evaluate_expressions(races, [predictor.value for predictor in predictors])


def build_kernels(election: Election, components: Sequence[VarianceComponent]) -> FloatArray:
    """Return, for each component, the covariance between races at a variance of 1."""
    loadings = evaluate_expressions(election.races, [component.loading for component in components]).T
    similarities = np.array([election.similarities[component.similarity] for component in components])
    return loadings[:, :, None] * loadings[:, None, :] * similarities


def compute_mean(
    races: pl.DataFrame, predictors: Sequence[Predictor], parameters: ForecastParameters
) -> FloatArray:
    """Return each race's sum of predictor x coefficient."""
    return build_design_matrix(races, predictors) @ parameters.get_coefficients(predictors)


def compute_covariance(
    election: Election, components: Sequence[VarianceComponent], parameters: ForecastParameters
) -> FloatArray:
    """Return the covariance between races: the sum of variance x kernel."""
    return np.tensordot(parameters.get_variances(components), build_kernels(election, components), axes=1)
