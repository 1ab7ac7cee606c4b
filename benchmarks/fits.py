"""Benchmark of all fits in a cold refresh, against the same fits with scikit-learn's forests and CmdStan."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import likely_voters, poll_bias
from benchmarks.families import run_family
from benchmarks.measure import Comparison, measure_function
from pollhouse.models.registry import load_models


def run_benchmarks(warehouse_path: Path) -> list[Comparison]:
    """Compare CPU seconds. A family without a peer implementation counts equally on both sides."""
    with ThreadPoolExecutor(1) as executor:
        cmdstan_future = executor.submit(poll_bias.measure_cmdstan_chain_seconds, warehouse_path)
        seconds_by_family = {
            family: measure_function(run_family, warehouse_path, family).cpu_seconds
            for family in load_models()
        }
        forest_seconds = measure_function(likely_voters.run_fits_with_sklearn, warehouse_path).cpu_seconds
    cmdstan_seconds = cmdstan_future.result()

    forest_comparison = Comparison(
        work="All likely-voter fits",
        unit="CPU s",
        value=seconds_by_family["likely_voters"],
        target="",
        peer_name="forests on raw rows",
        peer_value=forest_seconds,
    )
    if not cmdstan_seconds:
        return [forest_comparison]
    sampler_comparison = Comparison(
        work="All bias fits, four chains",
        unit="CPU s",
        value=seconds_by_family["poll_bias"],
        target="",
        peer_name="CmdStan, one chain",
        peer_value=cmdstan_seconds,
    )
    peer_seconds_by_family = seconds_by_family | {
        "likely_voters": forest_seconds,
        "poll_bias": cmdstan_seconds,
    }
    total_comparison = Comparison(
        work="All fits of a refresh",
        unit="CPU s",
        value=sum(seconds_by_family.values()),
        target="8x",
        peer_name="those two peers",
        peer_value=sum(peer_seconds_by_family.values()),
    )
    return [forest_comparison, sampler_comparison, total_comparison]
