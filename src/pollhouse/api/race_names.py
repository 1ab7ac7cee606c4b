"""Short names for races, such as PA, ME-2 and GA-special, and resolving a name to its race."""

import re
from collections.abc import Iterable

import polars as pl

from pollhouse.domain.offices import STATEWIDE_OFFICES
from pollhouse.domain.states import get_postal_code
from pollhouse.errors import UsageError
from pollhouse.models.forecast.preparation.contests import IS_CONTESTED

_NAME_PATTERN = re.compile(
    rf"(?:(?P<office>{'|'.join(STATEWIDE_OFFICES)})\s*:)?"
    r"(?P<state>.+?)"
    r"(?:[- ](?P<suffix>special|regular|\d+))?",
    re.IGNORECASE,
)
_SUFFIX = pl.coalesce(
    pl.col("district").cast(pl.String),
    pl.when("is_special").then(pl.lit("special")).otherwise(pl.lit("regular")),
)
_NEEDS_SUFFIX = (_SUFFIX != "regular") | pl.col("is_special").any().over("office", "state")
SHORT_NAME = pl.when(_NEEDS_SUFFIX).then(pl.concat_str("state", _SUFFIX, separator="-")).otherwise("state")


def resolve_given_margins(
    given: Iterable[tuple[str, float]], contests: pl.DataFrame, default_office: str
) -> dict[str, float]:
    """Validate pairs of race name and margin, and return the margins by `race_id`.

    `contests` are those of one election day, for every office.
    """
    margins: dict[str, float] = {}
    for name, margin in given:
        race = _find_race(name.strip(), contests, default_office)
        race_id = race["race_id"].item()
        if race.filter(IS_CONTESTED).is_empty():
            raise UsageError(
                f"Invalid given race {name!r}: only one party can win {race_id}, so it has no margin."
            )
        if race_id in margins:
            raise UsageError(f"Invalid given race {name!r}: {race_id} is given twice.")
        if not -100 <= margin <= 100:
            raise UsageError(f"Invalid given margin {name}={margin:g}: expected points from -100 to 100.")
        if margin == 0:
            raise UsageError(f"Invalid given margin {name}=0: a tie has no winner. Use 0.01 or -0.01.")
        margins[race_id] = margin
    return margins


def _find_race(name: str, contests: pl.DataFrame, default_office: str) -> pl.DataFrame:
    """Return the one row of `contests` whose `race_id` or short name is `name`, ignoring case."""
    id_matches = contests.filter(pl.col("race_id").str.to_lowercase() == name.lower())
    if not id_matches.is_empty():
        return id_matches
    parts = _NAME_PATTERN.fullmatch(name)
    state = get_postal_code(parts["state"].strip()) if parts else None
    if not parts or not state:
        raise UsageError(
            f"Invalid given race {name!r}: expected a state or a race_id, "
            "such as PA, ME-2, GA-special or governor:PA."
        )
    office = (parts["office"] or default_office).lower()
    office_contests = contests.filter(office=office).with_columns(name=SHORT_NAME)
    matches_suffix = parts["suffix"].lower() == _SUFFIX if parts["suffix"] else pl.col("district").is_null()
    matches = office_contests.filter(matches_suffix, state=state)
    if matches.is_empty():
        valid_names = ", ".join(office_contests["name"]) or "none"
        raise UsageError(
            f"Unknown given race {name!r}. The contests for {office} that day are: {valid_names}."
        )
    if len(matches) > 1:
        choices = matches["name"] if matches["name"].is_unique().all() else matches["race_id"]
        raise UsageError(
            f"Ambiguous given race {name!r}: {state} has {len(matches)} contests for {office} that day. "
            f"Use {' or '.join(choices)}."
        )
    return matches
