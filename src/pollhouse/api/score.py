"""Weights, turnout probabilities and toplines for a pollster's own respondents."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from pollhouse.api.margin import margin
from pollhouse.models.likely_voters.methods import RECOMMENDED
from pollhouse.scoring.exports.reading import PollSource
from pollhouse.scoring.output.results import ScoredPoll
from pollhouse.scoring.weighting.weights import TargetsOption
from pollhouse.scoring.workflow import ScoringOptions, run_scoring
from pollhouse.sources.surveys.mapping import ColumnMapping
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, StrPath

if TYPE_CHECKING:
    import pandas as pd


def score[Frame: (pl.DataFrame, pd.DataFrame)](poll: Frame, **options: Any) -> Frame:
    """Return `poll` with `turnout_probability` and `likely_voter_weight` added.

    `options` are the keyword arguments of `score_poll`.
    """
    rows: Frame = score_poll(poll, **options).rows
    return rows


def score_poll(
    poll: PollSource,
    *,
    warehouse: StrPath = DEFAULT_WAREHOUSE,
    method: str = RECOMMENDED,
    cycle: int | None = None,
    population: str | None = None,
    state: str | None = None,
    expected_turnout_pct: float | None = None,
    mapping: ColumnMapping | StrPath | None = None,
    targets: TargetsOption = None,
    train: Sequence[PollSource] | PollSource = (),
    vote: Sequence[str] = (),
    by: Sequence[str] = (),
    scenarios: Sequence[str] = (),
    forests: bool = False,
) -> ScoredPoll[Any]:
    """Weight a poll, estimate each respondent's turnout probability, and tabulate its vote questions.

    `poll` is a polars frame, a pandas frame or a path. The result's `rows` is a pandas frame if `poll` is
    one, and a polars frame otherwise. The options are those of `pollhouse score`. `targets` may also be
    shares, as in `{"gender": {"Men": 48, "Women": 52}}`, and `train` may hold frames.
    """
    options = ScoringOptions(
        warehouse=warehouse,
        method=method,
        cycle=cycle,
        population=population,
        state=state,
        expected_turnout_pct=expected_turnout_pct,
        mapping=mapping,
        targets=targets,
        train=_wrap_in_list(train),
        vote=_wrap_in_list(vote),
        by=_wrap_in_list(by),
        scenarios=_wrap_in_list(scenarios),
        forests=forests,
    )
    return run_scoring(poll, options, partial(_compute_total_error, warehouse))


def _compute_total_error(
    warehouse: StrPath,
    dem: float,
    rep: float,
    n: int,
    *,
    undecided: float,
    office: str,
    days: int,
    national: bool,
) -> float:
    result = margin(
        dem, rep, n, undecided=undecided, office=office, days=days, national=national, warehouse=warehouse
    )
    return result.total_error.moe95


def _wrap_in_list(value: object) -> list[Any]:
    """Convert a list or a tuple to a list, and treat any other value as a single item."""
    return list(value) if isinstance(value, list | tuple) else [value]
