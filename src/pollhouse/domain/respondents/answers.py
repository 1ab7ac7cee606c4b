"""Parse survey answers into the respondent schema's values, using the wordings in answers.toml.

Each parser returns None for a nonresponse, and raises KeyError or ValueError for an unrecognized answer.
"""

import math
import re
import tomllib
from collections.abc import Iterable
from importlib import resources
from typing import NamedTuple

from pollhouse.domain.normalization import normalize_label
from pollhouse.domain.respondents import bands

MIN_AGE = 16
MAX_AGE = 120
# A band without a lower bound, such as "under 30", starts here.
_VOTING_AGE = 18
# The midpoint of an open band, such as 65+, is computed as if it ended here.
_OPEN_BAND_MAX_AGE = 85
# A band that ends above this age, such as 65-99, is labelled as open.
_OPEN_BAND_LABEL_AGE = 98
_INCOME_BOUNDS_BY_LEVEL = {
    "under_40k": (0, 40_000),
    "40k_to_100k": (40_000, 100_000),
    "over_100k": (100_000, math.inf),
}
# These wordings continue with the name of an election or a voting method.
_INTENTS_BY_PREFIX = {
    "I plan to vote before November": "plan_early",
    "I do not intend to vote": "no",
    **dict.fromkeys(("Voted", "Already voted", "I already voted", "I have already voted"), "already_voted"),
}
_NONRESPONSES = (
    "Skipped",
    "Not asked",
    "Refused",
    "Prefer not to say",
    "Prefer not to answer",
    "No answer",
    "Don't know",
    "No opinion",
    "Unknown",
)
_NONRESPONSE_LABELS = frozenset(map(normalize_label, _NONRESPONSES))
_INTERVIEWER_NOTE_PATTERN = re.compile(
    r"(?i)[\[(] *(?:do not read|vol\.?|volunteered|(?:please )?specify) *[\])]"
)
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# A scale point with an optional anchor: 7, Seven, "10 - Certain", "One (definitely will not vote)".
_SCALE_POINT_PATTERN = re.compile(
    rf"(?i)(10|0?\d|{'|'.join(_NUMBER_WORDS)})(?:\.0+)?(?: *[-\u2013=:(]+ *[a-z].*)?"
)

# By section of the file, and then by category.
_WORDINGS: dict[str, dict[str, list[str]]] = tomllib.loads(
    resources.files(__package__).joinpath("answers.toml").read_text("utf-8")
)
# A column's first section defines its categories.
_SECTIONS_BY_COLUMN: dict[str, tuple[str, ...]] = {
    **{column: (column, "yes_no") for column in ("voted", "registered", "voted_last", "citizen")},
    **{column: (column,) for column in ("intent", "interest", "gender", "race", "education", "income")},
    "party_id": ("party_id",),
    "president_choice": ("choice",),
    "house_choice": ("choice",),
}
CATEGORIES = {column: tuple(_WORDINGS[sections[0]]) for column, sections in _SECTIONS_BY_COLUMN.items()}
LIKELIHOODS = tuple(_WORDINGS["likelihood"])


class Age(NamedTuple):
    """A respondent's age. For a band, `years` is its midpoint; an exact age has no `band`."""

    years: int | None
    band: str | None


def _build_category_lookup(sections: Iterable[str]) -> dict[str, str | None]:
    """Map each normalized wording of `sections` to its category, and any other nonresponse to None."""
    categories_by_label: dict[str, str | None] = dict.fromkeys(_NONRESPONSE_LABELS)
    for section in sections:
        for category, wordings in _WORDINGS[section].items():
            for wording in (category, *wordings):
                categories_by_label[normalize_label(wording)] = category
    return categories_by_label


_LOOKUPS_BY_COLUMN = {
    **{column: _build_category_lookup(sections) for column, sections in _SECTIONS_BY_COLUMN.items()},
    "likelihood": _build_category_lookup(["intent", "likelihood"]),
    "yes_no": _build_category_lookup(["yes_no"]),
}


def parse_category(column: str, answer: str) -> str | None:
    """Parse `answer` as one of `CATEGORIES[column]`. `column` may also be `likelihood` or `yes_no`."""
    categories_by_label = _LOOKUPS_BY_COLUMN[column]
    answer = strip_interviewer_notes(answer)
    label = normalize_label(answer)
    if label in categories_by_label:
        return categories_by_label[label]
    if column in ("intent", "likelihood"):
        for prefix, intent in _INTENTS_BY_PREFIX.items():
            if label.startswith(normalize_label(prefix)):
                return intent
    if column == "income" and re.search(r"\d", answer):
        return _parse_income_level(answer)
    # A compound label, such as `Not sure/Refused`, is valid if its parts do not conflict.
    parts = [part for part in re.split(r"[/()]", answer) if part.strip()]
    categories = {categories_by_label[normalize_label(part)] for part in parts} - {None}
    if not parts or len(categories) > 1:
        raise KeyError(answer)
    return categories.pop() if categories else None


def parse_intent(answer: str) -> str | None:
    """Parse `answer` as one of `CATEGORIES["intent"]` or `LIKELIHOODS`, or a scale point from "0" to "10"."""
    match = _SCALE_POINT_PATTERN.fullmatch(strip_interviewer_notes(answer))
    if not match:
        return parse_category("likelihood", answer)
    point = int(match[1]) if match[1].isdecimal() else _NUMBER_WORDS.index(match[1].lower())
    return str(point)


def parse_age(answer: str) -> Age:
    """Parse `answer` as an exact age or an age band."""
    if is_nonresponse(answer):
        return Age(None, None)
    band = bands.parse_age_band(answer)
    youngest = band.low or _VOTING_AGE
    oldest = band.high - 1 if band.excludes_high else band.high
    if not MIN_AGE <= youngest <= min(oldest, MAX_AGE):
        raise ValueError(f"Invalid age {answer!r}: expected years from {MIN_AGE} to {MAX_AGE}.")
    if youngest == oldest:
        return Age(int(youngest), None)
    capped_oldest = max(youngest, min(oldest, _OPEN_BAND_MAX_AGE))
    midpoint = int(youngest + capped_oldest) // 2
    label = f"{youngest:.0f}+" if oldest > _OPEN_BAND_LABEL_AGE else f"{youngest:.0f}-{oldest:.0f}"
    return Age(midpoint, label)


def strip_interviewer_notes(answer: str) -> str:
    """Remove instructions to the interviewer, such as [DO NOT READ], unless nothing else would remain."""
    return _INTERVIEWER_NOTE_PATTERN.sub("", answer).strip() or answer


def is_nonresponse(answer: str) -> bool:
    """Return whether every part of `answer` is a refusal, a skip or "don't know"."""
    parts = strip_interviewer_notes(answer).split("/")
    return all(normalize_label(part) in _NONRESPONSE_LABELS for part in parts)


def _parse_income_level(answer: str) -> str:
    band = bands.parse_income_band(answer)
    for level, (floor, ceiling) in _INCOME_BOUNDS_BY_LEVEL.items():
        if floor <= band.low < ceiling and band.low <= band.high <= ceiling:
            return level
    raise ValueError(f"Invalid income {answer!r}: expected a band within one income level.")
