import json
from collections import Counter
from importlib import resources

import pandas as pd
import polars as pl
import pytest

from pollhouse.domain.respondents.answers import CATEGORIES
from pollhouse.errors import InputError
from pollhouse.expectations import suites
from pollhouse.expectations.checkpoint import validate_relation
from pollhouse.sources.catalog import load_built_in_sources
from pollhouse.sources.readers import ces
from pollhouse.sources.reading import parse_file
from pollhouse.sources.surveys.ces_codebook import PARTY_VARIABLES_BY_SLOT, Codebook, load_codebook
from pollhouse.warehouse.builder import TableBuilder

# The value of a variable that is to be filled with row numbers.
ROW_NUMBERS = object()
VARIABLES_OF_2026 = {"caseid": ROW_NUMBERS, "inputstate": 6, "CC26_363": [4], "votereg": 2}


def write_survey(directory, variables, suffix="csv", labels=None):
    path = directory / f"ces.{suffix}"
    frame = pd.DataFrame(variables)
    for name, value in variables.items():
        if value is ROW_NUMBERS:
            frame[name] = range(len(frame))
    if suffix == "dta":
        frame.to_stata(path, write_index=False, value_labels=labels, version=118)
    elif suffix == "feather":
        frame.to_feather(path)
    else:
        frame.to_csv(path, index=False)
    return path


def parse_cumulative(directory, suffix="feather", labels=None, **variables):
    defaults = {"year": 2020, "case_id": ROW_NUMBERS, "st": 39, "birthyr": 1970, "vv_turnout_gvm": "Voted"}
    return parse_file("ces", write_survey(directory, defaults | variables, suffix, labels))


def parse_yearly(directory, year, suffix="csv", labels=None, **variables):
    layout = load_codebook().years[year]
    answers = {variable: 1 for column in ("intent", "voted_last") for variable in layout.items[column]}
    defaults = {layout.respondent_id: ROW_NUMBERS, layout.state: 39, layout.birth_year: 1970, **answers}
    return parse_file("ces", write_survey(directory, defaults | variables, suffix, labels))


def get_values(result, column):
    return result.tables["raw.respondents"][column].to_list()


def list_failed_columns(source_name, rows):
    """Validate `rows` against a built-in source's suite, and return the column of each failed check."""
    (source,) = (source for source in load_built_in_sources() if source.name == source_name)
    suite = suites.load_source_suite(source, "raw.respondents")
    with TableBuilder() as builder:
        builder.load_source(source_name, {"raw.respondents": rows})
        with builder.connect("raw.respondents") as connection:
            checks = validate_relation(connection, "raw.respondents", suite)
    return [json.loads(check.arguments).get("column") for check in checks if not check.is_passed]


@pytest.fixture(scope="module")
def rows_of_2022():
    """Synthetic respondents with the known totals of 2022."""
    row_index = pl.int_range(60_000)
    return pl.select(
        cycle=2022,
        layout=pl.lit("ces_yearly"),
        respondent_id=row_index,
        state=pl.lit("OH"),
        voted=row_index < 33_573,
        voted_last=pl.when(row_index < 9_021).then(pl.lit("no")).otherwise(pl.lit("yes")),
        intent=pl.lit("definitely"),
    )


@pytest.fixture(scope="module")
def mixed_years_result(tmp_path_factory):
    return parse_cumulative(
        tmp_path_factory.mktemp("ces"),
        year=[2024, 2024, 2026, 2028, 2025, 2025, 2006],
        vv_turnout_gvm=["Voted", "No Record of Voting", None, "No Record of Voting", None, None, "Voted"],
    )


@pytest.fixture(scope="module")
def real_respondents(shared):
    rows = parse_file("respondents", shared / "ces/respondents.csv.gz").tables["raw.respondents"]
    return rows.with_columns(pl.col("weight").fill_null(1), layout=pl.lit("ces_cumulative"))


def test_codebook_has_only_valid_categories_for_each_column():
    codebook = load_codebook()
    for layout in (codebook.cumulative, *codebook.years.values()):
        for column, item in layout.items.items():
            valid_values = {None, *CATEGORIES[column], *PARTY_VARIABLES_BY_SLOT}
            for code_list_name in item.values():
                assert set(codebook.code_lists[code_list_name].values_by_code.values()) <= valid_values


@pytest.mark.parametrize("suffix", ["feather", "dta"])
def test_read_ces_gives_same_rows_for_either_cumulative_format(tmp_path, suffix):
    wordings = {
        "vv_turnout_gvm": ["Voted", "No Record Of Voting", "No Voter File"],
        "intent_turnout_self": ["Yes, definitely", "I Plan to Vote Before November 5th", "Undecided"],
        "faminc": ["Less than 10k", "80k - 100k", "Skipped"],
    }
    labels = {variable: dict(enumerate(texts, 1)) for variable, texts in wordings.items()}
    variables = dict.fromkeys(wordings, (1, 2, 3)) if suffix == "dta" else wordings
    result = parse_cumulative(tmp_path, suffix, labels, educ=[1, 5, 6], citizen=[1, 2, 1], **variables)
    rows = result.tables["raw.respondents"]
    assert rows.select("state", "age", "voted", "intent", "income", "education", "citizen").rows() == [
        ("OH", 50, True, "definitely", "under_40k", "no_high_school", "yes"),
        ("OH", 50, False, "plan_early", "40k_to_100k", "four_year", "no"),
        ("OH", 50, None, "undecided", "refused", "postgraduate", "yes"),
    ]


@pytest.mark.parametrize(
    ("variable", "column", "known_value", "unknown_value"),
    [
        ("vv_turnout_gvm", "voted", "Voted", "Perhaps"),
        ("intent_turnout_self", "intent", "Probably", "Only if it is sunny"),
        ("faminc", "income", "10k - 20k", "30k - 50k"),
        ("st", "state", "OH", "Puerto Rico"),
        ("birthyr", "age", 1970, 2021),
    ],
)
def test_read_ces_discards_one_years_answers_for_frequent_unknown_label(
    tmp_path, variable, column, known_value, unknown_value
):
    variables = {variable: [known_value, known_value, known_value, unknown_value]}
    result = parse_cumulative(tmp_path, year=[2022, 2024, 2026, 2026], educ=2, **variables)
    assert [value is None for value in get_values(result, column)] == [False, False, True, True]
    assert get_values(result, "education") == ["high_school"] * 4
    assert result.rejected_rows.select("reason", "record").rows() == [
        (
            f"{variable} of 2026 has unrecognized values",
            f"all 2 of its answers are left blank because of '{unknown_value}'",
        )
    ]


def test_read_ces_discards_only_answers_with_rare_unknown_label(tmp_path):
    result = parse_cumulative(tmp_path, "dta", {"race": {1: "White", 9: "New group"}}, race=[1] * 199 + [9])
    assert Counter(get_values(result, "race")) == {"white": 199, None: 1}
    assert result.rejected_rows["record"][0] == "1 of its answers are left blank because of 'New group'"


def test_read_ces_raises_for_unknown_labels_in_most_years(tmp_path):
    with pytest.raises(InputError, match="vv_turnout_gvm is 'Perhaps'"):
        parse_cumulative(tmp_path, year=[2018, 2020, 2022], vv_turnout_gvm=["Voted", "Perhaps", "Perhaps"])


def test_read_ces_decodes_intent_label_that_names_its_election(tmp_path):
    result = parse_cumulative(tmp_path, intent_turnout_self=["I Do not Intend to Vote in the 2026 Election"])
    assert get_values(result, "intent") == ["no"]


def test_read_ces_discards_cumulative_codes_without_labels(tmp_path):
    result = parse_cumulative(tmp_path, vv_turnout_gvm=[1, 0], intent_rep_party=[1, 2])
    assert get_values(result, "voted") == [None, None]
    assert get_values(result, "house_choice") == [None, None]
    assert result.rejected_rows.height == 2


@pytest.mark.slow
@pytest.mark.parametrize("null_columns", [(), ("voted", "intent", "voted_last")])
def test_source_suite_accepts_known_totals_or_null_columns(rows_of_2022, null_columns):
    assert list_failed_columns("ces_2022", rows_of_2022.drop(null_columns)) == []


@pytest.mark.slow
@pytest.mark.parametrize("voter_count", [60_000, 30_000])
def test_source_suite_fails_for_wrong_voter_count(rows_of_2022, voter_count):
    rows = rows_of_2022.with_columns(voted=pl.col("respondent_id") < voter_count)
    assert list_failed_columns("ces_2022", rows) == ["voted"]


def test_cumulative_suite_accepts_real_respondents(real_respondents):
    # The extract ends in 2022. A copy of that year represents 2024 before its validation.
    unvalidated_rows = real_respondents.filter(cycle=2022).with_columns(
        cycle=2024, voted=pl.lit(None, pl.Boolean)
    )
    assert list_failed_columns("ces_cumulative", pl.concat([real_respondents, unvalidated_rows])) == []


@pytest.mark.parametrize("year", [2010, 2020])
def test_yearly_suite_accepts_real_respondents(real_respondents, year):
    assert list_failed_columns(f"ces_{year}", real_respondents.filter(cycle=year)) == []


def test_read_ces_loads_new_cycles_with_null_turnout_until_validated(mixed_years_result):
    assert get_values(mixed_years_result, "cycle") == [2024, 2024, 2026, 2028]
    assert get_values(mixed_years_result, "voted") == [True, False, None, None]


def test_read_ces_rejects_odd_and_early_years(mixed_years_result):
    assert mixed_years_result.rejected_rows.select("record", "row_count").rows() == [
        ("all 2 respondents of 2025", 2),
        ("all 1 respondents of 2006", 1),
    ]


def test_read_ces_ignores_self_reports_from_post_election_wave(tmp_path):
    result = parse_cumulative(
        tmp_path,
        tookpost=[0, 0],
        voted_turnout_self="No",
        voted_pres_20="Did not Vote",
        vv_turnout_gvm=["Voted", None],
    )
    assert get_values(result, "voted") == [True, None]
    assert get_values(result, "voted_last") == [None, None]
    assert get_values(result, "president_choice") == [None, None]


def test_read_ces_distinguishes_undecided_from_other(tmp_path):
    result = parse_cumulative(
        tmp_path,
        intent_pres_party=["Democratic", "Other", "Other", "Third Party"],
        intent_pres_20=["Candidate A", "Not Sure", "I Won't Vote in this Election", "Candidate C"],
        intent_rep_party=["Democratic", None, None, "Reform"],
        intent_rep=["[Republican / Candidate 2]", "Not Sure", "No One", "[Other / Candidate 3]"],
    )
    expected_choices = ["democrat", "undecided", "will_not_vote", "other"]
    assert get_values(result, "president_choice") == expected_choices
    assert get_values(result, "house_choice") == expected_choices


def test_read_ces_accepts_one_id_in_different_years(tmp_path):
    result = parse_cumulative(tmp_path, year=[2018, 2020], case_id=7)
    assert get_values(result, "respondent_id") == ["7", "7"]


def test_read_ces_raises_for_duplicate_id_in_one_year(tmp_path):
    with pytest.raises(InputError, match="one row for each cycle and respondent_id"):
        parse_cumulative(tmp_path, year=[2020, 2020], case_id=7)


@pytest.mark.parametrize("year", load_codebook().years)
def test_read_ces_detects_year_despite_reused_variable_names(tmp_path, year):
    assert get_values(parse_yearly(tmp_path, year, CC326=[1]), "cycle") == [year]


@pytest.mark.parametrize(
    ("year", "variables", "column", "expected_values"),
    [
        (2008, {"CC324_1": [1, 2, 2], "CC324_2": [2, 1, 2]}, "voted_last", ["yes", "yes", "no"]),
        (2008, {"V246": [6, 7, 12, 15]}, "income", ["under_40k", "40k_to_100k", "over_100k", "refused"]),
        (2008, {"CC326b": [1, 2]}, "president_choice", ["republican", "democrat"]),
        (2008, {"CC340": [1, 2]}, "house_choice", ["democrat", "republican"]),
        (2012, {"CC354b": [1, 2]}, "president_choice", ["republican", "democrat"]),
        (2020, {"CC20_367_voted": [10, 98, 99]}, "house_choice", ["other", "undecided", "will_not_vote"]),
        (2024, {"CC24_367_voted": [10, 98, 99]}, "house_choice", ["other", "undecided", "will_not_vote"]),
        (2010, {"vote_gen10": [1, 7, 8]}, "voted", [True, False, None]),
        (2012, {"CC316": [1, 4, "__NA__"]}, "voted_last", ["no", "yes", None]),
        (2016, {"CC16_364": [4, 5]}, "intent", ["no", "undecided"]),
        (2016, {"CL_E2016GVM": ["unknown", "earlyVote", ""]}, "voted", [True, True, False]),
        (2016, {"commonweight": [1], "commonweight_vv": [2]}, "weight", [2]),
        (2018, {"CC18_350": [4, 5]}, "intent", ["plan_early", "no"]),
        (2018, {"CL_2018gvm": [None, None]}, "voted", [None, None]),
        (2020, {"presvote16post": [6, 7]}, "voted_last", ["yes", "no"]),
        (
            2020,
            {"CC20_364b": [1, None], "CC20_364a": [None, 4]},
            "president_choice",
            ["republican", "undecided"],
        ),
        (2022, {"presvote20post": [5, 6]}, "voted_last", ["yes", "no"]),
        (2022, {"TS_g2022": [6, 7, None]}, "voted", [True, False, False]),
        (2024, {"CC24_364b": [1, 4]}, "president_choice", ["democrat", "will_not_vote"]),
    ],
)
def test_read_ces_applies_each_years_codes(tmp_path, year, variables, column, expected_values):
    assert get_values(parse_yearly(tmp_path, year, **variables), column) == expected_values


@pytest.mark.parametrize(("label", "expected_intent"), [("No", "no"), ("Undecided", "undecided")])
def test_read_ces_decodes_ambiguous_2010_intent_code_by_its_label(tmp_path, label, expected_intent):
    result = parse_yearly(tmp_path, 2010, "dta", {"CC354": {4: label}}, CC354=[4])
    assert get_values(result, "intent") == [expected_intent]


def test_read_ces_discards_ambiguous_2010_intent_code_without_label(tmp_path):
    assert get_values(parse_yearly(tmp_path, 2010, CC354=[1, 4]), "intent") == [None, None]


def test_read_ces_takes_house_choice_from_party_of_chosen_slot(tmp_path):
    result = parse_yearly(
        tmp_path,
        2018,
        CC18_353=[1, 2, 99, 8],
        CC18_353x=[99, 99, 2, 99],
        HouseCand1Party="Republican",
        HouseCand2Party=["Green", "Democratic", "Green", "Green"],
    )
    assert get_values(result, "house_choice") == ["republican", "democrat", "other", "undecided"]


def test_read_ces_raises_for_year_that_codebook_lacks(tmp_path):
    with pytest.raises(InputError, match="neither the CES cumulative file"):
        parse_file("ces", write_survey(tmp_path, VARIABLES_OF_2026))


def test_read_ces_reads_new_year_with_one_codebook_entry(tmp_path, monkeypatch):
    codebook_text = resources.files("pollhouse.sources.surveys").joinpath("ces_codes.toml").read_text("utf-8")
    entry = '[years.2026]\nitems.intent = { CC26_363 = "intent_six" }'
    codebook = Codebook.from_toml(codebook_text + entry)
    monkeypatch.setattr(ces, "load_codebook", lambda: codebook)
    rows = parse_file("ces", write_survey(tmp_path, VARIABLES_OF_2026)).tables["raw.respondents"]
    assert rows.select("cycle", "intent", "registered").rows() == [(2026, "plan_early", "no")]


def test_read_ces_agrees_with_published_respondents_on_real_sample(shared):
    rows = parse_file("ces", shared / "ces/ces2018_common_sample_raw_codes.csv").tables["raw.respondents"]
    published_rows = pl.read_csv(shared / "ces/respondents.csv.gz", infer_schema=False).filter(cycle="2018")
    joined = rows.join(published_rows, on="respondent_id", suffix="_published")
    assert joined.height == 1000
    assert (joined["voted"] == (joined["voted_published"] == "yes")).all()
    for column in (
        "state",
        "intent",
        "age",
        "gender",
        "race",
        "education",
        "interest",
        "registered",
        "income",
    ):
        is_equal = joined[column].cast(pl.String) == joined[f"{column}_published"]
        assert is_equal.all(), column
        assert is_equal.count() > 250, column
    assert (joined["house_choice"] == joined["house_choice_published"]).all()
    # The published history counts "don't recall" as no, and was matched on values rather than by id.
    assert ((joined["voted_last"] == "yes") == (joined["voted_last_published"] == "yes")).mean() > 0.99


def test_read_ces_matches_known_counts_of_real_tab_export(shared):
    result = parse_file("ces", shared / "ces/ces2018_team_module_raw_codes.tab")
    assert set(get_values(result, "voted")) == {None}
    assert Counter(get_values(result, "voted_last")) == {"yes": 769, "no": 210, "not_sure": 21}
    assert Counter(get_values(result, "interest"))[None] == 9
    # Of the 53 who had voted early, two gave a code that is not documented.
    early_voters = result.tables["raw.respondents"].filter(intent="already_voted")
    assert (early_voters.height, early_voters["house_choice"].count()) == (53, 51)
