"""The Causes chapter: how much of the polls' error is due to undecided voters."""

from pollhouse.report import charts as vl
from pollhouse.report import formatting as fmt
from pollhouse.report.charts import Spec
from pollhouse.report.rows import Row, group_rows
from pollhouse.report.section import (
    OFFICE_MENU,
    Chapter,
    EmptyState,
    Finding,
    NumberColumn,
    ProbabilityColumn,
    Section,
    SignedColumn,
    build_interval_columns,
)

_RESULT_GROUP_PHRASES = {
    "strong_dem": "wide Democratic win",
    "close": "close result",
    "strong_rep": "wide Republican win",
}


def _describe_error_decomposition(rows: list[Row]) -> Finding:
    polls = f"{fmt.format_office(rows[0]['office'])} polls"
    measured_rows = [row for row in rows if row["from_undecided"] is not None]
    if not measured_rows:
        return [
            f"No election's {polls} give the undecided share, so its part in the miss cannot be measured."
        ]
    significant_cycles = [
        str(row["cycle"])
        for row in measured_rows
        if row["from_undecided_lo95"] > 0 or row["from_undecided_hi95"] < 0
    ]
    elections = fmt.format_count(len(measured_rows), "measured election")
    if significant_cycles:
        elections += f" ({fmt.join_phrases(significant_cycles)})"
    largest = max(measured_rows, key=lambda row: abs(row["from_undecided"]))
    return [
        f"The part that undecided voters played in the miss of {polls} can be told from zero in "
        f"{len(significant_cycles) or 'none'} of {elections}.",
        f"Its largest estimate is for {largest['cycle']}: {fmt.format_lean(largest['from_undecided'])}, with "
        f"a 95% interval from {fmt.format_signed(largest['from_undecided_lo95'])} to "
        f"{fmt.format_signed(largest['from_undecided_hi95'])}. In all, that year's polls were "
        f"{fmt.format_poll_error(largest['miss'])} by this model.",
    ]


def _build_error_decomposition_charts(rows: list[Row]) -> list[Spec]:
    return [
        _build_component_chart(rows, "miss", "The whole miss"),
        _build_component_chart(rows, "from_undecided", "The part due to undecided voters"),
    ]


def _build_component_chart(rows: list[Row], column: str, title: str) -> Spec:
    y = vl.encode_signed(column, "Points; + is too Democratic")
    intervals = vl.build_mark(
        "rule", {"strokeWidth": 2}, y=y | {"field": f"{column}_lo95"}, y2={"field": f"{column}_hi95"}
    )
    estimates = vl.overlay_layers(intervals, vl.build_dots(70, y=y), color=vl.encode_party_color(column))
    null_style = {"text": "not measurable", "angle": 270, "align": "left", "dx": 6, "color": vl.GRAY}
    null_labels = vl.build_mark("text", null_style, y={"datum": 0})
    null_layer = vl.filter_layer(f"!isValid(datum.{column})", null_labels)
    return vl.build_chart(
        vl.overlay_layers(estimates, null_layer, x=vl.encode_cycle(rows)),
        vl.build_reference_line("y"),
        vl.build_extent_layer("y", "miss_lo95", "miss_hi95", "from_undecided_lo95", "from_undecided_hi95"),
        title=title,
    )


ERROR_DECOMPOSITION = Section(
    id="parts_of_the_miss",
    title="How much undecided voters explain",
    query_file="error_decomposition.sql",
    describe_view=_describe_error_decomposition,
    note="Lines are 95% intervals. A part is not measurable where no source gives an undecided share. The "
    "model reads the last 35 days and the two-party vote, so its whole miss differs from the plain "
    "average's. The table also has the part due to which pollsters polled.",
    empty_state=EmptyState("The bias model has no election with five races.", model_name="poll_bias"),
    columns={
        "cycle": "Election",
        "miss": SignedColumn("Whole miss, points"),
        **build_interval_columns("miss_lo95", "miss_hi95"),
        "from_undecided": SignedColumn("From undecided voters"),
        **build_interval_columns("from_undecided_lo95", "from_undecided_hi95"),
        "undecided_basis": "Undecided share",
        "from_house_effects": SignedColumn("From the mix of pollsters"),
        "from_other": SignedColumn("From everything else"),
        "races": NumberColumn("Races"),
    },
    build_charts=_build_error_decomposition_charts,
    menus=[OFFICE_MENU],
)


def _describe_undecided_by_week(rows: list[Row]) -> Finding:
    """Describe the ends of the cycle with the most rows. A tie goes to the latest cycle."""
    cycle_rows = max(reversed(group_rows(rows, "cycle")), key=len)
    shares_by_week = {row["weeks_out"]: row["undecided_pct"] for row in (cycle_rows[0], cycle_rows[-1])}
    phrases = [
        f"{fmt.format_number(share)}% about {fmt.format_count(weeks_out, 'week')} out"
        for weeks_out, share in shares_by_week.items()
    ]
    return [
        f"In the {fmt.format_office(rows[0]['office'])} polls of {cycle_rows[0]['cycle']}, the typical "
        f"pollster's undecided share was {', and '.join(phrases)}."
    ]


def _build_undecided_by_week_charts(_: list[Row]) -> list[Spec]:
    dash = vl.encode_category("undecided_basis", scale={"domain": list(fmt.UNDECIDED_BASIS_LABELS.values())})
    lines = vl.overlay_layers(
        vl.build_mark("line", strokeDash=dash),
        vl.build_dots(40),
        x=vl.encode_number("weeks_out", "Weeks to the election", scale={"domain": [16, 0]}),
        y=vl.encode_number("undecided_pct", "Undecided, % of respondents"),
        color=vl.encode_category("cycle", scale={"range": vl.OKABE_ITO_PALETTE}, legend={"columns": 4}),
    )
    stacked_legends = {"legend": {"layout": {"top": {"direction": "vertical", "margin": 4}}}}
    return [vl.build_chart(lines, height=400, config=stacked_legends)]


UNDECIDED_BY_WEEK = Section(
    id="undecided_by_week",
    title="How many were undecided",
    query_file="undecided_by_week.sql",
    describe_view=_describe_undecided_by_week,
    note="A dot is two weeks of state polls: the median over pollsters, so that a pollster with many polls "
    "counts once. It needs five pollsters, and the pollsters and places change from one dot to the next. "
    "Some sources report the share, and for others it is what the candidates leave, so compare solid "
    "lines only with solid.",
    empty_state=EmptyState(
        "In no campaign's last 16 weeks did five pollsters give an undecided share together."
    ),
    columns={
        "cycle": "Election",
        "weeks_out": NumberColumn("Weeks out"),
        "undecided_pct": NumberColumn("Undecided, %", 1),
        "pollsters": NumberColumn("Pollsters"),
        "polls": NumberColumn("Polls"),
        "undecided_basis": "Undecided share",
    },
    build_charts=_build_undecided_by_week_charts,
    menus=[OFFICE_MENU],
)


def _describe_undecided_breaks(rows: list[Row]) -> Finding:
    significant_count = sum(row["lo95"] > 0 or row["hi95"] < 0 for row in rows)
    strongest = max(rows, key=lambda row: abs(row["p_broke_republican"] - 0.5))
    p_republican = strongest["p_broke_republican"]
    direction = "Republican" if p_republican > 0.5 else "Democratic"
    probability = fmt.format_probability(max(p_republican, 1 - p_republican))
    result_group = _RESULT_GROUP_PHRASES[strongest["result_group"]]
    return [
        f"Undecided voters broke clearly one way in {significant_count or 'none'} of "
        f"{fmt.format_count(len(rows), 'group')} of {fmt.format_office(strongest['office'])} races.",
        f"The strongest sign is from {strongest['cycle']}: in states with a {result_group}, the chance that "
        f"they broke {direction} is {probability}.",
    ]


def _build_undecided_break_charts(rows: list[Row]) -> list[Spec]:
    scale = vl.build_fixed_scale(rows, "lo95", "hi95")
    palette = {"strong_dem": vl.DEMOCRAT_BLUE, "close": vl.GRAY, "strong_rep": vl.REPUBLICAN_RED}
    intervals = vl.build_intervals(
        vl.encode_number("gamma", "← Democratic · gamma · Republican →", scale=scale),
        "lo95",
        "hi95",
        y=vl.encode_category("cycle", scale={"paddingInner": 0.35}),
        yOffset=vl.encode_category("result_group", sort=list(fmt.RESULT_GROUP_LABELS.values())),
        color=vl.encode_palette("result_group", palette),
    )
    return [vl.build_chart(vl.build_reference_line("x"), intervals, height=400)]


UNDECIDED_BREAKS = Section(
    id="undecided_breaks",
    title="Which way they broke",
    query_file="undecided_breaks.sql",
    describe_view=_describe_undecided_breaks,
    note="Gamma is the result's shift from the polls per 10 points undecided, in log odds; 0.1 is about 5 "
    "points of margin. It keeps its paper's sign, so positive is Republican. Lines are 95% "
    "intervals, and a clear break is one whose interval excludes zero. A wide win is by more than 6 "
    "points. Groups come from the result, so they cannot feed a forecast.",
    empty_state=EmptyState("No fitted election has polls with an undecided share.", model_name="poll_bias"),
    columns={
        "cycle": "Election",
        "result_group": "Races",
        "gamma": SignedColumn("Gamma", 2),
        **build_interval_columns("lo95", "hi95", 2),
        "p_broke_republican": ProbabilityColumn("Chance that they broke Republican"),
    },
    build_charts=_build_undecided_break_charts,
    menus=[OFFICE_MENU],
)

CHAPTER = Chapter(
    id="causes",
    title="Causes",
    introduction="The polls of one race share an error that no sample size removes. A Bayesian model asks "
    "how much of it came from voters who had not yet chosen.",
    sections=[ERROR_DECOMPOSITION, UNDECIDED_BY_WEEK, UNDECIDED_BREAKS],
)
