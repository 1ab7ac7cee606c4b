"""The population that a poll sampled, which determines its training respondents and its level of turnout."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import sqrt

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pollhouse.domain.normalization import normalize_header
from pollhouse.models.likely_voters.prediction import FloatArray
from pollhouse.models.likely_voters.respondents import (
    ASKED_OF_ALL_SHARE,
    IS_ELIGIBLE,
    compute_answered_share,
    prepare_respondents,
)
from pollhouse.scoring.turnout import voter_file
from pollhouse.scoring.turnout.intent_scores import compute_intent_scores, convert_to_ces_intent


class Population(StrEnum):
    """The populations that a poll can be scored as."""

    ADULTS = "adults"
    REGISTERED = "registered"
    VOTER_FILE = "voter_file"


_UNLIKELY_INTENTS = ["undecided", "no"]
# In the CES of 2008-2022, 8-17% of adults have one of those intents, as do 2-9% of the registered.
_MIN_UNLIKELY_SHARE = {Population.ADULTS: 0.08, Population.REGISTERED: 0.02}
# In the same surveys, 5-13% of adults do not say that they are registered. Nor do a few on a voter file.
_MAX_UNREGISTERED_SHARE = {Population.REGISTERED: 0.02, Population.VOTER_FILE: 0.1}
_MIN_REGISTRATION_ANSWER_COUNT = 100
# In the same surveys, 0.4 to 0.7 respondents answer "probably" for each who has an unlikely intent.
_MAX_PROBABLY_TO_UNLIKELY_RATIO = 1.5


@dataclass(frozen=True)
class PopulationChoice:
    """The population that a poll is scored as, and how it was determined."""

    population: Population
    # Completes "Population: NAME, ...".
    explanation: str
    warnings: tuple[str, ...]
    # True if the user named none and the poll has no voter-file column.
    is_guess: bool


@dataclass(frozen=True)
class PollSample:
    """The respondents of one survey, and which of them are members of its population."""

    cycle: int
    population: Population
    # Under the canonical columns, with intent in the poll's own wording. Includes non-members.
    respondents: pl.DataFrame
    has_ces_wording: bool = True

    @cached_property
    def is_member(self) -> NDArray[np.bool_]:
        is_member = IS_ELIGIBLE if "citizen" in self.respondents.columns else pl.repeat(True, pl.len())
        if self.population == Population.REGISTERED and "registered" in self.respondents.columns:
            is_member &= pl.col("registered").ne_missing("no")
        return self.respondents.select(is_member).to_series().to_numpy()

    @cached_property
    def members(self) -> pl.DataFrame:
        """The members, in the form that the models trained on the CES read."""
        respondents = self.respondents.with_columns(convert_to_ces_intent(self.respondents))
        if self.population != Population.ADULTS:
            respondents = respondents.drop("registered", strict=False)
        return prepare_respondents(respondents).filter(self.is_member)

    @cached_property
    def observed_terms(self) -> pl.DataFrame:
        """The members' intent scores and voter-file terms."""
        members = self.respondents.filter(self.is_member)
        return voter_file.build_observed_terms(members, compute_intent_scores(members))

    @cached_property
    def is_comparable_to_ces(self) -> bool:
        """Whether intent has the CES's answers and a distribution that the CES's question could give.

        A pollster may have recoded a different question to the CES's answers.
        """
        if not self.has_ces_wording:
            return False
        intents = self.members["intent"]
        probably_count = int((intents == "probably").sum())
        unlikely_count = int(intents.is_in(_UNLIKELY_INTENTS).sum())
        tolerance = 3 * sqrt(probably_count + unlikely_count)
        return probably_count <= _MAX_PROBABLY_TO_UNLIKELY_RATIO * unlikely_count + tolerance

    def expand_to_respondents(self, member_probabilities: FloatArray) -> FloatArray:
        """Return a rounded probability for every respondent, with zero for non-members."""
        probabilities = np.zeros(len(self.is_member))
        probabilities[self.is_member] = member_probabilities
        return probabilities.round(6)


def choose_population(
    requested_population: Population | None, respondents: pl.DataFrame, header_by_column: Mapping[str, str]
) -> PopulationChoice:
    """Return `requested_population`, or else infer the population from the poll's answers and headers."""
    inferred_population, evidence = _infer_population(respondents, header_by_column)
    population = requested_population or inferred_population
    warnings = []
    if population == Population.ADULTS and inferred_population != Population.ADULTS:
        warnings.append(
            f"The poll does not look like one of all adults, since {evidence}. Its turnout may be too low."
        )
    if _has_too_few_unlikely_voters(respondents, Population.REGISTERED):
        warnings.append(
            "Almost no respondent doubts that they will vote, so the poll seems to be screened for likely "
            "voters. The model's turnout is then too low, unless an expected turnout is given."
        )
    return PopulationChoice(
        population,
        explanation="as given" if requested_population else f"since {evidence}",
        warnings=tuple(warnings),
        is_guess=requested_population is None and population != Population.VOTER_FILE,
    )


def _infer_population(
    respondents: pl.DataFrame, header_by_column: Mapping[str, str]
) -> tuple[Population, str]:
    """Return the population that the poll suggests, and a clause that gives the evidence."""
    unregistered_share = _compute_unregistered_share(respondents)
    if unregistered_share is None or unregistered_share < _MAX_UNREGISTERED_SHARE[Population.VOTER_FILE]:
        voter_file_header = _find_voter_file_header(respondents, header_by_column)
        if voter_file_header is not None:
            return Population.VOTER_FILE, f"the poll has {voter_file_header}"
    weight_header = header_by_column.get("weight", "")
    # "rv" stands for registered voters, except within the word "survey".
    if "rv" in normalize_header(weight_header).replace("survey", ""):
        return Population.REGISTERED, f"its weight is {weight_header}"
    if unregistered_share is not None:
        if unregistered_share < _MAX_UNREGISTERED_SHARE[Population.REGISTERED]:
            return Population.REGISTERED, "all or nearly all say that they are registered"
        return Population.ADULTS, "some say that they are not registered"
    if _has_too_few_unlikely_voters(respondents, Population.ADULTS):
        return Population.REGISTERED, "fewer doubt that they will vote than in a poll of all adults"
    return Population.ADULTS, "nothing shows that it was screened"


def _compute_unregistered_share(respondents: pl.DataFrame) -> float | None:
    """Return the share of answers to `registered` that are not "yes", or None if there are too few."""
    if "registered" not in respondents.columns:
        return None
    answers = respondents["registered"].drop_nulls()
    if len(answers) < _MIN_REGISTRATION_ANSWER_COUNT:
        return None
    return float((answers != "yes").to_numpy().mean())


def _find_voter_file_header(respondents: pl.DataFrame, header_by_column: Mapping[str, str]) -> str | None:
    """Find a voter-file column that nearly all respondents have, preferring history and turnout scores."""
    for column in sorted(header_by_column, key=lambda column: column not in voter_file.FILE_COLUMNS):
        header = header_by_column[column]
        is_from_voter_file = column in voter_file.FILE_COLUMNS or header.lower().startswith("file_")
        if is_from_voter_file and compute_answered_share(respondents, column) >= ASKED_OF_ALL_SHARE:
            return header
    return None


def _has_too_few_unlikely_voters(respondents: pl.DataFrame, population: Population) -> bool:
    """Return whether unlikely intents are over two standard errors below the minimum for `population`."""
    intents = convert_to_ces_intent(respondents).drop_nulls()
    min_share = _MIN_UNLIKELY_SHARE[population]
    standard_error = sqrt(min_share * (1 - min_share) * len(intents))
    unlikely_count = int(intents.is_in(_UNLIKELY_INTENTS).sum())
    return unlikely_count < min_share * len(intents) - 2 * standard_error
