import polars as pl
import pytest

from pollhouse.errors import InputError
from pollhouse.scoring.weighting.targets import (
    build_reference_targets,
    build_user_targets,
    read_target_shares,
    select_reference_respondents,
)
from tests.factories.polls import build_grouper


def build_targets(shares, grouper):
    has_weight = pl.Series([True] * grouper.respondents.height)
    return build_user_targets(shares, grouper, has_weight, "the targets")


def build_weighted_respondents(cycle, state, row_count, gender):
    return pl.DataFrame({"weight": [2.0] * row_count, "cycle": cycle, "state": state, "gender": gender})


def test_user_targets_match_vendor_labels_canonical_answers_and_standard_groups():
    grouper = build_grouper(educ=["Grade school", "HS", "Associate", "Some college", "Refused"])
    shares = {"education": {"High school or less": 60, "two_year": 10, "Some college": 30}}
    (target,) = build_targets(shares, grouper)
    expected_groups = ["High school or less", "High school or less", "two_year", "Some college", None]
    assert target.groups.to_list() == expected_groups


def test_user_targets_match_age_bands_to_wider_bands():
    grouper = build_grouper(age=["18-24", "25-34", "35-64", "65+", None])
    (target,) = build_targets({"Age": {"Under 35": 0.3, "35+": 0.7}}, grouper)
    assert target.groups.to_list() == ["Under 35", "Under 35", "35+", "35+", None]


def test_user_targets_report_every_mismatch_in_one_error():
    grouper = build_grouper(age=["18-34", "35+"], region=["North", "South"])
    shares = {"age": {"18-29": 20, "35+": 80}, "region": {"North": 40, "South": 40}, "regoin": {"x": 1}}
    expected_pattern = "(?s)age is '18-29'.*no target for '18-34'.*region sum to 80.*'regoin'.*'region'"
    with pytest.raises(InputError, match=expected_pattern):
        build_targets(shares, grouper)


def test_read_target_shares_accepts_mixed_case_percent_signs_and_totals(tmp_path):
    path = tmp_path / "targets.csv"
    path.write_text("Column;Group;Share\nGENDER;Men;48,5%\ngender;Women;51,5%\ngender;Total;100")
    assert read_target_shares(path) == {"gender": {"Men": 48.5, "Women": 51.5}}


def test_reference_targets_use_latest_cycles_in_states_of_poll():
    weighted_respondents = pl.concat(
        [
            build_weighted_respondents(2018, "OH", 900, "other"),
            build_weighted_respondents(2020, "OH", 1500, "man"),
            build_weighted_respondents(2022, "OH", 500, "woman"),
            build_weighted_respondents(2022, "PA", 300, "woman"),
            build_weighted_respondents(2022, "TX", 300, "woman"),
        ]
    )
    poll = pl.DataFrame({"gender": ["man", "woman"] * 10, "state": ["OH"] * 16 + ["PA"] * 4})
    reference = select_reference_respondents(weighted_respondents, poll["state"])
    (target,) = build_reference_targets(reference, poll, pl.Series([True] * 20))
    assert target.shares == pytest.approx({"Men": 12, "Women": 8})
