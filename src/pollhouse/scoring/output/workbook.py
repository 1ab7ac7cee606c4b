"""Formatting a scored poll's tables and statement as an Excel workbook for a client."""

import io
from collections.abc import Mapping, Sequence
from math import ceil

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.format import Format

from pollhouse.scoring.toplines.crosstabs import OVERALL_VARIABLE
from pollhouse.scoring.toplines.tabulation import SIGNED_COLUMNS, PollTables

_PRIMARY_COLOR = "#1F3552"
_BAND_COLOR = "#E8EDF3"
_MUTED_COLOR = "#7A7A7A"
_STYLES: dict[str, dict[str, object]] = {
    "title": {"bold": True, "font_size": 15, "font_color": _PRIMARY_COLOR},
    "heading": {"bold": True, "font_size": 12, "font_color": _PRIMARY_COLOR},
    "caption": {"italic": True, "font_color": _MUTED_COLOR},
    "header": {
        "bold": True,
        "font_color": "white",
        "bg_color": _PRIMARY_COLOR,
        "text_wrap": True,
        "valign": "vcenter",
    },
    "band": {"bold": True, "bg_color": _BAND_COLOR},
    "paragraph": {"text_wrap": True, "valign": "top"},
    "label": {"bold": True, "valign": "top"},
    "bold": {"bold": True},
    "muted": {"font_color": _MUTED_COLOR},
    "right": {"align": "right"},
    "center": {"align": "center"},
    "count": {"num_format": "#,##0"},
    "share": {"num_format": "0.0"},
    "signed": {"num_format": "+0.0;-0.0;0.0"},
    "ratio": {"num_format": "0.00"},
}
_COLUMN_LABELS = {
    "everybody_pct": "All respondents, %",
    "likely_voters_pct": "Likely voters, %",
    "turnout_pct": "Turnout, %",
    "implied_turnout_pct": "Turnout, %",
    "group_turnout_pct": "Group's turnout, %",
    "points": "Change in its turnout",
    "before_pct": "Before raking, %",
    "target_pct": "Target, %",
    "weighted_pct": "After raking, %",
    "margin_change": "Change in margin",
}
# Every other column has the style "share".
_COLUMN_STYLES = {"respondents": "count", "effective_n": "count"} | dict.fromkeys(SIGNED_COLUMNS, "signed")
# Below this effective size a group's margin of error is over 13 points, so its shares are grey.
_MIN_RELIABLE_EFFECTIVE_N = 50
_PARAGRAPH_WIDTH = 110
_HEADER_ROW_HEIGHT = 32
# A crosstab has the group and its two sizes, then a share and an interval for each answer.
_FIRST_ANSWER_COLUMN = 3


class _SheetWriter:
    """Writes one worksheet from top to bottom."""

    def __init__(self, workbook: Workbook, name: str, title: str, column_widths: Sequence[float]) -> None:
        self._workbook = workbook
        self._formats: dict[tuple[str, ...], Format] = {}
        self.worksheet = workbook.add_worksheet(name)
        self.worksheet.hide_gridlines(2)
        self.worksheet.set_landscape()
        self.worksheet.fit_to_pages(1, 0)
        for column_index, width in enumerate(column_widths):
            self.worksheet.set_column(column_index, column_index, width)
        self.row_index = 0
        self.finish_row(title, "title")

    def get_format(self, *styles: str) -> Format:
        """Return the cached format that combines `styles`."""
        if styles not in self._formats:
            properties = {key: value for style in styles for key, value in _STYLES[style].items()}
            self._formats[styles] = self._workbook.add_format(properties)
        return self._formats[styles]

    def write_cell(self, column_index: int, value: object, *styles: str) -> None:
        """Write a cell of the current row. A string is always text, never a formula or a link."""
        write = self.worksheet.write_string if isinstance(value, str) else self.worksheet.write
        write(self.row_index, column_index, value, self.get_format(*styles))

    def finish_row(self, label: str, *styles: str) -> None:
        """Write `label` in the first column, and advance to the next row."""
        self.write_cell(0, label, *styles)
        self.row_index += 1

    def write_table(self, table: pl.DataFrame) -> None:
        """Write a header row, the rows of `table`, and a blank row."""
        self.worksheet.set_row(self.row_index, _HEADER_ROW_HEIGHT)
        for column_index, (column, dtype) in enumerate(table.schema.items()):
            label = _COLUMN_LABELS.get(column, column.replace("_", " ").capitalize())
            styles = ("header", "right") if dtype.is_numeric() else ("header",)
            self.write_cell(column_index, label, *styles)
        self.row_index += 1
        for row in table.iter_rows(named=True):
            for column_index, (column, value) in enumerate(row.items()):
                self.write_cell(column_index, value, _COLUMN_STYLES.get(column, "share"))
            self.row_index += 1
        self.row_index += 1


def build_workbook(
    title: str, tables: PollTables, statement: Mapping[str, str], notes: Sequence[str]
) -> bytes:
    """Return a .xlsx file with a worksheet for each non-empty table, and one for the statement of method."""
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as workbook:
        if tables.toplines.height:
            _write_toplines(_SheetWriter(workbook, "Toplines", title, [46, 16, 18]), tables)
            max_answer_count = max(tables.toplines["question"].unique_counts())
            column_widths = [26, 13, 15] + [8, 9] * max_answer_count
            _write_crosstabs(_SheetWriter(workbook, "Crosstabs", title, column_widths), tables)
        for sheet_name, heading, table in (
            ("Turnout", "Who is expected to vote", tables.electorate),
            ("Scenarios", "If one group's turnout were different, in points", tables.scenarios),
            ("Weighting", "How the weights meet their targets", tables.weighting),
        ):
            if table.height:
                column_widths = [18 if dtype.is_numeric() else 20 for dtype in table.dtypes]
                writer = _SheetWriter(workbook, sheet_name, title, column_widths)
                writer.finish_row(heading, "heading")
                writer.write_table(table)
        _write_statement(_SheetWriter(workbook, "Method", title, [20, _PARAGRAPH_WIDTH]), statement, notes)
    return buffer.getvalue()


def _write_toplines(writer: _SheetWriter, tables: PollTables) -> None:
    for (question,), topline in tables.toplines.group_by("question", maintain_order=True):
        writer.row_index += 1
        writer.finish_row(_format_question_heading(str(question), tables), "heading")
        writer.write_table(topline.select("answer", "likely_voters_pct", "everybody_pct"))
        for margin in tables.margins.filter(question=question).iter_rows(named=True):
            writer.write_cell(1, margin["margin"], "signed", "bold")
            writer.finish_row(f"{margin['first']} minus {margin['second']}", "bold")
            writer.write_cell(1, f"{margin['lo95']:+.1f} to {margin['hi95']:+.1f}", "right")
            writer.finish_row(f"95% interval, {margin['interval']}")
            for label, column, style in (
                ("Respondents", "respondents", "count"),
                ("Effective sample size", "effective_n", "count"),
                ("Design effect", "design_effect", "ratio"),
            ):
                writer.write_cell(1, margin[column], style)
                writer.finish_row(label)


def _write_crosstabs(writer: _SheetWriter, tables: PollTables) -> None:
    writer.finish_row(
        "Percent of likely voters, each followed by its 95% sampling interval. "
        f"Groups with an effective size under {_MIN_RELIABLE_EFFECTIVE_N} are grey.",
        "caption",
    )
    writer.worksheet.freeze_panes(0, 1)
    heading_row_indices = []
    for (question,), crosstab in tables.crosstabs.group_by("question", maintain_order=True):
        writer.row_index += 1
        heading_row_indices.append(writer.row_index)
        writer.finish_row(_format_question_heading(str(question), tables), "heading")
        answers = crosstab["answer"].unique(maintain_order=True).to_list()
        _write_crosstab_header(writer, answers)
        for (variable,), variable_cells in crosstab.group_by("variable", maintain_order=True):
            if variable != OVERALL_VARIABLE:
                for column_index in range(1, _FIRST_ANSWER_COLUMN + 2 * len(answers)):
                    writer.write_cell(column_index, None, "band")
                writer.finish_row(str(variable).capitalize(), "band")
            for _, group_cells in variable_cells.group_by("group", maintain_order=True):
                _write_crosstab_row(writer, group_cells)
    writer.worksheet.set_h_pagebreaks(heading_row_indices[1:])


def _write_crosstab_header(writer: _SheetWriter, answers: Sequence[str]) -> None:
    row_index = writer.row_index
    writer.worksheet.set_row(row_index, _HEADER_ROW_HEIGHT)
    writer.write_cell(0, "Group", "header")
    writer.write_cell(1, "Respondents", "header", "right")
    writer.write_cell(2, "Effective size", "header", "right")
    for answer_index, answer in enumerate(answers):
        column_index = _FIRST_ANSWER_COLUMN + 2 * answer_index
        header_format = writer.get_format("header")
        writer.worksheet.merge_range(row_index, column_index, row_index, column_index + 1, "", header_format)
        writer.write_cell(column_index, answer, "header", "center")
    writer.row_index += 1


def _write_crosstab_row(writer: _SheetWriter, group_cells: pl.DataFrame) -> None:
    group = group_cells.row(0, named=True)
    share_style = "muted" if group["effective_n"] < _MIN_RELIABLE_EFFECTIVE_N else "bold"
    writer.write_cell(1, group["respondents"], "count")
    writer.write_cell(2, group["effective_n"], "count")
    for answer_index, cell in enumerate(group_cells.iter_rows(named=True)):
        column_index = _FIRST_ANSWER_COLUMN + 2 * answer_index
        writer.write_cell(column_index, cell["share_pct"], "share", share_style)
        writer.write_cell(column_index + 1, f"{cell['lo95']:.0f}\u2013{cell['hi95']:.0f}", "muted", "center")
    writer.finish_row(group["group"])


def _write_statement(writer: _SheetWriter, statement: Mapping[str, str], notes: Sequence[str]) -> None:
    writer.finish_row("Statement of method", "heading")
    paragraphs = list(statement.items()) + [("Note", note) for note in notes]
    for heading, text in paragraphs:
        # A spreadsheet does not resize a row for wrapped text until the row is edited.
        line_count = ceil(len(text) / _PARAGRAPH_WIDTH)
        writer.worksheet.set_row(writer.row_index, 15 * line_count + 8)
        writer.write_cell(1, text, "paragraph")
        writer.finish_row(heading, "label")


def _format_question_heading(question: str, tables: PollTables) -> str:
    offices = tables.margins.filter(question=question)["office"].drop_nulls()
    if offices.is_empty():
        return question
    return f"{offices[0].replace('_', ' ').capitalize()} ({question})"
