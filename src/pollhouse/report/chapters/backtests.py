"""The Forecast chapter's sections on the model itself: its calibration and its state correlations."""

from pollhouse.report import charts as vl
from pollhouse.report import formatting as fmt
from pollhouse.report.charts import Spec
from pollhouse.report.rows import (
    Row,
    add_wilson_interval,
    average_column,
    filter_rows,
    group_rows,
    sum_column,
)
from pollhouse.report.section import (
    EmptyState,
    Finding,
    Menu,
    NumberColumn,
    NumberStyle,
    ProbabilityColumn,
    Section,
    build_interval_columns,
)

# With fewer races, one upset changes the favourites' win rate by over five points.
_MIN_CALIBRATION_RACES = 20
_NO_BACKTEST = EmptyState(
    "No decided election has enough earlier ones to fit the error model on.", model_name="forecast"
)


def _describe_forecast_calibration(rows: list[Row]) -> Finding:
    records = []
    details = ["Development cycles are those on which the model's form was chosen, which flatters it."]
    for period_rows in group_rows([_add_favourite_rates(row) for row in rows], "is_held_out"):
        period = fmt.get_label(period_rows[0], "is_held_out")
        race_count = sum_column(period_rows, "races")
        races = fmt.format_count(race_count, "race")
        if race_count < _MIN_CALIBRATION_RACES:
            details.append(f"{period} have only {races}, too few to judge by.")
            continue
        observed = fmt.format_percent(100 * average_column(period_rows, "observed_rate", weight="races"))
        expected = fmt.format_percent(100 * average_column(period_rows, "expected_rate", weight="races"))
        records.append(f"{observed} of {races} in {period.lower()} ({expected} expected)")
    headline = "The forecast has no record yet."
    if records:
        headline = f"The forecast's favourite won {', and '.join(records)}."
    return [headline, " ".join(details)]


def _add_favourite_rates(row: Row) -> Row:
    """Restate a bin's Democratic win rates as those of its favourite."""
    if row["mean_p_dem"] >= 0.5:
        return row | {"expected_rate": row["mean_p_dem"], "observed_rate": row["dem_win_rate"]}
    return row | {"expected_rate": 1 - row["mean_p_dem"], "observed_rate": 1 - row["dem_win_rate"]}


def _build_forecast_calibration_charts(_: list[Row]) -> list[Spec]:
    chart = vl.build_calibration_chart(
        vl.encode_number("mean_p_dem", "Forecast chance for the Democrat"),
        vl.encode_number("dem_win_rate", "Share that Democrats won"),
        vl.encode_palette("is_held_out", {False: vl.GREEN, True: vl.ORANGE}),
    )
    return [chart]


FORECAST_CALIBRATION = Section(
    id="forecast_calibration",
    title="How often the forecast is right",
    query_file="forecast_calibration.sql",
    describe_view=_describe_forecast_calibration,
    note="Election-eve forecasts, grouped by tenths of chance. Upright lines are 95% intervals that treat "
    "races as independent, so the true ones are wider.",
    empty_state=_NO_BACKTEST,
    columns={
        "is_held_out": "Period",
        "mean_p_dem": ProbabilityColumn("Forecast chance"),
        "dem_win_rate": NumberColumn("Democrats won", 0, NumberStyle.PERCENT),
        **build_interval_columns("lo95", "hi95", 0, NumberStyle.PERCENT),
        "races": NumberColumn("Races"),
    },
    build_charts=_build_forecast_calibration_charts,
    extend_row=lambda row: add_wilson_interval(row, "dem_win_rate", "races"),
)


def _describe_correlations(rows: list[Row]) -> Finding:
    (row,) = rows
    method = fmt.get_label(row, "method")
    prefix = f"For {row['cycle']}, the “{method}” method correlates polling errors in {row['state']}"
    highest = fmt.round_half_away(row["highest"], 2)
    lowest = fmt.round_half_away(row["lowest"], 2)
    if highest == lowest:
        return [f"{prefix} equally with those in every other state, at {fmt.format_number(highest, 2)}."]
    return [
        f"{prefix} most with those in {row['closest']}, at {fmt.format_number(highest, 2)}, and least with "
        f"those in {row['furthest']}, at {fmt.format_number(lowest, 2)}."
    ]


def _build_correlation_charts(rows: list[Row]) -> list[Spec]:
    states_per_chart = (rows[0]["other_states"] + 1) // 2
    x = vl.encode_number("correlation", "Correlation of errors")
    y = vl.encode_category("other_state", axis={"minExtent": 100})
    bars = vl.build_labelled_bars(x, y, {"value": vl.GREEN})
    extent_layer = vl.build_extent_layer("x", "correlation")
    predicates_by_title = {
        "The closer half": f"datum.row_index < {states_per_chart}",
        "The further half": f"datum.row_index >= {states_per_chart}",
    }
    height = 70 + 17 * states_per_chart
    return [
        vl.build_chart(vl.filter_layer(predicate, bars), extent_layer, title=title, height=height)
        for title, predicate in predicates_by_title.items()
    ]


CORRELATIONS = Section(
    id="correlations",
    title="Which states miss together",
    query_file="correlations.sql",
    describe_view=_describe_correlations,
    note="For two close, typically polled races for one office, as fitted on earlier elections. At 1 two "
    "states would always miss alike, and at 0 one's miss would say nothing of the other's. “Combined” is "
    "pollhouse's method. ORACLE is polistat's, which correlates six demographic scores.",
    empty_state=_NO_BACKTEST,
    columns={"other_state": "State", "correlation": NumberColumn("Correlation", 2)},
    build_charts=_build_correlation_charts,
    menus=[Menu("state", "State"), Menu("method", "Method")],
)


def _describe_correlation_methods(rows: list[Row]) -> Finding:
    (combined,) = filter_rows(rows, method="combined")
    finding = [
        f"Given every other state's result, pollhouse's “{fmt.get_label(combined, 'method')}” method "
        f"predicts a race with a typical error of {fmt.format_points(combined['rmse_after'])}, against "
        f"{fmt.format_number(combined['rmse_before'])} for the plain poll average, over "
        f"{fmt.format_count(combined['races'], 'race')}."
    ]
    if corrected_rows := filter_rows(rows, method="corrections_only"):
        rmse = fmt.format_number(corrected_rows[0]["rmse_after"])
        finding.append(f"With no result at all, its corrections to the poll average give {rmse}.")
    return finding


def _build_correlation_method_charts(rows: list[Row]) -> list[Spec]:
    x = vl.encode_number("rmse_after", "Typical error, points of margin")
    bars = vl.build_labelled_bars(x, vl.encode_category("method"), vl.encode_highlight("method", "combined"))
    return [vl.build_chart(bars, height=50 + 28 * len(rows))]


CORRELATION_METHODS = Section(
    id="correlation_methods",
    title="What other states' results are worth",
    query_file="correlation_methods.sql",
    describe_view=_describe_correlation_methods,
    note="Each race is predicted from its polls and the results of all other states, as on election night. "
    "The typical error is the root mean square. “Combined” both corrects the poll average and uses "
    "correlations: “Corrections only” sees no result, and “Correlations only” leaves the average "
    "uncorrected. The elections on which the model was chosen are included.",
    empty_state=_NO_BACKTEST,
    columns={
        "method": "Method",
        "rmse_after": NumberColumn("Typical error, points", 1),
        "helped_pct": NumberColumn("Races helped, %"),
        "races": NumberColumn("Races"),
    },
    build_charts=_build_correlation_method_charts,
)
