"""Preparation of respondents for the likely-voter methods, and selection of the training cycles."""

import polars as pl

from pollhouse.domain.respondents.answers import CATEGORIES
from pollhouse.domain.states import CODES

type RespondentsByCycle = dict[int, pl.DataFrame]

# A question with at least this answered share was asked of all respondents, so a null is a skipped question.
ASKED_OF_ALL_SHARE = 0.9
# A question with a lower answered share has too few answers for training or for a cutoff.
MIN_ANSWERED_SHARE = 0.2

# Only known non-citizens are ineligible.
IS_ELIGIBLE = pl.col("citizen").ne_missing("no")

_ANSWER_IF_SKIPPED = {
    "intent": "undecided",
    "interest": "not_sure",
    "registered": "not_sure",
    "voted_last": "not_sure",
    "party_id": "not_sure",
    "income": "refused",
}
_COLUMN_TYPES: dict[str, pl.DataType] = {
    **{column: pl.Enum(levels) for column, levels in CATEGORIES.items()},
    "voted": pl.Boolean(),
    "respondent_id": pl.String(),
    "state": pl.Enum(CODES),
    "weight": pl.Float64(),
    "age": pl.Int16(),
    "age_band": pl.String(),
}


def prepare_respondents(respondents: pl.DataFrame) -> pl.DataFrame:
    """Return every column of the respondent format in a compact type, with skipped answers as "not sure"."""
    missing_columns = [column for column in _COLUMN_TYPES if column not in respondents.columns]
    complete = respondents.with_columns(pl.lit(None).alias(column) for column in missing_columns)
    typed = complete.select(
        pl.col(column).cast(dtype, strict=False) for column, dtype in _COLUMN_TYPES.items()
    )
    return typed.with_columns(
        pl.col(column).fill_null(answer)
        for column, answer in _ANSWER_IF_SKIPPED.items()
        if compute_answered_share(typed, column) >= ASKED_OF_ALL_SHARE
    )


def split_by_cycle(respondents: pl.DataFrame) -> RespondentsByCycle:
    """Return each cycle's eligible respondents, prepared, in ascending order of cycle."""
    # Cycles are prepared one at a time, because unprepared rows take several times as much memory.
    cycles = respondents.select(pl.col("cycle").filter(IS_ELIGIBLE).unique().sort()).to_series()
    return {cycle: prepare_respondents(respondents.filter(IS_ELIGIBLE, cycle=cycle)) for cycle in cycles}


def select_training_cycles(cycle: int, respondents_by_cycle: RespondentsByCycle) -> RespondentsByCycle:
    """Return the validated respondents of the cycles before `cycle`, the only permitted training data."""
    return {
        earlier_cycle: respondents.drop_nulls("voted").drop("respondent_id", strict=False)
        for earlier_cycle, respondents in respondents_by_cycle.items()
        if earlier_cycle < cycle
        and is_validated(respondents)
        and compute_answered_share(respondents, "intent") >= MIN_ANSWERED_SHARE
    }


def is_validated(respondents: pl.DataFrame) -> bool:
    """Return whether `voted` has both outcomes. Before validation, it is all null or all false."""
    return respondents["voted"].drop_nulls().n_unique() == 2


def is_presidential(cycle: int) -> bool:
    """Return whether `cycle` has a presidential election."""
    return cycle % 4 == 0


def compute_answered_share(respondents: pl.DataFrame, column: str) -> float:
    """Return the share of `respondents` whose `column` is not null."""
    return respondents[column].count() / max(respondents.height, 1)
