"""Benchmarks raking with trimming against R's survey package, on real respondents of 2016."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import ONE_THREAD, Comparison, measure_command
from pollhouse.scoring.weighting.raking import TRIM_BOUNDS, RakingTarget, rake_weights
from pollhouse.scoring.weighting.targets import build_reference_targets
from pollhouse.warehouse.published import Warehouse

SAMPLE_SIZES = (1000, 1_000_000)
REPEAT_COUNT = 5


@dataclass(frozen=True)
class _PeerResult:
    """The output of raking_peer.R."""

    calibrate_seconds: float
    trim_weights_seconds: float
    calibrated_weights: list[float]


def run_benchmarks(warehouse_path: Path) -> Iterator[Comparison]:
    """Compare CPU time and weights with R's. Yield nothing if R or its survey package is missing."""
    if not _is_survey_installed():
        return
    with Warehouse(warehouse_path) as warehouse:
        adults = warehouse.query("FROM core.respondents WHERE cycle = 2016")
    # One group is oversampled, so that some weights are trimmed.
    sampling_frame = adults.filter((pl.col("race") == "black") | (pl.row_index() % 6 == 0))
    for sample_size in SAMPLE_SIZES:
        poll = sampling_frame.sample(sample_size, with_replacement=True, seed=1)
        targets = build_reference_targets(adults, poll, pl.repeat(True, sample_size, eager=True))
        start_time = time.process_time()
        for _ in range(REPEAT_COUNT):
            weights = rake_weights(np.ones(sample_size), targets)
        seconds = (time.process_time() - start_time) / REPEAT_COUNT
        peer = _run_peer(targets)
        trimmed_share = np.isclose(weights[:, None], TRIM_BOUNDS).any(axis=1).mean()

        label = f"Raking {sample_size:,} respondents, {trimmed_share:.0%} of them trimmed"
        yield Comparison(
            label, "CPU s", seconds, "2x", "R survey, rake and calibrate", peer.calibrate_seconds
        )
        yield Comparison(
            label, "CPU s", seconds, "2x", "R survey, rake and trimWeights", peer.trim_weights_seconds
        )
        max_difference = float(np.abs(weights - peer.calibrated_weights).max())
        label = f"Those {sample_size:,} weights' largest gap from calibrate's"
        yield Comparison(label, "weight", max_difference, "under 1e-5")


def _is_survey_installed() -> bool:
    if not shutil.which("Rscript"):
        return False
    return subprocess.run(["Rscript", "-e", "library(survey)"], capture_output=True).returncode == 0


def _run_peer(targets: list[RakingTarget]) -> _PeerResult:
    share_rows = [
        {"variable": target.groups.name, "group": group, "share": share / sum(target.shares.values())}
        for target in targets
        for group, share in target.shares.items()
    ]
    script_path = Path(__file__).with_name("raking_peer.R")
    bounds = [str(bound) for bound in TRIM_BOUNDS]
    with tempfile.TemporaryDirectory() as directory:
        respondents_path = Path(directory, "respondents.csv")
        targets_path = Path(directory, "targets.csv")
        pl.DataFrame([target.groups for target in targets]).write_csv(respondents_path)
        pl.DataFrame(share_rows).write_csv(targets_path)
        cost = measure_command(["Rscript", script_path, respondents_path, targets_path, *bounds], ONE_THREAD)
    values = [float(value) for value in cost.result.split()]
    return _PeerResult(
        calibrate_seconds=values[0], trim_weights_seconds=values[1], calibrated_weights=values[2:]
    )
