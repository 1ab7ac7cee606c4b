"""Prints every benchmark as one Markdown table. See docs/benchmarks.md."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import commands, fits, forecast, likely_voters, poll_bias, raking, readers, refresh
from benchmarks.measure import Comparison

PARTS = "forests,sampler,fits,forecast,raking,readers,commands,refresh,scale"


def main(
    warehouse: Annotated[Path, typer.Option(exists=True, help="A warehouse of real data.")],
    mirror: Annotated[Path | None, typer.Option(exists=True, help="For refresh and scale.")] = None,
    respondents: Annotated[Path | None, typer.Option(exists=True, help="For refresh and scale.")] = None,
    release: Annotated[
        Path | None, typer.Option(exists=True, help="The `pollhouse` program of an earlier release.")
    ] = None,
    only: Annotated[str, typer.Option(help="The parts to run.")] = PARTS,
) -> None:
    """Run the benchmarks, and print each result as a row of a Markdown table."""
    selected_names = only.split(",")
    if unknown_names := set(selected_names) - set(PARTS.split(",")):
        raise typer.BadParameter(f"Invalid --only {','.join(unknown_names)}: expected any of {PARTS}.")
    parts: dict[str, Callable[[], Iterable[Comparison]]] = {
        "forests": lambda: likely_voters.run_benchmarks(warehouse),
        "sampler": lambda: poll_bias.run_benchmarks(warehouse),
        "fits": lambda: fits.run_benchmarks(warehouse),
        "forecast": lambda: forecast.run_benchmarks(warehouse),
        "raking": lambda: raking.run_benchmarks(warehouse),
        "readers": readers.run_benchmarks,
        "commands": lambda: commands.run_benchmarks(warehouse),
    }
    if mirror and respondents:
        parts["refresh"] = lambda: refresh.run_benchmarks(warehouse, mirror, respondents, release)
        parts["scale"] = lambda: refresh.run_scale_benchmark(warehouse, mirror, respondents)
    elif {"refresh", "scale"} & set(selected_names):
        raise typer.BadParameter("refresh and scale need --mirror and --respondents")
    selected_parts = [part for name, part in parts.items() if name in selected_names]

    print("| Work | Unit | Ours | Peer | Peer's | Ratio | Target | Peak MB, ours / peer's |")
    print("|---|---|--:|---|--:|--:|---|--:|", flush=True)
    for part in selected_parts:
        for comparison in part():
            print(_format_row(comparison), flush=True)


def _format_row(row: Comparison) -> str:
    ratio = f"**{row.ratio:,.1f}x**" if row.ratio else ""
    memory = " / ".join(f"{peak:,.0f}" for peak in (row.peak_mb, row.peer_peak_mb) if peak)
    cells = (
        row.work,
        row.unit,
        _format_number(row.value),
        row.peer_name,
        _format_number(row.peer_value),
        ratio,
        row.target,
        memory,
    )
    return f"| {' | '.join(cells)} |"


def _format_number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


if __name__ == "__main__":
    typer.run(main)
