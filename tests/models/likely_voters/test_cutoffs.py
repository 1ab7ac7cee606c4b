import numpy as np
import polars as pl
import pytest

from pollhouse.errors import InsufficientDataError
from pollhouse.models.likely_voters.cutoffs import build_perry_gallup_index, predict_turnout
from pollhouse.models.likely_voters.metrics import Electorate
from pollhouse.models.likely_voters.respondents import prepare_respondents
from pollhouse.sources.reading import parse_file

INDEX_COLUMNS = ["intent", "voted_last", "interest", "registered", "age"]


@pytest.fixture(scope="module")
def ces_2018_path(shared):
    return shared / "ces" / "ces2018_common_sample_raw_codes.csv"


@pytest.fixture(scope="module")
def ces_2018_respondents(ces_2018_path):
    return parse_file("ces", ces_2018_path).tables["raw.respondents"]


def compute_index(respondents):
    return prepare_respondents(respondents).select(build_perry_gallup_index()).to_series()


def predict_registered(answers):
    poll = prepare_respondents(pl.DataFrame({"registered": answers}))
    return predict_turnout("registered", poll).propensity


@pytest.mark.parametrize(
    ("answers", "expected_points"),
    [
        (("definitely", "yes", "most", "yes", 50), 6),
        (("already_voted", "yes", "some", "yes", 50), 5),
        (("plan_early", "not_sure", "most", "yes", 50), 5),
        (("probably", "no", "now_and_then", "not_sure", 50), 1),
        (("no", "no", "hardly", "no", 22), 0),
        (("undecided", "no", "not_sure", "no", 21), 1),
        (("definitely", "yes", "most", "yes", 21), 6),
        (("definitely", "no", "most", "yes", None), 5),
        (("definitely", None, "most", "yes", 50), None),
    ],
)
def test_perry_gallup_index_sums_item_points(answers, expected_points):
    respondent = pl.DataFrame([answers], schema=INDEX_COLUMNS, orient="row")
    assert compute_index(respondent).item() == expected_points


@pytest.mark.parametrize(
    ("method", "expected_voter_count"),
    [("intent_definitely", 2), ("intent_probably", 3), ("intent_undecided", 4), ("all_adults", 5)],
)
def test_cutoff_counts_intents_at_or_above_its_level(method, expected_voter_count):
    intents = ["already_voted", "plan_early", "probably", "undecided", "no"]
    poll = prepare_respondents(pl.DataFrame({"intent": intents}))
    assert predict_turnout(method, poll).propensity.sum() == expected_voter_count


def test_cutoff_error_names_missing_item(synthetic_cycles):
    poll = prepare_respondents(synthetic_cycles[2016].drop("voted_last"))
    with pytest.raises(InsufficientDataError, match="needs voted_last,"):
        predict_turnout("perry_gallup_6", poll)


def test_cutoff_gives_nan_to_respondent_who_was_not_asked():
    assert np.isnan(predict_registered(["yes"] * 5 + [None] * 5)[-1])


def test_cutoff_gives_zero_to_respondent_who_skipped_question():
    assert predict_registered(["yes"] * 19 + [None])[-1] == 0


def test_perry_gallup_index_increases_with_true_turnout(synthetic_respondents):
    turnout_by_score = (
        synthetic_respondents.group_by(score=compute_index(synthetic_respondents))
        .agg(pl.mean("turnout_probability"))
        .sort("score")
    )
    assert turnout_by_score["score"].to_list() == list(range(7))
    assert turnout_by_score["turnout_probability"].is_sorted()


def test_perry_gallup_index_matches_raw_ces_codes(ces_2018_path, ces_2018_respondents):
    raw_codes = pl.read_csv(ces_2018_path, infer_schema_length=None)
    intent = pl.col("CC18_350")
    interest = pl.col("newsint")
    expected_index = pl.sum_horizontal(
        2 * intent.is_in([1, 3, 4]),
        intent == 2,
        (pl.col("CC18_316") == 1).fill_null(False) | (2018 - pl.col("birthyr") < 22),
        2 * (interest == 1),
        interest == 2,
        pl.col("votereg") == 1,
    )
    expected_scores = raw_codes.select(expected_index).to_series()
    assert compute_index(ces_2018_respondents).to_list() == expected_scores.to_list()


def test_perry_gallup_index_increases_with_validated_turnout(ces_2018_respondents):
    scores = compute_index(ces_2018_respondents).clip(3)
    turnout = ces_2018_respondents.group_by(score=scores).agg(pl.mean("voted")).sort("score")["voted"]
    assert turnout.is_sorted()
    assert turnout[-1] - turnout[0] > 0.5


def test_intent_cutoff_replicates_published_2016_row(real_respondents):
    complete_cases = real_respondents.filter(cycle=2016).drop_nulls(["intent", "interest", "party_id"])
    poll = prepare_respondents(complete_cases.with_columns(voted="paper_voted"))
    accuracy = Electorate(2016, poll).compute_accuracy(predict_turnout("intent_definitely", poll).propensity)

    assert accuracy.validated_margin == pytest.approx(2.92, abs=0.1)
    assert accuracy.implied_turnout_pct == pytest.approx(70.80, abs=0.1)
    assert accuracy.dem_bias == pytest.approx(3.61, abs=0.1)
    assert accuracy.accuracy_a == pytest.approx(-0.084, abs=0.002)
