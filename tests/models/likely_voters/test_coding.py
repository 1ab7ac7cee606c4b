import polars as pl
import pytest

from pollhouse.models.likely_voters.coding import Coding
from pollhouse.models.likely_voters.respondents import prepare_respondents


def infer_coding(**columns):
    return Coding.from_respondents(prepare_respondents(pl.DataFrame(columns)))


def recode_answers(coding, column, answers):
    respondents = prepare_respondents(pl.DataFrame({column: answers}))
    return coding.recode_respondents(respondents)[column].to_list()


def test_coding_merges_absent_education_levels():
    coding = infer_coding(education=["high_school", "some_college", "four_year", "postgraduate"] * 100)
    recoded_answers = recode_answers(coding, "education", ["no_high_school", "two_year", "postgraduate"])
    assert recoded_answers == ["high_school", "some_college", "postgraduate"]


@pytest.mark.parametrize(
    ("poll_answers", "expected_leaner"),
    [
        (["democrat", "republican", "lean_republican", "independent"], "lean_democrat"),
        (["democrat", "republican", "independent"], "independent"),
        (["democrat", "democrat", "republican", "independent"], "independent"),
        (["democrat", "republican"] * 3 + ["independent"], "democrat"),
    ],
)
def test_coding_merges_party_strength_and_absent_leaners(poll_answers, expected_leaner):
    coding = infer_coding(party_id=poll_answers * 100)
    recoded_answers = recode_answers(coding, "party_id", ["weak_republican", "lean_democrat"])
    assert recoded_answers == ["republican", expected_leaner]


def test_coding_keeps_party_strength_if_most_partisans_have_it():
    coding = infer_coding(party_id=["strong_democrat", "weak_republican", "lean_democrat", "democrat"] * 100)
    assert recode_answers(coding, "party_id", ["weak_republican"]) == ["weak_republican"]


def test_coding_maps_only_ages_within_a_band_to_its_midpoint():
    coding = infer_coding(age=[23, 75], age_band=["18-29", "65+"])
    assert recode_answers(coding, "age", [18, 29, 30, 65, 99, None]) == [23, 23, 30, 75, 75, None]


def test_coding_of_tiny_poll_has_no_merges():
    coding = infer_coding(education=["high_school"], party_id=["independent"])
    assert not any(coding.merges.values())
