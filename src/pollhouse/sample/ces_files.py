"""The synthetic respondents in the layouts of the CES: labels in the cumulative file, codes in the yearly."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from pollhouse.sample.truth import SURVEY_CYCLES

_INTENT_LABELS = {
    "definitely": "Yes, definitely",
    "probably": "Probably",
    "already_voted": "I already voted (early or absentee)",
    "plan_early": "Plan to vote early",
    "no": "No",
    "undecided": "Undecided",
}
_SIX_INTENT_CODES = {intent: code for code, intent in enumerate(_INTENT_LABELS, start=1)}
_FIVE_INTENT_CODES = {"definitely": 1, "probably": 2, "already_voted": 3, "no": 4, "undecided": 5}
_INTEREST_LABELS = {
    "most": "Most of the time",
    "some": "Some of the time",
    "now_and_then": "Only now and then",
    "hardly": "Hardly at all",
}
_EDUCATION_LABELS = {
    "no_high_school": "No HS",
    "high_school": "High School Graduate",
    "some_college": "Some College",
    "two_year": "2-Year",
    "four_year": "4-Year",
    "postgraduate": "Post-Grad",
}
_INCOME_LABELS = {"under_40k": "20k - 30k", "40k_to_100k": "60k - 70k", "over_100k": "150k+"}
_PARTY_LABELS = {"democrat": "Democratic", "republican": "Republican", "other": "Other", "undecided": None}


@dataclass(frozen=True)
class _YearlyLayout:
    """The column names and answer codes of one yearly file."""

    respondent_id: str
    weight: str
    intent: str
    intent_codes: Mapping[str, int | str]
    vote_history: str
    voted_code: int
    abstained_code: int
    state: str = "inputstate"
    birth_year: str = "birthyr"
    registered: str = "votereg"


_YEARLY_LAYOUTS = {
    2008: _YearlyLayout("V100", "V201", "CC326", _FIVE_INTENT_CODES, "CC324_2", 1, 2, "V206", "V207", "V203"),
    # The meaning of this year's codes is disputed, so the reader accepts only labels.
    2010: _YearlyLayout("V100", "V101", "CC354", _INTENT_LABELS, "CC316", 4, 1, "V206", "V207", "V203"),
    2012: _YearlyLayout("V101", "weight_vv", "CC354", _SIX_INTENT_CODES, "CC316", 4, 1),
    2014: _YearlyLayout("V101", "weight", "CC354", _SIX_INTENT_CODES, "CC14_316", 4, 1),
    2016: _YearlyLayout("V101", "commonweight_vv", "CC16_364", _FIVE_INTENT_CODES, "CC16_316", 4, 1),
    2018: _YearlyLayout("caseid", "commonweight", "CC18_350", _SIX_INTENT_CODES, "CC18_316", 1, 2),
    2020: _YearlyLayout("caseid", "commonweight", "CC20_363", _SIX_INTENT_CODES, "presvote16post", 1, 7),
    2022: _YearlyLayout("caseid", "commonweight", "CC22_363", _SIX_INTENT_CODES, "presvote20post", 1, 6),
    2024: _YearlyLayout("caseid", "commonweight", "CC24_363", _SIX_INTENT_CODES, "presvote20post", 1, 6),
}
_BIRTH_YEAR = pl.col("cycle") - pl.col("age")


def build_cumulative_file(respondents: pl.DataFrame) -> pl.DataFrame:
    """Return the cumulative file. Like the real one, it has no vote history, and no intent before 2012."""
    not_sure = pl.lit("Not Sure")
    president_columns = {
        f"intent_pres_{cycle % 100:02}": pl.when(cycle=cycle, president_choice="undecided").then(not_sure)
        for cycle in SURVEY_CYCLES
        if cycle % 4 == 0
    }
    return respondents.select(
        year="cycle",
        case_id="respondent_id",
        weight="weight",
        st="state",
        birthyr=_BIRTH_YEAR,
        gender=pl.col("gender").replace_strict({"man": "Male", "woman": "Female"}),
        race=pl.col("race").str.to_titlecase(),
        educ=pl.col("education").replace_strict(_EDUCATION_LABELS),
        faminc=pl.col("income").replace_strict(_INCOME_LABELS),
        pid7=pl.col("party_id")
        .str.replace("weak", "not very strong")
        .str.replace("_", " ")
        .str.to_titlecase(),
        citizen=pl.lit("Citizen"),
        newsint=pl.col("interest").replace_strict(_INTEREST_LABELS),
        vv_turnout_gvm=pl.col("voted").replace_strict({True: "Voted", False: "No Record of Voting"}),
        intent_turnout_self=pl.when(pl.col("cycle") >= 2012).then(pl.col("intent").replace(_INTENT_LABELS)),
        intent_pres_party=pl.col("president_choice").replace(_PARTY_LABELS),
        intent_rep_party=pl.col("house_choice").replace(_PARTY_LABELS),
        intent_rep=pl.when(house_choice="undecided").then(not_sure),
        **president_columns,
    )


def build_yearly_file(respondents: pl.DataFrame, cycle: int) -> pl.DataFrame:
    """Return the file of `cycle`: identifiers, and the items that the cumulative file lacks."""
    layout = _YEARLY_LAYOUTS[cycle]
    columns = {
        layout.respondent_id: pl.col("respondent_id"),
        layout.weight: pl.col("weight"),
        layout.state: pl.col("fips"),
        layout.birth_year: _BIRTH_YEAR,
        layout.registered: pl.when("registered").then(1).otherwise(2),
        layout.intent: pl.col("intent").replace_strict(layout.intent_codes),
        layout.vote_history: pl.when("voted_last").then(layout.voted_code).otherwise(layout.abstained_code),
    }
    return respondents.filter(cycle=cycle).select(**columns)
