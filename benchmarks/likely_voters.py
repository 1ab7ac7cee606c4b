"""Benchmark of the likely-voter models against the forests of R and scikit-learn, on one core.

Every model is trained on 2008-2014 and scores 2016.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl

from benchmarks.families import run_family
from benchmarks.forests import Forest, SklearnForest, predict_propensities
from benchmarks.measure import ONE_THREAD, Comparison, Cost, measure_command, measure_function
from pollhouse.models.fits import FitSettings
from pollhouse.models.likely_voters import forest, methods
from pollhouse.models.likely_voters.forest import FactorForestClassifier
from pollhouse.models.likely_voters.paper_models import PredictorMatrices, build_predictor_matrices
from pollhouse.models.likely_voters.prediction import FloatArray
from pollhouse.models.likely_voters.respondents import (
    RespondentsByCycle,
    select_training_cycles,
    split_by_cycle,
)
from pollhouse.warehouse.published import Warehouse

_TEST_CYCLE = 2016
_METHODS_BY_MODEL = {"PG": "forest_pg", "PGaD": "forest_pgad"}
_SKLEARN_PEER = "scikit-learn on raw rows"
_REFERENCE_PEER = "R randomForest"


def run_benchmarks(warehouse_path: Path, tree_count: int = FitSettings.trees) -> list[Comparison]:
    """Compare speed with each installed peer, and propensities with R's randomForest if it is installed."""
    with Warehouse(warehouse_path) as warehouse:
        cycles = split_by_cycle(warehouse.query("FROM core.respondents WHERE cycle <= ?", [_TEST_CYCLE]))
    training_cycles = select_training_cycles(_TEST_CYCLE, cycles)
    poll = cycles[_TEST_CYCLE]
    matrices_by_model = {
        model: build_predictor_matrices(method, training_cycles, poll)
        for model, method in _METHODS_BY_MODEL.items()
    }

    # Compile before measuring, because compilation happens once per installation.
    _measure_python_forest(FactorForestClassifier, matrices_by_model["PG"], tree_count=1)
    costs = {
        model: _measure_python_forest(FactorForestClassifier, matrices, tree_count)
        for model, matrices in matrices_by_model.items()
    }
    costs_by_peer = _measure_peers(matrices_by_model, tree_count)
    comparisons = [
        _compare_speed("PG and PGaD forests", costs.values(), peer_name, peer_costs.values())
        for peer_name, peer_costs in costs_by_peer.items()
    ]
    if _REFERENCE_PEER in costs_by_peer:
        comparisons.extend(_compare_propensities(matrices_by_model, costs, costs_by_peer, tree_count))

    fastest_peer = min(costs_by_peer, key=lambda peer_name: costs_by_peer[peer_name]["PGaD"].cpu_seconds)
    fastest_cost = costs_by_peer[fastest_peer]["PGaD"]
    recommended_cost = measure_function(_run_recommended_model, training_cycles, poll)
    comparisons.append(
        _compare_speed("recommended, against PGaD", [recommended_cost], fastest_peer, [fastest_cost])
    )
    return comparisons


def run_fits_with_sklearn(warehouse_path: Path) -> None:
    """Run every likely-voter fit of a refresh, with scikit-learn's forest substituted for pollhouse's."""
    with mock.patch.object(forest, "FactorForestClassifier", SklearnForest):
        run_family(warehouse_path, "likely_voters")


def _run_recommended_model(training_cycles: RespondentsByCycle, poll: pl.DataFrame) -> None:
    methods.predict_turnout(methods.RECOMMENDED, _TEST_CYCLE, training_cycles, poll, FitSettings())


def _measure_peers(
    matrices_by_model: dict[str, PredictorMatrices], tree_count: int
) -> dict[str, dict[str, Cost]]:
    """Return the cost of each model, by installed peer."""
    costs_by_peer = {
        _SKLEARN_PEER: {
            model: _measure_python_forest(SklearnForest, matrices, tree_count)
            for model, matrices in matrices_by_model.items()
        }
    }
    for package in filter(_is_r_package_installed, ("ranger", "randomForest")):
        costs_by_peer[f"R {package}"] = {
            model: _measure_r_forest(package, matrices, tree_count)
            for model, matrices in matrices_by_model.items()
        }
    return costs_by_peer


def _measure_python_forest(
    forest_class: Callable[..., Forest], matrices: PredictorMatrices, tree_count: int
) -> Cost:
    model = forest_class(tree_count, categorical_features=matrices.factor_indices, random_state=1)
    training_codes = matrices.select_codes(matrices.training)
    poll_codes = matrices.select_codes(matrices.poll)
    return measure_function(
        predict_propensities, model, training_codes, matrices.training_outcomes, poll_codes
    )


def _is_r_package_installed(package: str) -> bool:
    command = ["Rscript", "-e", f"library({package})"]
    return bool(shutil.which("Rscript")) and subprocess.run(command, capture_output=True).returncode == 0


def _measure_r_forest(package: str, matrices: PredictorMatrices, tree_count: int, seed: int = 1) -> Cost:
    with tempfile.TemporaryDirectory() as directory:
        training_path = Path(directory, "training.csv")
        poll_path = Path(directory, "poll.csv")
        matrices.training.select(*matrices.predictors, pl.col("voted").cast(pl.Int8)).write_csv(training_path)
        matrices.poll.select(matrices.predictors).write_csv(poll_path)
        script_path = Path(__file__).with_name("forest_peer.R")
        cost = measure_command(
            ["Rscript", script_path, package, training_path, poll_path, str(tree_count), str(seed)],
            ONE_THREAD,
        )
    cpu_seconds, *propensities = map(float, cost.result.split())
    return replace(cost, cpu_seconds=cpu_seconds, result=np.array(propensities))


def _compare_speed(
    work: str, costs: Collection[Cost], peer_name: str, peer_costs: Collection[Cost]
) -> Comparison:
    return Comparison(
        work=work,
        unit="CPU seconds",
        value=sum(cost.cpu_seconds for cost in costs),
        target="10x",
        peer_name=peer_name,
        peer_value=sum(cost.cpu_seconds for cost in peer_costs),
        peak_mb=max(cost.peak_mb for cost in costs),
        peer_peak_mb=max(cost.peak_mb for cost in peer_costs),
    )


def _compare_propensities(
    matrices_by_model: dict[str, PredictorMatrices],
    costs: dict[str, Cost],
    costs_by_peer: dict[str, dict[str, Cost]],
    tree_count: int,
) -> Iterator[Comparison]:
    """Yield the distance from randomForest's propensities to pollhouse's, its own and scikit-learn's."""
    for model, matrices in matrices_by_model.items():
        reference_propensities = costs_by_peer[_REFERENCE_PEER][model].result
        reseeded_cost = _measure_r_forest("randomForest", matrices, tree_count, seed=2)
        for label, cost, target in [
            ("ours", costs[model], "about 1"),
            ("itself with another seed", reseeded_cost, "about 1"),
            (_SKLEARN_PEER, costs_by_peer[_SKLEARN_PEER][model], ""),
        ]:
            yield Comparison(
                work=f"{model} propensities of {_REFERENCE_PEER} against {label}",
                unit="x Monte Carlo noise",
                value=_compute_noise_ratio(reference_propensities, cost.result, tree_count),
                target=target,
            )


def _compute_noise_ratio(first_shares: FloatArray, second_shares: FloatArray, tree_count: int) -> float:
    """Return the root mean square difference, divided by that expected between two runs of one forest.

    A vote share p has binomial variance p (1 - p) / tree_count.
    """
    binomial_variances = first_shares * (1 - first_shares) + second_shares * (1 - second_shares)
    expected_variance = np.mean(binomial_variances) / (tree_count - 1)
    return float(np.sqrt(np.mean((first_shares - second_shares) ** 2) / expected_variance))
