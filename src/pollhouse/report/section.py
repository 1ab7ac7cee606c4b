"""The declaration of a report section: a query, and the finding, charts and table that show its rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from importlib.resources import files
from math import isfinite

from pollhouse.report.charts import Spec
from pollhouse.report.formatting import get_label
from pollhouse.report.rows import Row
from pollhouse.warehouse.published import Warehouse

type Finding = list[str]  # a headline that is safe to quote alone, followed by any paragraphs of detail


class NumberStyle(StrEnum):
    """How the browser formats a number. assets/table.js implements each style."""

    PLAIN = auto()
    SIGNED = auto()
    PERCENT = auto()  # a share from 0 to 1
    PROBABILITY = auto()  # like PERCENT, but never rounded to 0% or 100%


@dataclass(frozen=True)
class NumberColumn:
    """The heading and format of a numeric column in tables, tooltips and chart labels."""

    heading: str
    decimal_places: int = 0
    style: NumberStyle = NumberStyle.PLAIN


@dataclass(frozen=True)
class SignedColumn(NumberColumn):
    """A numeric column whose positive values have a plus sign."""

    decimal_places: int = 1
    style: NumberStyle = NumberStyle.SIGNED


@dataclass(frozen=True)
class ProbabilityColumn(NumberColumn):
    """A column of probabilities, shown as percentages."""

    style: NumberStyle = NumberStyle.PROBABILITY


def build_interval_columns(
    lower_column: str, upper_column: str, decimal_places: int = 1, style: NumberStyle = NumberStyle.SIGNED
) -> dict[str, NumberColumn]:
    """Return the two table columns of a 95% interval."""
    return {
        lower_column: NumberColumn("95% from", decimal_places, style),
        upper_column: NumberColumn("95% to", decimal_places, style),
    }


@dataclass(frozen=True)
class Menu:
    """A drop-down that filters rows by `column`, which is also its parameter in shared links."""

    column: str
    label: str
    is_descending: bool = False


OFFICE_MENU = Menu("office", "Office")
CYCLE_MENU = Menu("cycle", "Election", is_descending=True)


@dataclass(frozen=True)
class SearchBox:
    """A text box that filters the menus' options.

    It searches the menus' columns and `extra_columns`. Within a value, "; " separates several names.
    """

    placeholder: str
    extra_columns: Sequence[str]


@dataclass(frozen=True)
class EmptyState:
    """The message for a section without rows, and the model family, if any, that produces its rows."""

    message: str
    model_name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Section:
    """One query and its presentation. A view is the subset of its rows that one setting of the menus selects.

    The query follows three conventions:

    - Each menu defaults to its value in the first row.
    - A `points` column holds a JSON object of equal-length lists, which the browser unnests into rows. This
      keeps large sections fast to write.
    - A row whose `is_provisional` is true is marked wherever it is shown.

    The callbacks receive the warehouse's codes, such as "senate". The browser receives their labels.
    """

    id: str  # the URL fragment, which appears in shared links and must not change
    title: str
    query_file: str  # a file name in queries/
    describe_view: Callable[[list[Row]], Finding]
    note: str
    empty_state: EmptyState
    columns: Mapping[str, str | NumberColumn]  # for the table and tooltips; a text column has only a heading
    build_charts: Callable[[list[Row]], Sequence[Spec]] | None = None  # gets all rows, so views share scales
    menus: Sequence[Menu] = ()
    search_box: SearchBox | None = None
    extend_row: Callable[[Row], Row] | None = None  # adds columns that are awkward to compute in SQL

    @property
    def query(self) -> str:
        return read_query(self.query_file)

    @property
    def search_columns(self) -> list[str]:
        if self.search_box is None:
            return []
        return [menu.column for menu in self.menus] + list(self.search_box.extra_columns)

    def fetch_rows(self, warehouse: Warehouse) -> list[Row]:
        """Run the query, and return its extended rows with floats rounded."""
        rows = warehouse.fetch_records(self.query)
        if self.extend_row:
            rows = [self.extend_row(row) for row in rows]
        for row in rows:
            _round_floats(row)
        return rows

    def build_findings(self, rows: list[Row]) -> dict[str, Finding]:
        """Return each view's finding, the default view first. A key is the menus' labels joined by "/"."""
        views: dict[str, list[Row]] = {}
        for row in rows:
            view_key = "/".join(get_label(row, menu.column) for menu in self.menus)
            views.setdefault(view_key, []).append(row)
        return {
            view_key: _add_provisional_notice(self.describe_view(view_rows), view_rows)
            for view_key, view_rows in views.items()
        }


@dataclass(frozen=True, kw_only=True)
class Chapter:
    """A group of sections with an entry in the navigation bar."""

    id: str  # the URL fragment, which appears in shared links and must not change
    title: str
    introduction: str
    sections: Sequence[Section]


def read_query(file_name: str) -> str:
    """Return the SQL of `file_name` in queries/."""
    return (files("pollhouse.report") / "queries" / file_name).read_text("utf-8").strip()


def _round_floats(row: Row) -> None:
    """Round each float of `row` to 5 decimal places in place, and replace NaN and infinity with None."""
    for column, value in row.items():
        if isinstance(value, float):
            # The epsilon keeps the order of a parallel sum from deciding how a tie is rounded.
            row[column] = round(value + 1e-9, 5) if isfinite(value) else None


def _add_provisional_notice(finding: Finding, rows: list[Row]) -> Finding:
    provisional_rows = [row for row in rows if row.get("is_provisional")]
    if not provisional_rows:
        return finding
    cycles = sorted({str(row["cycle"]) for row in provisional_rows if "cycle" in row})
    subject = f"Provisional results of {' and '.join(cycles)}" if cycles else "Provisional results"
    headline, *details = finding
    return [f"{headline} {subject} are included.", *details]
