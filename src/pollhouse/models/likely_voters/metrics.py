"""A poll's topline under likely-voter weights, and its accuracy against the validated voters' topline."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from pollhouse.models.likely_voters.prediction import Accuracy, FloatArray, IndexArray
from pollhouse.models.likely_voters.respondents import compute_answered_share, is_presidential

CALIBRATION_BIN_COUNT = 10
_Z_95 = 1.96
# The prior for a method's error on the margin, in points, which counts as one backtest cycle.
# It is the mean absolute error of the intent cutoff in 2012-2022.
_PRIOR_MODEL_SD = 2.0


@dataclass(frozen=True)
class Topline:
    """Weighted estimates. Shares and margins are None if no respondent with a weight has a vote choice."""

    implied_turnout_pct: float | None
    effective_n: float
    dem_pct: float | None = None
    rep_pct: float | None = None
    margin: float | None = None
    sampling_se: float | None = None


class Electorate:
    """One cycle's survey weights, vote choices and validated turnout, as arrays."""

    def __init__(self, cycle: int, respondents: pl.DataFrame) -> None:
        self.office = _choose_office(cycle, respondents)
        self.is_weighted = compute_answered_share(respondents, "weight") > 0
        choice = pl.col(f"{self.office or 'house'}_choice")
        flags = respondents.select(
            is_dem=choice == "democrat",
            is_rep=choice == "republican",
            has_choice=(choice != "will_not_vote") & pl.col("intent").ne_missing("already_voted"),
        ).fill_null(False)
        self.is_dem = flags["is_dem"].to_numpy()
        self.is_rep = flags["is_rep"].to_numpy()
        self.has_choice = flags["has_choice"].to_numpy()
        # Each respondent's contribution to the margin, in points.
        self.margin_points = 100.0 * self.is_dem - 100.0 * self.is_rep
        self.weights = respondents["weight"].fill_null(0 if self.is_weighted else 1).to_numpy()
        # NaN where turnout is not validated.
        self.voted = respondents["voted"].cast(pl.Float64).to_numpy()

    def find_evaluable_indices(self, propensity: FloatArray) -> IndexArray:
        """Return the indices of the respondents with both a propensity and a validated outcome."""
        return np.flatnonzero(~np.isnan(propensity + self.voted))

    def compute_topline(self, propensity: FloatArray, indices: IndexArray | None = None) -> Topline:
        """Return the topline of the respondents at `indices`, by default all who have a propensity."""
        if indices is None:
            indices = np.flatnonzero(~np.isnan(propensity))
        survey_weights = self.weights[indices]
        voter_weights = survey_weights * propensity[indices]
        turnout_pct = 100 * (voter_weights.sum() / survey_weights.sum()) if survey_weights.any() else None
        choice_weights = voter_weights * self.has_choice[indices]
        if not choice_weights.any():
            return Topline(turnout_pct, compute_effective_n(voter_weights))

        shares = choice_weights / choice_weights.sum()
        dem_pct = 100 * shares @ self.is_dem[indices]
        rep_pct = 100 * shares @ self.is_rep[indices]
        margin = dem_pct - rep_pct
        effective_n = compute_effective_n(choice_weights)
        # sum(share^2 (points - margin)^2) is the linearized variance of a weighted mean.
        variance = np.sum((shares * (self.margin_points[indices] - margin)) ** 2)
        # One pseudo-voter for each party keeps the standard error of a small or unanimous poll above zero.
        variance += 2 * (100 / (effective_n + 2)) ** 2
        return Topline(turnout_pct, effective_n, dem_pct, rep_pct, margin, math.sqrt(variance))

    def summarize_topline(
        self, propensity: FloatArray, backtest: Mapping[int, Accuracy] | None
    ) -> dict[str, float | None]:
        """Return the topline's columns. With `backtest`, add a 95% interval from sampling and model error."""
        topline = self.compute_topline(propensity)
        model_sd = lower_bound = upper_bound = None
        if backtest is not None and topline.margin is not None and topline.sampling_se is not None:
            model_sd = _compute_model_sd(backtest)
            half_width = _Z_95 * math.hypot(topline.sampling_se, model_sd)
            lower_bound = max(topline.margin - half_width, -100.0)
            upper_bound = min(topline.margin + half_width, 100.0)
        return {
            "respondents": int(np.count_nonzero(~np.isnan(propensity))),
            **asdict(topline),
            "model_sd": model_sd,
            "margin_lo95": lower_bound,
            "margin_hi95": upper_bound,
        }

    def compute_accuracy(self, propensity: FloatArray, indices: IndexArray | None = None) -> Accuracy:
        """Return the accuracy of `propensity` among the respondents at `indices`, by default all evaluable.

        With error = propensity - voted, the Brier score is mean(error^2). scikit-learn is not used, since its
        import would add a second to `pollhouse score`.
        """
        if indices is None:
            indices = self.find_evaluable_indices(propensity)
        estimated = self.compute_topline(propensity, indices)
        validated = self.compute_topline(self.voted, indices)
        dem_bias = None
        if estimated.margin is not None and validated.margin is not None:
            dem_bias = estimated.margin - validated.margin
        errors = propensity[indices] - self.voted[indices]
        return Accuracy(
            respondents=len(indices),
            implied_turnout_pct=estimated.implied_turnout_pct,
            validated_turnout_pct=validated.implied_turnout_pct,
            margin=estimated.margin,
            validated_margin=validated.margin,
            dem_bias=dem_bias,
            accuracy_a=_compute_accuracy_a(estimated, validated),
            brier=float(np.mean(errors**2)),
            calibration_error=compute_calibration_error(propensity[indices], errors),
        )


def compute_calibration_error(propensity: FloatArray, errors: FloatArray) -> float:
    """Return the sum over propensity bins of |sum(errors)| / n, where an error is propensity - voted."""
    bin_errors = np.bincount(assign_bins(propensity, CALIBRATION_BIN_COUNT), errors)
    return float(np.abs(bin_errors).sum() / len(errors))


def assign_bins(propensity: FloatArray, bin_count: int) -> IndexArray:
    """Return the index of each propensity's equal-width bin. The last bin includes 1."""
    return np.minimum(propensity * bin_count, bin_count - 1).astype(np.intp)


def _compute_model_sd(backtest: Mapping[int, Accuracy]) -> float:
    """Return the root mean square of the prior error and the backtest's errors on the margin."""
    errors = [_PRIOR_MODEL_SD]
    errors += [accuracy.dem_bias for accuracy in backtest.values() if accuracy.dem_bias is not None]
    return math.hypot(*errors) / math.sqrt(len(errors))


def _choose_office(cycle: int, respondents: pl.DataFrame) -> str | None:
    """Return the office whose vote choice the topline uses, or None if neither was asked."""
    offices = ("president", "house") if is_presidential(cycle) else ("house", "president")
    for office in offices:
        if compute_answered_share(respondents, f"{office}_choice") > 0:
            return office
    return None


def compute_effective_n(weights: FloatArray) -> float:
    """Return Kish's effective sample size, sum(w)^2 / sum(w^2)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def _compute_accuracy_a(estimated: Topline, validated: Topline) -> float | None:
    """Return Martin, Traugott and Kennedy's A: the log of R / D over its validated value.

    A negative value means that the Democrat was overstated.
    """
    if not (estimated.rep_pct and estimated.dem_pct and validated.rep_pct and validated.dem_pct):
        return None
    return math.log((estimated.rep_pct / estimated.dem_pct) / (validated.rep_pct / validated.dem_pct))
