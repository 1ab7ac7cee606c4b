"""The Turnout chapter: likely-voter methods, their calibration, and validated turnout."""

from pollhouse.report import charts as vl
from pollhouse.report import formatting as fmt
from pollhouse.report.charts import Spec
from pollhouse.report.rows import Row, add_wilson_interval, count_largest_group, filter_rows, group_rows
from pollhouse.report.section import (
    CYCLE_MENU,
    Chapter,
    EmptyState,
    Finding,
    NumberColumn,
    NumberStyle,
    Section,
    SignedColumn,
    build_interval_columns,
)

_NO_EVALUATION = EmptyState(
    "No cycle of respondents with validated turnout has an earlier one to learn from.",
    model_name="likely_voters",
)
_HEADLINE_METHODS = ("recommended", "forest_pgad", "intent_definitely")
_METHOD_PHRASES = {
    "recommended": "pollhouse's likely-voter model",
    "forest_pgad": "the published random forest",
    "logit_pgad": "a regression on the forest's questions",
    "intent_definitely": "counting only those who say that they will definitely vote",
}


def _describe_method(row: Row) -> str:
    return _METHOD_PHRASES.get(row["method"], f"the “{fmt.get_label(row, 'method')}” method")


def _describe_baselines(baseline_rows: list[Row], column: str) -> str:
    """Return a clause that gives `column` for each baseline method, or "" if there is none."""
    if not baseline_rows:
        return ""
    phrases = [f"{fmt.format_number(row[column])} for {_describe_method(row)}" for row in baseline_rows]
    return f", against {fmt.join_phrases(phrases)}"


def _describe_voter_methods(rows: list[Row]) -> Finding:
    cycle = rows[0]["cycle"]
    election_count = rows[0]["elections"]
    period = f"In {cycle}"
    if cycle == fmt.ALL_CYCLES:
        period = f"Across {fmt.format_count(election_count, 'election')}"
    scored_rows = [row for row in rows if row["margin_miss"] is not None]
    if not scored_rows:
        return [f"{period}, no method could be judged on the margin, since no respondent named a candidate."]

    best_on_margin = scored_rows[0]
    best_on_turnout = min(rows, key=lambda row: row["turnout_miss"])
    headline_rows = [row for method in _HEADLINE_METHODS for row in filter_rows(scored_rows, method=method)]
    primary, *baselines = headline_rows or [best_on_margin]
    margin_error = fmt.format_points(primary["margin_miss"])
    if election_count > 1:
        margin_error += " on average"
    return [
        f"{period}, {_describe_method(primary)} missed the margin among a survey's own validated voters by "
        f"{margin_error}{_describe_baselines(baselines, 'margin_miss')}.",
        f"Closest on the margin: “{fmt.get_label(best_on_margin, 'method')}”. "
        f"Closest on turnout: “{fmt.get_label(best_on_turnout, 'method')}”.",
    ]


def _build_voter_method_charts(rows: list[Row]) -> list[Spec]:
    x_by_title = {
        "Miss on the margin": vl.encode_number("margin_miss", "Points, either way"),
        "Miss on turnout": vl.encode_number("turnout_miss", "Points, either way"),
        "Miss on each person": vl.encode_number("brier", "Brier score"),
    }
    y = vl.encode_category("method")
    color = vl.encode_highlight("method", "recommended")
    height = 70 + 19 * count_largest_group(rows, "cycle")
    return [
        vl.build_chart(vl.build_labelled_bars(x, y, color), title=title, height=height)
        for title, x in x_by_title.items()
    ]


VOTER_METHODS = Section(
    id="voter_methods",
    title="Likely-voter methods compared",
    query_file="voter_methods.sql",
    describe_view=_describe_voter_methods,
    note="Shorter bars are better. Methods are judged against the same survey's validated voters, not the "
    "election result. PG stands for the Perry-Gallup questions on intent, past vote, interest and "
    "registration, and PGaD for those and demographics. The published forest is Rentsch, Schaffner "
    "and Gross's PGaD model. The cutoffs count a person wholly or not at all. The Brier score is the "
    "mean squared gap between a person's chance of voting and what they did: 0 is perfect, and "
    "saying 50% for everybody scores 0.25. “All” has only the methods that ran in every election.",
    empty_state=_NO_EVALUATION,
    columns={
        "method": "Method",
        "margin_miss": NumberColumn("Miss on the margin, points", 1),
        "dem_bias": SignedColumn("With its sign; + is too Democratic"),
        "turnout_miss": NumberColumn("Miss on turnout, points", 1),
        "turnout_error": SignedColumn("With its sign; + is too many voters"),
        "brier": NumberColumn("Brier score", 3),
    },
    build_charts=_build_voter_method_charts,
    menus=[CYCLE_MENU],
)


def _describe_voter_calibration(rows: list[Row]) -> Finding:
    primary, *baselines = [method_rows[0] for method_rows in group_rows(rows, "method")]
    method = _describe_method(primary)
    finding = [
        f"In {primary['cycle']}, predicted and actual turnout were on average "
        f"{fmt.format_points(primary['gap'])} apart for {method}{_describe_baselines(baselines, 'gap')}."
    ]
    if primary["elections"] > 1:
        finding.append(
            f"The worst of {primary['elections']} elections for {method} was {primary['worst_cycle']}, "
            f"at {fmt.format_points(primary['worst_gap'])}."
        )
    return finding


def _build_voter_calibration_charts(_: list[Row]) -> list[Spec]:
    palette = {"recommended": vl.GREEN, "forest_pgad": vl.ORANGE, "logit_pgad": vl.PURPLE}
    chart = vl.build_calibration_chart(
        vl.encode_number("mean_propensity", "Predicted chance of voting"),
        vl.encode_number("validated_share", "Share who voted"),
        vl.encode_palette("method", palette),
    )
    return [chart]


VOTER_CALIBRATION = Section(
    id="voter_calibration",
    title="Do the chances of voting come true?",
    query_file="voter_calibration.sql",
    describe_view=_describe_voter_calibration,
    note="Respondents are grouped by tenths of predicted chance, and the gap is averaged by group size, "
    "without survey weights. A calibrated model follows the dashes. Upright lines are 95% intervals.",
    empty_state=_NO_EVALUATION,
    columns={
        "method": "Method",
        "mean_propensity": NumberColumn("Predicted", 1, NumberStyle.PERCENT),
        "validated_share": NumberColumn("Voted", 1, NumberStyle.PERCENT),
        **build_interval_columns("lo95", "hi95", 1, NumberStyle.PERCENT),
        "respondents": NumberColumn("Respondents"),
    },
    build_charts=_build_voter_calibration_charts,
    menus=[CYCLE_MENU],
    extend_row=lambda row: add_wilson_interval(row, "validated_share", "respondents"),
)


def _describe_age_and_intent(rows: list[Row]) -> Finding:
    age_groups = filter_rows(rows, intent="definitely") or filter_rows(rows, intent=rows[0]["intent"])
    youngest_and_oldest = [age_groups[0], age_groups[-1]] if len(age_groups) > 1 else age_groups
    turnout = fmt.join_phrases(
        f"{fmt.format_percent(row['validated_turnout_pct'])} of those aged {row['age_group']}"
        for row in youngest_and_oldest
    )
    answer = fmt.get_label(age_groups[0], "intent").lower()
    return [
        f"Among people who answered “{answer}” when asked whether they would vote in {rows[0]['cycle']}, a "
        f"vote is on record for {turnout}."
    ]


def _build_age_and_intent_charts(_: list[Row]) -> list[Spec]:
    scale = {"domain": [0, 100], "range": ["#f0f7f4", "#005c49"]}
    fill_color = vl.encode_number("validated_turnout_pct", "Validated turnout, %", scale=scale)
    text_color = vl.encode_condition("datum.validated_turnout_pct > 55", "white", vl.BLACK)
    text = vl.encode_formatted("validated_turnout_pct")
    heatmap = vl.overlay_layers(
        vl.build_mark("rect", {"stroke": "white", "strokeWidth": 2}, color=fill_color),
        vl.build_mark("text", {"fontSize": 14}, text=text, color=text_color),
        x=vl.encode_category("age_group", "Age", sort="ascending"),
        y=vl.encode_category("intent", "Will you vote?", sort=list(fmt.INTENT_LABELS.values())),
    )
    return [vl.build_chart(heatmap, height=320)]


AGE_AND_INTENT = Section(
    id="age_and_intent",
    title="Turnout by age and intent",
    query_file="age_and_intent.sql",
    describe_view=_describe_age_and_intent,
    note="Turnout is checked against voter files. Someone who cannot be matched to a file counts as a "
    "non-voter, which lowers every figure. Weighted where the survey has weights.",
    empty_state=EmptyState(
        "No respondent has an age, an intent and validated turnout.", model_name="likely_voters"
    ),
    columns={
        "intent": "Will you vote?",
        "age_group": "Age",
        "validated_turnout_pct": NumberColumn("Voted, %"),
        "share_pct": NumberColumn("Share of the age group, %", 1),
        "respondents": NumberColumn("Respondents"),
        "is_weighted": "Weighted",
    },
    build_charts=_build_age_and_intent_charts,
    menus=[CYCLE_MENU],
)

CHAPTER = Chapter(
    id="turnout",
    title="Turnout",
    introduction="A poll must guess who will vote. Surveys that were later matched to voter files show how "
    "well each way of guessing does. Every model learns from earlier elections only, though the design of "
    "pollhouse's recommended one was chosen on those up to 2022.",
    sections=[VOTER_METHODS, VOTER_CALIBRATION, AGE_AND_INTENT],
)
