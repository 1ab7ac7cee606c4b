"""Loading what a poll is trained and raked on: the warehouse's respondents, and the pollster's surveys."""

from dataclasses import fields
from os import PathLike
from pathlib import Path

import polars as pl

from pollhouse.errors import InputError
from pollhouse.files.values import cast_to_text
from pollhouse.models.likely_voters.prediction import Accuracy
from pollhouse.models.likely_voters.respondents import (
    ASKED_OF_ALL_SHARE,
    RespondentsByCycle,
    compute_answered_share,
    split_by_cycle,
)
from pollhouse.scoring.exports.cycles import infer_training_cycles
from pollhouse.scoring.exports.poll_export import PollExport
from pollhouse.scoring.exports.reading import PollSource, read_poll
from pollhouse.scoring.turnout.correction import TrainingSurvey
from pollhouse.scoring.turnout.population import PollSample, Population
from pollhouse.sources.surveys.mapping import read_mapping
from pollhouse.warehouse.published import Warehouse

# A training survey that contains a larger percentage of the poll's rows is the poll itself.
_MAX_OVERLAP_PCT = 80


def load_earlier_respondents(warehouse: Warehouse, cycle: int) -> RespondentsByCycle:
    """Load the warehouse's respondents of the cycles before `cycle`."""
    # Format 1 records Virginia's unvalidated respondents as non-voters, which would bias the model silently.
    warehouse.require_current_format()
    respondents = warehouse.query(
        "SELECT * EXCLUDE (respondent_id, source) FROM core.respondents WHERE cycle < ?", [cycle]
    )
    return split_by_cycle(respondents)


def load_evaluations(warehouse: Warehouse, method: str, cycle: int) -> dict[int, Accuracy]:
    """Load the warehouse's evaluation of `method` on each cycle before `cycle`."""
    rows = warehouse.fetch_records(
        "FROM marts.likely_voter_evaluation WHERE method = ? AND cycle < ?", [method, cycle]
    )
    metric_names = [field.name for field in fields(Accuracy)]
    return {row["cycle"]: Accuracy(**{name: row[name] for name in metric_names}) for row in rows}


def select_weighted_respondents(
    respondents_by_cycle: RespondentsByCycle, population: Population
) -> pl.DataFrame:
    """Select the members of `population`, from the cycles that have weights and, if needed, registration."""
    required_columns = ["weight"]
    is_selected = pl.col("weight") > 0
    if population != Population.ADULTS:
        required_columns.append("registered")
        is_selected &= pl.col("registered") == "yes"
    frames = [
        respondents.with_columns(cycle=cycle).filter(is_selected)
        for cycle, respondents in respondents_by_cycle.items()
        if all(
            compute_answered_share(respondents, column) >= ASKED_OF_ALL_SHARE for column in required_columns
        )
    ]
    return pl.concat(frames) if frames else pl.DataFrame(schema={"cycle": pl.Int32, "state": pl.String})


def read_training_surveys(
    source: PollSource, poll_export: PollExport, sample: PollSample
) -> list[TrainingSurvey]:
    """Read one training survey for each cycle in `source`, to train a prediction of `sample`.

    A file is read with the poll's mapping, unless a .toml file of the same name is beside it.
    """
    mapping = poll_export.mapping
    if isinstance(source, str | PathLike):
        mapping_path = Path(source).with_suffix(".toml")
        if mapping_path.is_file():
            mapping = read_mapping(mapping_path)
    export = read_poll(source, mapping, is_training_survey=True).export
    surveys = []
    for cycle in infer_training_cycles(export):
        if cycle > sample.cycle:
            raise InputError(
                f"Cannot train on {export.origin}: its cycle is {cycle}; expected {sample.cycle} or earlier."
            )
        if cycle == sample.cycle and _has_poll_rows(export.table, poll_export.table):
            raise InputError(f"Cannot train on {export.origin}: it contains the respondents to be scored.")
        surveys.append(_extract_training_survey(export, cycle, sample.population))
    return surveys


def _extract_training_survey(export: PollExport, cycle: int, population: Population) -> TrainingSurvey:
    respondents = export.read_respondents(cycle)
    voted = export.read_validated_turnout(cycle)
    if voted is not None and export.cycles:
        is_in_cycle = respondents["cycle"].fill_null(export.cycles[-1]) == cycle
        respondents = respondents.filter(is_in_cycle)
        voted = voted.filter(is_in_cycle)
    if voted is None or voted.drop_nulls().n_unique() < 2:
        raise InputError(
            f"Cannot train on {export.origin}: it has no validated turnout for {cycle}; expected a column "
            f"voted or file_voted_{cycle} with both voters and non-voters."
        )
    return TrainingSurvey(PollSample(cycle, population, respondents, export.has_ces_wording), voted)


def _has_poll_rows(survey: pl.DataFrame, poll: pl.DataFrame) -> bool:
    """Return whether `survey` contains most rows of `poll`, comparing the columns that both have.

    Rows that are duplicated within `poll` identify no respondent, so they do not count as matches.
    """
    shared_headers = [header for header in poll.columns if header in survey.columns]
    if not shared_headers:
        return False

    def hash_rows(table: pl.DataFrame) -> pl.Series:
        return pl.DataFrame([cast_to_text(table[header]) for header in shared_headers]).hash_rows()

    poll_hashes = hash_rows(poll)
    is_in_survey = poll_hashes.is_unique() & poll_hashes.is_in(hash_rows(survey).implode())
    return 100 * int(is_in_survey.sum()) > _MAX_OVERLAP_PCT * poll.height
