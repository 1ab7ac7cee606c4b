"""The `margin` command."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from pollhouse.cli.options import Format, FormatOption, WarehouseOption
from pollhouse.cli.output import print_message, print_rows
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE

if TYPE_CHECKING:
    from pollhouse.api.margin import Interval, Margin


_SPONSOR_LABELS = {"democrat": "a Democratic sponsor", "republican": "a Republican sponsor"}


def run_margin(
    dem: Annotated[float, typer.Option(metavar="PCT", help="The Democrat's share, 0-100.")],
    rep: Annotated[float, typer.Option(metavar="PCT", help="The Republican's share, 0-100.")],
    n: Annotated[int, typer.Option("--n", "-n", metavar="COUNT", help="Respondents.")],
    undecided: Annotated[
        float | None, typer.Option(metavar="PCT", help="The undecided share. By default, 100 - dem - rep.")
    ] = None,
    office: Annotated[
        str | None, typer.Option(help="president, senate (the default), governor, house or generic_ballot.")
    ] = None,
    days: Annotated[int, typer.Option(help="Days from the poll to the election, up to 365.")] = 7,
    national: Annotated[
        bool, typer.Option("--national", help="A presidential poll of the whole country.")
    ] = False,
    partisan: Annotated[
        str | None,
        typer.Option(
            metavar="PARTY", help="democrat or republican, if a party or campaign paid for the poll."
        ),
    ] = None,
    pollster: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The pollster, to adjust for its past lean and accuracy."),
    ] = None,
    design_effect: Annotated[
        float, typer.Option(metavar="RATIO", help="Respondents over the effective sample size.")
    ] = 1.0,
    format: FormatOption = Format.table,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Give one poll's total margin of error, beside the textbook one.

    Both are for the final margin, Democrat minus Republican, so the textbook figure is about twice the one
    usually quoted for a single share.

    \b
    Examples:
      pollhouse margin --dem 48 --rep 45 --n 800
      pollhouse margin --dem 44 --rep 46 --n 1200 --undecided 8 --office governor --days 60
      pollhouse margin --dem 48 --rep 45 --n 600 --partisan democrat --pollster PPP --design-effect 1.4
    """
    from pollhouse.api.margin import margin as compute_margin
    from pollhouse.warehouse.published import SYNTHETIC_NOTICE

    result = compute_margin(
        dem,
        rep,
        n,
        undecided=undecided,
        office=None if office is None else office.lower(),
        days=days,
        national=national,
        partisan=partisan,
        pollster=pollster,
        design_effect=design_effect,
        warehouse=warehouse,
    )
    columns = ["interval", "margin", *asdict(result.textbook)]
    rows = [
        _build_row("total_error", result.expected_margin, result.total_error),
        _build_row("textbook", result.poll_margin, result.textbook),
    ]
    print_rows(columns, rows, format)
    print_message(_format_summary(result, days))
    if result.is_synthetic:
        print_message(SYNTHETIC_NOTICE)


def _build_row(interval_name: str, center: float, interval: Interval) -> list[str | float]:
    values = [center, *asdict(interval).values()]
    return [interval_name, *(round(value, 4) for value in values)]


def _format_summary(result: Margin, days: int) -> str:
    day_unit = "day" if days == 1 else "days"
    return (
        f"{_format_poll_lead(result)}, give or take {result.total_error.moe95:.1f} points (95%), "
        f"for {result.office} at {days} {day_unit} with {result.undecided:.3g}% undecided. "
        f"Sampling error alone would say {result.textbook.moe95:.1f}. {_format_win_probability(result)}"
    )


def _format_poll_lead(result: Margin) -> str:
    """Describe the poll's lead and, if it has a pollster or a sponsor, the lead after their lean."""
    poll_lead = f"The {_format_lead(result.poll_margin)}" if result.poll_margin else "The poll is tied"
    lean_sources = []
    if result.pollster:
        lean_sources.append(result.pollster)
    if result.partisan:
        lean_sources.append(_SPONSOR_LABELS[result.partisan])
    if not lean_sources:
        return poll_lead
    adjusted_lead = _format_lead(round(result.expected_margin, 1))
    return f"{poll_lead}. Allowing for the lean of {' and of '.join(lean_sources)}, the {adjusted_lead}"


def _format_win_probability(result: Margin) -> str:
    percent = round(100 * result.total_error.p_leader)
    if percent == 50:
        return "The race is a toss-up."
    percent_text = "over 99" if percent == 100 else str(percent)
    return f"The {_get_leader(result.poll_margin)}'s chance of winning is {percent_text}%."


def _format_lead(margin_points: float) -> str:
    if not margin_points:
        return "race is tied"
    return f"{_get_leader(margin_points)} leads by {abs(margin_points):.3g}"


def _get_leader(margin_points: float) -> str:
    return "Democrat" if margin_points > 0 else "Republican"
