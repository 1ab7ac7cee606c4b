"""Building raking targets from the user's shares, or from the warehouse's weighted respondents."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl

from pollhouse.domain.normalization import normalize_label
from pollhouse.domain.respondents import answers
from pollhouse.errors import InputError
from pollhouse.files.tabular import read_table
from pollhouse.files.values import ColumnParser, format_name_list
from pollhouse.scoring.weighting.groups import Grouper, assign_standard_groups, choose_age_groups, is_national
from pollhouse.scoring.weighting.raking import RakingTarget
from pollhouse.sources.surveys.non_data_rows import TOTAL_PATTERN

# Each group's share, by variable.
type TargetShares = Mapping[str, Mapping[str, float]]

_TARGET_FILE_COLUMNS = ("column", "group", "share")
# Party is excluded, because it varies with the race that the poll measures.
_DEFAULT_VARIABLES = ("age", "gender", "race", "education")
# A poll that has no respondent in a key's group is assumed to have coded them as the value's group.
_EDUCATION_FALLBACKS = {"Postgraduate": "College graduate", "Some college": "High school or less"}
# A smaller group gets no default target, since meeting it would need large weights.
_MIN_GROUP_SIZE = 5
# Cycles are pooled, latest first, to at least this many respondents. A share is then known to about a point.
_POOLED_REFERENCE_SIZE = 2000
_MIN_REFERENCE_SIZE = 100
# The user's targets are invalid if a larger share of the poll is in none of their groups.
_MAX_UNLISTED_SHARE = 0.05


def read_target_shares(path: Path) -> TargetShares:
    """Read a file with the columns `column`, `group` and `share`, skipping rows of totals."""
    table = read_table(path, expected_columns=_TARGET_FILE_COLUMNS)
    ColumnParser(table, path).require_columns(*_TARGET_FILE_COLUMNS)
    is_total = pl.any_horizontal(pl.col("column", "group").str.contains(TOTAL_PATTERN)).fill_null(False)
    parser = ColumnParser(table.filter(~is_total), path)
    parser.require_values(*_TARGET_FILE_COLUMNS)
    variable_keys = parser.parse_with("column", normalize_label, "a column")
    group_keys = parser.parse_with("group", normalize_label, "a group")
    parser.require_unique(variable_keys, group_keys)
    variable_by_key = dict(zip(variable_keys, parser.get_text("column"), strict=True))
    shares: dict[str, dict[str, float]] = {}
    for key, group, share in zip(
        variable_keys, parser.get_text("group"), parser.parse_number("share"), strict=True
    ):
        shares.setdefault(variable_by_key[key], {})[group] = share
    return shares


def build_user_targets(
    shares: TargetShares, grouper: Grouper, has_weight: pl.Series, origin: str
) -> list[RakingTarget]:
    """Match the user's `shares` to the poll's groups. Raise one InputError that lists every mismatch."""
    targets = []
    errors = []
    for variable, share_by_group in shares.items():
        if not _has_valid_shares(share_by_group):
            errors.append(
                f"The shares of {variable} sum to {sum(share_by_group.values()):g}; expected positive shares "
                "that sum to 100 or 1, or counts."
            )
        share_by_label = {str(group): share for group, share in share_by_group.items()}
        try:
            target = RakingTarget(grouper.match_groups(variable, list(share_by_label)), share_by_label)
        except InputError as error:
            errors.append(str(error))
            continue
        errors += _describe_group_mismatches(target, grouper.read_labels(variable), has_weight)
        targets.append(target)
    if not shares:
        errors.append("There are no shares.")
    if errors:
        raise InputError("\n  ".join([f"Cannot rake to {origin}:", *errors]))
    return targets


def select_reference_respondents(weighted_respondents: pl.DataFrame, poll_states: pl.Series) -> pl.DataFrame:
    """Select the latest `weighted_respondents` in the poll's states, reweighted to the poll's mix of states.

    Return no rows if there are too few.
    """
    count_by_state = dict(poll_states.drop_nulls().value_counts().iter_rows())
    reference = weighted_respondents
    if not is_national(poll_states):
        reference = reference.filter(pl.col("state").is_in(list(count_by_state)))
    cycle_counts = reference.group_by("cycle").len().sort("cycle", descending=True)
    count_in_later_cycles = pl.col("len").cum_sum() - pl.col("len")
    pooled_cycles = cycle_counts.filter(count_in_later_cycles < _POOLED_REFERENCE_SIZE)
    reference = reference.join(pooled_cycles, on="cycle", how="semi")
    if reference.height < _MIN_REFERENCE_SIZE:
        return reference.clear()
    if is_national(poll_states):
        return reference
    share_within_state = pl.col("weight") / pl.col("weight").sum().over("state")
    return reference.with_columns(weight=share_within_state * pl.col("state").replace_strict(count_by_state))


def build_reference_targets(
    reference: pl.DataFrame, respondents: pl.DataFrame, has_weight: pl.Series
) -> list[RakingTarget]:
    """Build a target for each default variable of `respondents`, from the weighted shares in `reference`."""
    age_groups = choose_age_groups(respondents)
    targets = []
    for variable in _DEFAULT_VARIABLES:
        poll_groups = assign_standard_groups(respondents, variable, age_groups)
        reference_groups = assign_standard_groups(reference, variable, age_groups)
        if poll_groups is None or reference_groups is None:
            continue
        group_sizes = dict(poll_groups.filter(has_weight).value_counts().iter_rows())
        if variable == "education":
            fallbacks = {
                group: fallback
                for group, fallback in _EDUCATION_FALLBACKS.items()
                if group not in group_sizes
            }
            reference_groups = reference_groups.replace(fallbacks)
        weighted_groups = pl.DataFrame([reference_groups, reference["weight"]]).drop_nulls()
        totals = weighted_groups.group_by(variable).sum().sort(variable)
        shares = {
            group: total
            for group, total in totals.iter_rows()
            if group_sizes.get(group, 0) >= _MIN_GROUP_SIZE
        }
        if len(shares) > 1:
            targets.append(RakingTarget(poll_groups, shares))
    return targets


def _has_valid_shares(share_by_group: Mapping[str, float]) -> bool:
    """Return whether the shares are positive, and are fractions, percentages or counts."""
    total = sum(share_by_group.values())
    has_valid_total = abs(total - 1) <= 0.02 or abs(total - 100) <= 2 or total > 1000
    return has_valid_total and min(share_by_group.values()) > 0


def _describe_group_mismatches(
    target: RakingTarget, labels: pl.Series, has_weight: pl.Series
) -> Iterator[str]:
    """Yield a message for target groups that have no respondent, and one for `labels` that have no target."""
    variable = target.groups.name
    populated_groups = set(target.groups.filter(has_weight).unique())
    empty_groups = [repr(group) for group in target.shares if group not in populated_groups]
    if empty_groups:
        yield f"No respondent's {variable} is {format_name_list(empty_groups)}."
    unmatched_labels = labels.filter(target.groups.is_null() & has_weight).drop_nulls()
    unlisted_labels = [
        label for label in unmatched_labels.unique().sort() if not answers.is_nonresponse(label)
    ]
    max_unlisted_count = 0 if empty_groups else _MAX_UNLISTED_SHARE * int(has_weight.sum())
    if int(unmatched_labels.is_in(unlisted_labels).sum()) > max_unlisted_count:
        yield f"{variable} has no target for {format_name_list([repr(label) for label in unlisted_labels])}."
