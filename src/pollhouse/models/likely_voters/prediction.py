"""The result types that all likely-voter methods share."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.floating]
type IndexArray = NDArray[np.integer]

# A unanimous forest has infinite log odds, so propensities are clipped this far from 0 and 1.
MIN_PROBABILITY = 1e-3


@dataclass(frozen=True)
class Accuracy:
    """Accuracy against validated turnout. The fields are columns of marts.likely_voter_evaluation."""

    respondents: int
    implied_turnout_pct: float | None
    validated_turnout_pct: float | None
    margin: float | None
    validated_margin: float | None
    dem_bias: float | None
    accuracy_a: float | None
    brier: float
    calibration_error: float


@dataclass(frozen=True)
class Prediction:
    """One method's turnout propensities for one poll."""

    # One value per respondent. NaN where a cutoff lacks an answer that it needs.
    propensity: FloatArray
    predictors: tuple[str, ...]
    training_respondents: int = 0
    # By predictor, the decrease in accuracy when that predictor is permuted.
    importance: dict[str, float] = field(default_factory=dict)
    # Out-of-time accuracy by earlier cycle. None if the method has no backtest.
    backtest: dict[int, Accuracy] | None = None
    # Set if propensities depend on the whole poll. Scores each row of respondent indices as a separate poll.
    rescore: Callable[[IndexArray], FloatArray] | None = None
