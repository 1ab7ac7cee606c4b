"""Harmonization of surveys that group their answers differently.

"High school" covers more people where "no high school" was not offered, and an age of 23 may stand for the
band 18-29. A model must be trained on the same groups as the poll that it scores.
"""

from dataclasses import dataclass
from typing import Self

import polars as pl

# In a smaller sample, an answer can be absent by chance.
_MIN_ANSWER_COUNT = 200
# In the CES of 2008-2022, pure independents are 10-16% of respondents, and 29-35% with the leaners.
_MAX_PURE_INDEPENDENT_SHARE = 0.23

# By column, the answer that respondents give if their own is not offered. An answer precedes its fallback.
_FALLBACK_ANSWERS = {
    "intent": {"plan_early": "definitely", "already_voted": "definitely"},
    "interest": {"not_sure": "hardly"},
    "education": {"no_high_school": "high_school", "two_year": "some_college", "postgraduate": "four_year"},
    "race": dict.fromkeys(("middle_eastern", "mixed", "native_american", "asian"), "other"),
    "party_id": {"not_sure": "independent"},
}
_PARTIES = ("democrat", "republican")


@dataclass(frozen=True)
class Coding:
    """The ways in which one survey's answers are coarser than those of the respondent format."""

    # By column, each answer that the survey lacks and the answer that replaces it.
    merges: dict[str, dict[str, str]]
    # The midpoint of each age's band. Empty if ages are exact.
    band_midpoints: dict[int, int]

    @classmethod
    def from_respondents(cls, respondents: pl.DataFrame) -> Self:
        """Infer a survey's coding from the answers that occur in it."""
        merges = {
            column: _find_absent_answers(respondents[column], fallbacks)
            for column, fallbacks in _FALLBACK_ANSWERS.items()
        }
        merges["party_id"] |= _find_party_merges(respondents["party_id"])
        return cls(merges, _find_band_midpoints(respondents))

    def recode_respondents(self, respondents: pl.DataFrame) -> pl.DataFrame:
        """Return `respondents` with their answers coarsened to this coding."""
        recodes = [pl.col(column).replace(merges) for column, merges in self.merges.items() if merges]
        if self.band_midpoints:
            recodes.append(pl.col("age").replace(self.band_midpoints))
        return respondents.with_columns(recodes)


def _find_absent_answers(answers: pl.Series, fallbacks: dict[str, str]) -> dict[str, str]:
    """Return the items of `fallbacks` whose answer is absent from `answers` and whose fallback is present."""
    if answers.count() < _MIN_ANSWER_COUNT:
        return {}
    present_answers = set(answers.unique())
    return {
        answer: fallback
        for answer, fallback in fallbacks.items()
        if answer not in present_answers and fallback in present_answers
    }


def _find_party_merges(party_ids: pl.Series) -> dict[str, str]:
    """Return the merges for a survey that did not ask for party strength, or that has no leaners.

    Absent leaners are merged into the independents if those are numerous, and otherwise into their party.
    """
    answer_counts: dict[str, int] = dict(party_ids.value_counts().iter_rows())

    def count_partisans(prefix: str) -> int:
        return sum(answer_counts.get(prefix + party, 0) for party in _PARTIES)

    merges = {}
    if count_partisans("") > count_partisans("strong_") + count_partisans("weak_"):
        merges = {f"{strength}_{party}": party for strength in ("strong", "weak") for party in _PARTIES}
    if party_ids.count() >= _MIN_ANSWER_COUNT and not count_partisans("lean_"):
        independent_share = answer_counts.get("independent", 0) / party_ids.count()
        are_leaners_independent = independent_share > _MAX_PURE_INDEPENDENT_SHARE
        for party in _PARTIES:
            merges[f"lean_{party}"] = "independent" if are_leaners_independent else party
    return merges


def _find_band_midpoints(respondents: pl.DataFrame) -> dict[int, int]:
    banded_ages = respondents.select("age_band", "age").drop_nulls()
    is_mostly_banded = banded_ages.height > respondents["age"].count() / 2
    if not is_mostly_banded:
        return {}
    midpoints: dict[int, int] = {}
    for band, midpoint in sorted(banded_ages.unique().iter_rows()):
        min_age, max_age = band.replace("+", "-120").split("-")
        midpoints |= dict.fromkeys(range(int(min_age), int(max_age) + 1), midpoint)
    return midpoints
