"""Methods that give a respondent a weight of 0 or 1, by intent, registration or the Perry-Gallup index."""

from dataclasses import dataclass

import polars as pl

from pollhouse.errors import InsufficientDataError
from pollhouse.models.likely_voters.prediction import Prediction
from pollhouse.models.likely_voters.respondents import MIN_ANSWERED_SHARE, compute_answered_share

PERRY_GALLUP_ITEMS = ("intent", "voted_last", "interest", "registered")
# A younger respondent could not vote in the presidential election four years earlier.
MIN_AGE_FOR_VOTE_HISTORY = 22

IS_CERTAIN = pl.col("intent").is_in(["already_voted", "definitely", "plan_early"])


@dataclass(frozen=True)
class Cutoff:
    """A rule that selects likely voters."""

    # The columns that the poll must have.
    items: tuple[str, ...]
    is_likely_voter: pl.Expr


def build_perry_gallup_index() -> pl.Expr:
    """Return an expression for the index, from 0 to 6. It is null for a respondent who lacks an item."""
    interest = pl.col("interest")
    voted_last = pl.col("voted_last") == "yes"
    was_too_young = (pl.col("age") < MIN_AGE_FOR_VOTE_HISTORY).fill_null(False)
    points = [
        2 * IS_CERTAIN,
        pl.col("intent") == "probably",
        pl.when(voted_last.is_not_null()).then(voted_last | was_too_young),
        2 * (interest == "most"),
        interest == "some",
        pl.col("registered") == "yes",
    ]
    return pl.sum_horizontal(points, ignore_nulls=False)


CUTOFFS = {
    "all_adults": Cutoff((), pl.repeat(True, pl.len())),
    "registered": Cutoff(("registered",), pl.col("registered") == "yes"),
    "intent_definitely": Cutoff(("intent",), IS_CERTAIN),
    "intent_probably": Cutoff(("intent",), IS_CERTAIN | (pl.col("intent") == "probably")),
    "intent_undecided": Cutoff(("intent",), pl.col("intent") != "no"),
} | {
    f"perry_gallup_{min_score}": Cutoff(PERRY_GALLUP_ITEMS, build_perry_gallup_index() >= min_score)
    for min_score in range(6, 0, -1)
}


def predict_turnout(method: str, poll: pl.DataFrame) -> Prediction:
    """Apply the cutoff `method` to `poll`. Raise `InsufficientDataError` if the poll lacks its items."""
    cutoff = CUTOFFS[method]
    missing_items = [item for item in cutoff.items if compute_answered_share(poll, item) < MIN_ANSWERED_SHARE]
    if missing_items:
        raise InsufficientDataError(
            f"it needs {' and '.join(missing_items)}, which few or no respondents were asked"
        )
    propensity = poll.select(cutoff.is_likely_voter.cast(pl.Float64)).to_series()
    if not propensity.count():
        raise InsufficientDataError(f"no respondent was asked all of its items ({', '.join(cutoff.items)})")
    return Prediction(propensity.to_numpy(), cutoff.items)
