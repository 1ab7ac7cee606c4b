"""Parsing a vote question's answers, and choosing the two sides of its margin."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pollhouse.domain.normalization import normalize_label
from pollhouse.domain.respondents import answers
from pollhouse.domain.respondents.columns import VOTE_COLUMNS
from pollhouse.errors import InputError, UsageError
from pollhouse.models.likely_voters.prediction import FloatArray, IndexArray
from pollhouse.models.likely_voters.respondents import is_presidential
from pollhouse.scoring.exports.headers import infer_office, is_vote_header
from pollhouse.scoring.exports.poll_export import PollExport

_OFFICES = ("president", "senate", "governor", "house", "generic_ballot")
_PARTIES = ("democrat", "republican")
_PARTY_PATTERNS = {
    "democrat": re.compile(r"(?i:\b(?:democrat(?:ic|s)?|dems?|dfl)\b)|[(\[,-] ?D(?:-\w+)?[)\]]?$"),
    "republican": re.compile(r"(?i:\b(?:republicans?|gop)\b|\breps?\W*$)|[(\[,-] ?R(?:-\w+)?[)\]]?$"),
}
_UNDECIDED_PATTERN = re.compile(r"(?i)undecided|not sure|unsure|don.?t know|no opinion")
_NOT_VOTING_PATTERN = re.compile(r"(?i)(?:n.?t|not)(?: going to| be)? vot")
_UNNAMED_CANDIDATE_PATTERN = re.compile(r"(?i)^(?:some(?:one|body) else|(?:an|some )?other|neither)")
_NOT_ASKED_LABELS = ("notasked", "skipped")
_MAX_ANSWER_COUNT = 50


@dataclass(frozen=True)
class VoteQuestion:
    """One vote question, with the poll's own answers."""

    name: str
    # None if neither the user nor the header names it.
    office: str | None
    # Each respondent's answer, as an enum in descending order of support with the undecided last. Null for
    # those who were not asked or will not vote.
    choices: pl.Series
    # democrat, republican, other or undecided, in the enum's order.
    category_by_answer: dict[str, str]
    # The two sides whose difference is the margin. Empty if the answers have only one side.
    answers_by_side: dict[str, list[str]]

    @property
    def is_partisan(self) -> bool:
        """Whether the margin is Democrat minus Republican."""
        return tuple(side.lower() for side in self.answers_by_side) == _PARTIES

    @cached_property
    def answer_indices(self) -> IndexArray:
        """The index of each respondent's answer in `category_by_answer`, or its length for no answer."""
        return self.choices.to_physical().cast(pl.Int64).fill_null(len(self.category_by_answer)).to_numpy()


def select_questions(
    export: PollExport, requests: Sequence[str], cycle: int, weights: FloatArray
) -> list[VoteQuestion]:
    """Parse the questions in `requests`, each COLUMN or OFFICE=COLUMN.

    Without requests, use the canonical vote columns, and each column that is named like a vote question and
    has both parties among its answers.
    """
    if requests:
        return [_parse_requested_question(export, request, weights) for request in requests]
    columns = VOTE_COLUMNS if is_presidential(cycle) else VOTE_COLUMNS[::-1]
    questions = [
        _parse_question(export, column, None, weights) for column in columns if export.find_header(column)
    ]
    vote_headers = [header for header in export.unused_headers if is_vote_header(header)]
    questions += find_two_party_questions(export, vote_headers, weights)
    return [question for question in questions if question.category_by_answer]


def find_two_party_questions(
    export: PollExport, headers: Iterable[str], weights: FloatArray
) -> list[VoteQuestion]:
    """Parse each of `headers` that has both parties among its answers."""
    questions = []
    for header in headers:
        with suppress(InputError):
            question = _parse_question(export, header, None, weights)
            if set(_PARTIES) <= set(question.category_by_answer.values()):
                questions.append(question)
    return questions


def classify_answer(answer: str) -> str:
    """Classify `answer` as democrat, republican, other, undecided or will_not_vote."""
    with suppress(KeyError):
        return answers.parse_category("house_choice", answer) or "undecided"
    parties = [party for party, pattern in _PARTY_PATTERNS.items() if pattern.search(answer)]
    if len(parties) == 1:
        return parties[0]
    if _UNDECIDED_PATTERN.search(answer):
        return "undecided"
    return "will_not_vote" if _NOT_VOTING_PATTERN.search(answer) else "other"


def _parse_requested_question(export: PollExport, request: str, weights: FloatArray) -> VoteQuestion:
    office, separator, column = request.partition("=")
    if not separator or export.find_header(request):
        return _parse_question(export, request, None, weights)
    office = office.strip().lower()
    if office not in _OFFICES:
        raise UsageError(f"Invalid vote={request!r}: expected the office to be one of {', '.join(_OFFICES)}.")
    return _parse_question(export, column.strip(), office, weights)


def _parse_question(export: PollExport, name: str, office: str | None, weights: FloatArray) -> VoteQuestion:
    labels = export.read_labels(name).alias("label")
    totals = labels.to_frame().with_columns(weight=weights).drop_nulls().group_by("label").sum()
    if totals.height > _MAX_ANSWER_COUNT:
        raise InputError(
            f"{export.origin}: column {name} has {totals.height:,} distinct answers; expected at most "
            f"{_MAX_ANSWER_COUNT} for a vote question."
        )
    answer_by_label, weight_by_answer = _merge_spellings(totals)
    ordered_answers = sorted(
        weight_by_answer,
        key=lambda answer: (classify_answer(answer) == "undecided", -weight_by_answer[answer]),
    )
    category_by_answer = {answer: classify_answer(answer) for answer in ordered_answers}
    return VoteQuestion(
        name=name,
        office=office or infer_office(name),
        choices=labels.replace_strict(answer_by_label, default=None, return_dtype=pl.Enum(ordered_answers)),
        category_by_answer=category_by_answer,
        answers_by_side=_choose_sides(category_by_answer, is_canonical_column=name in VOTE_COLUMNS),
    )


def _merge_spellings(totals: pl.DataFrame) -> tuple[dict[str, str], dict[str, float]]:
    """Merge the spellings of each answer under the one with the most weight, and drop non-voters' labels.

    Return the answer for each label, and each answer's total weight.
    """
    answer_by_key: dict[str, str] = {}
    answer_by_label = {}
    weight_by_answer: dict[str, float] = {}
    for label, weight in totals.sort("weight", "label", descending=[True, False]).iter_rows():
        if classify_answer(label) == "will_not_vote" or normalize_label(label) in _NOT_ASKED_LABELS:
            continue
        answer = answer_by_key.setdefault(_normalize_answer(label), answers.strip_interviewer_notes(label))
        answer_by_label[label] = answer
        weight_by_answer[answer] = weight_by_answer.get(answer, 0) + weight
    return answer_by_label, weight_by_answer


def _normalize_answer(label: str) -> str:
    with suppress(KeyError):
        category = answers.parse_category("house_choice", label)
        if category in _PARTIES:
            return str(category)
    return normalize_label(answers.strip_interviewer_notes(label))


def _choose_sides(category_by_answer: dict[str, str], *, is_canonical_column: bool) -> dict[str, list[str]]:
    """Return the two parties as the sides, or else the two leading answers.

    The parties are used if both leading answers belong to a party, and each party has an answer or the column
    is canonical.
    """
    candidates = [
        answer
        for answer, category in category_by_answer.items()
        if category != "undecided" and not _UNNAMED_CANDIDATE_PATTERN.match(answer)
    ]
    leaders = candidates[:2]
    answers_by_party = {
        party.title(): [answer for answer, category in category_by_answer.items() if category == party]
        for party in _PARTIES
    }
    has_party_leaders = all(category_by_answer[answer] in _PARTIES for answer in leaders)
    if has_party_leaders and (all(answers_by_party.values()) or is_canonical_column):
        return answers_by_party
    return {answer: [answer] for answer in leaders} if len(leaders) == 2 else {}
