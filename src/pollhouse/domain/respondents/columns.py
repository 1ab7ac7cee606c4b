"""The columns of the respondent schema and of a poll to score, and the values that each accepts."""

from collections.abc import Callable
from functools import partial

from pollhouse.domain import states
from pollhouse.domain.normalization import normalize_label
from pollhouse.domain.respondents import answers
from pollhouse.domain.respondents.answers import CATEGORIES, LIKELIHOODS

RESPONDENT_COLUMNS = ("cycle", "respondent_id", "state", "weight", "age", *CATEGORIES)
INTENT_COLUMNS = ("intent", "intent_scale")
HISTORY_COLUMNS = ("file_voted_midterm", "file_voted_presidential")
POLL_ONLY_COLUMNS = ("intent_scale", "hispanic", "interview_date", *HISTORY_COLUMNS, "turnout_score")
POLL_COLUMNS = (*RESPONDENT_COLUMNS, *POLL_ONLY_COLUMNS)
# In a poll to score, these retain the poll's own answer labels.
VOTE_COLUMNS = ("president_choice", "house_choice")
# A voter file records a vote by its method, as a letter or a word.
_VOTING_METHOD_LETTERS = {"a", "e", "m", "p", "v", "x"}
_VOTING_METHOD_WORDS = {"absentee", "early", "mail", "polling", "polls", "inperson", "electionday"}
_VOTING_METHODS = _VOTING_METHOD_LETTERS | _VOTING_METHOD_WORDS


def _parse_vote_record(answer: str) -> str | None:
    return "yes" if normalize_label(answer) in _VOTING_METHODS else answers.parse_category("voted", answer)


def _parse_state(answer: str) -> str:
    return states.SPELLINGS[normalize_label(answer)]


def _validate_age(answer: str) -> str | None:
    """Return a valid age or band unchanged, and None for a nonresponse."""
    return None if answers.parse_age(answer).years is None else answer


# The parser of each column of a poll to score. It raises KeyError or ValueError for an invalid answer.
ANSWER_PARSERS: dict[str, Callable[[str], str | None]] = {
    **{
        column: partial(answers.parse_category, column) for column in CATEGORIES if column not in VOTE_COLUMNS
    },
    **dict.fromkeys(INTENT_COLUMNS, answers.parse_intent),
    **dict.fromkeys(("voted", *HISTORY_COLUMNS), _parse_vote_record),
    "hispanic": partial(answers.parse_category, "yes_no"),
    "state": _parse_state,
    "age": _validate_age,
}


def is_valid_answer(column: str, answer: str) -> bool:
    """Return whether `column` of a poll accepts `answer`. A column without a parser accepts anything."""
    if column not in ANSWER_PARSERS:
        return True
    try:
        ANSWER_PARSERS[column](answer)
    except KeyError, ValueError:
        return False
    return True


def describe_allowed_values(column: str) -> str:
    """Describe the values that `column` accepts, in a phrase that can follow "expected"."""
    if column in INTENT_COLUMNS:
        intents = [*CATEGORIES["intent"], *LIKELIHOODS]
        return f"one of {', '.join(intents)}, or a scale whose top is 10"
    if column == "age":
        return f"years from {answers.MIN_AGE} to {answers.MAX_AGE}, or a band such as 30-44 or 65+"
    if column == "state":
        return "a state's postal code, name or FIPS code"
    if column == "hispanic" or column in HISTORY_COLUMNS:
        return "yes or no"
    if column in CATEGORIES:
        return f"one of {', '.join(CATEGORIES[column])}"
    return "a label"
