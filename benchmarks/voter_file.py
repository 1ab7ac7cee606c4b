"""Fits and tests the voter-file model's coefficients, and prints scoring/turnout/voter_file.toml.

    python -m benchmarks.voter_file POLLS.csv --warehouse pollhouse.duckdb

POLLS.csv holds the September 2016 polls of Florida and North Carolina, from
TheUpshot/2016-upshot-siena-polls.
"""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import typer
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit

from pollhouse.models.likely_voters.logistic import fit_logistic
from pollhouse.models.likely_voters.metrics import compute_calibration_error
from pollhouse.models.likely_voters.prediction import FloatArray
from pollhouse.models.likely_voters.respondents import (
    RespondentsByCycle,
    is_presidential,
    select_training_cycles,
)
from pollhouse.scoring.exports.reading import read_poll
from pollhouse.scoring.training_data import load_earlier_respondents
from pollhouse.scoring.turnout.estimation import filter_to_population
from pollhouse.scoring.turnout.population import PollSample, Population
from pollhouse.scoring.turnout.voter_file import FILE_COLUMNS, compute_profiles
from pollhouse.sources.surveys.mapping import ColumnMapping
from pollhouse.warehouse.published import Warehouse

POLL_CYCLE = 2016
# Later cycles are excluded, so that a larger warehouse gives the same coefficients.
LAST_CES_CYCLE = 2022
FOLD_COUNT = 10

_HEADER_TEMPLATE = """\
# Written by `python -m benchmarks.voter_file`. The coefficients are fitted on the {row_count:,} respondents
# of the New York Times Upshot/Siena College polls of Florida and North Carolina in September 2016, which are
# development data. `brier`, `calibration_error` and `turnout_gaps` (in points) are from predicting each state
# from the other.
#
# No validated voter-file poll of a midterm was available. In the CES, nearly all who say that they have
# already voted have done so, so their validated turnout estimates the rate at which voters are matched.
# Divided by that rate, the turnout of the registered was {ratio:.3f} times as high in the midterms of
# 2014-2022 as in 2016. `midterm_shift` multiplies these respondents' mean probability by that ratio. A
# file's turnout score is for its own election, and needs no shift.\
"""


def main(polls: Path, warehouse: Path = Path("pollhouse.duckdb")) -> None:
    """Print voter_file.toml, fitted on `polls` with profiles trained on `warehouse`."""
    with Warehouse(warehouse) as connection:
        ces_respondents = load_earlier_respondents(connection, LAST_CES_CYCLE + 1)
    validated = select_training_cycles(LAST_CES_CYCLE + 1, ces_respondents)
    registered = filter_to_population(validated, Population.VOTER_FILE)
    training_data = {year: rows for year, rows in registered.items() if year < POLL_CYCLE}
    export = read_poll(polls, ColumnMapping()).export
    respondents = export.read_respondents(POLL_CYCLE)
    respondents = respondents.with_columns(outcome=export.read_validated_turnout(POLL_CYCLE))
    # Intent is ranked within each state's poll, as it would be when scoring that poll.
    terms = pl.concat(_build_terms(poll, training_data) for poll in respondents.partition_by("state"))
    midterm_ratio = _estimate_midterm_ratio(registered)

    print(_HEADER_TEMPLATE.format(row_count=terms.height, ratio=midterm_ratio))
    print(f"cycle = {POLL_CYCLE}")
    print(f"constant_brier = {terms['voted'].to_numpy().var():.4f}")
    for column_count in range(len(FILE_COLUMNS) + 1):
        for file_columns in combinations(FILE_COLUMNS, column_count):
            term_names = ["intercept", "intent", "profile", *file_columns]
            print("\n".join(_fit_submodel(terms, term_names, midterm_ratio)))


def _build_terms(respondents: pl.DataFrame, training_data: RespondentsByCycle) -> pl.DataFrame:
    sample = PollSample(POLL_CYCLE, Population.VOTER_FILE, respondents)
    profiles, _ = compute_profiles(POLL_CYCLE, training_data, sample.members)
    return sample.observed_terms.with_columns(
        respondents["state"], profile=profiles, voted=respondents["outcome"]
    )


def _estimate_midterm_ratio(registered: RespondentsByCycle) -> float:
    """Return the ratio of mean midterm turnout to that of `POLL_CYCLE`, adjusted for match rates."""
    adjusted_turnout = {}
    for year, respondents in registered.items():
        early_voters = respondents.filter(intent="already_voted")
        if early_voters.height:
            match_rate = early_voters["voted"].to_numpy().mean()
            adjusted_turnout[year] = respondents["voted"].to_numpy().mean() / match_rate
    midterm_turnouts = [turnout for year, turnout in adjusted_turnout.items() if not is_presidential(year)]
    return float(np.mean(midterm_turnouts) / adjusted_turnout[POLL_CYCLE])


def _fit_submodel(terms: pl.DataFrame, term_names: list[str], midterm_ratio: float) -> Iterator[str]:
    """Fit and test the regression on `term_names`, and yield the lines of its TOML table."""
    design = terms.select(term_names).to_numpy()
    voted = terms["voted"].to_numpy()
    states = terms["state"].to_numpy()
    coefficients = fit_logistic(design, voted)
    midterm_shift = (
        0.0 if "turnout_score" in term_names else _solve_shift(design @ coefficients, midterm_ratio)
    )
    probabilities = _predict_out_of_fold(design, voted, states)
    residuals = probabilities - voted
    random_folds = np.random.default_rng(0).permutation(len(voted)) % FOLD_COUNT
    fold_brier = np.mean((_predict_out_of_fold(design, voted, random_folds) - voted) ** 2)
    coefficient_items = [
        f"{name} = {value:.3f}" for name, value in zip(term_names, coefficients, strict=True)
    ]
    gap_items = [f"{state} = {100 * residuals[states == state].mean():.1f}" for state in np.unique(states)]
    yield "\n[[models]]"
    yield f"coefficients = {{ {', '.join(coefficient_items)} }}"
    yield f"midterm_shift = {midterm_shift:.3f}"
    yield f"brier = {np.mean(residuals**2):.4f}  # {fold_brier:.4f} in {FOLD_COUNT}-fold cross-validation"
    yield f"calibration_error = {compute_calibration_error(probabilities, residuals):.3f}"
    yield f"turnout_gaps = {{ {', '.join(gap_items)} }}"


def _solve_shift(log_odds: FloatArray, ratio: float) -> float:
    """Return the shift in `log_odds` that multiplies the mean probability by `ratio`."""
    target_mean = ratio * expit(log_odds).mean()
    return float(brentq(lambda shift: expit(log_odds + shift).mean() - target_mean, -5, 5))


def _predict_out_of_fold(
    design: FloatArray, voted: NDArray[np.bool_], folds: NDArray[np.generic]
) -> FloatArray:
    probabilities = np.zeros(len(voted))
    for fold in np.unique(folds):
        is_test = folds == fold
        probabilities[is_test] = expit(design[is_test] @ fit_logistic(design[~is_test], voted[~is_test]))
    return probabilities


if __name__ == "__main__":
    typer.run(main)
