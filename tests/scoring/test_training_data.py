import shutil

import duckdb
import pytest

from pollhouse import score, score_poll
from pollhouse.errors import InputError, WarehouseError
from tests.factories.polls import FOUR_INTENTS_POLL, build_2016_poll

POLL = build_2016_poll(2000, seed=1).select("likely", "file_age", voted="file_vt16")
TRAINING_SURVEY = build_2016_poll(2000, seed=2).select("likely", "file_age", voted="file_vt16", cycle=2016)


@pytest.fixture(scope="module")
def options(sample_warehouse):
    return {"warehouse": sample_warehouse, "population": "registered"}


@pytest.fixture(scope="module")
def untrained(options):
    return score_poll(POLL, cycle=2020, **options)


@pytest.fixture(scope="module")
def trained(options):
    return score_poll(POLL, cycle=2020, train=TRAINING_SURVEY, **options)


def compute_turnout_error(scored):
    return abs(scored.rows["turnout_probability"].mean() - scored.rows["voted"].mean())


def test_training_survey_corrects_turnout_level(untrained, trained):
    assert compute_turnout_error(untrained) > 0.06
    assert compute_turnout_error(trained) < 0.025


def test_training_survey_does_not_replace_warehouse_cycles(untrained, trained):
    assert trained.scores.training_cycles == untrained.scores.training_cycles


def test_expected_accuracy_comes_from_training_survey(trained):
    assert trained.scores.expected_accuracy.cycles == (2016,)


def test_expected_accuracy_is_none_for_other_election_kind(options):
    assert score_poll(POLL, cycle=2018, train=TRAINING_SURVEY, **options).scores.expected_accuracy is None


@pytest.mark.parametrize(
    ("columns", "expected_message"),
    [
        ({"cycle": 2012}, "no validated turnout for 2012"),
        ({"voted": 1}, "no cycle column"),
        ({"cycle": 2016}, "cycle is 2016; expected 2014 or earlier"),
    ],
)
def test_score_rejects_invalid_training_survey(sample_warehouse, columns, expected_message):
    survey = FOUR_INTENTS_POLL.with_columns(**columns)
    with pytest.raises(InputError, match=expected_message):
        score(FOUR_INTENTS_POLL, warehouse=sample_warehouse, cycle=2014, train=survey)


def test_score_rejects_training_on_poll_itself(sample_warehouse):
    poll = build_2016_poll(50)
    with pytest.raises(InputError, match="respondents to be scored"):
        score(poll, warehouse=sample_warehouse, cycle=2016, train=poll)


def test_score_rejects_format_1_warehouse(sample_warehouse, tmp_path):
    path = tmp_path / "pollhouse.duckdb"
    shutil.copyfile(sample_warehouse, path)
    with duckdb.connect(path) as connection:
        connection.execute("UPDATE meta.warehouse SET format_version = 1")
    with pytest.raises(WarehouseError, match="pollhouse refresh"):
        score(FOUR_INTENTS_POLL, warehouse=path, cycle=2014)
