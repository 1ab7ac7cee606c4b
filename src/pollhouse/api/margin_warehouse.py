"""The warehouse lookups of `margin`: the model's parameters and a pollster's rating."""

from dataclasses import dataclass
from difflib import get_close_matches

import polars as pl

from pollhouse.domain.normalization import normalize_label
from pollhouse.errors import InsufficientDataError, UsageError
from pollhouse.models.pollsters.toplines import EXPECTED_LEAN
from pollhouse.warehouse.published import Warehouse

_MAX_SUGGESTIONS = 5
_MIN_NAME_SIMILARITY = 0.7


@dataclass(frozen=True)
class PollsterRating:
    """A pollster's rating for one poll, in points of margin."""

    # The name in core.pollsters.
    pollster: str
    # Includes the bias of the poll's sponsor.
    expected_lean: float
    excess_error: float


def fetch_latest_parameters(warehouse: Warehouse) -> dict[str, float]:
    """Return the total error model's parameters for the next election, by name."""
    _, rows = warehouse.stream_rows(
        "SELECT name, value FROM marts.margin_parameters QUALIFY cycle = max(cycle) OVER ()"
    )
    parameters = dict(rows)
    if not parameters:
        raise InsufficientDataError(
            f"{warehouse.path} has no error model: marts.margin_parameters is empty. It needs two elections "
            "with polls and results, and `margin` in the `models` setting. "
            "`pollhouse status` lists absent fits."
        )
    return parameters


def fetch_latest_rating(warehouse: Warehouse, pollster: str, sponsor_sign: float) -> PollsterRating:
    """Return the latest rating of `pollster`, under any of its names, for a poll with `sponsor_sign`."""
    canonical_name = _resolve_pollster_name(warehouse, pollster)
    # `Warehouse.query` would import PyArrow and NumPy, which takes about 0.1 s.
    ratings = warehouse.fetch_records("FROM marts.pollster_ratings QUALIFY cycle = max(cycle) OVER ()")
    if not ratings:
        raise InsufficientDataError(
            f"{warehouse.path} has no pollster ratings. Add `pollsters` to the `models` setting, "
            "and run `pollhouse refresh`."
        )
    matching_ratings = [row for row in ratings if row["pollster"] == canonical_name]
    if not matching_ratings:
        raise UsageError(
            f"Invalid pollster={pollster!r}: {canonical_name} has no rating, because none of its polls is in "
            "the averages. Omit the pollster."
        )
    rating = pl.DataFrame(matching_ratings).with_columns(sponsor_sign=sponsor_sign)
    expected_lean, excess_error = rating.select(EXPECTED_LEAN, "excess_error").row(0)
    return PollsterRating(canonical_name, expected_lean, excess_error)


def _resolve_pollster_name(warehouse: Warehouse, name: str) -> str:
    """Return the canonical form of `name`. Raise `UsageError` if the pollster is unknown or banned."""
    pollsters = warehouse.fetch_records(
        "SELECT pollster, is_banned, string_split(other_names, '; ') AS aliases "
        "FROM core.pollsters ORDER BY pollster"
    )
    names_by_label: dict[str, str] = {
        normalize_label(alias): row["pollster"] for row in pollsters for alias in row["aliases"] or ()
    }
    # A canonical name takes precedence over another pollster's former name.
    names_by_label |= {normalize_label(row["pollster"]): row["pollster"] for row in pollsters}

    label = normalize_label(name)
    canonical_name = names_by_label.get(label)
    if canonical_name is None:
        suggestions = _suggest_names(label, names_by_label)
        hint = (
            f"Similar names: {'; '.join(suggestions)}." if suggestions else "core.pollsters lists the names."
        )
        raise UsageError(f"Unknown pollster={name!r}. {hint} For a new pollster, omit it.")
    if any(row["is_banned"] for row in pollsters if row["pollster"] == canonical_name):
        raise UsageError(
            f"Invalid pollster={name!r}: {canonical_name} is banned, "
            "so no margin of error applies to its polls."
        )
    return canonical_name


def _suggest_names(label: str, names_by_label: dict[str, str]) -> list[str]:
    """Return the names whose label contains `label`, shortest first, then those with a similar label."""
    containing_labels = sorted(
        (candidate for candidate in names_by_label if label and label in candidate), key=len
    )
    similar_labels = get_close_matches(label, names_by_label, _MAX_SUGGESTIONS, cutoff=_MIN_NAME_SIMILARITY)
    distinct_names = dict.fromkeys(names_by_label[match] for match in containing_labels + similar_labels)
    return list(distinct_names)[:_MAX_SUGGESTIONS]
