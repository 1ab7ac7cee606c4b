"""The terms of the recommended model's regressions, which are the columns of its design matrix.

Terms are nested (not white, then Black; a degree, then a postgraduate degree). In a cycle that lacks an
answer, its respondents therefore get the effect of the most similar answer.
"""

from collections.abc import Collection
from itertools import pairwise

import polars as pl

from pollhouse.models.likely_voters.cutoffs import IS_CERTAIN
from pollhouse.models.likely_voters.prediction import FloatArray

# Predictors that only some cycles have are added to the regression in this order.
PREDICTORS = (
    "intent",
    "age",
    "race",
    "education",
    "party_id",
    "gender",
    "income",
    "registered",
    "interest",
    "voted_last",
)
_AGE_KNOTS = (18, 25, 35, 50, 65, 80)


def _has_answer(column: str, *answers: str) -> pl.Expr:
    return pl.col(column).is_in(answers)


def _is_partisan(party: str) -> pl.Expr:
    return _has_answer("party_id", party, f"strong_{party}", f"weak_{party}", f"lean_{party}")


# 1 for Democrats and -1 for Republicans, including leaners.
PARTY_SIGN = _is_partisan("democrat").cast(pl.Int8) - _is_partisan("republican").cast(pl.Int8)
_SCALED_AGE = (pl.col("age") - 50) / 20
_HAS_DEGREE = _has_answer("education", "four_year", "postgraduate")
_IS_NOT_WHITE = ~_has_answer("race", "white")
_IS_WOMAN = _has_answer("gender", "woman")

_AGE_SPLINE_TERMS = [(pl.col("age").clip(lower, upper) - lower) / 10 for lower, upper in pairwise(_AGE_KNOTS)]
_TERMS = [
    pl.repeat(1, pl.len()),
    _has_answer("intent", "already_voted"),
    ~IS_CERTAIN,
    _has_answer("intent", "undecided", "no"),
    _has_answer("intent", "no"),
    *_AGE_SPLINE_TERMS,
    _IS_NOT_WHITE,
    _has_answer("race", "black"),
    _has_answer("race", "hispanic"),
    _has_answer("race", "asian"),
    _has_answer("education", "no_high_school"),
    _has_answer("education", "no_high_school", "high_school"),
    _has_answer("education", "two_year"),
    _HAS_DEGREE,
    _has_answer("education", "postgraduate"),
    _is_partisan("democrat"),
    _is_partisan("republican"),
    _has_answer("party_id", "lean_democrat"),
    _has_answer("party_id", "lean_republican"),
    _has_answer("party_id", "not_sure"),
    _IS_WOMAN,
    _has_answer("income", "under_40k"),
    _has_answer("income", "over_100k"),
    _has_answer("income", "refused"),
    ~_has_answer("registered", "yes"),
    ~_has_answer("interest", "most"),
    ~_has_answer("interest", "most", "some"),
    _has_answer("interest", "hardly", "not_sure"),
    ~_has_answer("voted_last", "yes"),
    # Interactions: age and a degree have larger effects in some groups than in others.
    _SCALED_AGE * ~IS_CERTAIN,
    _SCALED_AGE * _HAS_DEGREE,
    _SCALED_AGE * _IS_NOT_WHITE,
    _SCALED_AGE * PARTY_SIGN,
    _SCALED_AGE * _IS_WOMAN,
    _HAS_DEGREE * (~IS_CERTAIN).cast(pl.Int8),
    _HAS_DEGREE * _IS_NOT_WHITE.cast(pl.Int8),
    _HAS_DEGREE * PARTY_SIGN,
    _IS_NOT_WHITE * PARTY_SIGN,
]
_PREDICTORS_BY_TERM = [frozenset(term.meta.root_names()) for term in _TERMS]
TERM_COUNT = len(_TERMS)


def evaluate_terms(respondents: pl.DataFrame) -> pl.DataFrame:
    """Return one column per term, which is null where an answer that the term reads is null."""
    return respondents.select(term.cast(pl.Float32).alias(str(index)) for index, term in enumerate(_TERMS))


def compute_term_means(term_values: pl.DataFrame) -> FloatArray:
    """Return the mean of each term, or zero for a term that is all null."""
    means: FloatArray = term_values.mean().fill_null(0).to_numpy()[0]
    return means


def build_design_matrix(term_values: pl.DataFrame, fill_values: FloatArray) -> FloatArray:
    """Return `term_values` as an array, with each term's nulls replaced by its element of `fill_values`."""
    filled_terms = [pl.nth(index).fill_null(float(value)) for index, value in enumerate(fill_values)]
    return term_values.select(filled_terms).to_numpy()


def find_term_indices(predictors: Collection[str]) -> list[int]:
    """Return the indices of the terms that read only `predictors`."""
    return [
        index
        for index, term_predictors in enumerate(_PREDICTORS_BY_TERM)
        if term_predictors.issubset(predictors)
    ]
