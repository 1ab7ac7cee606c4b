"""The Forecast chapter: control of the Senate and the presidency, and the closest races."""

from pollhouse.report import charts as vl
from pollhouse.report import formatting as fmt
from pollhouse.report.chapters.backtests import CORRELATION_METHODS, CORRELATIONS, FORECAST_CALIBRATION
from pollhouse.report.chapters.race import format_race_name
from pollhouse.report.charts import Spec
from pollhouse.report.rows import Row, filter_rows
from pollhouse.report.section import (
    CYCLE_MENU,
    OFFICE_MENU,
    Chapter,
    EmptyState,
    Finding,
    NumberColumn,
    ProbabilityColumn,
    Section,
    SignedColumn,
)

_MAX_CHARTED_RACES = 16
_CONTROL_LABELS = {"democrat": "Democrats", "republican": "Republicans", "neither": "Neither"}
_CONTROL_COLORS = {"democrat": vl.DEMOCRAT_BLUE, "republican": vl.REPUBLICAN_RED, "neither": vl.GRAY}
_PROBABILITY_COLUMNS_BY_PARTY = {"democrat": "p_dem", "republican": "p_rep", "other": "p_ind"}


def _describe_poll_cutoff(rows: list[Row]) -> str:
    poll_dates = [row["newest_poll"] for row in rows if row["newest_poll"]]
    polls = f"{fmt.format_office(rows[0]['office'])} polls"
    return f"With {polls} up to {fmt.format_date(max(poll_dates))}" if poll_dates else f"With no {polls}"


def _add_missing_inputs(finding: Finding, rows: list[Row]) -> Finding:
    """Say in the headline that the forecast lacks inputs, if it does, and list them below it."""
    missing_inputs = rows[0]["missing_inputs"]
    if not missing_inputs:
        return finding
    headline, *details = finding
    return [f"{headline} Some of its inputs are missing.", missing_inputs, *details]


def _describe_control(rows: list[Row]) -> Finding:
    democrats = filter_rows(rows, party="democrat")[0]
    republicans = filter_rows(rows, party="republican")[0]
    deadlock_probability = filter_rows(rows, party="neither")[0]["probability"]
    if democrats["office"] == "senate":
        outcome = f"controlling the Senate after {democrats['cycle']}"
        deadlock = "an independent holds the balance"
    else:
        outcome = f"winning the {democrats['cycle']} presidency"
        deadlock = "the electors are tied"
    verb = "puts" if democrats["actual"] is None else "would have put"
    finding = [
        f"{_describe_poll_cutoff(rows)}, the forecast {verb} the Democrats' chance of {outcome} at "
        f"{fmt.format_probability(democrats['probability'])}, and the Republicans' at "
        f"{fmt.format_probability(republicans['probability'])}.",
        _describe_totals(democrats, republicans),
    ]
    if deadlock_probability >= 0.01:
        finding.append(f"The chance that {deadlock} is {fmt.format_probability(deadlock_probability)}.")
    return _add_missing_inputs(finding, rows)


def _describe_totals(democrats: Row, republicans: Row) -> str:
    is_senate = democrats["office"] == "senate"
    unit = "of the seats that are up" if is_senate else "electoral votes"
    sentences = [f"In 80% of simulations, Democrats win {democrats['lo80']} to {democrats['hi80']} {unit}."]
    if democrats["actual"] is not None:
        sentences.append(f"They won {democrats['actual']}.")
    if is_senate:
        sentences.append(
            f"Of those not up, they hold {democrats['seats_not_up']} and Republicans "
            f"{republicans['seats_not_up']}, each with the independents who sit with them."
        )
    return " ".join(sentences)


def _add_outcome(row: Row) -> Row:
    """Label a row, which is either one party's probability of control or one bin of the histogram."""
    if row["party"]:
        outcome = _CONTROL_LABELS[row["party"]]
    elif row["office"] == "senate":
        outcome = f"Democrats win {fmt.format_count(row['total'], 'seat')}"
    else:
        outcome = f"Democrats win {row['total']} to {row['total'] + row['bin_width'] - 1} electoral votes"
    return row | {"outcome": outcome}


def _build_majority_chart() -> Spec:
    palette = {_CONTROL_LABELS[party]: color for party, color in _CONTROL_COLORS.items()}
    bars = vl.build_labelled_bars(
        vl.encode_number("probability", scale={"domain": [0, 1]}, axis={"format": ".0%"}),
        vl.encode_category("outcome", scale={"paddingInner": 0.4}),
        vl.encode_palette("outcome", palette, legend=None),
    )
    return vl.build_chart(vl.filter_layer("datum.party", bars), title="Chance of a majority", height=170)


def _build_totals_chart() -> Spec:
    axis_title = {"expr": "domain('x')[1] > 100 ? 'Electoral votes' : 'Seats, of those that are up'"}
    axis = {"title": axis_title, "format": "d", "grid": False, "tickMinStep": 1}
    x = vl.encode_number("start", axis=axis, scale={"zero": False, "nice": False})
    y = vl.encode_number("probability", axis={"format": ".0%"})
    histogram = vl.build_mark("rect", {"color": vl.GRAY}, x=x, x2={"field": "end"}, y=y, y2={"datum": 0})
    bin_transforms = [
        {"filter": "!datum.party"},
        {"calculate": "datum.total - 0.45", "as": "start"},
        {"calculate": "datum.start + 0.9 * datum.bin_width", "as": "end"},
    ]
    result = vl.overlay_layers(
        vl.build_mark("rule", {"color": vl.BLACK, "strokeWidth": 2}),
        vl.build_mark("text", {"y": -7, "fontSize": 12, "text": {"expr": "'Result: ' + datum.actual"}}),
        x=x | {"field": "actual"},
    )
    # The aggregate leaves one datum. It is not a row of the section, so it has no tooltip.
    result_transforms = [{"filter": "isValid(datum.actual)"}, {"aggregate": [], "groupby": ["actual"]}]
    return vl.build_chart(
        {"transform": bin_transforms} | histogram,
        {"transform": result_transforms} | result,
        title="What Democrats win",
        height=240,
    )


CONTROL = Section(
    id="control",
    title="The Senate and the presidency",
    query_file="control.sql",
    describe_view=_describe_control,
    note="No result of the election itself is used. Half of the Senate is a majority for the vice "
    "president's party. The bars of seats count only Democrats, not independents. A past election is "
    "forecast as on its eve, from what was known then, though the model's form was chosen later.",
    empty_state=EmptyState(
        "No election has a forecast of the presidency or of the whole Senate.", model_name="forecast"
    ),
    columns={"outcome": "Outcome", "probability": ProbabilityColumn("Chance")},
    build_charts=lambda _: [_build_majority_chart(), _build_totals_chart()],
    menus=[CYCLE_MENU, OFFICE_MENU],
    extend_row=_add_outcome,
)


def _describe_race_forecasts(rows: list[Row]) -> Finding:
    favourite_counts = []
    for party, label in fmt.PARTY_LABELS.items():
        if party_rows := filter_rows(rows, favourite=party):
            favourite_counts.append(f"{label}s in {len(party_rows)}")
    races = fmt.format_count(len(rows), f"{fmt.format_office(rows[0]['office'])} race")
    headline = (
        f"{_describe_poll_cutoff(rows)}, the forecast for the {races} of {rows[0]['cycle']} favours "
        f"{fmt.join_phrases(favourite_counts)}."
    )
    return _add_missing_inputs([headline, _describe_notable_races(rows)], rows)


def _describe_notable_races(rows: list[Row]) -> str:
    closest = rows[0]
    sentences = [
        f"The most open is {closest['race']}, where the {fmt.get_label(closest, 'favourite')} is at "
        f"{fmt.format_probability(closest['p_favourite'])}."
    ]
    if tipping_rows := [row for row in rows if row["p_tipping_point"]]:
        tipping_point = max(tipping_rows, key=lambda row: row["p_tipping_point"])
        probability = fmt.format_probability(tipping_point["p_tipping_point"])
        sentences.append(f"{tipping_point['race']} is the likeliest to decide the majority ({probability}).")
    if unpolled_rows := filter_rows(rows, polls=0):
        sentences.append(f"No poll covers {len(unpolled_rows)} of the races.")
    if decided_rows := [row for row in rows if row["winner"]]:
        correct_count = sum(row["winner"] == row["favourite"] for row in decided_rows)
        sentences.append(f"The favourite won {correct_count} of the {len(decided_rows)} with a known winner.")
    return " ".join(sentences)


def _add_favourite(row: Row) -> Row:
    probabilities = {party: row[column] or 0 for party, column in _PROBABILITY_COLUMNS_BY_PARTY.items()}
    favourite = max(probabilities, key=lambda party: probabilities[party])
    race_name = format_race_name(row)
    asterisk = "*" if row["is_provisional"] else ""
    party_initial = fmt.PARTY_LABELS[favourite][0]
    probability = fmt.format_probability(probabilities[favourite], is_abbreviated=True)
    return row | {
        "race": race_name,
        "favourite": favourite,
        "p_favourite": probabilities[favourite],
        "label": f"{race_name}{asterisk}: {party_initial} {probability}",
    }


def _build_race_forecast_charts(_: list[Row]) -> list[Spec]:
    x = vl.encode_signed("predicted_margin", "Margin; + is Democratic")
    palette = {"democrat": vl.DEMOCRAT_BLUE, "republican": vl.REPUBLICAN_RED, "other": vl.PURPLE}
    races = vl.overlay_layers(
        vl.build_intervals(x, "lo80", "hi80", color=vl.encode_palette("favourite", palette, legend=None)),
        vl.build_mark("tick", {"color": vl.BLACK, "thickness": 2, "opacity": 1}, x=x | {"field": "result"}),
        y=vl.encode_category("label", sort={"field": "predicted_margin", "op": "max", "order": "descending"}),
    )
    predicate = f"datum.row_index < {_MAX_CHARTED_RACES} && isValid(datum.predicted_margin)"
    zero_line = vl.build_reference_line("x", color=vl.GRAY)
    return [vl.build_chart(zero_line, vl.filter_layer(predicate, races), height=60 + 22 * _MAX_CHARTED_RACES)]


RACE_FORECASTS = Section(
    id="race_forecasts",
    title="The closest races",
    query_file="race_forecasts.sql",
    describe_view=_describe_race_forecasts,
    note=f"Up to {_MAX_CHARTED_RACES} of the most open races, each with its favourite's chance; the table "
    "has them all. Lines are 80% intervals, and a black mark is the result. An independent in the top "
    "two takes the missing party's side. Until nominees are known, the forecast assumes those of the "
    "latest poll.",
    empty_state=EmptyState("No race has a forecast.", model_name="forecast"),
    columns={
        "race": "Race",
        "p_dem": ProbabilityColumn("Democrat wins"),
        "p_rep": ProbabilityColumn("Republican wins"),
        "p_ind": ProbabilityColumn("Independent wins"),
        "predicted_margin": SignedColumn("Margin, points"),
        "lo80": SignedColumn("80% from"),
        "hi80": SignedColumn("80% to"),
        "result": SignedColumn("Result"),
        "polls": NumberColumn("Polls"),
        "dem_candidate": "Democrat",
        "rep_candidate": "Republican",
        "ind_candidate": "Independent",
    },
    build_charts=_build_race_forecast_charts,
    menus=[CYCLE_MENU, OFFICE_MENU],
    extend_row=_add_favourite,
)

CHAPTER = Chapter(
    id="forecast",
    title="Forecast",
    introduction="A forecast uses the polls in the warehouse and the errors of earlier elections. It allows "
    "for states missing together, which makes it less certain than its many polls suggest.",
    sections=[CONTROL, RACE_FORECASTS, FORECAST_CALIBRATION, CORRELATIONS, CORRELATION_METHODS],
)
