"""Fits that score a cycle with models trained on earlier cycles, and evaluate them on validated turnout."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict

import numpy as np
import polars as pl

from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import FitSettings, Tables
from pollhouse.models.likely_voters import methods, paper_models
from pollhouse.models.likely_voters.cutoffs import CUTOFFS
from pollhouse.models.likely_voters.metrics import CALIBRATION_BIN_COUNT, Electorate, assign_bins
from pollhouse.models.likely_voters.prediction import MIN_PROBABILITY, FloatArray, Prediction
from pollhouse.models.likely_voters.respondents import RespondentsByCycle, is_validated
from pollhouse.models.likely_voters.small_polls import simulate_small_polls
from pollhouse.models.sums import average_rows

_HISTOGRAM_BIN_COUNT = 20

# A table's name, and one method's rows without their `cycle` and `method` columns.
type _TableRows = tuple[str, pl.DataFrame]


def evaluate_national_models(
    method_names: tuple[str, ...],
    cycle: int,
    training_cycles: RespondentsByCycle,
    poll: pl.DataFrame,
    benchmark_turnout_pct: float | None,
    settings: FitSettings,
) -> Tables:
    """Score `poll` with each method, trained on all states, and evaluate it if its turnout is validated."""
    electorate = Electorate(cycle, poll)

    def evaluate_method(method: str) -> Iterator[_TableRows]:
        try:
            prediction = methods.predict_turnout(method, cycle, training_cycles, poll, settings)
        except InsufficientDataError as error:
            yield _build_absence(str(error))
            return
        propensity = prediction.propensity
        topline = electorate.summarize_topline(propensity, prediction.backtest)
        yield "marts.likely_voter_toplines", _build_method_row(electorate, prediction, topline)
        if method == methods.RECOMMENDED:
            scores = poll.select("respondent_id", turnout_probability=propensity.round(6))
            yield "marts.likely_voter_scores", scores
        if is_validated(poll[electorate.find_evaluable_indices(propensity)]):
            yield from _evaluate_prediction(
                method, electorate, prediction, benchmark_turnout_pct, settings.seed
            )
            yield _evaluate_states(electorate, poll, propensity, training_scope="national")
        else:
            yield _build_absence(
                "the cycle's turnout has not been validated, so it is scored but not evaluated"
            )

    return _combine_tables(cycle, {method: evaluate_method(method) for method in method_names})


def evaluate_state_models(
    method_names: tuple[str, ...],
    cycle: int,
    training_cycles: RespondentsByCycle,
    poll: pl.DataFrame,
    settings: FitSettings,
) -> Tables:
    """Evaluate the paper's models trained on one state at a time. A state with too little data has no row."""
    electorate = Electorate(cycle, poll)
    rows_by_method = {}
    for method in method_names:
        matrices = paper_models.build_predictor_matrices(method, training_cycles, poll)
        propensity = np.full(poll.height, np.nan)
        for state in poll["state"].drop_nulls().unique():
            with suppress(InsufficientDataError):
                prediction = paper_models.predict_turnout(method, matrices.filter_state(state), settings)
                is_in_state = poll["state"].eq_missing(state).to_numpy()
                propensity[is_in_state] = prediction.propensity
        rows_by_method[method] = [_evaluate_states(electorate, poll, propensity, training_scope="state")]
    return _combine_tables(cycle, rows_by_method)


def _combine_tables(cycle: int, rows_by_method: Mapping[str, Iterable[_TableRows]]) -> Tables:
    frames_by_table = defaultdict(list)
    for method, table_rows in rows_by_method.items():
        for table_name, rows in table_rows:
            if rows.height:
                frames_by_table[table_name].append(rows.with_columns(cycle=cycle, method=pl.lit(method)))
    return {
        table_name: pl.concat(frames, how="vertical_relaxed")
        for table_name, frames in frames_by_table.items()
    }


def _build_absence(reason: str) -> _TableRows:
    return "marts.likely_voter_absences", pl.DataFrame({"reason": [reason]})


def _build_method_row(
    electorate: Electorate, prediction: Prediction, metrics: Mapping[str, object]
) -> pl.DataFrame:
    """Return one row of `metrics`, with the columns that describe the data behind them."""
    row = {
        "predictors": ", ".join(prediction.predictors) or "none",
        "office": electorate.office,
        "is_weighted": electorate.is_weighted,
        **metrics,
    }
    return pl.DataFrame([row])


def _evaluate_prediction(
    method: str,
    electorate: Electorate,
    prediction: Prediction,
    benchmark_turnout_pct: float | None,
    seed: int,
) -> Iterator[_TableRows]:
    """Compare `prediction` with the validated turnout of the whole poll."""
    # Deferred, because planning imports this module and scikit-learn is slow to import.
    from sklearn.metrics import log_loss, roc_auc_score

    evaluable_indices = electorate.find_evaluable_indices(prediction.propensity)
    propensity = prediction.propensity[evaluable_indices]
    voted = electorate.voted[evaluable_indices]
    accuracy = electorate.compute_accuracy(prediction.propensity)
    is_cutoff = method in CUTOFFS
    clipped_propensity = propensity.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    metrics = {
        **asdict(accuracy),
        "training_respondents": prediction.training_respondents,
        "benchmark_turnout_pct": benchmark_turnout_pct,
        "auc": roc_auc_score(voted, propensity),
        "log_loss": None if is_cutoff else log_loss(voted, clipped_propensity),
    }
    yield "marts.likely_voter_evaluation", _build_method_row(electorate, prediction, metrics)

    if accuracy.validated_margin is not None:
        small_polls = simulate_small_polls(electorate, prediction, accuracy.validated_margin, seed)
        yield "marts.likely_voter_small_polls", small_polls
    if not is_cutoff:
        calibration = _summarize_bins(propensity, voted, CALIBRATION_BIN_COUNT)
        yield "marts.likely_voter_calibration", calibration.drop("voters")
        histogram = _summarize_bins(propensity, voted, _HISTOGRAM_BIN_COUNT)
        yield "marts.likely_voter_histogram", histogram.drop("mean_propensity", "validated_share")
    importance = {
        "predictor": list(prediction.importance),
        "accuracy_fall": [100 * decrease for decrease in prediction.importance.values()],
    }
    yield "marts.likely_voter_importance", pl.DataFrame(importance)


def _summarize_bins(propensity: FloatArray, voted: FloatArray, bin_count: int) -> pl.DataFrame:
    bin_index = pl.col("bin_index")
    respondents = pl.DataFrame(
        {"bin_index": assign_bins(propensity, bin_count), "propensity": propensity, "voted": voted == 1}
    )
    return (
        respondents.group_by(
            bin_start=(bin_index / bin_count).round(2), bin_end=((bin_index + 1) / bin_count).round(2)
        )
        .agg(
            respondents=pl.len(),
            voters=pl.sum("voted"),
            mean_propensity=average_rows(pl.col("propensity")).round(6),
            validated_share=pl.mean("voted"),
        )
        .sort("bin_start")
    )


def _evaluate_states(
    electorate: Electorate, poll: pl.DataFrame, propensity: FloatArray, training_scope: str
) -> _TableRows:
    """Return the accuracy within each state that has both an estimated and a validated margin."""
    evaluable_indices = electorate.find_evaluable_indices(propensity)
    indices_by_state = (
        poll[evaluable_indices]
        .select("state", indices=evaluable_indices)
        .drop_nulls()
        .group_by("state")
        .agg("indices")
        .sort("state")
    )
    records = []
    for state, indices in zip(indices_by_state["state"], indices_by_state["indices"], strict=True):
        accuracy = electorate.compute_accuracy(propensity, indices.to_numpy())
        if accuracy.dem_bias is not None:
            records.append({"training": training_scope, "state": state, **asdict(accuracy)})
    rows = pl.DataFrame(records).drop("accuracy_a", "calibration_error", strict=False)
    return "marts.likely_voter_states", rows
