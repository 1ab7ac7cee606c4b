"""The text that accompanies the results: the statement of method, notes, and advice to the pollster."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from pollhouse.domain.normalization import to_snake_case
from pollhouse.domain.respondents.columns import INTENT_COLUMNS
from pollhouse.domain.states import NAMES
from pollhouse.files.values import format_name_list
from pollhouse.models.likely_voters.methods import RECOMMENDED
from pollhouse.models.likely_voters.respondents import is_presidential
from pollhouse.scoring.exports.cycles import CycleChoice
from pollhouse.scoring.exports.headers import is_weight_header
from pollhouse.scoring.exports.poll_export import PollExport
from pollhouse.scoring.formatting import format_conjunction, format_cycle_range
from pollhouse.scoring.toplines.margins import ErrorModel, IntervalKind
from pollhouse.scoring.toplines.questions import VoteQuestion, find_two_party_questions
from pollhouse.scoring.turnout import voter_file
from pollhouse.scoring.turnout.estimation import TurnoutEstimate
from pollhouse.scoring.turnout.population import PollSample, Population, PopulationChoice
from pollhouse.scoring.weighting.groups import is_multistate, is_national
from pollhouse.scoring.weighting.weights import OUTPUT_COLUMNS, Weighting

# Added to saved results, for a reader who has not seen the documentation.
DEFINITIONS = (
    "Each respondent counts by their weight times their chance of voting. Those who say in a vote question "
    "that they will not vote, or were not asked it, are left out of that question. Effective sizes and "
    "design effects are Kish's. The intervals of the crosstabs are Wilson's, and cover sampling error only. "
    "The chances of voting are from pollhouse, whose warehouse holds surveys in which turnout was checked "
    "against the voter file."
)
_POPULATION_DESCRIPTIONS = {
    Population.ADULTS: "all adults",
    Population.REGISTERED: "people who say that they are registered",
    Population.VOTER_FILE: "registered voters drawn from a voter file",
}


def describe_sample(sample: PollSample, cycle_choice: CycleChoice) -> str:
    """Describe the sample's size, states and election."""
    description = f"{sample.respondents.height:,} respondents"
    states = sample.members["state"].drop_nulls()
    if not is_national(states):
        state_names = [NAMES[code] for code in states.unique().sort()]
        description += f" in {format_conjunction(state_names)}"
    description += f", scored for {sample.cycle}"
    if cycle_choice.explanation:
        description += f", {cycle_choice.explanation}"
    return f"{description}."


def describe_population(choice: PopulationChoice) -> str:
    """Describe the population, and how it was determined."""
    return f"{choice.population} ({_POPULATION_DESCRIPTIONS[choice.population]}), {choice.explanation}."


def describe_turnout_model(estimate: TurnoutEstimate, sample: PollSample) -> str:
    """Describe the method, its training data and its predictors."""
    sources = []
    if estimate.training_cycles:
        sources.append(f"the warehouse's respondents of {format_cycle_range(estimate.training_cycles)}")
    if estimate.method == RECOMMENDED and sample.population == Population.VOTER_FILE:
        sources.append(f"two voter-file polls of {voter_file.load_parameters()['cycle']}")
    if estimate.correction_cycles:
        sources.append(f"the pollster's own of {format_cycle_range(estimate.correction_cycles)}")
    training = f", trained on {format_conjunction(sources)}" if sources else ""
    predictors = ", ".join(estimate.predictors) or "none"
    return f"{estimate.method}{training}. Predictors used: {predictors}."


def describe_expected_turnout(turnout_pct: float | None, *, is_user_supplied: bool) -> str:
    """Describe the turnout that the probabilities imply."""
    if turnout_pct is None:
        return "Unknown."
    suffix = ", as given" if is_user_supplied else ""
    return f"{turnout_pct:.1f}% of the weighted sample{suffix}."


def describe_accuracy(estimate: TurnoutEstimate, cycle: int) -> str:
    """Describe the expected accuracy, with its basis and its limits."""
    accuracy = estimate.expected_accuracy
    if accuracy is None:
        election_kind = "a presidential election" if is_presidential(cycle) else "a midterm"
        return f"None is known for this method on such a poll in {election_kind}."
    metrics = [f"Brier {accuracy.brier:.3f}", f"calibration error {accuracy.calibration_error:.3f}"]
    caveats = []
    if accuracy.turnout_error is not None:
        metrics.append(f"turnout off by {accuracy.turnout_error:.1f} points")
    if accuracy.margin_error is not None:
        metrics.append(f"margin off by {accuracy.margin_error:.1f} points")
        caveats.append(
            "The margin is judged against the sample's own validated voters, not against the election."
        )
    if len(accuracy.cycles) == 1:
        caveats.append("That is one election, so it is not known how far turnout will be off in another.")
    return " ".join([f"{', '.join(metrics)}, from {accuracy.basis}.", *caveats])


def describe_interval(
    margins: pl.DataFrame, questions: Sequence[VoteQuestion], error_model: ErrorModel
) -> str:
    """Describe which errors the intervals of the `margins` table cover."""
    if (margins["interval"] == IntervalKind.SAMPLING_ERROR.value).all():
        return (
            "Sampling error only, at the effective sample size, as no error model of the warehouse applies."
        )
    offices = list(dict.fromkeys(error_model.resolve_office(question) for question in questions))
    return (
        "Total error, from how far results have been from earlier polls with this effective sample size and "
        f"undecided share, for {format_conjunction(offices)}, {error_model.horizon_days} days before the "
        "election."
    )


def generate_notes(export: PollExport, sample: PollSample, estimate: TurnoutEstimate) -> Iterator[str]:
    """Yield the caveats that a reader of the results needs."""
    yield from export.notes
    for description, count in _count_special_respondents(sample, estimate).items():
        if count:
            yield f"Respondents {description}: {count:,}."
    cycles = export.cycles
    if len(cycles) > 1:
        yield f"The rows are from {cycles[0]} to {cycles[-1]}; all are scored for {sample.cycle}."
    if is_multistate(sample.members["state"]):
        yield "The toplines pool the poll's states, and the crosstabs have each."
    for year, header in sorted(export.turnout_headers.items()):
        if year >= sample.cycle:
            yield f"{header} says who voted in {year}, so it was not used."
    if sample.cycle in estimate.correction_cycles:
        yield f"A training survey has the turnout of {sample.cycle}, so this is not a forecast."


def generate_advice(
    export: PollExport, sample: PollSample, weighting: Weighting, questions: Sequence[VoteQuestion]
) -> Iterator[str]:
    """Yield the options that would supply a missing weight, state, office or vote question."""
    weight_headers = [
        header
        for header in export.unused_headers
        if is_weight_header(header) and header not in OUTPUT_COLUMNS
    ]
    if weighting.vendor_weights is None and weight_headers:
        yield f"To keep the weights in {format_name_list(weight_headers)}, name one as weight in a mapping."
    if weighting.is_raked_to_warehouse and not sample.members["state"].count():
        yield "The poll names no state, so it was raked to the nation. For one state, give --state."
    for question in questions:
        if question.office is None and question.answers_by_side:
            yield f"{question.name} is assumed to be a Senate race. For another, give --vote OFFICE=COLUMN."
    if not questions:
        advice = "For a topline, name a vote question with --vote COLUMN."
        candidates = find_two_party_questions(export, export.unused_headers, weighting.weights)
        if candidates:
            names = format_name_list([question.name for question in candidates])
            advice += f" Both parties are among the answers of {names}."
        yield advice


def generate_guess_advice(
    export: PollExport, cycle_choice: CycleChoice, population_choice: PopulationChoice
) -> Iterator[str]:
    """Yield advice on unused columns which suggest that the guessed cycle or population is wrong.

    Either guess can change turnout by many points.
    """
    words_by_header = {header: to_snake_case(header).split("_") for header in export.unused_headers}
    date_headers = [header for header, words in words_by_header.items() if "date" in words]
    if cycle_choice.is_guess and date_headers:
        yield (
            "The election was guessed. Give --cycle, or name the day of the interviews "
            f"({format_name_list(date_headers)}?) as interview_date in a mapping."
        )
    file_headers = [header for header, words in words_by_header.items() if words[0] == "file"]
    if population_choice.is_guess and file_headers:
        yield (
            f"The poll has {format_name_list(file_headers)}. If it came from a voter file, give "
            "--population voter_file."
        )


def _count_special_respondents(sample: PollSample, estimate: TurnoutEstimate) -> dict[str, int]:
    """Count the respondents who get special treatment, keyed by a clause that describes it."""
    respondents = sample.respondents
    missing_intent_count = _count_matching_rows(respondents, INTENT_COLUMNS, pl.all().is_null())
    missing_weight_count = _count_matching_rows(respondents, ["weight"], pl.all().is_null())
    if missing_weight_count == respondents.height:
        missing_weight_count = 0  # An empty weight column is ignored, so it excludes no respondent.
    non_citizen_count = _count_matching_rows(respondents, ["citizen"], pl.all() == "no")
    unregistered_count = int((~sample.is_member).sum()) - non_citizen_count
    unscored_count = int(np.isnan(estimate.probabilities).sum())
    return {
        "with no intent": missing_intent_count,
        "with no weight, and so left out of the toplines": missing_weight_count,
        "who are not citizens, and so get a probability of 0": non_citizen_count,
        "who are not registered, and so get a probability of 0": unregistered_count,
        "who lack an item of the cutoff, and so get no probability": unscored_count,
    }


def _count_matching_rows(respondents: pl.DataFrame, columns: Sequence[str], condition: pl.Expr) -> int:
    """Count the rows that meet `condition` in all of `columns` that exist. Return 0 if none exists."""
    available_columns = [column for column in columns if column in respondents.columns]
    if not available_columns:
        return 0
    return int(respondents.select(available_columns).select(pl.all_horizontal(condition).sum()).item())
