"""Scoring a poll from start to finish: read, weight, estimate turnout, tabulate and describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from pollhouse.domain import states
from pollhouse.errors import InsufficientDataError, UsageError
from pollhouse.models.likely_voters.cutoffs import CUTOFFS
from pollhouse.models.likely_voters.methods import METHODS, RECOMMENDED
from pollhouse.models.likely_voters.respondents import select_training_cycles
from pollhouse.scoring import training_data
from pollhouse.scoring.exports.cycles import CycleChoice, choose_cycle, count_days_to_election
from pollhouse.scoring.exports.poll_export import PollExport
from pollhouse.scoring.exports.reading import PollSource, read_poll
from pollhouse.scoring.output import statement
from pollhouse.scoring.output.results import ScoredPoll, Scores
from pollhouse.scoring.toplines.margins import ErrorModel, TotalErrorFunction
from pollhouse.scoring.toplines.questions import select_questions
from pollhouse.scoring.toplines.tabulation import PollTables, TabulationPlan, build_tables, plan_tabulation
from pollhouse.scoring.turnout.estimation import (
    COMPARISON_METHODS,
    FOREST_METHODS,
    TurnoutEstimate,
    estimate_turnout,
)
from pollhouse.scoring.turnout.population import PollSample, Population, PopulationChoice, choose_population
from pollhouse.scoring.weighting.groups import Grouper, is_national
from pollhouse.scoring.weighting.weights import OUTPUT_COLUMNS, TargetsOption, Weighting, choose_weighting
from pollhouse.sources.surveys.mapping import ColumnMapping, read_mapping
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import StrPath

if TYPE_CHECKING:
    import pandas as pd

_VALID_CYCLES = range(1900, 2101)


@dataclass(frozen=True, kw_only=True)
class ScoringOptions:
    """The options of `pollhouse.score_poll`, under the same names."""

    warehouse: StrPath
    method: str
    cycle: int | None
    population: str | None
    state: str | None
    expected_turnout_pct: float | None
    mapping: ColumnMapping | StrPath | None
    targets: TargetsOption
    train: Sequence[PollSource]
    vote: Sequence[str]
    by: Sequence[str]
    scenarios: Sequence[str]
    forests: bool


@dataclass(frozen=True)
class _PreparedPoll:
    """A parsed poll, with its cycle and population resolved."""

    export: PollExport
    cycle_choice: CycleChoice
    population_choice: PopulationChoice
    sample: PollSample


@dataclass(frozen=True)
class _FittedPoll:
    """A poll's weights and turnout probabilities, and what is to be tabulated from them."""

    weighting: Weighting
    estimate: TurnoutEstimate
    plan: TabulationPlan
    is_synthetic: bool


def run_scoring(
    source: PollSource, options: ScoringOptions, compute_total_error: TotalErrorFunction
) -> ScoredPoll[pl.DataFrame | pd.DataFrame]:
    """Score the poll in `source`. `compute_total_error` supplies the intervals of its margins."""
    _validate_options(options)
    requested_population = _parse_population(options.population)
    vendor_poll = read_poll(source, _load_mapping(options.mapping))
    poll = _prepare_poll(vendor_poll.export, requested_population, options)
    export, sample = poll.export, poll.sample
    fit = _fit_poll(poll, options)
    error_model = ErrorModel(
        compute_total_error,
        is_national(sample.members["state"]),
        count_days_to_election(export, sample.cycle),
    )
    tables = build_tables(fit.plan, fit.weighting, fit.estimate.probabilities_by_method, error_model)

    notes = list(statement.generate_notes(export, sample, fit.estimate))
    notes += poll.population_choice.warnings
    advice = list(statement.generate_advice(export, sample, fit.weighting, fit.plan.questions))
    advice += statement.generate_guess_advice(export, poll.cycle_choice, poll.population_choice)
    return ScoredPoll(
        rows=vendor_poll.append_columns(fit.weighting.build_output_columns(fit.estimate.probabilities)),
        scores=Scores(
            method=options.method,
            cycle=sample.cycle,
            population=sample.population.value,
            predictors=fit.estimate.predictors,
            training_cycles=fit.estimate.training_cycles,
            expected_accuracy=fit.estimate.expected_accuracy,
            toplines=tables.methods,
        ),
        tables=tables,
        statement=_build_statement(poll, fit, tables, error_model, options),
        notes=tuple(notes),
        advice=tuple(advice),
        header_by_column=export.select_headers(sample.cycle),
        unused_headers=_list_unused_headers(export, fit.plan, options.by),
        is_synthetic=fit.is_synthetic,
    )


def _validate_options(options: ScoringOptions) -> None:
    method = options.method
    if method not in METHODS:
        raise UsageError(f"Invalid method={method!r}: expected one of {', '.join(METHODS)}.")
    if options.cycle is not None and options.cycle not in _VALID_CYCLES:
        raise UsageError(f"Invalid cycle={options.cycle!r}: expected the election's year, such as 2026.")
    if options.train and method != RECOMMENDED:
        raise UsageError(f"Invalid method={method!r}: only {RECOMMENDED} can be trained on your own surveys.")
    if options.expected_turnout_pct is None:
        return
    if not 1 <= options.expected_turnout_pct <= 99:
        raise UsageError(
            f"Invalid expected_turnout_pct={options.expected_turnout_pct:g}: expected a percentage from 1 to "
            "99, such as 55."
        )
    if method in CUTOFFS:
        raise UsageError(
            f"Invalid method={method!r}: a cutoff gives only probabilities of 0 or 1, so it cannot meet an "
            "expected turnout."
        )


def _parse_population(name: str | None) -> Population | None:
    if not name:
        return None
    try:
        return Population(name.lower().replace("-", "_"))
    except ValueError:
        raise UsageError(f"Invalid population={name!r}: expected one of {', '.join(Population)}.") from None


def _load_mapping(mapping: ColumnMapping | StrPath | None) -> ColumnMapping:
    if isinstance(mapping, ColumnMapping):
        return mapping
    return ColumnMapping() if mapping is None else read_mapping(Path(mapping))


def _prepare_poll(
    export: PollExport, requested_population: Population | None, options: ScoringOptions
) -> _PreparedPoll:
    cycle_choice = choose_cycle(options.cycle, export)
    cycle = cycle_choice.cycle
    respondents = export.read_respondents(cycle)
    if options.state is not None:
        respondents = _assign_state(respondents, options.state)
    population_choice = choose_population(requested_population, respondents, export.select_headers(cycle))
    sample = PollSample(cycle, population_choice.population, respondents, export.has_ces_wording)
    return _PreparedPoll(export, cycle_choice, population_choice, sample)


def _assign_state(respondents: pl.DataFrame, state: str) -> pl.DataFrame:
    postal_code = states.get_postal_code(state)
    if not postal_code:
        raise UsageError(f"Invalid state={state!r}: expected a state's postal code or name.")
    if "state" in respondents.columns:
        conflict_count = (respondents["state"] != postal_code).sum()
        if conflict_count:
            raise UsageError(
                f"Invalid state={state!r}: {conflict_count:,} of the poll's respondents are in other states."
            )
    return respondents.with_columns(state=pl.lit(postal_code))


def _fit_poll(poll: _PreparedPoll, options: ScoringOptions) -> _FittedPoll:
    """Weight the poll and estimate its turnout. Invalid tabulation requests fail before training."""
    export, sample = poll.export, poll.sample
    training_surveys = [
        survey
        for source in options.train
        for survey in training_data.read_training_surveys(source, export, sample)
    ]
    with Warehouse(options.warehouse) as warehouse:
        earlier_respondents = training_data.load_earlier_respondents(warehouse, sample.cycle)
        adult_evaluations = training_data.load_evaluations(warehouse, options.method, sample.cycle)
    grouper = Grouper(export, sample.respondents)
    load_weighted = partial(training_data.select_weighted_respondents, earlier_respondents, sample.population)
    try:
        weighting = choose_weighting(options.targets, grouper, sample.is_member, load_weighted)
        questions = select_questions(export, options.vote, sample.cycle, weighting.weights)
        plan = plan_tabulation(grouper, questions, options.by, options.scenarios)
        estimate = estimate_turnout(
            sample,
            select_training_cycles(sample.cycle, earlier_respondents),
            weighting.weights,
            method=options.method,
            comparison_methods=COMPARISON_METHODS + FOREST_METHODS if options.forests else COMPARISON_METHODS,
            adult_evaluations=adult_evaluations,
            training_surveys=training_surveys,
            expected_turnout_pct=options.expected_turnout_pct,
        )
    except InsufficientDataError as error:
        raise InsufficientDataError(
            f"Cannot score {export.origin} with method={options.method!r}: {error}."
        ) from None
    return _FittedPoll(weighting, estimate, plan, warehouse.is_synthetic)


def _build_statement(
    poll: _PreparedPoll,
    fit: _FittedPoll,
    tables: PollTables,
    error_model: ErrorModel,
    options: ScoringOptions,
) -> dict[str, str]:
    paragraphs = {
        "Sample": statement.describe_sample(poll.sample, poll.cycle_choice),
        "Population": statement.describe_population(poll.population_choice),
        "Weights": fit.weighting.description,
        "Turnout model": statement.describe_turnout_model(fit.estimate, poll.sample),
        "Expected turnout": statement.describe_expected_turnout(
            tables.methods["implied_turnout_pct"][0],
            is_user_supplied=options.expected_turnout_pct is not None,
        ),
        "Expected accuracy": statement.describe_accuracy(fit.estimate, poll.sample.cycle),
    }
    if tables.margins.height:
        paragraphs["Interval"] = statement.describe_interval(tables.margins, fit.plan.questions, error_model)
    return paragraphs


def _list_unused_headers(
    export: PollExport, plan: TabulationPlan, crosstab_variables: Sequence[str]
) -> tuple[str, ...]:
    """List the headers that were neither parsed nor tabulated, except those that scoring overwrites."""
    question_names = [question.name for question in plan.questions]
    tabulated_headers = {export.find_header(name) for name in (*crosstab_variables, *question_names)}
    return tuple(
        header
        for header in export.unused_headers
        if header not in tabulated_headers and header not in OUTPUT_COLUMNS
    )
