"""core.respondents, core.turnout, core.states and core.electors."""

from datetime import datetime

import numpy as np
import polars as pl
import pytest

from pollhouse.sources.catalog import Source, load_built_in_sources
from pollhouse.warehouse.builder import TableBuilder
from tests.factories.election_tables import build_locations, get_mirror_path, parse_source

CES_CUMULATIVE = """year,case_id,st,birthyr,weight,vv_turnout_gvm,intent_turnout_self,intent_rep_party
2018,1,OH,1970,1.5,Voted,Probably,Republican
2018,2,OH,1980,0.5,No Record of Voting,,
2020,1,TX,1990,1,Voted,No,
"""
CES_YEARLY = """caseid,inputstate,commonweight,CC18_350,CC18_316,CC18_353x,HouseCand1Party
2,39,9,3,1,1,Democratic
3,39,9,1,1,,
"""


def load_source(builder, source, path, added_day=None, may_replace=None):
    """Append a file's rows. With `added_day`, it is a source that was added on that day of January."""
    local_source = source.model_copy(update={"locations": build_locations(path)})
    builder.load_source(source.name, parse_source(local_source).tables)
    record = {
        "source": source.name,
        "is_added": added_day is not None,
        "loaded_at": datetime(2026, 1, added_day or 31),
        "may_replace": may_replace,
    }
    builder.append_records("meta.sources", [record])


def fetch_rejections(builder, table_name):
    query = f"SELECT source, rejection FROM {table_name} WHERE rejection IS NOT NULL ORDER BY source"
    return builder.query(query).rows()


def format_respondents(row_count, voted="yes", state="OH", cycle=2018):
    return f"{cycle},{state},{voted},no\n" * row_count


def format_survey(*row_groups):
    return "cycle,state,voted,intent\n" + "".join(row_groups)


@pytest.fixture
def builder():
    with TableBuilder() as builder:
        yield builder


@pytest.fixture
def load_text(builder, write_csv):
    def load_csv_text(source_name, kind, text, **options):
        load_source(builder, Source(name=source_name, kind=kind), write_csv(text), **options)

    return load_csv_text


@pytest.fixture
def supplemented_builder(builder, load_text):
    load_text("cumulative", "ces", CES_CUMULATIVE)
    load_text("yearly", "ces", CES_YEARLY, added_day=1)
    return builder


def test_yearly_file_supplements_cumulative_file(supplemented_builder):
    respondents = supplemented_builder.read_table("core.respondents")
    assert respondents.select("cycle", "weight", "voted", "intent", "voted_last", "house_choice").rows() == [
        (2018, 1.5, True, "probably", None, "republican"),
        (2018, 0.5, False, "already_voted", "yes", "democrat"),
        (2020, 1.0, True, "no", None, None),
    ]


def test_yearly_respondent_missing_from_cumulative_file_is_rejected(supplemented_builder):
    supplemented_builder.read_table("core.respondents")
    rejected_rows = supplemented_builder.read_table("meta.rejected_rows")
    assert rejected_rows.select("source", "line", "reason").rows() == [
        ("yearly", 3, "not in the cumulative file")
    ]


def test_yearly_file_alone_supplies_respondents(builder, load_text):
    load_text("yearly", "ces", CES_YEARLY)
    assert builder.read_table("core.respondents")["intent"].to_list() == ["already_voted", "definitely"]


def test_latest_added_source_replaces_whole_cycle(builder, load_text):
    load_text("cumulative", "ces", CES_CUMULATIVE)
    load_text("yearly", "ces", CES_YEARLY)
    load_text("newer", "respondents", format_survey(format_respondents(1, state="VT")), added_day=2)
    load_text("earlier", "respondents", format_survey(format_respondents(1, state="NH")), added_day=1)
    assert builder.read_table("core.respondents").select("cycle", "state", "source").rows() == [
        (2018, "VT", "newer"),
        (2020, "TX", "cumulative"),
    ]
    assert fetch_rejections(builder, "staging.respondent_cycles") == [
        (source_name, "replaced by newer") for source_name in ("cumulative", "earlier", "yearly")
    ]


def test_ces_file_added_later_replaces_added_respondents(builder, load_text):
    load_text("added", "respondents", format_survey(format_respondents(1, state="VT")), added_day=1)
    load_text("cumulative", "ces", CES_CUMULATIVE, added_day=2)
    assert set(builder.read_table("core.respondents")["source"]) == {"cumulative"}


# Each added source is (row_count, voted, may_replace), and is named by its position from 1.
@pytest.mark.parametrize(
    ("added_sources", "selected_source", "rejected_sources"),
    [
        ([(10, "yes", False)], "ces", ["1"]),
        ([(10, "yes", True)], "1", []),
        ([(600, "yes", False)], "1", []),
        ([(1200, "", False)], "ces", ["1"]),
        ([(1200, "no", False)], "ces", ["1"]),
        ([(1200, "", True)], "1", []),
        # A rejected source does not change the threshold for the next one.
        ([(10, "yes", False), (12, "yes", False)], "ces", ["1", "2"]),
        ([(5000, "", False), (1200, "yes", False)], "2", ["1"]),
        ([(10, "yes", True), (12, "yes", False)], "2", []),
    ],
)
def test_smaller_or_unvalidated_source_requires_may_replace(
    builder, load_text, added_sources, selected_source, rejected_sources
):
    load_text("ces", "respondents", format_survey(format_respondents(1200)))
    for day, (row_count, voted, may_replace) in enumerate(added_sources, 1):
        survey = format_survey(format_respondents(row_count, voted))
        load_text(str(day), "respondents", survey, added_day=day, may_replace=may_replace)
    assert set(builder.read_table("core.respondents")["source"]) == {selected_source}
    cycles = builder.read_table("staging.respondent_cycles")
    assert cycles.filter("is_refusal")["source"].to_list() == rejected_sources


@pytest.fixture
def rejected_cycles(builder, load_text):
    """Return the rejections after adding a source that is too small for 2018, but replaces 2020."""
    built_in_survey = format_survey(format_respondents(1200), format_respondents(30, cycle=2020))
    added_survey = format_survey(format_respondents(10), format_respondents(20, cycle=2020))
    load_text("ces", "respondents", built_in_survey)
    load_text("added", "respondents", added_survey, added_day=1)
    return builder.read_table("staging.respondent_cycles").drop_nulls("rejection")


def test_rejected_cycles_have_row_counts(rejected_cycles):
    assert rejected_cycles.select("source", "row_count", "is_refusal").rows() == [
        ("added", 10, True),
        ("ces", 30, False),
    ]


def test_rejection_of_small_source_gives_counts_and_option(rejected_cycles):
    message = rejected_cycles.filter(source="added")["rejection"].item()
    assert "10 respondents of 2018 would replace the 1,200 of ces" in message
    assert "--replace" in message


def test_small_cumulative_file_does_not_truncate_yearly_file(builder, load_text):
    extra_rows = "".join(f"{case_id},39,9,1,1,,\n" for case_id in range(4, 10))
    load_text("yearly", "ces", CES_YEARLY + extra_rows)
    load_text("cumulative", "ces", CES_CUMULATIVE, added_day=1)
    assert builder.read_table("core.respondents")["source"].to_list() == ["yearly"] * 8 + ["cumulative"]


def test_voted_is_null_in_state_without_voter_file(builder, load_text):
    rows_without_voter_file = (
        format_respondents(3, "no", "VA", 2010),
        format_respondents(1, "yes", "VA", 2008),
        format_respondents(80, "no", "VA", 2008),
        format_respondents(100, "no", "MS", 2026),
    )
    validated_rows = (
        format_respondents(3, "no", "VA", 2012),
        format_respondents(3, "no", "VT", 2010),
        format_respondents(9, "yes", "OH", 2010),
    )
    load_text("ces", "respondents", format_survey(*rows_without_voter_file, *validated_rows))
    respondents = builder.read_table("core.respondents")
    unvalidated = respondents.filter(pl.col("voted").is_null())
    assert set(unvalidated.select("cycle", "state").rows()) == {(2008, "VA"), (2010, "VA"), (2026, "MS")}
    assert respondents["voted"].count() == 15


def test_added_turnout_replaces_only_its_state(builder, load_text):
    load_text("built_in", "turnout", "cycle,state,vep_turnout_pct\n2024,OH,60\n2024,TX,55")
    load_text("added", "turnout", "cycle,state,vep_turnout_pct\n2024,Ohio,65", added_day=1)
    assert builder.read_table("core.turnout")["vep_turnout_pct"].to_list() == [65, 55]
    assert fetch_rejections(builder, "staging.turnout") == [("built_in", "replaced by added")]


def test_electors_are_split_and_carried_forward_within_apportionment(builder, load_text):
    load_text("electors", "electors", "state,year,electors\nME,2024,4\nNE,1988,5\nTX,2012,38\nTX,2024,40")
    maine_rows = [
        (cycle, "ME", district, elector_count)
        for cycle in (2024, 2028)
        for district, elector_count in ((None, 2), (1, 1), (2, 1))
    ]
    texas_rows = [(cycle, "TX", None, 38 if cycle < 2024 else 40) for cycle in range(2012, 2029, 4)]
    expected_rows = {(1988, "NE", None, 5), *maine_rows, *texas_rows}
    assert set(builder.read_table("core.electors").rows()) == expected_rows


@pytest.fixture(scope="module")
def real_builder(shared):
    with TableBuilder() as builder:
        for source in load_built_in_sources():
            if source.kind in ("turnout", "state_features", "electors"):
                load_source(builder, source, get_mirror_path(source, shared))
        yield builder


@pytest.fixture(scope="module")
def real_turnout_rates(real_builder):
    rows = real_builder.read_table("core.turnout").select("cycle", "state", "vep_turnout_pct").rows()
    return {(cycle, state): rate for cycle, state, rate in rows}


@pytest.fixture(scope="module")
def real_states(real_builder):
    return real_builder.read_table("core.states")


def test_real_turnout_lacks_only_louisiana_in_1982(real_turnout_rates):
    assert len(real_turnout_rates) == 23 * 52 - 1
    assert (1982, "LA") not in real_turnout_rates


def test_real_turnout_matches_known_rates(real_turnout_rates):
    expected_rates = {(1980, "TX"): 47.45, (2022, "US"): 45.91, (2024, "US"): 64.07}
    assert {key: real_turnout_rates[key] for key in expected_rates} == expected_rates


def test_real_states_have_no_nulls(real_states):
    assert real_states.drop_nulls().height == 51


def test_real_state_features_match_known_values(real_states):
    alabama = real_states.filter(state="AL").row(named=True)
    assert (alabama["longitude"], alabama["median_income"]) == (-86.756826, 48486)
    assert alabama["white_pct"] == pytest.approx(65.93, abs=0.01)


def test_polistat_error_for_vermont_affects_only_oracle_column(real_states):
    vermont = real_states.filter(state="VT").row(named=True)
    tennessee = real_states.filter(state="TN").row(named=True)
    assert vermont["oracle_evangelical"] > tennessee["oracle_evangelical"]
    assert vermont["white_evangelical_pct"] < tennessee["white_evangelical_pct"] / 2


def test_oracle_scores_give_known_correlation(real_states):
    scores = real_states.filter(pl.col("state").is_in(["AZ", "NV"])).select("^oracle_.*$").to_numpy()
    assert np.corrcoef(scores)[0, 1] == pytest.approx(0.8652, abs=1e-4)


def test_real_electors_sum_to_538_since_1964(real_builder):
    electors = real_builder.read_table("core.electors").filter(pl.col("cycle") >= 1964)
    assert set(electors.group_by("cycle").agg(pl.sum("electors"))["electors"]) == {538}


def test_real_electors_agree_with_independent_source(real_builder, shared):
    electors = real_builder.read_table("core.electors").filter(cycle=2028)
    expected_electors = pl.read_csv(next(shared.glob("mirror/*/markjrieke/**/electors.csv")))
    assert sorted(electors["electors"]) == sorted(expected_electors["electors"])


@pytest.fixture(scope="module")
def real_respondents(shared):
    with TableBuilder() as builder:
        source = Source(name="respondents", kind="respondents")
        load_source(builder, source, shared / "ces/respondents.csv.gz")
        return builder.read_table("core.respondents")


def test_real_respondents_are_all_retained(real_respondents):
    assert real_respondents.height == 444_535


def test_real_voter_counts_match_known_values(real_respondents):
    voter_counts = real_respondents.group_by("cycle", maintain_order=True).agg(pl.sum("voted"))["voted"]
    assert voter_counts.to_list() == [22234, 33854, 36402, 25309, 35829, 33762, 39198, 33573]


def test_real_virginia_respondents_of_2008_and_2010_are_unvalidated(real_respondents):
    assert real_respondents.filter(state="VA")["voted"].null_count() == 806 + 1331


def test_real_respondents_of_2018_have_no_weights(real_respondents):
    assert real_respondents.filter(cycle=2018)["weight"].count() == 0
