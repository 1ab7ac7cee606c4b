"""The methods of the correlation backtest, which predict a race from the results in other states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from pollhouse.models.forecast.arrays import FloatArray, convert_to_correlation
from pollhouse.models.forecast.error_model.components import (
    DEMOGRAPHIC,
    GEOGRAPHIC,
    HISTORICAL,
    NATIONAL,
    OFFICE,
    POLL_ERROR,
    STATE,
    UNSHARED,
)
from pollhouse.models.forecast.error_model.distribution import MultivariateT
from pollhouse.models.forecast.error_model.prediction import compute_posterior, forecast_margins
from pollhouse.models.forecast.error_model.terms import (
    ForecastParameters,
    VarianceComponent,
    compute_covariance,
)
from pollhouse.models.forecast.error_model.training import fit_plain_errors
from pollhouse.models.forecast.outcomes import oracle
from pollhouse.models.forecast.preparation.elections import Election


class Method(Protocol):
    """The interface that the backtest scores."""

    def predict_margins(self, election: Election) -> FloatArray:
        """Return each race's margin, given the results in all other states."""

    def compute_log_score(self, election: Election) -> float | None:
        """Return the joint log density of all the results, given none of them, or None if there is none."""

    def compute_correlation(self, election: Election) -> FloatArray:
        """Return the correlation matrix of the races' polling errors."""


@dataclass(frozen=True)
class OracleMethod:
    """The plain poll average, shifted by polistat's signed demographic correlations."""

    states: pl.DataFrame

    def predict_margins(self, election: Election) -> FloatArray:
        weights = oracle.compute_race_weights(election.races, self.states)
        averages: FloatArray = election["margin"]
        return averages + oracle.compute_shifts(weights, election["result"] - averages)

    def compute_log_score(self, election: Election) -> None:
        """Return None: the correlation matrix has rank 5, so it defines no density."""

    def compute_correlation(self, election: Election) -> FloatArray:
        return oracle.compute_race_weights(election.races, self.states) + np.eye(len(election.races))


@dataclass(frozen=True)
class CovarianceMethod:
    """The plain poll average, with errors that are a sum of `components`."""

    components: Sequence[VarianceComponent]
    parameters: ForecastParameters

    def predict_margins(self, election: Election) -> FloatArray:
        distribution = self._build_distribution(election)
        return distribution.compute_leave_group_out_means(election["result"], election["state_index"])

    def compute_log_score(self, election: Election) -> float:
        return self._build_distribution(election).compute_log_density(election["result"])

    def compute_correlation(self, election: Election) -> FloatArray:
        return convert_to_correlation(compute_covariance(election, self.components, self.parameters))

    def _build_distribution(self, election: Election) -> MultivariateT:
        covariance = compute_covariance(election, self.components, self.parameters)
        return MultivariateT.from_covariance(election["margin"], covariance)


class UniformSwingMethod(CovarianceMethod):
    """The plain poll average, corrected by the mean error in other states."""

    def predict_margins(self, election: Election) -> FloatArray:
        is_other_state = np.not_equal.outer(election["state_index"], election["state_index"])
        other_race_counts = is_other_state.sum(axis=1).clip(1)
        averages: FloatArray = election["margin"]
        swings: FloatArray = is_other_state @ (election["result"] - averages) / other_race_counts
        return averages + swings


@dataclass(frozen=True)
class CombinedMethod(CovarianceMethod):
    """The full forecast. It also conditions on races that are not scored, such as unpolled ones."""

    # The same election days with every contest, and with adjusted poll averages.
    full_elections: Sequence[Election]

    def predict_margins(self, election: Election) -> FloatArray:
        full_election = self._find_full_election(election)
        # The national vote is excluded, since it would leak the state's own result.
        is_decided = full_election.is_state_race & full_election.has_value("result")
        forecast = forecast_margins(full_election, self.parameters).select_marginal(is_decided)
        decided = full_election.select_races(is_decided)
        state_indexes = decided["state_index"]
        results = decided["result"]
        means = np.empty(len(state_indexes))
        for state_index in np.unique(state_indexes):
            is_other_state = state_indexes != state_index
            means[~is_other_state] = forecast.condition_on(is_other_state, results[is_other_state]).mean
        return means[decided.is_in(election)]

    def _build_distribution(self, election: Election) -> MultivariateT:
        full_election = self._find_full_election(election)
        return compute_posterior(full_election, self.parameters).select_marginal(
            full_election.is_in(election)
        )

    def _find_full_election(self, election: Election) -> Election:
        return next(full for full in self.full_elections if full.is_in(election).any())


class CorrectionsOnlyMethod(CombinedMethod):
    """The full forecast, with the races treated as independent."""

    def predict_margins(self, election: Election) -> FloatArray:
        return self._build_distribution(election).mean

    def _build_distribution(self, election: Election) -> MultivariateT:
        joint = super()._build_distribution(election)
        return MultivariateT(joint.mean, np.diag(joint.shape.diagonal()))


def fit_plain_methods(elections: Sequence[Election], cycle: int) -> dict[str, CovarianceMethod]:
    """Fit the methods that use the plain average on the elections before `cycle`, and return them by name."""
    common_components = (NATIONAL, OFFICE, STATE, *UNSHARED)
    specifications = {
        "none": (CovarianceMethod, UNSHARED),
        "uniform_swing": (UniformSwingMethod, (NATIONAL, *UNSHARED)),
        "demographic": (CovarianceMethod, (DEMOGRAPHIC, *common_components)),
        "geographic": (CovarianceMethod, (GEOGRAPHIC, *common_components)),
        "historical": (CovarianceMethod, (HISTORICAL, *common_components)),
        "correlation_only": (CovarianceMethod, POLL_ERROR),
    }
    return {
        name: method_class(components, fit_plain_errors(elections, components, cycle))
        for name, (method_class, components) in specifications.items()
    }
