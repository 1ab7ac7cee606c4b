import pytest

from pollhouse.scoring.toplines.questions import classify_answer

ANSWERS_BY_CATEGORY = {
    "democrat": [
        "Dem.",
        "Candidate A, the Democrat",
        "Candidate A (D)",
        "Candidate A (D-OH)",
        "Candidate A, DFL",
    ],
    "republican": ["R", "Republican B", "Candidate B (R)", "Candidate B - GOP", "Candidate B (Rep.)"],
    "undecided": [
        "Und",
        "[DO NOT READ] Don't know/No opinion",
        "Lib./Don't know",
        "Refused",
        "Still undecided",
    ],
    "will_not_vote": ["[DO NOT READ] Won't vote", "I would not vote for Senate"],
    "other": ["Rep. Candidate C", "Candidate D", "Yes", "3", "Neither Democrat nor Republican"],
}


@pytest.mark.parametrize(("expected_category", "answers"), ANSWERS_BY_CATEGORY.items())
def test_classify_answer_recognises_vendor_wordings(expected_category, answers):
    assert [classify_answer(answer) for answer in answers] == [expected_category] * len(answers)
