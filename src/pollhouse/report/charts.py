"""Builders of Vega-Lite specifications, with a palette that is safe for red-green color blindness.

A chart declares no tooltips: assets/tooltip.js shows the section's columns for any mark that has a row. The
browser adds two fields to each row: `row_index`, and `formatted`, which has the table's text for each column.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from pollhouse.report.formatting import LABELS_BY_COLUMN
from pollhouse.report.rows import Row

type Spec = dict[str, Any]  # a Vega-Lite specification without data, or a part of one

BLACK = "#1d2329"
GRAY = "#8b939b"
LIGHT_GRAY = "#d5d9dd"
DEMOCRAT_BLUE = "#2166ac"
REPUBLICAN_RED = "#c4402f"
GREEN = "#00876c"
ORANGE = "#e69f00"
PURPLE = "#7b5aa6"
OKABE_ITO_PALETTE = ["#e69f00", "#56b4e9", "#009e73", "#d55e00", "#0072b2", "#cc79a7", "#000000"]

SIGNED_LABELS: Spec = {"labelExpr": "(datum.value > 0 ? '+' : '') + datum.label"}

THEME = {
    "font": "Helvetica, Arial, sans-serif",
    "background": None,
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 14, "fontWeight": 600, "color": BLACK},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": "#e9ebed",
        "labelColor": "#49525b",
        "labelFontSize": 12,
        "labelPadding": 6,
        "titleColor": "#49525b",
        "titleFontSize": 12,
        "titleFontWeight": 400,
        "titlePadding": 8,
    },
    "axisX": {"labelAngle": 0, "labelOverlap": True, "labelSeparation": 6},
    "axisQuantitative": {"tickCount": 6},
    "legend": {
        "orient": "top",
        "labelFontSize": 12,
        "labelLimit": 0,
        "titleFontSize": 12,
        "titleFontWeight": 400,
        "titleLimit": 0,
        "gradientLength": 210,
        "gradientThickness": 10,
        "layout": {"top": {"anchor": "start"}},
    },
}


def encode_number(column: str, title: str | None = None, **options: object) -> Spec:
    """Encode `column` as a quantitative field."""
    return {"field": column, "type": "quantitative", "title": title, **options}


def encode_signed(column: str, title: str, **options: object) -> Spec:
    """Encode `column` as a quantitative field whose positive axis labels have a plus sign."""
    return encode_number(column, title, axis=SIGNED_LABELS, **options)


def encode_cycle(rows: Iterable[Row]) -> Spec:
    """Encode `cycle` on an x axis that labels every election.

    A label has two digits where four would overlap, and an asterisk if the cycle has a provisional row.
    """
    provisional_cycles = sorted({row["cycle"] for row in rows if row.get("is_provisional")})
    short_year = "'\N{RIGHT SINGLE QUOTATION MARK}' + slice(datum.label, 2)"
    year = f"width / length(domain('x')) < 36 ? {short_year} : datum.label"
    label = f"({year}) + (indexof({provisional_cycles}, datum.value) < 0 ? '' : '*')"
    axis = {"labelExpr": label, "labelOverlap": False, "labelFontSize": 10.5}
    return {"field": "cycle", "type": "ordinal", "title": None, "axis": axis}


def encode_formatted(column: str) -> Spec:
    """Encode the text of `column` exactly as the table shows it."""
    return {"field": f"formatted.{column}"}


def encode_category(column: str, title: str | None = None, **options: object) -> Spec:
    """Encode `column` as a nominal field, in row order."""
    return {"field": column, "type": "nominal", "title": title, "sort": None, **options}


def encode_palette[Code](column: str, colors_by_code: Mapping[Code, str], **options: object) -> Spec:
    """Encode `column` as a color, with a legend in the order of `colors_by_code`."""
    labels = LABELS_BY_COLUMN.get(column, {})
    domain = [labels.get(code, code) for code in colors_by_code]
    scale = {"domain": domain, "range": list(colors_by_code.values())}
    return encode_category(column, scale=scale, legend={"symbolOpacity": 1}) | options


def encode_condition(predicate: str | Spec, value_if_true: object, value_if_false: object) -> Spec:
    """Encode one of two constants, depending on a Vega-Lite `predicate`."""
    return {"condition": {"test": predicate, "value": value_if_true}, "value": value_if_false}


def encode_party_color(column: str) -> Spec:
    """Encode a positive `column` as blue, and any other value as red."""
    return encode_condition(f"datum.{column} > 0", DEMOCRAT_BLUE, REPUBLICAN_RED)


def encode_highlight(column: str, code: str) -> Spec:
    """Encode rows whose `column` is `code` as green, and the others as gray."""
    return encode_condition({"field": column, "equal": LABELS_BY_COLUMN[column][code]}, GREEN, GRAY)


def build_fixed_scale(rows: Iterable[Row], *columns: str) -> Spec:
    """Build a scale that covers zero and all values of `columns`, so that it is the same in every view."""
    values = [row[column] for row in rows for column in columns if row[column] is not None]
    return {"domain": [min([0, *values]), max([0, *values])], "nice": True}


def build_mark(mark_type: str, style: Spec | None = None, **encoding: Spec) -> Spec:
    """Build a layer with one type of mark."""
    return {"mark": {"type": mark_type} | (style or {}), "encoding": encoding}


def build_dots(size: int, **encoding: Spec) -> Spec:
    """Build a layer of opaque circles with an area of `size` square pixels."""
    return build_mark("circle", {"size": size, "opacity": 1, "color": BLACK}, **encoding)


def build_intervals(x: Spec, lower_column: str, upper_column: str, **encoding: Spec) -> Spec:
    """Build a layer with a dot at `x` on a horizontal line from `lower_column` to `upper_column`."""
    line = build_mark("rule", {"strokeWidth": 2}, x=x | {"field": lower_column}, x2={"field": upper_column})
    return overlay_layers(line, build_dots(70, x=x), **encoding)


def build_reference_line(channel: str, value: float = 0, **style: object) -> Spec:
    """Build a line across the chart where `channel` ("x" or "y") equals `value`."""
    encoding = {channel: {"datum": value}}
    return {"data": {"values": [{}]}} | build_mark("rule", {"color": BLACK, **style}, **encoding)


def build_extent_layer(channel: str, *columns: str) -> Spec:
    """Build an invisible layer that extends a scale to cover `columns`, so that adjacent charts share it."""
    layers = []
    for column in columns:
        for aggregate in ("min", "max"):
            encoding = {channel: {"field": column, "type": "quantitative", "aggregate": aggregate}}
            layers.append(build_mark("rule", {"opacity": 0}, **encoding))
    return overlay_layers(*layers)


def filter_layer(predicate: str, layer: Spec) -> Spec:
    """Restrict `layer` to the rows that satisfy the Vega expression `predicate`."""
    return {"transform": [{"filter": predicate}]} | layer


def overlay_layers(*layers: Spec, **encoding: Spec) -> Spec:
    """Combine `layers` into one layer with a shared `encoding`."""
    return {"layer": list(layers), "encoding": encoding}


def build_chart(*layers: Spec, height: int = 300, **options: object) -> Spec:
    """Build a chart whose `height` in pixels includes its axes and legend.

    The page reserves that height, so a link scrolls to the right offset before any chart is rendered.
    """
    return {"layer": list(layers), "height": height, **options}


def build_labelled_bars(x: Spec, y: Spec, color: Spec) -> Spec:
    """Build a layer of horizontal bars, each with its value at its end."""
    axis = x.get("axis", {}) | {"tickCount": 3}
    scale = x.get("scale", {}) | {"rangeMax": {"expr": "width - 34"}}
    x = x | {"scale": scale, "axis": axis}
    label_style = {"align": "left", "dx": 4, "fontSize": 12, "color": BLACK}
    labels = build_mark("text", label_style, x=x | {"field": "end"}, text=encode_formatted(x["field"]))
    bar_end = {"calculate": f"max(0, datum.{x['field']})", "as": "end"}
    return overlay_layers(build_mark("bar", x=x, color=color), {"transform": [bar_end]} | labels, y=y)


def build_calibration_chart(predicted: Spec, observed: Spec, color: Spec) -> Spec:
    """Build a chart of observed against predicted shares, for rows from `rows.add_wilson_interval`."""
    percent_axis = {"scale": {"domain": [0, 1]}, "axis": {"format": ".0%"}}
    x = predicted | percent_axis
    y = observed | percent_axis
    endpoints = [{x["field"]: share, y["field"]: share} for share in (0, 1)]
    diagonal = build_mark("line", {"color": GRAY, "strokeDash": [4, 4], "strokeWidth": 1}, x=x, y=y)
    shape = encode_category(color["field"], scale={"domain": color["scale"]["domain"]})
    estimates = overlay_layers(
        build_mark("rule", {"opacity": 0.7}, y=y | {"field": "lo95"}, y2={"field": "hi95"}),
        build_mark("point", {"filled": True, "size": 90, "opacity": 1}, y=y, shape=shape),
        x=x,
        color=color,
    )
    return build_chart({"data": {"values": endpoints}} | diagonal, estimates, height=400)
