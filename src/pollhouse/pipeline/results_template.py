"""CSV templates in the inbox, in which a user enters the results that no feed has."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, groupby
from pathlib import Path

from pollhouse import clock
from pollhouse.files.formula_escaping import escape_formula
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace

_RACE_COLUMNS = ("cycle", "office", "state", "district", "stage")
_PARTY_BY_COLUMN = {"dem_candidate": "DEM", "rep_candidate": "REP", "ind_candidate": "IND"}


def update_result_templates(warehouse: Warehouse, workspace: Workspace) -> list[str]:
    """Write a template for each cycle with awaited results, and return lines that describe them."""
    warehouse.connection.execute(clock.build_today_macro())
    awaited_races = warehouse.fetch_records("FROM meta.awaited_races ORDER BY cycle DESC, race_id")
    counting_races = [race for race in awaited_races if race["is_being_counted"]]
    missing_races = [race for race in awaited_races if not race["is_being_counted"]]
    lines = [f"Still being counted: {_format_office_counts(counting_races)}."] if counting_races else []

    templates = _TemplateDirectory(workspace)
    if missing_races:
        instruction = f"move it to {_shorten_path(templates.results_directory)}/"
        if warehouse.is_synthetic:
            instruction = "add it with --sample --add results=FILE"
        lines.append(f"Results are awaited. Fill in a template, and {instruction}:")
    prefix = "synthetic-results" if warehouse.is_synthetic else "results"
    for cycle, races in groupby(missing_races, key=lambda race: race["cycle"]):
        lines += templates.write_template(f"{prefix}-{cycle}", list(races))
    templates.remove_stale_templates()
    return lines


class _TemplateDirectory:
    """The templates in the inbox. A private copy of each shows whether a user has edited it."""

    def __init__(self, workspace: Workspace) -> None:
        self.results_directory = workspace.inbox_directory / "results"
        self._inbox_directory = workspace.inbox_directory
        self._copy_directory = workspace.state_directory / "templates"
        self._current_names: set[str] = set()

    def write_template(self, stem: str, races: Sequence[Record]) -> Iterator[str]:
        """Write the template under the first name that overwrites no edit, and yield a line for each file."""
        content = _render_csv(races)
        for number in count(1):
            path = self._inbox_directory / (f"{stem}.csv" if number == 1 else f"{stem}-{number}.csv")
            if path.exists() and not self._is_unedited(path, content):
                yield f"  {_shorten_path(path)}  (edited or older, so it is not overwritten)"
            # Moving this template into the results directory must not overwrite an earlier one.
            elif not (self.results_directory / path.name).exists():
                break
        self._current_names.add(path.name)
        # In a read-only directory, only the template is lost.
        with suppress(OSError):
            for target_path in (path, self._copy_directory / path.name):
                if _read_optional_file(target_path) != content:
                    target_path.parent.mkdir(parents=True, exist_ok=True)
                    target_path.write_bytes(content)
        yield f"  {_shorten_path(path)}  ({_format_office_counts(races)})"

    def remove_stale_templates(self) -> None:
        """Delete the unedited templates that `write_template` has not written."""
        with suppress(OSError):
            for copy_path in self._copy_directory.glob("*.csv"):
                path = self._inbox_directory / copy_path.name
                if copy_path.name not in self._current_names and self._is_unedited(path):
                    path.unlink()
                    copy_path.unlink()

    def _is_unedited(self, path: Path, current_content: bytes | None = None) -> bool:
        content = _read_optional_file(path)
        original_content = _read_optional_file(self._copy_directory / path.name)
        return content is not None and content in (current_content, original_content)


def _read_optional_file(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _render_csv(races: Sequence[Record]) -> bytes:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow([*_RACE_COLUMNS, "special", "election_date", "candidate", "party", "votes", "pct"])
    for race in races:
        race_cells = [race[column] for column in _RACE_COLUMNS]
        race_cells += ["yes" if race["is_special"] else "no", race["election_date"]]
        candidates = {party: race[column] for column, party in _PARTY_BY_COLUMN.items() if race[column]}
        for party, name in (candidates or {"DEM": None, "REP": None}).items():
            writer.writerow([*race_cells, escape_formula(name), party, None, None])
    # The byte order mark tells a spreadsheet that the names are in UTF-8.
    return buffer.getvalue().encode("utf-8-sig")


def _format_office_counts(races: Sequence[Record]) -> str:
    race_counts = Counter(race["office"] for race in races)
    return ", ".join(f"{office} {race_count}" for office, race_count in race_counts.items())


def _shorten_path(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
