"""The result of scoring a poll, and saving it as a workbook, JSON or CSV files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from pollhouse.errors import UsageError
from pollhouse.files.formula_escaping import escape_formulas
from pollhouse.scoring.output.statement import DEFINITIONS
from pollhouse.scoring.toplines.tabulation import PollTables
from pollhouse.scoring.turnout.accuracy import ExpectedAccuracy
from pollhouse.warehouse.published import SYNTHETIC_NOTICE
from pollhouse.warehouse.workspace import StrPath

if TYPE_CHECKING:
    import pandas as pd

# A path with no suffix is a directory for CSV files.
_OUTPUT_SUFFIXES = (".xlsx", ".json", "")


@dataclass(frozen=True)
class Scores:
    """How the turnout probabilities were obtained, and how they compare with other methods'."""

    method: str
    cycle: int
    population: str
    predictors: tuple[str, ...]
    training_cycles: tuple[int, ...]
    # None if no test applies to the population.
    expected_accuracy: ExpectedAccuracy | None
    # One row per method, with the chosen method first.
    toplines: pl.DataFrame


@dataclass(frozen=True)
class ScoredPoll[Frame: pl.DataFrame | pd.DataFrame]:
    """The result of `score_poll`."""

    # The input rows, plus `turnout_probability`, `likely_voter_weight` and any `raked_weight`.
    rows: Frame
    scores: Scores
    tables: PollTables
    # The statement of method, as paragraphs by heading.
    statement: dict[str, str]
    # Caveats for a reader of the figures.
    notes: tuple[str, ...]
    # Options that would replace a guess or supply a missing input. They are not saved with the results.
    advice: tuple[str, ...]
    # The poll's header for each canonical column that was read.
    header_by_column: dict[str, str]
    unused_headers: tuple[str, ...]
    is_synthetic: bool

    def save(self, path: StrPath) -> None:
        """Write the tables and the statement to a .xlsx file, a .json file or a directory of CSV files."""
        output_path = Path(path)
        validate_output_path(output_path)
        title = f"Likely voters, {self.scores.cycle}"
        notes = self.notes
        if self.is_synthetic:
            title = f"SYNTHETIC DATA: {title}"
            notes = (SYNTHETIC_NOTICE, *notes)
        statement = self.statement | {"Definitions": DEFINITIONS}

        output_path.parent.mkdir(parents=True, exist_ok=True)
        match output_path.suffix.lower():
            case ".xlsx":
                from pollhouse.scoring.output.workbook import build_workbook

                output_path.write_bytes(build_workbook(title, self.tables, statement, notes))
            case ".json":
                _write_json(output_path, self.tables, statement, notes)
            case _:
                _write_csv_directory(output_path, self.tables, statement, notes)


def validate_output_path(path: Path) -> None:
    """Raise UsageError unless `ScoredPoll.save` supports `path`."""
    if path.suffix.lower() not in _OUTPUT_SUFFIXES and not path.is_dir():
        raise UsageError(
            f"Invalid output={str(path)!r}: expected a .xlsx file, a .json file or a directory for CSV files."
        )


def _write_json(path: Path, tables: PollTables, statement: Mapping[str, str], notes: Sequence[str]) -> None:
    records_by_table = {name: table.to_dicts() for name, table in tables.to_dict().items()}
    document = {"statement": statement, "notes": notes, **records_by_table}
    path.write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _write_csv_directory(
    directory: Path, tables: PollTables, statement: Mapping[str, str], notes: Sequence[str]
) -> None:
    directory.mkdir(exist_ok=True)
    for name, table in tables.to_dict().items():
        escape_formulas(table).write_csv(directory / f"{name}.csv")
    paragraphs = [f"{heading}: {text}" for heading, text in statement.items()]
    paragraphs += notes
    (directory / "statement.txt").write_text("\n\n".join(paragraphs) + "\n", "utf-8")
