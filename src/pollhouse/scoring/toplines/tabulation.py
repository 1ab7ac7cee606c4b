"""Building the result tables of a scored poll."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from pollhouse.models.likely_voters.metrics import compute_effective_n
from pollhouse.models.likely_voters.prediction import FloatArray
from pollhouse.scoring.toplines.crosstabs import build_crosstabs, build_electorate, build_topline
from pollhouse.scoring.toplines.margins import ErrorModel, build_margin_row, estimate_margin
from pollhouse.scoring.toplines.questions import VoteQuestion
from pollhouse.scoring.toplines.scenarios import TurnoutScenario, build_scenario_rows, select_scenarios
from pollhouse.scoring.weighting.groups import STANDARD_VARIABLES, Grouper, is_multistate
from pollhouse.scoring.weighting.weights import Weighting

# The columns of each table, separated by spaces.
_TABLE_COLUMNS = {
    "margins": "question office first second first_pct second_pct undecided_pct margin lo95 hi95 interval "
    "respondents effective_n design_effect",
    "toplines": "question answer counts_as likely_voters_pct everybody_pct",
    "crosstabs": "question variable group answer share_pct lo95 hi95 respondents effective_n",
    "electorate": "variable group respondents everybody_pct turnout_pct likely_voters_pct",
    "scenarios": "question variable group points group_turnout_pct turnout_pct margin margin_change",
    "weighting": "variable group respondents before_pct target_pct weighted_pct",
    "methods": "method respondents implied_turnout_pct effective_n dem_pct rep_pct margin margin_lo95 "
    "margin_hi95",
}
# Every other column is Float64.
_COLUMN_TYPES: dict[str, type[pl.DataType]] = {
    "question": pl.String,
    "office": pl.String,
    "first": pl.String,
    "second": pl.String,
    "interval": pl.String,
    "answer": pl.String,
    "counts_as": pl.String,
    "variable": pl.String,
    "group": pl.String,
    "method": pl.String,
    "respondents": pl.Int64,
}
# The columns that are displayed with an explicit sign.
SIGNED_COLUMNS = ("points", "margin", "margin_change")
_DECIMAL_PLACES = 4


@dataclass(frozen=True)
class PollTables:
    """The result tables. Shares, margins and intervals are in points. An inapplicable table has no rows."""

    margins: pl.DataFrame
    toplines: pl.DataFrame
    crosstabs: pl.DataFrame
    electorate: pl.DataFrame
    scenarios: pl.DataFrame
    weighting: pl.DataFrame
    methods: pl.DataFrame

    def to_dict(self) -> dict[str, pl.DataFrame]:
        """Return the tables by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


@dataclass(frozen=True)
class TabulationPlan:
    """The questions, breakdowns and scenarios to tabulate."""

    questions: Sequence[VoteQuestion]
    breakdowns: Sequence[pl.Series]
    scenarios: Sequence[TurnoutScenario]


def plan_tabulation(
    grouper: Grouper,
    questions: Sequence[VoteQuestion],
    crosstab_variables: Sequence[str],
    scenario_requests: Sequence[str],
) -> TabulationPlan:
    """Resolve the user's requests. It needs no probabilities, so invalid requests fail before training."""
    standard_groups = [grouper.find_standard_groups(variable) for variable in STANDARD_VARIABLES]
    breakdowns = [groups for groups in standard_groups if groups is not None]
    if "state" in grouper.respondents.columns and is_multistate(grouper.respondents["state"]):
        breakdowns.append(grouper.assign_groups("state"))
    breakdowns += [grouper.assign_groups(variable) for variable in crosstab_variables]
    breakdown_by_variable = {groups.name: groups for groups in breakdowns}
    scenarios = select_scenarios(scenario_requests, grouper)
    return TabulationPlan(questions, list(breakdown_by_variable.values()), scenarios)


def build_tables(
    plan: TabulationPlan,
    weighting: Weighting,
    probabilities_by_method: Mapping[str, FloatArray],
    error_model: ErrorModel,
) -> PollTables:
    """Build every table. All but `methods` use only the first method in `probabilities_by_method`."""
    chosen_probabilities = next(iter(probabilities_by_method.values()))
    weights, probabilities = _exclude_unscored(weighting.weights, chosen_probabilities)
    likely_voter_weights = weights * probabilities
    optional_estimates = [estimate_margin(question, likely_voter_weights) for question in plan.questions]
    estimates = [estimate for estimate in optional_estimates if estimate is not None]

    margin_rows = [build_margin_row(estimate, error_model) for estimate in estimates]
    toplines = [build_topline(question, weights, likely_voter_weights) for question in plan.questions]
    crosstabs = [
        build_crosstabs(question, plan.breakdowns, likely_voter_weights) for question in plan.questions
    ]
    electorate = build_electorate(plan.breakdowns, weights, likely_voter_weights)
    scenario_rows = [
        row
        for scenario in plan.scenarios
        for row in build_scenario_rows(scenario, estimates, weights, probabilities)
    ]
    first_question = plan.questions[0] if plan.questions else None
    method_rows = [
        _build_method_row(method, weighting.weights, method_probabilities, first_question, error_model)
        for method, method_probabilities in probabilities_by_method.items()
    ]
    question_order = pl.row_index().min().over("question")
    return PollTables(
        margins=_assemble_table("margins", margin_rows),
        toplines=_assemble_table("toplines", toplines),
        crosstabs=_assemble_table("crosstabs", crosstabs),
        electorate=_assemble_table("electorate", [electorate]),
        scenarios=_assemble_table("scenarios", scenario_rows).sort(question_order, maintain_order=True),
        weighting=_assemble_table("weighting", [] if weighting.fit_table is None else [weighting.fit_table]),
        methods=_assemble_table("methods", method_rows),
    )


def _exclude_unscored(weights: FloatArray, probabilities: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return `weights` and `probabilities`, with zero in both where the probability is NaN."""
    return weights * ~np.isnan(probabilities), np.nan_to_num(probabilities)


def _build_method_row(
    method: str,
    weights: FloatArray,
    probabilities: FloatArray,
    question: VoteQuestion | None,
    error_model: ErrorModel,
) -> dict[str, object]:
    """Build a row of the methods table: the turnout under `method`, and its margin on `question`."""
    weights, probabilities = _exclude_unscored(weights, probabilities)
    likely_voter_weights = weights * probabilities
    row: dict[str, object] = {
        "method": method,
        "respondents": int(np.count_nonzero(weights)),
        "implied_turnout_pct": 100 * likely_voter_weights.sum() / weights.sum() if weights.any() else None,
        "effective_n": compute_effective_n(likely_voter_weights),
    }
    estimate = None if question is None else estimate_margin(question, likely_voter_weights)
    if estimate is not None:
        margin_row = build_margin_row(estimate, error_model)
        row |= {"effective_n": estimate.effective_n, "margin": estimate.margin}
        row |= {"margin_lo95": margin_row["lo95"], "margin_hi95": margin_row["hi95"]}
        if estimate.question.is_partisan:
            row |= {"dem_pct": estimate.first_pct, "rep_pct": estimate.second_pct}
    return row


def _assemble_table(table_name: str, parts: Iterable[pl.DataFrame | Mapping[str, object]]) -> pl.DataFrame:
    """Concatenate frames or single rows under the schema of `table_name`, and round the floats."""
    schema = {column: _COLUMN_TYPES.get(column, pl.Float64) for column in _TABLE_COLUMNS[table_name].split()}
    frames = [part if isinstance(part, pl.DataFrame) else pl.DataFrame([part], schema) for part in parts]
    table = pl.concat([pl.DataFrame(schema=schema), *frames], how="vertical_relaxed")
    return table.with_columns(pl.col(pl.Float64).round(_DECIMAL_PLACES))
