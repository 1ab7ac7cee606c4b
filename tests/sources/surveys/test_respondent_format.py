import re

import polars as pl
import pytest

from pollhouse.domain.respondents.answers import CATEGORIES
from pollhouse.errors import InputError
from pollhouse.sources.surveys.respondent_format import normalize_respondents


def normalize_column(column, answers):
    return normalize_respondents(pl.DataFrame({column: answers}), origin="poll")[column].to_list()


@pytest.mark.parametrize("column", sorted(CATEGORIES.keys() - {"voted"}))
def test_normalize_accepts_canonical_values_in_title_case(column):
    answers = [category.replace("_", " ").title() for category in CATEGORIES[column]]
    assert normalize_column(column, answers) == list(CATEGORIES[column])


@pytest.mark.parametrize(
    ("column", "answer", "expected"),
    [
        ("intent", "Yes, definitely", "definitely"),
        ("intent", "I Plan to Vote Before November 5th", "plan_early"),
        ("intent", "Skipped", None),
        ("voted", 1, True),
        ("voted", " ", None),
        ("registered", 0.0, "no"),
        ("registered", True, "yes"),
        ("interest", "Don\u2019t know", "not_sure"),
        ("education", "HS or less", "high_school"),
        ("education", "College graduate", "four_year"),
        ("party_id", "Democrat", "democrat"),
        ("party_id", "Independent (No party)", "independent"),
        ("race", "[DO NOT READ] Other/Something else (specify)", "other"),
        ("race", "Don't know/Refused", None),
        ("party_id", "Not very strong Republican", "weak_republican"),
        ("income", "$30,000 - $39,999", "under_40k"),
        ("income", "30k - 40k", "under_40k"),
        ("income", "40k - 50k", "40k_to_100k"),
        ("income", "$500,000 or more", "over_100k"),
        ("income", "Prefer not to say", "refused"),
        ("state", 6, "CA"),
        ("respondent_id", 415395741.0, "415395741"),
        ("weight", 0, 0),
    ],
)
def test_normalize_maps_answer_to_canonical_value(column, answer, expected):
    assert normalize_column(column, [answer]) == [expected]


@pytest.mark.parametrize(
    ("band", "expected"),
    [
        ("10 to under $20,000", "under_40k"),
        ("Up to $24,999", "under_40k"),
        ("$39,999 or less", "under_40k"),
        ("Below $12.5k", "under_40k"),
        ("$1 to $9,999", "under_40k"),
        ("$50-75k", "40k_to_100k"),
        ("$50 to under $75,000", "40k_to_100k"),
        ("50 to 100 thousand", "40k_to_100k"),
        ("$50K\u2013$74,999 per year", "40k_to_100k"),
        ("Between $50,000 and $74,999", "40k_to_100k"),
        ("At least $40,000 but less than $100,000", "40k_to_100k"),
        ("50 000 - 74 999", "40k_to_100k"),
        ("$100-150K", "over_100k"),
        ("100 to under $150,000", "over_100k"),
        ("$150,000 and above", "over_100k"),
        ("$1 million or more", "over_100k"),
        ("200k+", "over_100k"),
    ],
)
def test_normalize_maps_income_band_to_level(band, expected):
    assert normalize_column("income", [band]) == [expected]


def test_normalize_returns_age_and_band():
    expected_by_answer = {
        "41": (41, None),
        "41.0": (41, None),
        "30-44": (37, "30-44"),
        "30 to 44 years": (37, "30-44"),
        "65+": (75, "65+"),
        "65 or older": (75, "65+"),
        "Under 30": (23, "18-29"),
        "29 or younger": (23, "18-29"),
        None: (None, None),
    }
    respondents = normalize_respondents(pl.DataFrame({"Age": list(expected_by_answer)}), origin="poll")
    assert respondents.rows() == list(expected_by_answer.values())


@pytest.mark.parametrize(
    ("column", "answer", "allowed_values"),
    [
        ("intent", "maybe", "already_voted, definitely"),
        ("intent", "Very likely", "score --train"),
        ("race", "White/Black", "white, black"),
        ("registered", "2", "yes, no, not_sure"),
        ("age", "3", "16 to 120"),
        ("age", "44-30", "band"),
        ("income", "4", "under_40k"),
        ("income", "Under 50k", "under_40k"),
        ("income", "$30-50k", "under_40k"),
        ("income", "50-75", "under_40k"),
        ("income", "5+", "under_40k"),
        ("weight", "-1", "at least 0"),
    ],
)
def test_normalize_error_names_invalid_answer_and_allowed_values(column, answer, allowed_values):
    expected = f"poll, row 2: {column} is '{re.escape(answer)}'; expected .*{allowed_values}"
    with pytest.raises(InputError, match=expected):
        normalize_column(column, [None, answer])


def test_normalize_rejects_two_headers_for_one_column():
    with pytest.raises(InputError, match="several columns for intent"):
        normalize_respondents(pl.DataFrame({"intent": ["no"], "Intent": ["no"]}), origin="poll")
