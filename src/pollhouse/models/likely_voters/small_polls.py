"""Simulation of a method's error in polls of ordinary size, drawn from a survey's validated respondents."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import polars as pl

from pollhouse.models.likely_voters.metrics import Electorate
from pollhouse.models.likely_voters.prediction import FloatArray, IndexArray, Prediction

# All three are from Rentsch, Schaffner and Gross.
_SAMPLE_SIZES = (500, 800, 1000, 1200)
_SIMULATED_POLL_COUNT = 1000
_MARGIN_TOLERANCE_POINTS = 3


def simulate_small_polls(
    electorate: Electorate, prediction: Prediction, validated_margin: float, seed: int
) -> pl.DataFrame:
    """Summarize the simulated polls' margins against `validated_margin`, in one row per sample size."""
    records = []
    for sample_size, weight_sums, margin_sums in _sum_simulated_polls(electorate, prediction, seed):
        has_voters = weight_sums > 0
        margins = margin_sums[has_voters] / weight_sums[has_voters]
        if len(margins) < 2:
            continue
        absolute_errors = np.abs(margins - validated_margin)
        margin_p05, margin_p95 = np.percentile(margins, [5, 95])
        records.append(
            {
                "sample_size": sample_size,
                "draws": len(margins),
                "validated_margin": validated_margin,
                "mean_margin": margins.mean(),
                "margin_sd": margins.std(ddof=1),
                "margin_p05": margin_p05,
                "margin_p95": margin_p95,
                "mean_abs_error": absolute_errors.mean(),
                "within_3_pct": 100 * np.mean(absolute_errors <= _MARGIN_TOLERANCE_POINTS),
            }
        )
    return pl.DataFrame(records)


def _sum_simulated_polls(
    electorate: Electorate, prediction: Prediction, seed: int
) -> Iterator[tuple[int, FloatArray, FloatArray]]:
    """Yield each sample size, with each poll's sum of likely-voter weights and of weighted margin points."""
    evaluable_indices = electorate.find_evaluable_indices(prediction.propensity)
    sample_sizes = [size for size in _SAMPLE_SIZES if size < len(evaluable_indices)]
    samples = _draw_samples(len(evaluable_indices), seed)
    survey_weights = (electorate.weights * electorate.has_choice)[evaluable_indices]
    margin_points = electorate.margin_points[evaluable_indices]
    if prediction.rescore:
        for size in sample_sizes:
            polls = samples[:, :size]
            voter_weights = survey_weights[polls] * prediction.rescore(evaluable_indices[polls])
            yield size, voter_weights.sum(axis=1), np.vecdot(voter_weights, margin_points[polls])
    else:
        voter_weights = survey_weights * prediction.propensity[evaluable_indices]
        sampled_weights = voter_weights.take(samples)
        sampled_points = (voter_weights * margin_points).take(samples)
        for size in sample_sizes:
            yield size, sampled_weights[:, :size].sum(axis=1), sampled_points[:, :size].sum(axis=1)


@lru_cache(maxsize=2)
def _draw_samples(population_size: int, seed: int) -> IndexArray:
    """Draw one sample per row without replacement, shared by all methods. A prefix is a smaller sample."""
    rng = np.random.default_rng(seed)
    sample_size = min(max(_SAMPLE_SIZES), population_size)
    samples = [rng.choice(population_size, sample_size, replace=False) for _ in range(_SIMULATED_POLL_COUNT)]
    return np.array(samples)
