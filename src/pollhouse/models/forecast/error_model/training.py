"""Fitting the error model for a cycle, on the cycles before it."""

from collections.abc import Sequence

import polars as pl

from pollhouse.errors import InsufficientDataError
from pollhouse.models.forecast.error_model.components import FUNDAMENTALS, POLL_BIAS, POLL_ERROR, SWING
from pollhouse.models.forecast.error_model.likelihood import LikelihoodFactor, estimate_parameters
from pollhouse.models.forecast.error_model.terms import ForecastParameters, VarianceComponent
from pollhouse.models.forecast.preparation.elections import Election
from pollhouse.models.forecast.preparation.inputs import ForecastInputs

# These three were chosen on the development cycles.
# The weight of each fitted forecast horizon, by days before the election. The long ones identify the drift.
_HORIZON_WEIGHTS = {0: 1.0, 30: 0.2, 90: 0.2, 150: 0.2}
# At 1, only the likelihood of the results given the polls is fitted. Less keeps each part meaningful alone.
_CONDITIONING_WEIGHT = 0.5
# Polling changes, so each year of age multiplies an election's weight by this.
_DISCOUNT_PER_YEAR = 0.85

MIN_POLLED_RACES = 5
_MIN_ELECTIONS = 2


def fit_error_model(inputs: ForecastInputs, cycle: int) -> ForecastParameters:
    """Fit every term of the model on the decided races before `cycle`."""
    is_training_race = (pl.col("cycle") < cycle) & pl.col("result").is_not_null()
    elections_by_horizon = {
        days: inputs.build_elections(is_training_race, days_before=days, min_polled_races=MIN_POLLED_RACES)
        for days in _HORIZON_WEIGHTS
    }
    election_count = len(elections_by_horizon[0])
    if election_count < _MIN_ELECTIONS:
        raise InsufficientDataError(
            f"The error model needs {_MIN_ELECTIONS} elections before {cycle} with results and "
            f"{MIN_POLLED_RACES} polled races each, and there are {election_count}."
        )
    factors: list[LikelihoodFactor] = []
    for days, elections in elections_by_horizon.items():
        for election in elections:
            weight = _HORIZON_WEIGHTS[days] * _compute_recency_weight(cycle - election.cycle)
            factors += _build_conditional_factors(election, weight)
    return estimate_parameters(factors)


def fit_plain_errors(
    elections: Sequence[Election], components: Sequence[VarianceComponent], cycle: int
) -> ForecastParameters:
    """Fit `components` to the plain average's errors before `cycle`, which are assumed to have mean zero."""
    factors = [
        LikelihoodFactor(
            election,
            observed=election["margin"] - election["result"],
            components=components,
            predictors=(),
            weight=_compute_recency_weight(cycle - election.cycle),
        )
        for election in elections
        if election.cycle < cycle
    ]
    return estimate_parameters(factors)


def _compute_recency_weight(age_years: int) -> float:
    """Return an election's weight, which is 1 for the previous federal election, two years earlier."""
    return _DISCOUNT_PER_YEAR ** (age_years - 2)


def _build_conditional_factors(election: Election, weight: float) -> list[LikelihoodFactor]:
    """Return the factors of Bayes' rule: p(results | polls) = p(results) p(polls | results) / p(polls)."""
    decided = election.select_races(election.has_value("result"))
    polled = decided.select_races(decided.has_value("margin"))
    divisor_weight = -_CONDITIONING_WEIGHT * weight
    return [
        LikelihoodFactor(decided, decided["result"], SWING, FUNDAMENTALS, weight),
        LikelihoodFactor(polled, polled["margin"] - polled["result"], POLL_ERROR, POLL_BIAS, weight),
        LikelihoodFactor(
            polled, polled["margin"], SWING + POLL_ERROR, FUNDAMENTALS + POLL_BIAS, divisor_weight
        ),
    ]
