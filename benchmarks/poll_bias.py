"""Benchmark of the bias sampler against CmdStan and PyMC, and against itself on ten times the polls.

The peers run in the Python interpreter that POLLHOUSE_PEER_PYTHON names, by default this one. PyMC needs pymc
and nutpie there. CmdStan needs cmdstanpy, and CMDSTAN set to its directory. A missing peer is skipped.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
import polars as pl

from benchmarks.measure import ONE_THREAD, Comparison, Cost, measure_command, measure_function
from pollhouse.models.fits import FitSettings
from pollhouse.models.poll_bias.design import Design, build_design
from pollhouse.models.poll_bias.diagnostics import compute_rhat_and_ess
from pollhouse.models.poll_bias.fitting import sample_posterior
from pollhouse.models.poll_bias.plan import plan_fits
from pollhouse.models.poll_bias.sampler import CHAIN_COUNT, SamplerSettings
from pollhouse.models.poll_bias.variants import Variant
from pollhouse.warehouse.published import Warehouse

_PEER_PYTHON = os.environ.get("POLLHOUSE_PEER_PYTHON", sys.executable)


@dataclass(frozen=True)
class _Peer:
    # The first argument of poll_bias_peers.py.
    command: str
    label: str
    target_speedup: str
    # Python code that fails if the peer is not installed.
    probe: str


_CMDSTAN = _Peer("cmdstan", "CmdStan", "10x", "import cmdstanpy; cmdstanpy.cmdstan_path()")
_PYMC = _Peer("pymc", "PyMC with nutpie", "2x", "import pymc, nutpie")


@dataclass(frozen=True)
class _FitInputs:
    variant: Variant
    polls: pl.DataFrame
    undecided_polls: pl.DataFrame

    def build_design(self) -> Design:
        return build_design(self.polls, self.undecided_polls, has_cycle_means=self.variant.has_cycle_means)


def run_benchmarks(warehouse_path: Path, draws_per_chain: int = 1000) -> list[Comparison]:
    """Compare samplers on bon_proportional. Return no comparisons if the warehouse lacks its polls."""
    inputs = _load_fit_inputs(warehouse_path).get("bon_proportional")
    if inputs is None:
        return []
    # Compile before measuring, because compilation happens once per installation.
    _sample_draws(inputs, draws_per_chain=10)
    cost = measure_function(_sample_draws, inputs, draws_per_chain)
    return [*_compare_peers(inputs, cost, draws_per_chain), *_compare_scales(inputs, cost, draws_per_chain)]


def measure_cmdstan_chain_seconds(warehouse_path: Path, draws_per_chain: int = 1000) -> float | None:
    """Return the CPU seconds of one CmdStan chain per bias fit, or None if CmdStan is not installed."""
    if not _is_installed(_CMDSTAN):
        return None
    with tempfile.TemporaryDirectory() as directory:
        return sum(
            _measure_peer(_CMDSTAN, inputs, draws_per_chain, Path(directory), chain_count=1).cpu_seconds
            for inputs in _load_fit_inputs(warehouse_path).values()
            if inputs.polls.height
        )


def _measure_peer(
    peer: _Peer, inputs: _FitInputs, draws_per_chain: int, directory: Path, chain_count: int = CHAIN_COUNT
) -> Cost:
    """Run a peer's sampler. The cost's result is its draws, in the layout of `Posterior.draws`."""
    fit_name = inputs.variant.name
    (directory / f"{fit_name}.json").write_text(json.dumps(_build_stan_data(inputs)))
    script_path = Path(__file__).with_name("poll_bias_peers.py")
    cost = measure_command(
        [
            _PEER_PYTHON,
            script_path,
            peer.command,
            directory,
            fit_name,
            str(draws_per_chain),
            str(chain_count),
        ],
        ONE_THREAD,
    )
    sampling_seconds = float(cost.result.split()[-1])
    return replace(cost, cpu_seconds=sampling_seconds, result=np.load(directory / f"{fit_name}.npy"))


def _compare_peers(inputs: _FitInputs, cost: Cost, draws_per_chain: int) -> Iterator[Comparison]:
    comparison = Comparison(
        work="Sampling bon_proportional",
        unit="least bulk ESS per CPU second",
        value=_compute_ess_per_second(cost),
        target="",
        peak_mb=cost.peak_mb,
        higher_is_better=True,
    )
    installed_peers = [peer for peer in (_CMDSTAN, _PYMC) if _is_installed(peer)]
    for peer in installed_peers:
        with tempfile.TemporaryDirectory() as directory:
            peer_cost = _measure_peer(peer, inputs, draws_per_chain, Path(directory))
        # A peer's peak memory is omitted, because it would be that of its compiler.
        yield replace(
            comparison,
            target=f"{peer.target_speedup} or more",
            peer_name=peer.label,
            peer_value=_compute_ess_per_second(peer_cost),
        )
    if not installed_peers:
        yield comparison


def _compare_scales(inputs: _FitInputs, baseline_cost: Cost, draws_per_chain: int) -> Iterator[Comparison]:
    """Sample ten copies of the polls: first in the same races, and then in separate races."""
    race_id_suffixes = {"per race": [""] * 10, "and races": [f"-{index}" for index in range(10)]}
    for label, suffixes in race_id_suffixes.items():
        scaled_inputs = replace(
            inputs,
            polls=_replicate_polls(inputs.polls, suffixes),
            undecided_polls=_replicate_polls(inputs.undecided_polls, suffixes),
        )
        cost = measure_function(_sample_draws, scaled_inputs, draws_per_chain)
        yield Comparison(
            work=f"Sampling ten times the polls {label}",
            unit="times the CPU",
            value=cost.cpu_seconds / baseline_cost.cpu_seconds,
            target="12 or less",
            peak_mb=cost.peak_mb,
        )


def _replicate_polls(polls: pl.DataFrame, race_id_suffixes: list[str]) -> pl.DataFrame:
    return pl.concat(polls.with_columns(pl.col("race_id") + suffix) for suffix in race_id_suffixes)


def _load_fit_inputs(warehouse_path: Path) -> dict[str, _FitInputs]:
    with Warehouse(warehouse_path) as warehouse:
        return {
            fit.name: _FitInputs(
                cast(Variant, fit.arguments["variant"]),
                cast(pl.DataFrame, fit.arguments["polls"]),
                cast(pl.DataFrame, fit.arguments["undecided_polls"]),
            )
            for fit in plan_fits(warehouse.read, FitSettings())
        }


def _sample_draws(inputs: _FitInputs, draws_per_chain: int) -> np.ndarray:
    return sample_posterior(inputs.build_design(), SamplerSettings(FitSettings.seed, draws_per_chain)).draws


def _compute_ess_per_second(cost: Cost) -> float:
    """Return the minimum bulk ESS over all parameters, per CPU second."""
    _, ess = compute_rhat_and_ess(cost.result.reshape(len(cost.result), CHAIN_COUNT, -1))
    return float(ess.min() / cost.cpu_seconds)


def _is_installed(peer: _Peer) -> bool:
    return subprocess.run([_PEER_PYTHON, "-c", peer.probe], capture_output=True).returncode == 0


def _build_stan_data(inputs: _FitInputs) -> dict[str, object]:
    """Return the data block of poll_bias.stan, whose indices start at 1."""
    design = inputs.build_design()
    sizes = design.arrays.sizes
    polls = design.arrays.polls
    undecided_polls = inputs.undecided_polls.join(design.races.with_row_index("race_index"), on="race_id")
    counts = {
        "race_count": sizes.race_count,
        "bias_mean_count": sizes.bias_mean_count,
        "undecided_race_count": sizes.undecided_race_count,
        "undecided_cycle_count": sizes.undecided_cycle_count,
        "group_count": sizes.group_count,
        "house_count": sizes.house_count,
        "poll_count": inputs.polls.height,
        "undecided_poll_count": undecided_polls.height,
    }
    arrays = {
        "race_mean": design.arrays.error_lines["mean_index"] + 1,
        "race_cycle": design.arrays.undecided_lines["mean_index"] + 1,
        "race_group": design.arrays.undecided_lines["group_index"] + 1,
        "race": polls.race_index + 1,
        "house": np.where(polls.house_index < sizes.house_count, polls.house_index + 2, 1),
        "time": polls.time,
        "share": polls.share,
        "result": polls.result_odds / (1 + polls.result_odds),
        "sample_size": 1 / polls.inverse_size,
        "undecided_race": undecided_polls["race_index"].to_numpy() + 1,
        "undecided_time": undecided_polls["time"].to_numpy(),
        "undecided_share": undecided_polls["share"].to_numpy(),
    }
    return counts | {name: values.tolist() for name, values in arrays.items()}
