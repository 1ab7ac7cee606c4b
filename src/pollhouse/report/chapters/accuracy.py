"""The Errors chapter: poll errors by election, office and state, and the coverage of margins of error."""

from pollhouse.domain.states import NAMES
from pollhouse.report import charts as vl
from pollhouse.report import formatting as fmt
from pollhouse.report.chapters.race import RACE
from pollhouse.report.charts import Spec
from pollhouse.report.rows import (
    Row,
    average_column,
    count_largest_group,
    filter_rows,
    group_rows,
    sum_column,
)
from pollhouse.report.section import (
    CYCLE_MENU,
    OFFICE_MENU,
    Chapter,
    EmptyState,
    Finding,
    Menu,
    NumberColumn,
    Section,
    SignedColumn,
)
from pollhouse.report.tile_map import build_tile_map

_RACE_KIND_SUFFIXES = {"national": ", national", "district": ", districts", "independent": ", independent"}
_IMPLIED_RACE_KINDS = {"house": "district", "generic_ballot": "national"}


def _describe_error_by_cycle(rows: list[Row]) -> Finding:
    cycles, *other_offices = group_rows(rows, "office")
    errors = [fmt.round_half_away(row["mean_error"]) for row in cycles]
    finding = [
        f"Across {fmt.format_count(len(cycles), 'election')}, {fmt.format_office(cycles[0]['office'])} polls "
        f"were {fmt.join_phrases(_describe_error_directions(errors))}. They were furthest off in "
        f"{_describe_worst_cycle(cycles)}."
    ]
    for office_rows in other_offices:
        office = fmt.format_office(office_rows[0]["office"])
        finding.append(f"The worst year for {office} races was {_describe_worst_cycle(office_rows)}.")
    return finding


def _describe_error_directions(errors: list[float]) -> list[str]:
    positive_count = sum(error > 0 for error in errors)
    negative_count = sum(error < 0 for error in errors)
    return [f"too Democratic in {positive_count or 'none'}", f"too Republican in {negative_count or 'none'}"]


def _describe_worst_cycle(cycles: list[Row]) -> str:
    worst = max(cycles, key=lambda row: abs(row["mean_error"]))
    return f"{worst['cycle']}: {fmt.format_poll_error(worst['mean_error'])} in the average race"


def _build_error_by_cycle_charts(rows: list[Row]) -> list[Spec]:
    scale = vl.build_fixed_scale(rows, "low", "high")
    y = vl.encode_signed("mean_error", "Poll minus result, points", scale=scale)
    color = vl.encode_party_color("mean_error")
    opacity = vl.encode_condition("datum.races < 15", 0.45, 1)
    bars = vl.build_mark("bar", {"width": {"band": 0.85}}, y=y, color=color, opacity=opacity)
    error_bars = vl.build_mark("rule", {"color": vl.GRAY}, y=y | {"field": "low"}, y2={"field": "high"})
    charts = []
    for office_rows in group_rows(rows, "office"):
        office = fmt.get_label(office_rows[0], "office")
        layer = vl.overlay_layers(bars, error_bars, x=vl.encode_cycle(office_rows))
        office_layer = vl.filter_layer(f"datum.office == '{office}'", layer)
        charts.append(vl.build_chart(office_layer, vl.build_reference_line("y"), title=office, height=260))
    return charts


ERROR_BY_CYCLE = Section(
    id="error_by_cycle",
    title="By election and office",
    query_file="error_by_cycle.sql",
    describe_view=_describe_error_by_cycle,
    note="Bars are the mean error over statewide races, each from its last 21 days of polls: blue if too "
    "Democratic, red if too Republican. Lines reach one standard deviation between races. Pale bars "
    "rest on fewer than 15 races, and years with fewer than 5 are left out.",
    empty_state=EmptyState(
        "No election has five decided statewide races that were polled in their last 21 days."
    ),
    columns={
        "cycle": "Election",
        "office": "Office",
        "mean_error": SignedColumn("Mean error, points"),
        "spread": NumberColumn("Standard deviation", 1),
        "races": NumberColumn("Races"),
        "polls": NumberColumn("Polls"),
    },
    build_charts=_build_error_by_cycle_charts,
)


def _describe_scorecard(rows: list[Row]) -> Finding:
    polls = fmt.format_count(sum_column(rows, "polls"), "late poll")
    absolute_error = average_column(rows, "mean_absolute_error", weight="polls")
    leader_won_pct = average_column(rows, "leader_won_pct", weight="polls")
    headline = (
        f"Across {polls} of {rows[0]['cycle']}, a single poll missed by {fmt.format_points(absolute_error)} "
        f"on average, and had the right leader {fmt.format_percent(leader_won_pct)} of the time."
    )
    details = []
    if two_party_rows := [row for row in rows if row["race_kind"] != "independent"]:
        error = average_column(two_party_rows, "mean_error", weight="polls")
        details.append(
            f"Between a Democrat and a Republican, the average poll was {fmt.format_poll_error(error)}."
        )
    if sized_rows := [row for row in rows if row["sized_polls"]]:
        coverage_pct = average_column(sized_rows, "inside_stated_moe_pct", weight="sized_polls")
        details.append(
            "A poll's lead missed by no more than the ± that polls usually print "
            f"{fmt.format_percent(coverage_pct)} of the time."
        )
    if rows[0]["herding_ratio"] is not None:
        details.append(_describe_herding(rows[0]))
    return [headline, " ".join(details)]


def _describe_herding(row: Row) -> str:
    ratio = fmt.format_number(row["herding_ratio"], 2)
    comparison = f"Pollsters differed from each other {ratio} times as much as chance predicts"
    if row["herding_hi95"] < 1:
        return f"{comparison}, which suggests herding, or weighting by party."
    return f"{comparison}, which is no clear sign of herding."


def _add_race_group(row: Row) -> Row:
    label = fmt.get_label(row, "office")
    if row["race_kind"] != _IMPLIED_RACE_KINDS.get(row["office"]):
        label += _RACE_KIND_SUFFIXES.get(row["race_kind"], "")
    if row["is_provisional"]:
        label += "*"
    return row | {"races_for": label}


def _build_scorecard_charts(rows: list[Row]) -> list[Spec]:
    percent_scale = {"domain": [0, 100]}
    x_by_title = {
        "Mean miss": vl.encode_number("mean_absolute_error", "Points, either way"),
        "Had the right leader": vl.encode_number("leader_won_pct", "% of polls", scale=percent_scale),
        "Within the printed ±": vl.encode_number("inside_stated_moe_pct", "% of polls", scale=percent_scale),
    }
    y = vl.encode_category("races_for")
    color = vl.encode_condition("datum.polls < 30", vl.LIGHT_GRAY, vl.GREEN)
    height = 70 + 20 * count_largest_group(rows, "cycle")
    return [
        vl.build_chart(vl.build_labelled_bars(x, y, color), title=title, height=height)
        for title, x in x_by_title.items()
    ]


SCORECARD = Section(
    id="scorecard",
    title="Scorecard",
    query_file="scorecard.sql",
    describe_view=_describe_scorecard,
    note="Each poll of the last 21 days counts once, so much-polled races weigh most. The printed ± is for "
    "one candidate's share, though readers apply it to the lead. The table also scores the textbook interval "
    "for the lead, which is about twice as wide. Grey bars rest on fewer than 30 polls.",
    empty_state=EmptyState("No decided race was polled in its last 21 days."),
    columns={
        "races_for": "Races",
        "polls": NumberColumn("Polls"),
        "mean_error": SignedColumn("Mean error, points"),
        "mean_absolute_error": NumberColumn("Mean miss, either way", 1),
        "leader_won_pct": NumberColumn("Right leader, %"),
        "inside_stated_moe_pct": NumberColumn("Within the printed ±, %"),
        "inside_moe_pct": NumberColumn("Within the textbook interval, %"),
    },
    build_charts=_build_scorecard_charts,
    menus=[CYCLE_MENU],
    extend_row=_add_race_group,
)


def _describe_error_by_state(rows: list[Row]) -> Finding:
    measured_rows = [row for row in rows if row["error"] is not None]
    errors = [fmt.round_half_away(row["error"]) for row in measured_rows]
    states = fmt.format_count(len(errors), "measured state")
    if filter_rows(measured_rows, state="DC"):
        states += " (counting DC)"
    directions = _describe_error_directions(errors)
    if 0 in errors:
        directions.append(f"neither in {errors.count(0)}")
    polls = f"the {fmt.format_office(rows[0]['office'])} polls of {rows[0]['cycle']}"
    finding = [
        f"Of {states}, {polls} were {fmt.join_phrases(directions)}.",
        _describe_worst_state(measured_rows),
    ]
    exclusions = [f"{row['name']} ({fmt.get_label(row, 'left_out')})" for row in rows if row["left_out"]]
    if exclusions:
        finding.append(f"A race is left out in {fmt.join_phrases(exclusions)}.")
    return finding


def _describe_worst_state(states: list[Row]) -> str:
    worst = max(states, key=lambda row: abs(row["error"]))
    polls = fmt.format_count(worst["polls"], "poll")
    if worst["races"] > 1:
        polls += f" of {worst['races']} races"
    return f"The largest miss was in {worst['name']}: {fmt.format_poll_error(worst['error'])}, on {polls}."


def _build_error_by_state_charts(_: list[Row]) -> list[Spec]:
    scale = {"domain": [-12, 12], "domainMid": 0, "scheme": "redblue", "clamp": True}
    title = "Poll minus result, points of margin"
    color = vl.encode_number("error", title, scale=scale, legend=vl.SIGNED_LABELS)
    return [build_tile_map(color, dark_tile_predicate="abs(datum.error) > 6.6")]


ERROR_BY_STATE = Section(
    id="error_by_state",
    title="By state",
    query_file="error_by_state.sql",
    describe_view=_describe_error_by_state,
    note="The plain average of the last 21 days' polls, minus the result. Blue means that polls were too "
    "Democratic, not that the Democrat won. A grey state has no such poll on record, awaits its "
    "result, or is left out for the reason given. A white one has no such election on record.",
    empty_state=EmptyState("No decided statewide race was polled in its last 21 days."),
    columns={
        "name": "State",
        "error": SignedColumn("Poll minus result, points"),
        "polls": NumberColumn("Polls"),
        "races": NumberColumn("Races"),
        "status": "No figure",
        "left_out": "A race is left out",
    },
    build_charts=_build_error_by_state_charts,
    menus=[OFFICE_MENU, CYCLE_MENU],
    extend_row=lambda row: row | {"name": NAMES[row["state"]]},
)


def _describe_margin_of_error(rows: list[Row]) -> Finding:
    textbook_rows = filter_rows(rows, method="textbook")
    textbook_moe, textbook_coverage = _format_moe_and_coverage(textbook_rows)
    total_moe, total_coverage = _format_moe_and_coverage(filter_rows(rows, method="total_error"))
    polls = fmt.format_count(sum_column(textbook_rows, "polls"), "poll")
    return [
        f"The textbook 95% interval, ±{textbook_moe} points on the margin, held the result for "
        f"{textbook_coverage} of {polls} taken {fmt.get_label(rows[0], 'max_days')} days before an election.",
        f"Pollhouse's total-error interval, ±{total_moe}, held it for {total_coverage}.",
    ]


def _format_moe_and_coverage(rows: list[Row]) -> tuple[str, str]:
    margin_of_error = average_column(rows, "mean_moe95", weight="polls")
    coverage_pct = average_column(rows, "coverage95_pct", weight="polls")
    return fmt.format_number(margin_of_error), fmt.format_percent(coverage_pct)


def _build_margin_of_error_charts(rows: list[Row]) -> list[Spec]:
    palette = {"total_error": vl.GREEN, "doubled_textbook": vl.PURPLE, "textbook": vl.ORANGE}
    color = vl.encode_palette("method", palette)

    def build_lines(y: Spec) -> Spec:
        lines = vl.build_mark("line", {"strokeWidth": 2})
        return vl.overlay_layers(lines, vl.build_dots(45), x=vl.encode_cycle(rows), y=y, color=color)

    coverage = vl.encode_number("coverage95_pct", "% of polls", scale={"domain": [0, 100]})
    nominal_coverage = vl.build_reference_line("y", 95, strokeDash=[4, 4])
    width_scale = vl.build_fixed_scale(rows, "mean_moe95")
    width = vl.encode_number("mean_moe95", "± points of margin", scale=width_scale)
    return [
        vl.build_chart(build_lines(coverage), nominal_coverage, title="How often it held"),
        vl.build_chart(build_lines(width), title="How wide it was"),
    ]


MARGIN_OF_ERROR = Section(
    id="margin_of_error",
    title="The true margin of error",
    query_file="margin_of_error.sql",
    describe_view=_describe_margin_of_error,
    note="The dashed line is the promised 95%. These intervals are for the margin, so the textbook one is "
    "about twice the ± that polls print for one candidate's share. Total error adds the errors that "
    "a larger sample does not remove, as fitted on earlier elections. Years with fewer than 50 such "
    "polls are left out.",
    empty_state=EmptyState(
        "No decided election has 50 polls, and enough earlier ones to learn from.", model_name="margin"
    ),
    columns={
        "cycle": "Election",
        "method": "Interval",
        "coverage95_pct": NumberColumn("Held the result, %"),
        "mean_moe95": NumberColumn("± points of margin", 1),
        "polls": NumberColumn("Polls"),
    },
    build_charts=_build_margin_of_error_charts,
    menus=[Menu("max_days", "Days to the election")],
)

CHAPTER = Chapter(
    id="errors",
    title="Errors",
    introduction="A margin is the Democrat's share minus the Republican's. An error is the poll's margin "
    "minus the result's, so a positive error is too Democratic.",
    sections=[ERROR_BY_CYCLE, SCORECARD, ERROR_BY_STATE, RACE, MARGIN_OF_ERROR],
)
