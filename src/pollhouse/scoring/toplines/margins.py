"""A vote question's margin among likely voters, and its 95% interval."""

from dataclasses import dataclass
from enum import StrEnum
from math import sqrt
from typing import Protocol

import numpy as np
import polars as pl

from pollhouse.domain.poll_statistics import MAX_DAYS_TO_ELECTION
from pollhouse.errors import InsufficientDataError, UsageError
from pollhouse.models.likely_voters.metrics import compute_effective_n
from pollhouse.models.likely_voters.prediction import FloatArray
from pollhouse.scoring.toplines.questions import VoteQuestion
from pollhouse.sql import load_computed_columns

Z_95 = 1.959964
# For an undated poll of a past election. It is also the default of `pollhouse.margin`.
_DEFAULT_DAYS_TO_ELECTION = 7


class IntervalKind(StrEnum):
    """The values of the `interval` column of the margins table."""

    TOTAL_ERROR = "total error"
    SAMPLING_ERROR = "sampling error only"


@dataclass(frozen=True)
class MarginEstimate:
    """The two sides' shares among the likely voters who answered one question."""

    question: VoteQuestion
    first_pct: float
    second_pct: float
    undecided_pct: float
    respondent_count: int
    effective_n: float

    @property
    def margin(self) -> float:
        return self.first_pct - self.second_pct

    @property
    def design_effect(self) -> float:
        return self.respondent_count / self.effective_n

    def compute_sampling_moe95(self) -> float:
        """Compute the 95% margin of sampling error in points, after adding one voter to each side.

        The added voters keep the interval of a small or unanimous poll from having zero width. The variance
        is the expression that defines core.polls.sampling_variance.
        """
        sample_size = self.effective_n + 2
        first_pct = (self.first_pct * self.effective_n + 100) / sample_size
        second_pct = (self.second_pct * self.effective_n + 100) / sample_size
        topline = pl.select(
            dem_side_pct=first_pct,
            rep_side_pct=second_pct,
            side_margin=first_pct - second_pct,
            sample_size=sample_size,
        )
        variance = topline.select(pl.sql_expr(load_computed_columns()["sampling_variance"])).item()
        return Z_95 * sqrt(variance)


class TotalErrorFunction(Protocol):
    """The error model of `pollhouse.margin`. The caller supplies it, as `scoring` cannot import `api`."""

    def __call__(
        self, dem: float, rep: float, n: int, *, undecided: float, office: str, days: int, national: bool
    ) -> float:
        """Return the 95% margin of total error in points.

        Raise InsufficientDataError if there is no error model, and UsageError if the shares are out of range.
        """


@dataclass(frozen=True)
class ErrorModel:
    """Applies the total error model to the vote questions of one poll."""

    compute_total_error: TotalErrorFunction
    is_national: bool
    # None if the poll has no dates and its election is in the past.
    days_to_election: int | None

    @property
    def horizon_days(self) -> int:
        """The days to the election that the model is given."""
        if self.days_to_election is None:
            return _DEFAULT_DAYS_TO_ELECTION
        return min(self.days_to_election, MAX_DAYS_TO_ELECTION)

    def resolve_office(self, question: VoteQuestion) -> str:
        """Return the office whose errors apply to `question`. The default is the Senate."""
        if question.office == "house" and self.is_national:
            return "generic_ballot"
        return question.office or "senate"

    def compute_moe95(self, estimate: MarginEstimate) -> tuple[float, IntervalKind]:
        """Return the 95% margin of total error, or that of sampling error if the model does not apply."""
        sampling_moe95 = estimate.compute_sampling_moe95()
        office = self.resolve_office(estimate.question)
        try:
            total_moe95 = self.compute_total_error(
                estimate.first_pct,
                estimate.second_pct,
                max(1, round(estimate.effective_n)),
                undecided=min(estimate.undecided_pct, 100),
                office=office,
                days=self.horizon_days,
                national=self.is_national and office == "president",
            )
        except InsufficientDataError, UsageError:
            # The warehouse has no error model, or almost no respondent chose either side.
            return sampling_moe95, IntervalKind.SAMPLING_ERROR
        # If a few respondents are unanimous, the textbook variance that the model starts from is zero.
        return max(total_moe95, sampling_moe95), IntervalKind.TOTAL_ERROR


def estimate_margin(question: VoteQuestion, likely_voter_weights: FloatArray) -> MarginEstimate | None:
    """Estimate the margin of `question`. Return None if it has no two sides, or no likely voter answered."""
    categories = question.category_by_answer
    weights = likely_voter_weights * (question.answer_indices < len(categories))
    if not (question.answers_by_side and weights.any()):
        return None
    totals = np.bincount(question.answer_indices, weights, len(categories))
    pct_by_answer = dict(zip(categories, (100 * totals / totals.sum()).tolist(), strict=False))
    first_answers, second_answers = question.answers_by_side.values()
    undecided_answers = [answer for answer, category in categories.items() if category == "undecided"]
    return MarginEstimate(
        question=question,
        first_pct=sum(pct_by_answer[answer] for answer in first_answers),
        second_pct=sum(pct_by_answer[answer] for answer in second_answers),
        undecided_pct=sum(pct_by_answer[answer] for answer in undecided_answers),
        respondent_count=int(np.count_nonzero(weights)),
        effective_n=compute_effective_n(weights),
    )


def build_margin_row(estimate: MarginEstimate, error_model: ErrorModel) -> dict[str, object]:
    """Build a row of the margins table."""
    moe95, interval_kind = error_model.compute_moe95(estimate)
    first_side, second_side = estimate.question.answers_by_side
    return {
        "question": estimate.question.name,
        "office": estimate.question.office,
        "first": first_side,
        "second": second_side,
        "first_pct": estimate.first_pct,
        "second_pct": estimate.second_pct,
        "undecided_pct": estimate.undecided_pct,
        "margin": estimate.margin,
        "lo95": max(estimate.margin - moe95, -100.0),
        "hi95": min(estimate.margin + moe95, 100.0),
        "interval": interval_kind.value,
        "respondents": estimate.respondent_count,
        "effective_n": estimate.effective_n,
        "design_effect": estimate.design_effect,
    }
