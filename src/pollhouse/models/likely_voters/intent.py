"""Validated turnout by stated intent to vote."""

import polars as pl

from pollhouse.models.fits import Tables
from pollhouse.models.sums import sum_rows

INPUT_COLUMNS = ("cycle", "weight", "voted", "intent", "age")
_AGE_GROUPS = {"18-29": range(30), "30-44": range(30, 45), "45-64": range(45, 65), "65+": range(65, 121)}


def tabulate_turnout_by_intent(respondents: pl.DataFrame) -> Tables:
    """Return each intent's weighted share and turnout, by validated cycle and by age group within it."""
    is_weighted = pl.col("weight").is_not_null().any().over("cycle")
    group_by_age = {age: group for group, ages in _AGE_GROUPS.items() for age in ages}
    validated_respondents = (
        respondents.drop_nulls("voted")
        .filter(pl.col("voted").any().over("cycle"))
        .with_columns(
            pl.col("intent").replace({"plan_early": "definitely"}),
            pl.col("weight").fill_null(pl.when(is_weighted).then(0).otherwise(1)),
            age_group=pl.col("age").replace_strict(group_by_age, default=None),
            is_weighted=is_weighted,
        )
    )
    respondents_with_age = validated_respondents.drop_nulls("age_group")
    return {
        "marts.turnout_by_intent": _aggregate_turnout(validated_respondents, "cycle"),
        "marts.turnout_by_age_and_intent": _aggregate_turnout(respondents_with_age, "cycle", "age_group"),
    }


def _aggregate_turnout(respondents: pl.DataFrame, *group_columns: str) -> pl.DataFrame:
    weight = pl.col("weight")
    return (
        respondents.group_by(*group_columns, "intent", "is_weighted", maintain_order=True)
        .agg(sum_rows(weight), respondents=pl.len(), voter_weight=sum_rows(weight.filter("voted")))
        .filter(weight > 0)
        .with_columns(
            share_pct=(100 * weight / weight.sum().over(group_columns)).round(6),
            validated_turnout_pct=(100 * pl.col("voter_weight") / weight).round(6),
        )
        .drop_nulls("intent")
        .drop("weight", "voter_weight")
        .sort(*group_columns, "intent")
    )
