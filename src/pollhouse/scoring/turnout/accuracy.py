"""The expected accuracy of a poll's probabilities, where a test exists for its population."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from pollhouse.models.likely_voters.methods import RECOMMENDED
from pollhouse.models.likely_voters.metrics import compute_calibration_error
from pollhouse.models.likely_voters.prediction import Accuracy, Prediction
from pollhouse.models.likely_voters.respondents import is_presidential
from pollhouse.scoring.formatting import format_cycle_range
from pollhouse.scoring.turnout import voter_file
from pollhouse.scoring.turnout.correction import Correction
from pollhouse.scoring.turnout.population import PollSample, Population


@dataclass(frozen=True)
class ExpectedAccuracy:
    """A method's mean accuracy on held-out respondents."""

    cycles: tuple[int, ...]
    brier: float
    calibration_error: float
    # Mean absolute errors in points, or None where no test measures them.
    turnout_error: float | None
    margin_error: float | None
    # Completes "Expected accuracy, from ...".
    basis: str


def estimate_accuracy(
    method: str, sample: PollSample, prediction: Prediction, adult_evaluations: Mapping[int, Accuracy]
) -> ExpectedAccuracy | None:
    """Estimate the accuracy of `method` on `sample`. Return None if no test applies.

    `adult_evaluations` is the warehouse's evaluation of `method` on all adults, by cycle.
    """
    if method != RECOMMENDED:
        if sample.population == Population.ADULTS and sample.is_comparable_to_ces:
            return _average_evaluations(adult_evaluations, "adults, with each cycle's own predictors")
        return None
    if sample.population == Population.VOTER_FILE:
        return _estimate_voter_file_accuracy(sample)
    test_population = "adults" if sample.population == Population.ADULTS else "registered respondents"
    test_description = f"{test_population}, with these predictors where asked"
    if not sample.has_ces_wording:
        test_description += ", but with their wording of intent"
    return _average_evaluations(prediction.backtest or {}, test_description)


def estimate_corrected_accuracy(correction: Correction, cycle: int) -> ExpectedAccuracy | None:
    """Estimate the accuracy in `cycle` by cross-validation on the pollster's own surveys.

    Return None unless one of them is of the same kind of election (presidential or midterm).
    """
    if not any(is_presidential(year) == is_presidential(cycle) for year in correction.cycles):
        return None
    probabilities = correction.predict_out_of_fold()
    residuals = probabilities - correction.voted
    uncorrected_brier = np.mean((correction.uncorrected_probabilities - correction.voted) ** 2)
    return ExpectedAccuracy(
        cycles=correction.cycles,
        brier=float(np.mean(residuals**2)),
        calibration_error=compute_calibration_error(probabilities, residuals),
        turnout_error=None,
        margin_error=None,
        basis=f"cross-validation on the pollster's {len(probabilities):,} validated respondents of "
        f"{format_cycle_range(correction.cycles)}, who score Brier {uncorrected_brier:.3f} untrained",
    )


def _estimate_voter_file_accuracy(sample: PollSample) -> ExpectedAccuracy | None:
    if not is_presidential(sample.cycle):
        return None
    parameters = voter_file.load_parameters()
    brier, calibration_error = voter_file.compute_development_accuracy(sample.observed_terms)
    return ExpectedAccuracy(
        cycles=(parameters["cycle"],),
        brier=brier,
        calibration_error=calibration_error,
        turnout_error=None,
        margin_error=None,
        basis=f"the two voter-file polls of {parameters['cycle']} on which the model was developed, each "
        f"predicted from the other, where a constant scores Brier {parameters['constant_brier']:.3f}",
    )


def _average_evaluations(
    evaluations: Mapping[int, Accuracy], test_description: str
) -> ExpectedAccuracy | None:
    if not evaluations:
        return None
    rows = pl.DataFrame([asdict(evaluation) for evaluation in evaluations.values()]).cast(pl.Float64)
    turnout_error = pl.col("implied_turnout_pct") - pl.col("validated_turnout_pct")
    means = rows.select(
        pl.mean("brier", "calibration_error"),
        turnout_error=turnout_error.abs().mean(),
        margin_error=pl.col("dem_bias").abs().mean(),
    )
    cycles = tuple(sorted(evaluations))
    basis = f"tests of {format_cycle_range(cycles)} on the warehouse's {test_description}"
    return ExpectedAccuracy(cycles, **means.row(0, named=True), basis=basis)
