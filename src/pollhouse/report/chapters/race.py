"""The section that shows one race's polls, poll average and result."""

from pollhouse.domain.states import NAMES, NATION
from pollhouse.report import charts as vl
from pollhouse.report import formatting as fmt
from pollhouse.report.charts import Spec
from pollhouse.report.rows import Row
from pollhouse.report.section import (
    CYCLE_MENU,
    OFFICE_MENU,
    EmptyState,
    Finding,
    Menu,
    NumberColumn,
    SearchBox,
    Section,
    SignedColumn,
)


def format_race_name(row: Row) -> str:
    """Return a race's name without its cycle and office, as in "Georgia, special, runoff"."""
    name = "National" if row["state"] == NATION else NAMES[row["state"]]
    if row["district"]:
        name += f" {row['district']}"
    if row["is_special"]:
        name += ", special"
    if row["is_all_party"]:
        name += ", first round"
    if row["stage"] == "runoff":
        name += ", runoff"
    return name


def _describe_race(rows: list[Row]) -> Finding:
    (race,) = rows
    summaries = []
    if race["last_average"] is not None:
        last_day = fmt.format_date(race["last_day"])
        summaries.append(f"poll average of {last_day} had {_describe_lead(race, 'last_average')}")
    if race["late_mean"] is not None:
        summaries.append(f"plain mean of the last 21 days' polls had {_describe_lead(race, 'late_mean')}")
    polls = f"the {summaries[0]}" if summaries else "no poll was taken in the last 21 days"
    result = "there is no result yet"
    if race["result"] is not None:
        result = f"the result had {_describe_lead(race, 'result')}"

    name = f"the {race['cycle']} {fmt.format_office(race['office'])} race ({race['race']})"
    details = [f"The {summary}." for summary in summaries[1:]]
    details.append(f"The chart has {fmt.format_count(race['polls'], 'poll')}.")
    details.append(f"Values above zero favour {race['dem_side_candidate']}.")
    return [f"In {name}, {polls}; {result}.", " ".join(details)]


def _describe_lead(race: Row, margin_column: str) -> str:
    margin = race[margin_column]
    if fmt.round_half_away(margin) == 0:
        return f"{race['dem_side_candidate']} and {race['rep_side_candidate']} within 0.1 points"
    leader = race["dem_side_candidate"] if margin > 0 else race["rep_side_candidate"]
    return f"{leader} ahead by {fmt.format_points(margin)}"


def _build_race_charts(_: list[Row]) -> list[Spec]:
    x = {
        "field": "date",
        "type": "temporal",
        "title": None,
        "scale": {"type": "utc", "padding": 12},
        "axis": {"format": "%-d %b", "tickCount": 5, "grid": False},
    }
    y = vl.encode_signed("margin", "Margin, points", scale={"padding": 8})
    color = vl.encode_palette("kind", {"Poll": vl.GRAY, "Average": vl.GREEN, "Result": vl.BLACK})
    polls = vl.build_mark("circle", {"size": 36, "opacity": 0.55}, x=x, y=y, color=color)
    average = vl.overlay_layers(
        vl.build_mark("area", {"opacity": 0.12}, y=y | {"field": "lo80"}, y2={"field": "hi80"}),
        vl.build_mark("line", {"strokeWidth": 2.5}, y=y),
        vl.build_dots(16, y=y),
        x=x,
        color=color,
    )
    result = vl.overlay_layers(
        vl.build_mark("rule", {"strokeDash": [4, 4]}),
        vl.build_mark("point", {"shape": "diamond", "filled": True, "size": 170, "opacity": 1}, x=x),
        y=y,
        color=color,
    )
    chart = vl.build_chart(
        vl.build_reference_line("y", color=vl.GRAY),
        vl.filter_layer("datum.kind == 'Poll'", polls),
        vl.filter_layer("datum.kind == 'Average'", average),
        vl.filter_layer("datum.kind == 'Result'", result),
        height=360,
    )
    return [chart]


RACE = Section(
    id="race",
    title="Any race",
    query_file="race.sql",
    describe_view=_describe_race,
    note="Polls of the campaign's last year, at their middle day. The average, where the forecast has one, "
    "uses only the polls known by each day and allows for their pollsters and the national trend. Its band "
    "is the 80% interval for the result. Banned pollsters, overlapping releases of a tracking poll and races "
    "within one party are left out.",
    empty_state=EmptyState("No race has been polled."),
    columns={
        "date": "Date",
        "kind": "What",
        "pollster": "Pollster",
        "margin": SignedColumn("Margin, points"),
        "lo80": SignedColumn("80% from"),
        "hi80": SignedColumn("80% to"),
        "sample_size": NumberColumn("Respondents"),
    },
    build_charts=_build_race_charts,
    menus=[CYCLE_MENU, OFFICE_MENU, Menu("race", "Race")],
    search_box=SearchBox("Place, year, name", ["state", "dem_side_candidate", "rep_side_candidate"]),
    extend_row=lambda row: row | {"race": format_race_name(row)},
)
