"""Synthetic polls for the tests of scoring, with the headers and wordings of a real pollster's exports."""

import numpy as np
import polars as pl
from scipy.special import expit

from pollhouse.scoring.exports.reading import parse_export
from pollhouse.scoring.weighting.groups import Grouper
from pollhouse.sources.surveys.mapping import ColumnMapping

FOUR_INTENTS_POLL = pl.DataFrame({"intent": ["definitely", "probably", "undecided", "no"]})
# Canonical intents, from the most likely to vote to the least.
LIKELIHOOD_WORDING = ("almost_certain", "very_likely", "somewhat_likely", "not_at_all_likely")
_INTENT_COUNTS = (680, 210, 50, 60)

_LIKELY_LABELS = ["Not at all likely", "Not very likely", "Somewhat likely", "Very likely", "Almost certain"]
_SCALE_LABELS = [
    "One (definitely will NOT vote)",
    "Two",
    "Three",
    "Four",
    "Five",
    "Six",
    "Seven",
    "Eight",
    "Nine",
    "Ten (definitely will vote)",
]
_EDUCATION_LABELS = [
    "High school",
    "Some college or trade school",
    "Bachelors' degree",
    "Graduate or Professional degree",
    "[DO NOT READ] Refused",
]
_VOTE_LABELS = [
    "Candidate R, the Republican",
    "[DO NOT READ] Don't know/No opinion",
    "Candidate D, the Democrat",
]
_PARTY_LABELS = ["Republican", "Independent (No party)", "Democrat"]


def build_2016_poll(row_count=800, seed=0):
    """Build a voter-file poll with validated turnout in 2016, which is about 85%."""
    rng = np.random.default_rng(seed)
    ages = rng.integers(18, 90, row_count)
    turnout_trait = (ages - 50) / 40 + rng.normal(size=row_count)
    party_trait = rng.normal(size=row_count) - (ages - 50) / 40

    def draw_ordinal(trait, thresholds, labels):
        return np.array(labels)[np.digitize(trait + rng.normal(0, 0.8, row_count), thresholds)]

    def draw_turnout(intercept):
        return (rng.random(row_count) < expit(intercept + 1.3 * turnout_trait)).astype(int)

    return pl.DataFrame(
        {
            "vt_pres_2": draw_ordinal(party_trait, [-0.1, 0.1], _VOTE_LABELS),
            "likely": draw_ordinal(turnout_trait, [-2.6, -2.1, -1.6, -0.6], _LIKELY_LABELS),
            "scale": draw_ordinal(turnout_trait, np.linspace(-2.8, -1.2, 9), _SCALE_LABELS),
            "partyid": draw_ordinal(party_trait, [-0.5, 0.5], _PARTY_LABELS),
            "gender": rng.choice(["Male", "Female"], row_count),
            "educ": rng.choice(_EDUCATION_LABELS, row_count, p=[0.2, 0.35, 0.25, 0.18, 0.02]),
            "racer": rng.choice(["Caucasian/White", "African American/Black", "Hispanic/Latino"], row_count),
            "file_age": ages,
            "region": rng.choice(["North", "South"], row_count),
            "state": "Florida",
            "rvweight": rng.gamma(8, 1 / 8, row_count).round(4),
            "turnout_score": expit(1.7 + 1.2 * turnout_trait + rng.normal(0, 0.6, row_count)).round(4),
            "file_vt16": draw_turnout(2.3),
            "file_vt14": draw_turnout(0),
            "file_vt12": draw_turnout(0.7),
        }
    )


def build_2018_poll(row_count=800):
    """Build a voter-file poll with interview dates, but no state, vote history or validated turnout."""
    poll = build_2016_poll(row_count, seed=1)
    age_bands = pl.Series(["18 to 29", "30 to 44", "45 to 64", "65 and older"])
    vote = pl.col("vt_pres_2").str.extract("the (Dem|Rep)").fill_null("Und")
    return poll.select(
        "likely",
        "partyid",
        "gender",
        "educ",
        "region",
        "turnout_score",
        response=pl.when(pl.row_index() % 100 == 0).then(pl.lit("3")).otherwise(vote),
        age_combined=age_bands.gather(np.digitize(poll["file_age"], [30, 45, 65])),
        race_eth="racer",
        turnout_scale=(pl.col("scale").replace_strict(_SCALE_LABELS, range(10)) / 9).round(4),
        w_RV="rvweight",
        final_weight=pl.col("rvweight") * pl.col("turnout_score"),
        timestamp=pl.lit("2018-10-08 20:06:04"),
    )


def build_respondents(wording=LIKELIHOOD_WORDING, **columns):
    """Build 1,000 canonical respondents, of whom 680, 210, 50 and 60 have the four intents in `wording`."""
    return pl.DataFrame({"intent": np.repeat(wording, _INTENT_COUNTS), **columns})


def build_export(table, **mapping):
    """Parse a frame or a dictionary of columns, with the mapping's `columns` and `values` if given."""
    return parse_export(pl.DataFrame(table), "poll", ColumnMapping(**mapping))


def build_grouper(**columns):
    """Build a `Grouper` for a poll with `columns` and a constant intent."""
    export = build_export(pl.DataFrame(columns).with_columns(intent=pl.lit("no")))
    return Grouper(export, export.read_respondents(2026))
