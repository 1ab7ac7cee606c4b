import pytest

from pollhouse.scoring.turnout.population import Population, choose_population
from tests.factories.polls import build_respondents

HISTORY_HEADERS = {"file_voted_midterm": "file_vt14"}
MANY_NON_VOTERS = ("definitely", "no", "no", "no")
HALF_REGISTERED = ["yes", "no"] * 500


@pytest.mark.parametrize(
    ("respondents", "header_by_column", "expected_population"),
    [
        (build_respondents(turnout_score=0.5), {"turnout_score": "score"}, "voter_file"),
        (build_respondents(age=40), {"age": "file_age"}, "voter_file"),
        (build_respondents(), {"weight": "w_RV"}, "registered"),
        (build_respondents(registered="yes"), {}, "registered"),
        (build_respondents(registered=HALF_REGISTERED), {"weight": "survey_weight"}, "adults"),
        (build_respondents(registered=HALF_REGISTERED, file_voted_midterm=True), HISTORY_HEADERS, "adults"),
        (build_respondents().head(970), {}, "registered"),
        (build_respondents(MANY_NON_VOTERS), {}, "adults"),
        (build_respondents().head(20), {}, "adults"),
        (
            build_respondents(MANY_NON_VOTERS, file_voted_midterm=[True, None] * 500),
            HISTORY_HEADERS,
            "adults",
        ),
    ],
)
def test_choose_population_infers_from_answers_and_headers(
    respondents, header_by_column, expected_population
):
    assert choose_population(None, respondents, header_by_column).population == expected_population


def test_choose_population_warns_if_screened_poll_is_declared_adults():
    choice = choose_population(Population.ADULTS, build_respondents().head(900), {})
    assert choice.population == Population.ADULTS
    assert "does not look like one of all adults" in choice.warnings[0]
    assert "screened for likely voters" in choice.warnings[1]
