"""Tests of the whole workflow, through `pollhouse.score` and `pollhouse.score_poll`."""

import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pollhouse import margin, score, score_poll
from pollhouse.errors import InputError, InsufficientDataError, UsageError
from pollhouse.sources.surveys.mapping import ColumnMapping
from pollhouse.warehouse.published import Warehouse
from tests.factories.polls import FOUR_INTENTS_POLL, build_2016_poll, build_2018_poll

SCORE_COLUMNS = ["turnout_probability", "likely_voter_weight"]


@pytest.fixture(scope="module")
def options(sample_warehouse):
    return {"warehouse": sample_warehouse, "cycle": 2014}


@pytest.fixture(scope="module")
def ces_poll(sample_warehouse):
    with Warehouse(sample_warehouse) as warehouse:
        return warehouse.query("SELECT * EXCLUDE (age_band, source) FROM core.respondents WHERE cycle = 2014")


@pytest.fixture(scope="module")
def scored_ces_poll(ces_poll, sample_warehouse):
    return score_poll(ces_poll, warehouse=sample_warehouse)


@pytest.fixture(scope="module")
def scored_intents(options):
    return score_poll(FOUR_INTENTS_POLL, **options)


@pytest.fixture(scope="module")
def scored_undated_intents(sample_warehouse):
    return score_poll(FOUR_INTENTS_POLL, warehouse=sample_warehouse)


@pytest.fixture(scope="module")
def scored_2016_poll(sample_warehouse):
    return score_poll(build_2016_poll(), warehouse=sample_warehouse)


@pytest.fixture(scope="module")
def scored_2018_poll(sample_warehouse):
    return score_poll(build_2018_poll(), warehouse=sample_warehouse, vote="governor=response")


@pytest.fixture(scope="module")
def raked_poll(sample_warehouse):
    return score_poll(build_2016_poll().drop("rvweight", "state"), warehouse=sample_warehouse)


def test_score_matches_probabilities_in_warehouse(ces_poll, scored_ces_poll, sample_warehouse):
    with Warehouse(sample_warehouse) as warehouse:
        stored_scores = warehouse.read("marts.likely_voter_scores")
    joined = scored_ces_poll.rows.join(stored_scores, on=["cycle", "respondent_id"], suffix="_stored")
    assert joined.height > 0.95 * ces_poll.height
    probabilities = joined["turnout_probability"].to_numpy()
    assert probabilities == pytest.approx(joined["turnout_probability_stored"], abs=1e-5)
    assert joined["likely_voter_weight"].to_numpy() == pytest.approx(joined["weight"] * probabilities)


def test_score_keeps_row_order_and_other_columns(ces_poll, scored_ces_poll, options):
    poll = ces_poll.with_columns(note=pl.lit("=1+1"), voted=pl.lit("by mail"))
    shuffled_poll = poll.sample(fraction=1, shuffle=True, seed=0)
    rows = score(shuffled_poll, **options)
    assert_frame_equal(rows.drop(SCORE_COLUMNS), shuffled_poll)
    expected_scores = scored_ces_poll.rows.sort("respondent_id")[SCORE_COLUMNS]
    assert_frame_equal(rows.sort("respondent_id")[SCORE_COLUMNS], expected_scores)


def test_score_replaces_existing_score_columns(scored_intents, options):
    assert_frame_equal(score(scored_intents.rows, **options), scored_intents.rows)


def test_score_returns_pandas_frame_for_pandas_input(options):
    columns = {"Intent": pd.Categorical(["No", "Yes, definitely"]), "age": [np.nan, 70], 7: [{"a": 1}, "x"]}
    poll = pd.DataFrame(columns, index=["b", "b"])
    rows = score(poll, **options)
    pd.testing.assert_frame_equal(rows.drop(columns=SCORE_COLUMNS), poll)
    polars_rows = score(pl.DataFrame({"intent": ["no", "definitely"], "age": [None, 70]}), **options)
    assert rows["turnout_probability"].tolist() == polars_rows["turnout_probability"].to_list()


def test_score_gives_nulls_to_total_row_of_frame(options):
    poll = pd.DataFrame({"id": ["1", "Subtotal", "2"], "intent": ["no", None, "definitely"]})
    probabilities = score(poll, **options)["turnout_probability"]
    assert probabilities.isna().tolist() == [False, True, False]
    assert probabilities[0] < probabilities[2]


def test_score_applies_mapping_of_headers_and_codes(scored_intents, options):
    intent_by_code = dict(zip("1234", FOUR_INTENTS_POLL["intent"], strict=True))
    mapping = ColumnMapping(columns={"intent": "voted"}, values={"intent": intent_by_code})
    rows = score(pl.DataFrame({"voted": [1, 2, 3, 4]}), mapping=mapping, **options)
    assert_frame_equal(rows[SCORE_COLUMNS], scored_intents.rows[SCORE_COLUMNS])


def test_score_poll_needs_only_intent(scored_undated_intents):
    assert scored_undated_intents.rows["turnout_probability"].is_sorted(descending=True)
    assert scored_undated_intents.scores.predictors == ("intent",)


def test_score_poll_defaults_to_upcoming_cycle(scored_undated_intents):
    assert scored_undated_intents.scores.cycle - date.today().year in (0, 1)


def test_score_poll_gives_no_margin_without_vote_question(scored_undated_intents):
    assert scored_undated_intents.scores.toplines["margin"].is_null().all()


def test_score_poll_leaves_small_poll_unweighted(scored_undated_intents):
    assert "unweighted" in scored_undated_intents.statement["Weights"]


def test_expected_accuracy_improves_with_more_predictors(scored_ces_poll, scored_intents):
    accuracy = scored_ces_poll.scores.expected_accuracy
    assert accuracy.cycles == (2012,)
    assert accuracy.brier < scored_intents.scores.expected_accuracy.brier


@pytest.mark.parametrize("method", ["recommended", "forest_pg"])
def test_score_poll_meets_expected_turnout(ces_poll, options, method):
    scored = score_poll(ces_poll, method=method, expected_turnout_pct=41.5, **options)
    assert scored.scores.toplines["method"][0] == method
    assert scored.scores.toplines["implied_turnout_pct"][0] == pytest.approx(41.5)
    citizens = scored.rows.filter(pl.col("citizen").ne_missing("no"))
    assert citizens["likely_voter_weight"].sum() / citizens["weight"].sum() == pytest.approx(0.415, abs=1e-5)


def test_score_poll_keeps_and_notes_blanks_and_non_citizens(options):
    poll = pl.DataFrame(
        {"intent": ["definitely", None, "definitely"], "weight": [None, 1, 1], "citizen": ["yes", None, "no"]}
    )
    scored = score_poll(poll, **options)
    assert (scored.rows["turnout_probability"] > 0).to_list() == [True, True, False]
    assert scored.rows["likely_voter_weight"].is_null().to_list() == [True, False, False]
    assert len(scored.notes) == 3


def test_score_poll_infers_cycle_and_population_of_voter_file_poll(scored_2016_poll):
    assert (scored_2016_poll.scores.cycle, scored_2016_poll.scores.population) == (2016, "voter_file")


def test_voter_file_accuracy_has_no_turnout_error(scored_2016_poll):
    assert scored_2016_poll.scores.expected_accuracy.turnout_error is None


def test_voter_file_accuracy_is_unknown_in_midterm(scored_2018_poll):
    assert scored_2018_poll.scores.expected_accuracy is None
    assert "None is known" in scored_2018_poll.statement["Expected accuracy"]


def test_voter_file_probabilities_beat_constant_prediction(scored_2016_poll):
    rows = scored_2016_poll.rows
    brier = ((rows["turnout_probability"] - rows["file_vt16"]) ** 2).mean()
    assert brier < 0.9 * rows["file_vt16"].var()


@pytest.mark.parametrize(
    "poll",
    [
        build_2016_poll().drop("file_vt16"),
        build_2016_poll().with_columns(
            voted="file_vt16", file_vt16=1 - pl.col("file_vt16"), file_vt18="file_vt16"
        ),
    ],
    ids=["dropped", "altered"],
)
def test_score_ignores_turnout_of_scored_and_later_cycles(poll, scored_2016_poll, sample_warehouse):
    rows = score(poll, warehouse=sample_warehouse, cycle=2016)
    assert rows["turnout_probability"].equals(scored_2016_poll.rows["turnout_probability"])


def test_interval_equals_that_of_margin_at_effective_size(scored_2018_poll, sample_warehouse):
    (row,) = scored_2018_poll.tables.margins.to_dicts()
    expected = margin(
        row["first_pct"],
        row["second_pct"],
        round(row["effective_n"]),
        undecided=row["undecided_pct"],
        office="governor",
        days=29,
        warehouse=sample_warehouse,
    ).total_error
    assert row["design_effect"] > 1.1
    assert (row["lo95"], row["hi95"]) == pytest.approx((expected.lo95, expected.hi95), abs=0.01)


def test_interval_of_small_unanimous_poll_is_at_least_sampling_error(options):
    poll = pl.DataFrame({"intent": ["definitely"] * 4, "president_choice": "democrat"})
    (row,) = score_poll(poll, **options).tables.margins.to_dicts()
    # With one voter added to each side, the shares are 5/6 and 1/6 of six.
    sampling_moe95 = 100 * 1.959964 * np.sqrt((1 - (4 / 6) ** 2) / 6)
    assert row["interval"] == "total error"
    assert row["margin"] - row["lo95"] == pytest.approx(sampling_moe95, abs=1e-4)


def test_unweighted_poll_is_raked_to_its_population(raked_poll, sample_warehouse):
    with Warehouse(sample_warehouse) as warehouse:
        target_share = warehouse.query("""
            SELECT sum(weight) FILTER (age >= 65) / sum(weight)
            FROM core.respondents WHERE cycle IN (2012, 2014) AND registered = 'yes'
        """).item()
    oldest_group = raked_poll.rows.filter(pl.col("file_age") >= 65)
    assert oldest_group["raked_weight"].sum() == pytest.approx(800 * target_share)


def test_likely_voter_weight_uses_raked_weight(raked_poll):
    rows = raked_poll.rows
    expected_weights = rows["raked_weight"] * rows["turnout_probability"]
    assert rows["likely_voter_weight"].to_numpy() == pytest.approx(expected_weights)


def test_advice_suggests_state_for_poll_raked_to_nation(raked_poll):
    assert "--state" in raked_poll.advice[0]


@pytest.mark.parametrize(
    ("poll_name", "published_shares"),
    [
        ("az02-1", (50.3, 39.4)),
        ("flgov-3", (47.6, 43.2)),
        ("nvsen-2", (44.8, 46.9)),
        ("txsen-2", (43.2, 51.3)),
    ],
)
def test_score_poll_reproduces_published_shares_of_real_poll(
    shared, sample_warehouse, poll_name, published_shares
):
    path = shared / f"pollsters/upshot-siena-2018-{poll_name}.csv"
    mapping = ColumnMapping(columns={"weight": "final_weight"})
    margins = score_poll(
        path, warehouse=sample_warehouse, mapping=mapping, method="all_adults"
    ).tables.margins
    assert margins.select("first_pct", "second_pct").row(0) == pytest.approx(published_shares, abs=0.06)


def test_brier_score_on_real_2016_polls_does_not_regress(shared, sample_warehouse):
    rows = score_poll(shared / "pollsters/upshot-siena-2016-september.csv", warehouse=sample_warehouse).rows
    # The bound is the current score, on development data and with the sample's synthetic profile.
    assert ((rows["turnout_probability"] - rows["file_vt16"].cast(pl.Int8)) ** 2).mean() < 0.096


@pytest.mark.parametrize(
    ("poll", "error_type", "expected_message"),
    [
        (pl.DataFrame({"age": [30], "Q1": [1]}), InputError, "no intent column.*recognised: Q1"),
        (FOUR_INTENTS_POLL.clear(), InputError, "no respondent"),
        (pl.DataFrame({"intent": ["perhaps so"]}), InputError, "perhaps so"),
        (pd.DataFrame([["no", "no"]], columns=["intent"] * 2), InputError, "several columns"),
        (FOUR_INTENTS_POLL.with_columns(weight=0), InsufficientDataError, "weight above zero"),
    ],
)
def test_score_rejects_invalid_poll(options, poll, error_type, expected_message):
    with pytest.raises(error_type, match=expected_message):
        score(poll, **options)


@pytest.mark.parametrize(
    ("overrides", "error_type", "expected_message"),
    [
        ({"cycle": 2008}, InsufficientDataError, "no cycle before 2008"),
        ({"cycle": 26}, UsageError, "cycle=26.*such as 2026"),
        ({"method": "perry_gallup_6"}, InsufficientDataError, "needs voted_last"),
        ({"method": "forest"}, UsageError, "method='forest'.*forest_pgad"),
        ({"population": "likely"}, UsageError, "population='likely'.*adults, registered, voter_file"),
        ({"vote": "Q7"}, InputError, "no column 'Q7'"),
        ({"vote": "mayor=intent"}, UsageError, "the office to be one of"),
        ({"targets": "warehouse"}, InsufficientDataError, "no age, gender, race or education"),
        ({"expected_turnout_pct": 0.55}, UsageError, "expected_turnout_pct=0.55.*percentage"),
        ({"expected_turnout_pct": 55, "method": "all_adults"}, UsageError, "cannot meet"),
    ],
)
def test_score_rejects_invalid_option(options, overrides, error_type, expected_message):
    with pytest.raises(error_type, match=expected_message):
        score(FOUR_INTENTS_POLL, **options | overrides)


def test_score_rejects_state_that_conflicts_with_poll(options):
    with pytest.raises(UsageError, match="4 of the poll's respondents are in other states"):
        score(FOUR_INTENTS_POLL.with_columns(state=39), state="Texas", **options)


def test_score_rejects_ambiguous_cycle(sample_warehouse):
    with pytest.raises(UsageError, match="2014 or of 2016"):
        score(FOUR_INTENTS_POLL.with_columns(file_vt14=1), warehouse=sample_warehouse)


def test_import_of_score_loads_no_heavy_library():
    script = "import sys, pollhouse.api.score; print(*sys.modules)"
    module_names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"prefect", "great_expectations", "sklearn"}.isdisjoint(module_names)
