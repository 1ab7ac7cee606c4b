"""Choosing a poll's weights: the vendor's, raked weights, or none."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pollhouse.errors import InsufficientDataError
from pollhouse.files.values import format_name_list
from pollhouse.models.likely_voters.metrics import compute_effective_n
from pollhouse.models.likely_voters.prediction import FloatArray
from pollhouse.scoring.formatting import format_conjunction
from pollhouse.scoring.weighting import raking
from pollhouse.scoring.weighting.groups import Grouper, is_national
from pollhouse.scoring.weighting.raking import RakingTarget
from pollhouse.scoring.weighting.targets import (
    TargetShares,
    build_reference_targets,
    build_user_targets,
    read_target_shares,
    select_reference_respondents,
)

# "none", "warehouse", the path of a file of shares, the shares themselves, or None for the default.
type TargetsOption = str | PathLike[str] | TargetShares | None

OUTPUT_COLUMNS = ("raked_weight", "turnout_probability", "likely_voter_weight")
_NO_TARGETS = "none"
_WAREHOUSE_TARGETS = "warehouse"
# A smaller poll is not raked by default, since some groups would have very few respondents.
_MIN_DEFAULT_RAKING_SIZE = 100
# A target is reported as missed if the weighted share differs from it by at least this many points.
_MISSED_TARGET_POINTS = 0.1
_UNWEIGHTED_DESCRIPTION = "None, so the results are unweighted."


@dataclass(frozen=True)
class Weighting:
    """A poll's weights, and how they were obtained."""

    # One per respondent; zero for those who are excluded from the toplines.
    weights: FloatArray
    # Complete sentences, for the statement of method.
    description: str
    vendor_weights: pl.Series | None = None
    # From `raking.build_fit_table`. None if the poll was not raked.
    fit_table: pl.DataFrame | None = None
    is_raked_to_warehouse: bool = False

    def build_output_columns(self, probabilities: FloatArray) -> pl.DataFrame:
        """Build the `OUTPUT_COLUMNS` that apply. A null vendor weight gives null output weights."""
        columns = pl.DataFrame(
            {"raked_weight": self.weights, "turnout_probability": probabilities}, nan_to_null=True
        )
        has_weight = True if self.vendor_weights is None else self.vendor_weights.is_not_null()
        weight = pl.when(has_weight).then("raked_weight")
        columns = columns.with_columns(
            weight.round_sig_figs(9),
            likely_voter_weight=(weight * pl.col("turnout_probability")).round_sig_figs(9),
        )
        return columns.drop("raked_weight") if self.fit_table is None else columns


def choose_weighting(
    targets_option: TargetsOption,
    grouper: Grouper,
    is_member: NDArray[np.bool_],
    load_weighted_respondents: Callable[[], pl.DataFrame],
) -> Weighting:
    """Weight the poll as `targets_option` requests. By default, keep the vendor's weights or else rake.

    `load_weighted_respondents` returns the warehouse's weighted respondents of the poll's population. It is
    called only if they are needed as targets.
    """
    weight_header = grouper.export.header_by_column.get("weight")
    has_vendor_weights = weight_header and grouper.respondents["weight"].count()
    vendor_weights = grouper.respondents["weight"] if has_vendor_weights else None
    base_weights = is_member * (1.0 if vendor_weights is None else vendor_weights.fill_null(0).to_numpy())
    if not base_weights.any():
        raise InsufficientDataError("no respondent in its population has a weight above zero")
    if vendor_weights is not None and targets_option in (None, _NO_TARGETS):
        description = f"The poll's own, in {weight_header}. {_describe_design_effect(base_weights)}"
        return Weighting(base_weights, description, vendor_weights)
    if targets_option == _NO_TARGETS:
        return Weighting(base_weights, _UNWEIGHTED_DESCRIPTION)
    has_weight = pl.Series(base_weights > 0)
    try:
        targets, source = _resolve_targets(targets_option, grouper, has_weight, load_weighted_respondents)
    except InsufficientDataError as error:
        if targets_option is not None:
            raise
        return Weighting(base_weights, f"{_UNWEIGHTED_DESCRIPTION} It was not raked, since {error}.")

    weights = raking.rake_weights(base_weights, targets)
    fit_table = raking.build_fit_table(base_weights, weights, targets)
    sentences = [
        _describe_raking(targets, source, None if vendor_weights is None else weight_header),
        _describe_missed_targets(fit_table),
        _describe_design_effect(weights),
    ]
    is_raked_to_warehouse = targets_option in (None, _WAREHOUSE_TARGETS)
    return Weighting(weights, " ".join(sentences), vendor_weights, fit_table, is_raked_to_warehouse)


def _resolve_targets(
    targets_option: TargetsOption,
    grouper: Grouper,
    has_weight: pl.Series,
    load_weighted_respondents: Callable[[], pl.DataFrame],
) -> tuple[list[RakingTarget], str]:
    """Return the raking targets, and a noun phrase that names their source."""
    if targets_option is None and int(has_weight.sum()) < _MIN_DEFAULT_RAKING_SIZE:
        raise InsufficientDataError(f"it has fewer than {_MIN_DEFAULT_RAKING_SIZE} respondents")
    if targets_option is None or targets_option == _WAREHOUSE_TARGETS:
        return _resolve_warehouse_targets(load_weighted_respondents(), grouper.respondents, has_weight)
    if not isinstance(targets_option, str | PathLike):
        source = "the given targets"
        return build_user_targets(targets_option, grouper, has_weight, source), source
    path = Path(targets_option)
    targets = build_user_targets(read_target_shares(path), grouper, has_weight, f"the targets in {path}")
    return targets, f"the targets in {path.name}"


def _resolve_warehouse_targets(
    weighted_respondents: pl.DataFrame, respondents: pl.DataFrame, has_weight: pl.Series
) -> tuple[list[RakingTarget], str]:
    states = pl.Series(dtype=pl.String)
    if "state" in respondents.columns:
        states = respondents["state"].filter(has_weight).drop_nulls()
    region = (
        "the United States" if is_national(states) else format_conjunction(states.unique().sort().to_list())
    )
    reference = select_reference_respondents(weighted_respondents, states)
    if reference.is_empty():
        raise InsufficientDataError(
            f"the warehouse has too few weighted respondents of its population in {region}"
        )
    targets = build_reference_targets(reference, respondents, has_weight)
    if not targets:
        raise InsufficientDataError("it has no age, gender, race or education to rake on")
    cycles = format_conjunction(reference["cycle"].unique().sort().cast(pl.String).to_list())
    source = f"the warehouse's {reference.height:,} weighted respondents of that population"
    return targets, f"{source} in {region} in {cycles}"


def _describe_raking(targets: list[RakingTarget], source: str, base_weight_header: str | None) -> str:
    opening = "Raked" if base_weight_header is None else f"Raked from {base_weight_header}"
    variables = format_conjunction([target.groups.name for target in targets])
    min_ratio, max_ratio = raking.TRIM_BOUNDS
    return (
        f"{opening} on {variables} to {source}, with each adjustment trimmed to between {min_ratio:g} and "
        f"{max_ratio:g} times."
    )


def _describe_missed_targets(fit_table: pl.DataFrame) -> str:
    residuals = fit_table.select("variable", "group", pl.col("weighted_pct") - pl.col("target_pct"))
    missed_targets = [
        f"{variable} {group} {residual:+.1f}"
        for variable, group, residual in residuals.iter_rows()
        if abs(residual) >= _MISSED_TARGET_POINTS
    ]
    if not missed_targets:
        return "Every target is met."
    return f"These targets are missed, in points: {format_name_list(missed_targets)}."


def _describe_design_effect(weights: FloatArray) -> str:
    design_effect = np.count_nonzero(weights) / compute_effective_n(weights)
    return f"The weights' design effect is {design_effect:.2f}."
