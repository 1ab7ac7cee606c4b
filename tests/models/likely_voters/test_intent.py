import polars as pl
import pytest

from pollhouse.models.likely_voters.intent import tabulate_turnout_by_intent

RESPONDENTS = pl.DataFrame(
    [
        (2016, 3.0, True, "definitely", 29),
        (2016, 1.0, False, "plan_early", 30),
        (2016, 1.0, False, "no", 70),
        (2016, 9.0, None, "no", 70),
        (2018, None, True, "probably", None),
        (2018, None, False, "probably", 65),
        (2020, 1.0, False, "definitely", 40),
    ],
    schema=["cycle", "weight", "voted", "intent", "age"],
    orient="row",
)


def test_turnout_by_intent_has_weighted_shares_of_validated_cycles():
    assert tabulate_turnout_by_intent(RESPONDENTS)["marts.turnout_by_intent"].rows() == [
        (2016, "definitely", True, 2, 80, 75),
        (2016, "no", True, 1, 20, 0),
        (2018, "probably", False, 2, 100, 50),
    ]


def test_turnout_by_age_and_intent_groups_known_ages():
    table = tabulate_turnout_by_intent(RESPONDENTS)["marts.turnout_by_age_and_intent"]
    assert table["age_group"].to_list() == ["18-29", "30-44", "65+", "65+"]


def test_turnout_by_intent_replicates_published_2016_table(real_respondents):
    respondents = real_respondents.filter(cycle=2016).with_columns(weight="paper_weight")
    table = tabulate_turnout_by_intent(respondents)["marts.turnout_by_intent"]

    assert table["intent"].to_list() == ["already_voted", "definitely", "no", "probably", "undecided"]
    assert table["share_pct"].to_list() == pytest.approx([2.5, 78.1, 7.0, 7.5, 4.7], abs=0.1)
    assert table["validated_turnout_pct"].to_list() == pytest.approx([67.6, 63.6, 8.8, 29.4, 17.7], abs=0.1)
