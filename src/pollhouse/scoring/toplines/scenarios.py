"""Turnout scenarios: the margins that result if one group's turnout is higher or lower."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pollhouse.errors import UsageError
from pollhouse.files.values import format_name_list
from pollhouse.models.likely_voters.prediction import FloatArray
from pollhouse.scoring.toplines.margins import MarginEstimate, estimate_margin
from pollhouse.scoring.turnout.estimation import shift_to_mean
from pollhouse.scoring.weighting.groups import Grouper

_REQUEST_PATTERN = re.compile(r"(?P<variable>[^=]+)=(?P<group>.+): *(?P<points>[+\u2212-]?\d+(?:\.\d+)?)")
_DEFAULT_POINTS = 5
_TURNOUT_BOUNDS = (0.001, 0.999)


@dataclass(frozen=True)
class TurnoutScenario:
    """A change of `points` in the turnout of one group."""

    variable: str
    group: str
    points: float
    is_in_group: NDArray[np.bool_]


def select_scenarios(requests: Sequence[str], grouper: Grouper) -> list[TurnoutScenario]:
    """Parse `requests`. Without any, lower and raise the turnout of the youngest group and of each party."""
    if requests:
        return [_parse_scenario(request, grouper) for request in requests]
    return list(_build_default_scenarios(grouper))


def build_scenario_rows(
    scenario: TurnoutScenario,
    baselines: Sequence[MarginEstimate],
    weights: FloatArray,
    probabilities: FloatArray,
) -> Iterator[dict[str, object]]:
    """Yield a row of the scenarios table for the question of each of `baselines`.

    The group's log odds are shifted by a constant, so probabilities near 0 or 1 change least.
    """
    indices = np.flatnonzero(scenario.is_in_group & (weights > 0))
    if not (baselines and indices.size):
        return
    group_weights = weights[indices]
    baseline_turnout = np.average(probabilities[indices], weights=group_weights)
    group_turnout = float(np.clip(baseline_turnout + scenario.points / 100, *_TURNOUT_BOUNDS))
    group_probabilities = shift_to_mean(probabilities[indices], group_weights, group_turnout)
    likely_voter_weights = weights * probabilities
    likely_voter_weights[indices] = group_weights * group_probabilities
    for baseline in baselines:
        estimate = estimate_margin(baseline.question, likely_voter_weights)
        if estimate is not None:
            yield {
                "question": baseline.question.name,
                "variable": scenario.variable,
                "group": scenario.group,
                "points": float(scenario.points),
                "group_turnout_pct": 100 * group_turnout,
                "turnout_pct": 100 * likely_voter_weights.sum() / weights.sum(),
                "margin": estimate.margin,
                "margin_change": estimate.margin - baseline.margin,
            }


def _parse_scenario(request: str, grouper: Grouper) -> TurnoutScenario:
    match = _REQUEST_PATTERN.fullmatch(request.strip())
    if not match:
        raise UsageError(
            f"Invalid scenario={request!r}: expected COLUMN=GROUP:POINTS, such as age=18-29:-10."
        )
    points = float(match["points"].replace("\u2212", "-"))
    if abs(points) > 100:
        raise UsageError(f"Invalid scenario={request!r}: expected POINTS from -100 to 100.")
    variable = match["variable"].strip()
    group = match["group"].strip()
    is_in_group = grouper.match_groups(variable, [group]).is_not_null().to_numpy()
    if not is_in_group.any():
        available_groups = grouper.assign_groups(variable).drop_nulls().unique().sort().to_list()
        raise UsageError(
            f"Invalid scenario={request!r}: no respondent's {variable} is {group!r}. "
            f"The groups are {format_name_list(available_groups)}."
        )
    return TurnoutScenario(variable, group, points, is_in_group)


def _build_default_scenarios(grouper: Grouper) -> Iterator[TurnoutScenario]:
    for variable in ("age", "party"):
        groups = grouper.find_standard_groups(variable)
        if groups is None:
            continue
        selected_groups = [groups.min()] if variable == "age" else ["Democrat", "Republican"]
        for group in selected_groups:
            for points in (-_DEFAULT_POINTS, _DEFAULT_POINTS):
                yield TurnoutScenario(variable, str(group), points, groups.eq_missing(group).to_numpy())
