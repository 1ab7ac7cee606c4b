"""The correlation backtest: each method's scores on one cycle, and its fitted correlations."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from pollhouse.models.fits import Tables
from pollhouse.models.forecast.backtests.methods import (
    CombinedMethod,
    CorrectionsOnlyMethod,
    CovarianceMethod,
    Method,
    OracleMethod,
    fit_plain_methods,
)
from pollhouse.models.forecast.error_model.components import POLL_ERROR
from pollhouse.models.forecast.error_model.terms import ForecastParameters, build_kernels
from pollhouse.models.forecast.outcomes import oracle
from pollhouse.models.forecast.preparation.elections import Election
from pollhouse.models.forecast.preparation.inputs import ForecastInputs
from pollhouse.models.forecast.preparation.similarity import Similarity

_METHODS_WITHOUT_MATRIX = ("none", "correlation_only", "corrections_only")


def backtest_correlation(inputs: ForecastInputs, parameters: ForecastParameters, cycle: int) -> Tables:
    """Return the four correlation marts for `cycle`, or none if it has no scorable race or no earlier one."""
    plain_elections = inputs.build_plain_elections()
    test_elections = [election for election in plain_elections if election.cycle == cycle]
    if not test_elections or plain_elections[0].cycle == cycle:
        return {}
    full_elections = inputs.build_elections(pl.col("cycle") == cycle)
    covariance_methods = fit_plain_methods(plain_elections, cycle)
    covariance_methods["combined"] = CombinedMethod(POLL_ERROR, parameters, full_elections)
    methods: dict[str, Method] = dict(covariance_methods)
    methods["corrections_only"] = CorrectionsOnlyMethod(POLL_ERROR, parameters, full_elections)
    # If a feature is incomplete, the fit oracle_replication records that reason.
    if not oracle.find_incomplete_features(inputs.states):
        methods["oracle"] = OracleMethod(inputs.states)

    main_election = max(test_elections, key=lambda election: len(election.races))
    tied_election = inputs.build_tied_election(template=main_election)
    errors = {name: _compute_errors(method, test_elections) for name, method in methods.items()}
    summaries = {
        name: _summarize_errors(method, test_elections, errors[name]) for name, method in methods.items()
    }
    matrices = {
        name: _tabulate_correlations(method, tied_election)
        for name, method in methods.items()
        if name not in _METHODS_WITHOUT_MATRIX
    }
    weights = {
        name: _decompose_variance(method, main_election) for name, method in covariance_methods.items()
    }
    return {
        "marts.correlation_backtest": _concat_methods(errors, cycle),
        "marts.correlation_summary": _concat_methods(summaries, cycle),
        "marts.correlation_matrices": _concat_methods(matrices, cycle),
        "marts.correlation_weights": _concat_methods(weights, cycle),
    }


def _concat_methods(rows_by_method: Mapping[str, pl.DataFrame], cycle: int) -> pl.DataFrame:
    return pl.concat(
        rows.with_columns(cycle=cycle, method=pl.lit(name)) for name, rows in rows_by_method.items()
    )


def _compute_errors(method: Method, elections: Sequence[Election]) -> pl.DataFrame:
    """Return each race's error under the plain average and under `method`."""
    frames = []
    for election in elections:
        error_before = np.round(election["margin"] - election["result"], 6)
        error_after = np.round(method.predict_margins(election) - election["result"], 6)
        gain = abs(error_before) - abs(error_after)
        frames.append(
            election.races.select(
                "race_id", "office", "state", error_before=error_before, error_after=error_after, gain=gain
            )
        )
    return pl.concat(frames)


def _summarize_errors(method: Method, elections: Sequence[Election], errors: pl.DataFrame) -> pl.DataFrame:
    optional_scores = [method.compute_log_score(election) for election in elections]
    log_scores = [score for score in optional_scores if score is not None]
    gain = pl.col("gain")
    return errors.select(
        races=pl.len(),
        rmse_before=pl.col("error_before").pow(2).mean().sqrt(),
        rmse_after=pl.col("error_after").pow(2).mean().sqrt(),
        races_helped=(gain > 0).sum(),
        races_hurt=(gain < 0).sum(),
        mean_gain=gain.mean(),
        median_gain=gain.median(),
        joint_log_score=pl.lit(sum(log_scores) if log_scores else None, pl.Float64),
    )


def _tabulate_correlations(method: Method, tied_election: Election) -> pl.DataFrame:
    """Return one row per pair of states. `tied_election` has one race per state."""
    states = tied_election["state"]
    return pl.DataFrame(
        {
            "state": np.repeat(states, len(states)),
            "other_state": np.tile(states, len(states)),
            "correlation": method.compute_correlation(tied_election).ravel(),
        }
    )


def _decompose_variance(method: CovarianceMethod, election: Election) -> pl.DataFrame:
    """Return each component's contribution to the mean error variance of the races in `election`."""
    mean_diagonals = build_kernels(election, method.components).diagonal(axis1=1, axis2=2).mean(axis=1)
    variances = method.parameters.get_variances(method.components) * mean_diagonals
    return pl.DataFrame(
        {
            "ingredient": [component.name for component in method.components],
            "is_shared": [component.similarity is not Similarity.NONE for component in method.components],
            "sd": np.sqrt(variances),
            "variance_pct": 100 * variances / variances.sum(),
        }
    )
