"""The distribution of an election's result given one poll. docs/margin.md explains each term.

    actual_margin = expected_margin + scale x t,    scale^2 = sampling variance + sum of parameter x term

No parameter is negative and Student's t is wider than a normal, so total error is never below sampling error.
The `margin` command imports this module, so it must not import NumPy or SciPy.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import comb
from statistics import NormalDist

import polars as pl

from pollhouse.domain.states import NATION
from pollhouse.models.sums import sum_terms

# Any value from 10 to 30 scores about the same on 2006-2024. `compute_t_cdf` requires an even one.
DEGREES_OF_FREEDOM = 20
# The half-width of the central interval of Student's t, by confidence level in percent.
T_HALF_WIDTHS = {80: 1.325341, 95: 2.085963}
CONFIDENCE_LEVELS = tuple(T_HALF_WIDTHS)
# E|t| at 20 degrees of freedom, which converts a mean absolute error to a scale.
_MEAN_ABSOLUTE_T = 0.83

RACE_KIND = pl.when(office="president", state=NATION).then(pl.lit("national")).otherwise("office")
_LOCAL_RACE_KINDS = ("president", "senate", "governor", "house")

_NON_MAJOR_PARTY_PCT = (100 - pl.col("dem_pct") - pl.col("rep_pct")).clip(0)
UNDECIDED_PCT = pl.coalesce("undecided_pct", _NON_MAJOR_PARTY_PCT)
# The undecided share plus half of the minor candidates' share, in tens of points.
_UNCOMMITTED = (UNDECIDED_PCT + _NON_MAJOR_PARTY_PCT) / 2 / 10
_MONTHS_TO_ELECTION = pl.col("days") / 30


@dataclass(frozen=True, eq=False)
class VarianceTerm:
    """A term of a squared scale: `value` times a fitted, non-negative parameter."""

    value: pl.Expr
    # The median of the parameter's wide prior, in squared points. Round figures, chosen on 2006-2024.
    prior_median: float = 4.0


# The keys are the parameter names in marts.margin_parameters.
# A state or district race has all the terms of a national race and more, so its interval is wider.
ERROR_TERMS = {
    "any_race": VarianceTerm(pl.lit(1.0), prior_median=2.0),
    **{race_kind: VarianceTerm(pl.col("race_kind") == race_kind) for race_kind in _LOCAL_RACE_KINDS},
    "drift": VarianceTerm(_MONTHS_TO_ELECTION.sqrt(), prior_median=1.0),
    "local_drift": VarianceTerm(_MONTHS_TO_ELECTION.sqrt() * pl.col("race_kind").is_in(_LOCAL_RACE_KINDS)),
    "uncommitted": VarianceTerm(_UNCOMMITTED**2),
    "lead": VarianceTerm(pl.col("margin").abs() / 10),
}
# Narrow leads are lost more often than the size of polls' errors implies, so these are fitted to the winners.
UPSET_TERMS = {
    "upset": VarianceTerm(pl.lit(1.0), prior_median=16.0),
    "upset_drift": VarianceTerm(_MONTHS_TO_ELECTION),
    "upset_uncommitted": VarianceTerm(_UNCOMMITTED**2),
}


def predict_total_error(polls: pl.DataFrame, parameters: Mapping[str, float]) -> pl.DataFrame:
    """Return each poll's `expected_margin`, the half-widths `moe80` and `moe95` around it, and `p_leader`.

    A poll by a rated pollster has `expected_lean`, which includes its sponsor's bias, and `excess_error`. For
    any other poll, both columns are null.
    """
    lean = pl.coalesce("expected_lean", parameters["sponsor"] * pl.col("sponsor_sign"))
    excess_scale = pl.col("excess_error").fill_null(0) / _MEAN_ABSOLUTE_T
    sampling_sd = pl.col("sampling_variance").sqrt()
    scaled_polls = polls.with_columns(
        expected_margin=(pl.col("margin") - lean).clip(-100, 100),
        scale=pl.max_horizontal(_compute_scale(ERROR_TERMS, parameters) + excess_scale, sampling_sd),
        upset_scale=_compute_scale(UPSET_TERMS, parameters),
    )
    # Where the lean exceeds the lead, the poll's leader has still won about half of the time.
    expected_lead = (pl.col("expected_margin") * pl.col("margin").sign()).clip(0)
    half_widths = {f"moe{level}": pl.col("scale") * width for level, width in T_HALF_WIDTHS.items()}
    return scaled_polls.select(
        "expected_margin",
        **half_widths,
        # With the larger scale, the probability is never more confident than the interval.
        p_leader=compute_t_cdf(expected_lead / pl.max_horizontal("scale", "upset_scale")),
    )


def compute_textbook_moe(confidence_level: int) -> pl.Expr:
    """Return the half-width of the interval from sampling error alone. `confidence_level` is in percent."""
    return pl.col("sampling_variance").sqrt() * NormalDist().inv_cdf(0.5 + confidence_level / 200)


def compute_t_cdf(t: pl.Expr) -> pl.Expr:
    """Return the distribution function of Student's t, in a closed form that needs no SciPy.

    It is 1/2 + x/2 sum_{j < df/2} C(2j, j) ((1 - x^2) / 4)^j, where x = t / sqrt(df + t^2).
    """
    x = t / (DEGREES_OF_FREEDOM + t**2).sqrt()
    series = sum_terms(comb(2 * j, j) * ((1 - x**2) / 4) ** j for j in range(DEGREES_OF_FREEDOM // 2))
    return (0.5 + x / 2 * series).clip(0, 1)


def _compute_scale(terms: Mapping[str, VarianceTerm], parameters: Mapping[str, float]) -> pl.Expr:
    non_sampling_variance = sum_terms(parameters[name] * term.value for name, term in terms.items())
    return (pl.col("sampling_variance") + non_sampling_variance).sqrt()
