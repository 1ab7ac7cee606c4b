"""A map with one equal square per state, which needs no shapefile and keeps small states visible."""

from pollhouse.domain.states import NAMES
from pollhouse.report import charts as vl
from pollhouse.report.charts import Spec

_GRID = """
    .. .. .. .. .. .. .. .. .. .. ME
    AK .. .. .. .. WI .. .. .. VT NH
    WA ID MT ND MN IL MI .. NY MA ..
    OR NV WY SD IA IN OH PA NJ CT RI
    CA UT CO NE MO KY WV VA MD DE ..
    .. AZ NM KS AR TN NC SC DC .. ..
    .. .. .. OK LA MS AL GA .. .. ..
    HI .. .. TX .. .. .. .. FL .. ..
"""
TILES = [
    {"state": code, "grid_column": column_index, "grid_row": row_index}
    for row_index, line in enumerate(_GRID.strip().splitlines())
    for column_index, code in enumerate(line.split())
    if code in NAMES
]

_FONT_SIZE = {"fontSize": {"expr": "clamp(width / 35, 8, 13)"}}
_UPPER_LINE = {"dy": {"expr": "-width / 65"}}
_LOWER_LINE = {"dy": {"expr": "width / 55"}}
_STATE_CODE = {"field": "state"}


def build_tile_map(color: Spec, dark_tile_predicate: str) -> Spec:
    """Build a map that fills each state by `color`, with white text where `dark_tile_predicate` is true.

    Every state needs a row. A state without a value is gray and shows its `status`, or is only an outline if
    `has_race` is false. The chart has no height, so the page gives it the aspect ratio of the grid.
    """
    column = color["field"]
    position = {"type": "ordinal", "axis": None, "scale": {"paddingInner": 0.08}}
    tile_lookup = {"data": {"values": TILES}, "key": "state", "fields": ["grid_column", "grid_row"]}
    transforms = [
        {"lookup": "state", "from": tile_lookup},
        {"calculate": f"datum.formatted.{column} + (datum.is_provisional ? '*' : '')", "as": "label"},
    ]
    tiles = vl.overlay_layers(
        vl.filter_layer(f"isValid(datum.{column})", _build_value_tiles(color, dark_tile_predicate)),
        vl.filter_layer(f"!isValid(datum.{column}) && datum.has_race", _build_status_tiles()),
        vl.filter_layer("!datum.has_race", _build_outline_tiles()),
        x={"field": "grid_column", **position},
        y={"field": "grid_row", **position},
    )
    return {"transform": transforms} | tiles


def _build_value_tiles(color: Spec, dark_tile_predicate: str) -> Spec:
    text_color = vl.encode_condition(dark_tile_predicate, "white", vl.BLACK)
    code_style = {"fontWeight": 600, **_UPPER_LINE, **_FONT_SIZE}
    return vl.overlay_layers(
        vl.build_mark("rect", color=color),
        vl.build_mark("text", code_style, text=_STATE_CODE, color=text_color),
        vl.build_mark("text", _LOWER_LINE | _FONT_SIZE, text={"field": "label"}, color=text_color),
    )


def _build_status_tiles() -> Spec:
    status_style = {"color": vl.BLACK, "fontSize": {"expr": "min(width / 44, 12)"}, **_LOWER_LINE}
    return vl.overlay_layers(
        vl.build_mark("rect", {"fill": "#e6e8ea", "stroke": vl.GRAY, "strokeDash": [2, 2]}),
        vl.build_mark("text", {"color": vl.BLACK, **_UPPER_LINE, **_FONT_SIZE}, text=_STATE_CODE),
        vl.build_mark("text", status_style, text=vl.encode_formatted("status")),
    )


def _build_outline_tiles() -> Spec:
    return vl.overlay_layers(
        vl.build_mark("rect", {"fill": None, "stroke": vl.LIGHT_GRAY}),
        vl.build_mark("text", {"color": vl.GRAY, **_UPPER_LINE, **_FONT_SIZE}, text=_STATE_CODE),
    )
