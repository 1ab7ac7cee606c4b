"""The common entry point of all likely-voter methods, for evaluation and for scoring a user's poll."""

import polars as pl

from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import FitSettings
from pollhouse.models.likely_voters import cutoffs, paper_models, recommended
from pollhouse.models.likely_voters.prediction import Prediction
from pollhouse.models.likely_voters.respondents import RespondentsByCycle

RECOMMENDED = "recommended"
METHODS = (RECOMMENDED, *paper_models.PAPER_MODELS, *cutoffs.CUTOFFS)


def predict_turnout(
    method: str, cycle: int, training_cycles: RespondentsByCycle, poll: pl.DataFrame, settings: FitSettings
) -> Prediction:
    """Predict the turnout of `poll` with `method`, trained on the result of `select_training_cycles`.

    Raise `InsufficientDataError` if the data do not support the method. Its message is a clause that can
    follow "because".
    """
    if method in cutoffs.CUTOFFS:
        return cutoffs.predict_turnout(method, poll)
    if not training_cycles:
        raise InsufficientDataError(f"no cycle before {cycle} has validated turnout to train on")
    if method == RECOMMENDED:
        return recommended.predict_turnout(cycle, training_cycles, poll)
    matrices = paper_models.build_predictor_matrices(method, training_cycles, poll)
    return paper_models.predict_turnout(method, matrices, settings, with_importance=True)
