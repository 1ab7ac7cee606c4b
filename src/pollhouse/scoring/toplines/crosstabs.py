"""Tabulating answers and turnout among likely voters, overall and by group.

A breakdown is a series that is named by its variable and holds each respondent's group.
"""

from collections.abc import Sequence

import polars as pl

from pollhouse.models.likely_voters.prediction import FloatArray
from pollhouse.scoring.toplines.margins import Z_95
from pollhouse.scoring.toplines.questions import VoteQuestion

# The variable and the group of the rows that cover all respondents.
OVERALL_VARIABLE = "all"
_OVERALL_GROUP = "All"
_WEIGHT = pl.col("weight")


def build_topline(
    question: VoteQuestion, weights: FloatArray, likely_voter_weights: FloatArray
) -> pl.DataFrame:
    """Tabulate each answer's share among likely voters and among all respondents."""
    respondents = pl.DataFrame(
        {"answer": question.choices, "likely_voters_pct": likely_voter_weights, "everybody_pct": weights}
    )
    totals = respondents.drop_nulls().group_by("answer").sum().sort("answer")
    answer = pl.col("answer").cast(pl.String)
    total_columns = pl.exclude("answer")
    return totals.select(
        pl.lit(question.name).alias("question"),
        answer,
        answer.replace_strict(question.category_by_answer, return_dtype=pl.String).alias("counts_as"),
        (total_columns / total_columns.sum() * 100).fill_nan(None),
    )


def build_crosstabs(
    question: VoteQuestion, breakdowns: Sequence[pl.Series], likely_voter_weights: FloatArray
) -> pl.DataFrame:
    """Tabulate each answer's share in each group, with Wilson's 95% interval at its effective size."""
    overall = _build_overall_breakdown(len(likely_voter_weights))
    return pl.concat(
        _build_crosstab(question, groups, likely_voter_weights) for groups in (overall, *breakdowns)
    )


def build_electorate(
    breakdowns: Sequence[pl.Series], weights: FloatArray, likely_voter_weights: FloatArray
) -> pl.DataFrame:
    """Tabulate each group's turnout, and its share of all respondents and of likely voters.

    The shares are among those who have a group for that variable.
    """
    overall = _build_overall_breakdown(len(weights))
    likely_voter_weight = pl.col("likely_voter_weight")
    return pl.concat(
        pl.DataFrame({"group": groups, "weight": weights, "likely_voter_weight": likely_voter_weights})
        .drop_nulls()
        .filter(_WEIGHT > 0)
        .group_by("group")
        .agg(_WEIGHT.sum(), likely_voter_weight.sum(), respondents=pl.len().cast(pl.Int64))
        .sort("group")
        .select(
            pl.lit(groups.name).alias("variable"),
            pl.col("group").cast(pl.String),
            "respondents",
            everybody_pct=100 * _WEIGHT / _WEIGHT.sum(),
            turnout_pct=100 * likely_voter_weight / _WEIGHT,
            likely_voters_pct=(100 * likely_voter_weight / likely_voter_weight.sum()).fill_nan(None),
        )
        for groups in (overall, *breakdowns)
    )


def _build_overall_breakdown(respondent_count: int) -> pl.Series:
    groups = pl.repeat(_OVERALL_GROUP, respondent_count, dtype=pl.Enum([_OVERALL_GROUP]), eager=True)
    return groups.alias(OVERALL_VARIABLE)


def _build_crosstab(question: VoteQuestion, groups: pl.Series, weights: FloatArray) -> pl.DataFrame:
    cells = (
        pl.LazyFrame({"group": groups, "answer": question.choices, "weight": weights})
        .drop_nulls()
        .filter(_WEIGHT > 0)
        .group_by("group", "answer")
        .agg(_WEIGHT.sum(), squared_weight=(_WEIGHT**2).sum(), respondents=pl.len())
        .collect()
    )
    group_totals = cells.group_by("group").agg(
        pl.sum("respondents").cast(pl.Int64),
        group_weight=_WEIGHT.sum(),
        effective_n=_WEIGHT.sum() ** 2 / pl.sum("squared_weight"),
    )
    all_answers = pl.Series("answer", list(question.category_by_answer), question.choices.dtype).to_frame()
    share = _WEIGHT.fill_null(0) / pl.col("group_weight")
    lower_bound, upper_bound = _compute_wilson_interval(share, pl.col("effective_n"))
    return (
        group_totals.join(all_answers, how="cross")
        .join(cells.select("group", "answer", "weight"), on=["group", "answer"], how="left")
        .sort("group", "answer")
        .select(
            pl.lit(question.name).alias("question"),
            pl.lit(groups.name).alias("variable"),
            pl.col("group", "answer").cast(pl.String),
            (100 * share.clip(0, 1)).alias("share_pct"),
            (100 * lower_bound.clip(0, 1)).alias("lo95"),
            (100 * upper_bound.clip(0, 1)).alias("hi95"),
            "respondents",
            "effective_n",
        )
    )


def _compute_wilson_interval(share: pl.Expr, sample_size: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """Return (p + z^2/2n +- z sqrt(p(1 - p)/n + z^2/4n^2)) / (1 + z^2/n), which is valid even at p = 0."""
    denominator = 1 + Z_95**2 / sample_size
    centre = (share + Z_95**2 / (2 * sample_size)) / denominator
    variance = share * (1 - share) / sample_size + Z_95**2 / (4 * sample_size**2)
    half_width = Z_95 * variance.sqrt() / denominator
    return centre - half_width, centre + half_width
