"""The `simulate` command. It defers its numerical imports, so that other commands start quickly."""

import math
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from pollhouse.cli.options import Format, FormatOption, WarehouseOption
from pollhouse.cli.output import print_frame, print_message, print_result
from pollhouse.errors import UsageError
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE

if TYPE_CHECKING:
    import polars as pl

    from pollhouse.api.simulate import Simulation

_RACE_TABLE_COLUMNS = ("polls", "poll_average", "predicted_margin", "^(lo|hi)(80|95)$", "p_dem", "p_rep")
_MAX_TIPPING_POINTS = 8
_MAX_HISTOGRAM_BINS = 24
_MAX_BAR_LENGTH = 40
# The histogram omits the tails in which a total is this many times less probable than the mode.
_TAIL_RATIO = 200


def run_simulate(
    cycle: Annotated[int, typer.Option(metavar="YEAR", help="The election year.")],
    office: Annotated[str, typer.Option(help="president, senate or governor.")] = "president",
    given: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RACE=MARGIN",
            help="A known margin, D minus R: PA=-1.7, ME-2=-9, GA-special=2 or governor:PA=15.",
        ),
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Use only polls ended by then.")
    ] = None,
    totals: Annotated[
        bool, typer.Option("--totals", help="Print the probability of every total instead.")
    ] = False,
    method: Annotated[
        str, typer.Option(help="combined, or oracle for polistat's original method.")
    ] = "combined",
    draws: Annotated[int, typer.Option(help="Simulated elections, up to 250,000.")] = 100_000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same draws.")] = 0,
    format: FormatOption = Format.table,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Simulate an election with correlated errors.

    It prints each race, then electoral votes or seats, the chance of control and the tipping points. It uses
    no result of the cycle but those that you give.

    \b
    Examples:
      pollhouse simulate --cycle 2024 --office president
      pollhouse simulate --cycle 2024 --given PA=-1.7 --given GA=-2.2
      pollhouse simulate --cycle 2022 --office senate --as-of 2022-09-01 --totals --format csv
    """
    import polars.selectors as cs

    from pollhouse.api.simulate import simulate as run_simulation
    from pollhouse.warehouse.published import SYNTHETIC_NOTICE

    office = office.lower()
    given_pairs = [_parse_given(text) for text in given or ()]
    simulation = run_simulation(
        cycle,
        office,
        given=given_pairs,
        as_of=as_of,
        method=method,
        draws=draws,
        seed=seed,
        warehouse=warehouse,
    )
    if totals:
        print_frame(simulation.totals, format)
    elif format is Format.table:
        _print_races(simulation.races, office)
        _print_totals(simulation, office)
        _print_senate_control(simulation, office)
        _print_tipping_points(simulation.races)
    else:
        print_frame(simulation.races.with_columns(cs.float().round(6)), format)
    _print_input_notes(simulation)
    _print_caveats(simulation, office)
    if simulation.is_synthetic:
        print_message(SYNTHETIC_NOTICE)


def _parse_given(text: str) -> tuple[str, float]:
    name, _, margin = text.partition("=")
    try:
        return name, float(margin.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise UsageError(f"Invalid --given {text!r}: expected RACE=MARGIN, such as PA=-1.7.") from None


def _print_races(races: pl.DataFrame, office: str) -> None:
    races = races.with_columns(
        democrat=_label_candidate("democrat", "dem_candidate", independent_matchup="ind_rep"),
        republican=_label_candidate("republican", "rep_candidate", independent_matchup="dem_ind"),
    )
    columns = ["race"]
    if office == "president":
        print_result(
            f"Candidates: {_find_nominee(races, 'democrat')} and {_find_nominee(races, 'republican')}\n"
        )
    else:
        columns += ["democrat", "republican"]
    columns += _RACE_TABLE_COLUMNS
    if races["p_ind"].sum():
        columns.append("p_ind")
    print_frame(races.select(columns), Format.table)


def _label_candidate(party: str, name_column: str, independent_matchup: str) -> pl.Expr:
    """Return the name on `party`'s side, with * for an assumed incumbent and (I) for an independent."""
    import polars as pl

    return (
        pl.when(matchup=independent_matchup)
        .then(pl.col("ind_candidate") + " (I)")
        .when(assumed_incumbent=party)
        .then(pl.col(name_column) + "*")
        .otherwise(name_column)
    )


def _find_nominee(races: pl.DataFrame, party: str) -> str:
    """Return the most common name in the column `party`."""
    return str(races[party].drop_nulls().mode().min() or f"an unnamed {party.capitalize()}")


def _print_totals(simulation: Simulation, office: str) -> None:
    unit = "electoral votes" if office == "president" else "seats"
    print_result(f"\n{unit.capitalize()} won, of {simulation.races['prize'].sum()} contested")
    # A majority of the seats contested is not control of the chamber, nor is one of only some electors.
    is_majority_decisive = office == "president" and not simulation.control.is_empty()
    parties = simulation.parties if is_majority_decisive else simulation.parties.drop("p_majority")
    print_frame(parties, Format.table)
    print_result(f"\nDemocratic {unit}")
    _print_histogram(dict(simulation.totals.filter(party="democrat").select("total", "probability").rows()))


def _print_histogram(probabilities: dict[int, float]) -> None:
    """Print a bar chart of `probabilities`, which are by total, in bins of 1 or of a multiple of 10."""
    min_probability = max(probabilities.values()) / _TAIL_RATIO
    likely_totals = [total for total, probability in probabilities.items() if probability >= min_probability]
    bin_width = math.ceil((max(likely_totals) - min(likely_totals) + 1) / _MAX_HISTOGRAM_BINS)
    if bin_width > 1:
        bin_width = 10 * math.ceil(bin_width / 10)
    bins: defaultdict[int, float] = defaultdict(float)
    for total, probability in probabilities.items():
        bins[total // bin_width] += probability
    for index in range(min(likely_totals) // bin_width, max(likely_totals) // bin_width + 1):
        label = f"{index}" if bin_width == 1 else f"{index * bin_width}-{(index + 1) * bin_width - 1}"
        bar = "#" * round(_MAX_BAR_LENGTH * bins[index] / max(bins.values()))
        print_result(f"{label:>7} {bins[index]:6.1%} {bar}".rstrip())


def _print_senate_control(simulation: Simulation, office: str) -> None:
    if office != "senate" or simulation.control.is_empty():
        return
    print_result("\nControl of the Senate")
    print_frame(simulation.control, Format.table)
    party = simulation.vice_president
    description = f"a {party.capitalize()}" if party else "who is elected in the same simulation"
    if simulation.has_tie_breaker:
        print_result(f"A tie goes to the vice president, {description}.")
    print_result(
        "Sitting independents count with their caucus. Under 'neither', a new one holds the balance."
    )


def _print_tipping_points(races: pl.DataFrame) -> None:
    tipping_points = races.filter(races["p_tipping_point"] > 0).select("race", "p_tipping_point")
    if tipping_points.is_empty():
        return
    print_result("\nTipping points: the chance that a race gives the winner the deciding vote")
    most_likely = tipping_points.sort("p_tipping_point", "race", descending=True).head(_MAX_TIPPING_POINTS)
    print_frame(most_likely, Format.table)


def _print_input_notes(simulation: Simulation) -> None:
    """Print, to stderr, which polls and results the simulation used."""
    races = simulation.races
    polled_count = (races["polls"] > 0).sum()
    print_message(f"Covers {len(races)} contests on {simulation.election_date}. {polled_count} have polls.")
    if simulation.last_poll:
        day_count = (simulation.election_date - simulation.last_poll).days
        unit = "day" if day_count == 1 else "days"
        print_message(f"The newest ended by {simulation.last_poll}, {day_count} {unit} before the election.")
    given_rows = races.filter("is_given").select("race", "predicted_margin").rows()
    if given_rows:
        print_message(f"Taken as known: {', '.join(f'{race} {margin:+g}' for race, margin in given_rows)}.")
    unpolled_names = races.filter(polls=0).drop_nulls("predicted_margin")["race"].to_list()
    if polled_count and unpolled_names:
        print_message(f"Forecast from past results and other races' polls: {', '.join(unpolled_names)}.")


def _print_caveats(simulation: Simulation, office: str) -> None:
    """Print, to stderr, what the simulation assumed or omitted."""
    for sentence in simulation.missing_inputs:
        print_message(sentence)
    if simulation.assumed_matchups:
        print_message(
            "The nominees are not known, so the candidates are the latest poll's and may not be on the "
            f"ballot: {', '.join(simulation.assumed_matchups)}."
        )
    if simulation.races["assumed_incumbent"].count():
        print_message(
            "* The nominee is not known, so the incumbent is assumed likely to run, even if retiring."
        )
    if office != "president":
        print_message("Margins are of that day's vote. Chances and totals are of the seat, after any runoff.")
    if simulation.races["matchup"].is_in(["ind_rep", "dem_ind"]).any():
        print_message("With an independent, a margin is the first side of the matchup minus the second.")
    if simulation.left_out:
        print_message(f"Omitted, since they are held on another day: {', '.join(simulation.left_out)}.")
