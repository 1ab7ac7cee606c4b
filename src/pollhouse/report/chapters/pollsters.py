"""The Pollsters chapter: ratings, each pollster's record, and errors by type of poll."""

from pollhouse.report import charts as vl
from pollhouse.report import formatting as fmt
from pollhouse.report.charts import Spec
from pollhouse.report.rows import Row, average_column, count_largest_group, sum_column
from pollhouse.report.section import (
    CYCLE_MENU,
    Chapter,
    EmptyState,
    Finding,
    Menu,
    NumberColumn,
    SearchBox,
    Section,
    SignedColumn,
    build_interval_columns,
)

_MAX_CHARTED_POLLSTERS = 20
_RATING_COLUMNS = {
    "lean": SignedColumn("Lean, points"),
    **build_interval_columns("lean_lo95", "lean_hi95"),
    "excess_error": SignedColumn("Excess error, points"),
    **build_interval_columns("excess_error_lo95", "excess_error_hi95"),
}
_ACCURACY_PHRASES_BY_SIGN = {
    -1: "is clearly better than",
    0: "cannot be told from",
    1: "is clearly worse than",
}


def _get_interval_sign(row: Row, column: str) -> int:
    """Return 1 if the 95% interval of `column` is above zero, -1 if it is below zero, and 0 otherwise."""
    if row[f"{column}_lo95"] > 0:
        return 1
    if row[f"{column}_hi95"] < 0:
        return -1
    return 0


def _build_rating_charts(y: Spec, height: int, predicate: str = "true") -> list[Spec]:
    """Build the charts of lean and excess error, for the rows that satisfy `predicate`."""

    def build_chart(column: str, title: str, unit: str, positive_color: str, negative_color: str) -> Spec:
        conditions = [
            {"test": f"datum.{column}_lo95 > 0", "value": positive_color},
            {"test": f"datum.{column}_hi95 < 0", "value": negative_color},
        ]
        color = {"condition": conditions, "value": vl.GRAY}
        x = vl.encode_number(column, unit, axis=vl.SIGNED_LABELS | {"tickCount": 3})
        intervals = vl.build_intervals(x, f"{column}_lo95", f"{column}_hi95", y=y, color=color)
        layer = vl.filter_layer(predicate, intervals)
        return vl.build_chart(vl.build_reference_line("x"), layer, title=title, height=height)

    return [
        build_chart("lean", "Lean", "Points; + is Democratic", vl.DEMOCRAT_BLUE, vl.REPUBLICAN_RED),
        build_chart("excess_error", "Excess error", "Points; + is worse", vl.ORANGE, vl.GREEN),
    ]


def _describe_pollster_ratings(rows: list[Row]) -> Finding:
    charted_rows = rows[:_MAX_CHARTED_POLLSTERS]
    lean_signs = [_get_interval_sign(row, "lean") for row in charted_rows]
    error_signs = [_get_interval_sign(row, "excess_error") for row in charted_rows]
    accuracy = "None can be told from a typical pollster in accuracy."
    if any(error_signs):
        accuracy = (
            f"In accuracy, {error_signs.count(-1) or 'none'} did clearly better than a typical pollster and "
            f"{error_signs.count(1) or 'none'} clearly worse."
        )
    return [
        f"Of the {fmt.format_count(len(charted_rows), 'busiest pollster')} going into "
        f"{rows[0]['rated_for']}, {lean_signs.count(1) or 'none'} had a clear Democratic lean and "
        f"{lean_signs.count(-1) or 'none'} a clear Republican one. {accuracy}",
        f"The table has all {fmt.format_count(len(rows), 'rated pollster')} of the four years before.",
    ]


def _build_pollster_rating_charts(rows: list[Row]) -> list[Spec]:
    y = vl.encode_category("pollster", sort={"field": "lean", "op": "max", "order": "descending"})
    height = 80 + 21 * min(len(rows), _MAX_CHARTED_POLLSTERS)
    return _build_rating_charts(y, height, f"datum.row_index < {_MAX_CHARTED_POLLSTERS}")


POLLSTER_RATINGS = Section(
    id="pollster_ratings",
    title="Pollster ratings",
    query_file="pollster_ratings.sql",
    describe_view=_describe_pollster_ratings,
    note="Both figures compare a pollster with others in the same races, from earlier elections only. A lean "
    "is not an error, since the others can be wrong together. Excess error is how much further a "
    "late poll is expected to miss. Lines are 95% intervals, grey where they include zero.",
    empty_state=EmptyState(
        "No pollster has polls of an earlier election to be rated on.", model_name="pollsters"
    ),
    columns={
        "pollster": "Pollster",
        **_RATING_COLUMNS,
        "herding_ratio": NumberColumn("Spread of its polls; under 1 suggests herding", 2),
        "polls": NumberColumn("Polls"),
    },
    build_charts=_build_pollster_rating_charts,
)


def _describe_pollster(cycles: list[Row]) -> Finding:
    pollster = cycles[0]
    name = pollster["pollster"]
    if pollster["is_banned"]:
        return [f"{name} is banned, so its polls are left out of every average and rating."]
    if pollster["polls"] is None:
        finding = [f"{name} has no late poll of a decided race between a Democrat and a Republican."]
    else:
        finding = [f"{_describe_record(cycles)} {_describe_field_comparison(cycles)}"]
    if pollster["rated_for"]:
        finding.append(_describe_rating(pollster))
    return finding


def _describe_record(cycles: list[Row]) -> str:
    first_cycle = cycles[0]["cycle"]
    period = f"in {first_cycle}" if len(cycles) == 1 else f"from {first_cycle} to {cycles[-1]['cycle']}"
    polls = fmt.format_count(sum_column(cycles, "polls"), "late poll")
    absolute_error = fmt.format_points(average_column(cycles, "miss", weight="polls"))
    error = fmt.format_poll_error(average_column(cycles, "error", weight="polls"))
    return (
        f"Across {polls} {period}, {cycles[0]['pollster']} missed by {absolute_error} on average. "
        f"On balance it was {error}."
    )


def _describe_field_comparison(cycles: list[Row]) -> str:
    """Compare a pollster with the others, over only the races that both polled.

    Each cycle is weighted by the pollster's total poll count, on both sides of the comparison.
    """
    compared_cycles = [row for row in cycles if row["field_miss"] is not None]
    if not compared_cycles:
        return "No other pollster has a late poll of its races."
    pollster_error = average_column(compared_cycles, "shared_race_miss", weight="polls")
    field_error = average_column(compared_cycles, "field_miss", weight="polls")
    return (
        f"In races that other pollsters also polled, it missed by {fmt.format_number(pollster_error)} and "
        f"they missed by {fmt.format_number(field_error)}."
    )


def _describe_rating(pollster: Row) -> str:
    if not pollster["rated_polls"]:
        return f"It has no earlier polls to be rated on for {pollster['rated_for']}."
    interval = f"{fmt.format_signed(pollster['lean_lo95'])} to {fmt.format_signed(pollster['lean_hi95'])}"
    caveat = "" if _get_interval_sign(pollster, "lean") else ", which cannot be told from zero"
    accuracy = _ACCURACY_PHRASES_BY_SIGN[_get_interval_sign(pollster, "excess_error")]
    return (
        f"Its rating for {pollster['rated_for']} is a lean of {fmt.format_lean(pollster['lean'])} "
        f"(95% interval {interval}){caveat}. Its accuracy {accuracy} a typical pollster's."
    )


def _build_pollster_charts(_: list[Row]) -> list[Spec]:
    axis = {"format": "d", "grid": False, "values": list(range(1976, 2100, 4))}
    x = vl.encode_number("cycle", axis=axis, scale={"zero": False, "nice": False, "padding": 18})
    y = vl.encode_signed("error", "Poll minus result, points", scale={"padding": 12})
    size_scale = {"domain": [1, 60], "range": [40, 300], "clamp": True}
    size = vl.encode_number("polls", scale=size_scale, legend=None)
    connectors = vl.build_mark("rule", {"color": vl.LIGHT_GRAY}, y=y, y2={"field": "field_error"})
    field_ticks = vl.build_mark(
        "tick",
        {"orient": "horizontal", "size": 12, "thickness": 2, "opacity": 1},
        y=y | {"field": "field_error"},
        color={"datum": "Others in its races"},
    )
    asterisk_style = {"text": {"expr": "datum.is_provisional ? '*' : ''"}, "dx": 12, "fontSize": 16}
    record = vl.overlay_layers(
        vl.filter_layer("isValid(datum.field_error)", connectors),
        vl.build_mark("circle", {"opacity": 0.9}, y=y, size=size, color={"datum": "This pollster"}),
        vl.filter_layer("isValid(datum.field_error)", field_ticks),
        vl.build_mark("text", asterisk_style, y=y),
        x=x,
    )
    config = {"range": {"category": [vl.GREEN, vl.BLACK]}}
    return [vl.build_chart(vl.build_reference_line("y", color=vl.GRAY), record, config=config)]


POLLSTER_RECORD = Section(
    id="pollster",
    title="One pollster's record",
    query_file="pollster_record.sql",
    describe_view=_describe_pollster,
    note="The mean error of its polls of the last 21 days, over every office; positive is too Democratic. "
    "A larger dot has more polls, and a small one says little. The other pollsters' figures leave out its "
    "own polls, and so any race that it alone polled. The record is not adjusted, while the "
    "rating allows for sample size, date and sponsor, and lets old polls fade.",
    empty_state=EmptyState("No pollster has a poll."),
    columns={
        "cycle": "Election",
        "error": SignedColumn("Its mean error, points"),
        "field_error": SignedColumn("Others' mean error"),
        "miss": NumberColumn("Its mean miss, either way", 1),
        "shared_race_miss": NumberColumn("Its mean miss where others polled", 1),
        "field_miss": NumberColumn("Others' mean miss", 1),
        "polls": NumberColumn("Its polls"),
    },
    build_charts=_build_pollster_charts,
    menus=[Menu("pollster", "Pollster")],
    search_box=SearchBox("Any of its names", ["other_names"]),
)


def _describe_poll_types(rows: list[Row]) -> Finding:
    cycle = rows[0]["cycle"]
    period = "Over all elections" if cycle == fmt.ALL_CYCLES else f"In {cycle}"
    if leaning_rows := [row for row in rows if _get_interval_sign(row, "lean")]:
        largest = max(leaning_rows, key=lambda row: abs(row["lean"]))
        finding = [
            f"{period}, the largest clear lean of a type of poll was {fmt.format_lean(largest['lean'])}, for "
            f"“{fmt.get_label(largest, 'poll_type')}” against “{fmt.get_label(largest, 'compared_with')}” in "
            "the same races."
        ]
    else:
        finding = [f"{period}, no type of poll clearly leaned away from the usual type in the same races."]
    for sign, comparative in ((1, "less"), (-1, "more")):
        matching_rows = [row for row in rows if _get_interval_sign(row, "excess_error") == sign]
        if matching_rows:
            poll_types = fmt.join_phrases(f"“{fmt.get_label(row, 'poll_type')}”" for row in matching_rows)
            finding.append(f"Clearly {comparative} accurate than the usual type: {poll_types}.")
    return finding


def _build_poll_type_charts(rows: list[Row]) -> list[Spec]:
    height = 80 + 22 * count_largest_group(rows, "cycle")
    return _build_rating_charts(vl.encode_category("poll_type"), height)


POLL_TYPES = Section(
    id="poll_types",
    title="Mode, sponsor and population",
    query_file="poll_types.sql",
    describe_view=_describe_poll_types,
    note="Late polls of each type against the usual type in the same races: live phone for a mode, no "
    "party for a sponsor, and likely voters for a population. Lines are 95% intervals, grey where "
    "they include zero. Pollsters choose their methods, so a difference need not be a cause.",
    empty_state=EmptyState("No two types of poll share five decided races.", model_name="pollsters"),
    columns={
        "poll_type": "Type",
        "compared_with": "Against",
        **_RATING_COLUMNS,
        "polls": NumberColumn("Polls"),
        "pollsters": NumberColumn("Pollsters"),
    },
    build_charts=_build_poll_type_charts,
    menus=[CYCLE_MENU],
)

CHAPTER = Chapter(
    id="pollsters",
    title="Pollsters",
    introduction="A pollster's lean tends to last from one election to the next. Its accuracy lasts only "
    "weakly, so the best pollster of one year is a poor bet for the next.",
    sections=[POLLSTER_RATINGS, POLLSTER_RECORD, POLL_TYPES],
)
