"""The random forests and logistic regressions of Rentsch, Schaffner and Gross.

"PG" models use the Perry-Gallup items, and "PGaD" models add demographics. Each uses only those of its
predictors that the data have.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit

from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import FitSettings
from pollhouse.models.likely_voters.coding import Coding
from pollhouse.models.likely_voters.cutoffs import MIN_AGE_FOR_VOTE_HISTORY, PERRY_GALLUP_ITEMS
from pollhouse.models.likely_voters.logistic import fit_logistic
from pollhouse.models.likely_voters.prediction import FloatArray, Prediction
from pollhouse.models.likely_voters.respondents import RespondentsByCycle, compute_answered_share


@dataclass(frozen=True)
class PaperModel:
    """One of the paper's models: a random forest, or else a logistic regression."""

    predictors: tuple[str, ...]
    is_forest: bool


_PG_PREDICTORS = (*PERRY_GALLUP_ITEMS, "old_enough")
_PGAD_PREDICTORS = (*PERRY_GALLUP_ITEMS, "age", "gender", "race", "education", "income", "party_strength")
PAPER_MODELS = {
    "forest_pg": PaperModel(_PG_PREDICTORS, is_forest=True),
    "forest_pgad": PaperModel(_PGAD_PREDICTORS, is_forest=True),
    "logit_pg": PaperModel(_PG_PREDICTORS, is_forest=False),
    "logit_pgad": PaperModel(_PGAD_PREDICTORS, is_forest=False),
}
_DEMOGRAPHIC_COLUMNS = ("age", "age_band", "gender", "race", "education", "income", "party_id")
# The only columns of the training cycles that these models read.
TRAINING_COLUMNS = ("state", "voted", *PERRY_GALLUP_ITEMS, *_DEMOGRAPHIC_COLUMNS)

# A predictor is used if this share of the poll has it, and this share of the training rows remains.
_MIN_PREDICTOR_COVERAGE = 0.5
_MIN_TRAINING_ROWS = 100
# Importance is measured on a sample, because each predictor adds a permuted copy of it to score.
_IMPORTANCE_SAMPLE_SIZE = 4000


def _encode_levels(column: str, *levels: str) -> pl.Expr:
    """Encode answers as 0, 1, 2, ... Each of `levels` is a space-separated list of answers with one code."""
    codes = {answer: code for code, level in enumerate(levels) for answer in level.split()}
    return pl.col(column).replace_strict(codes, default=None)


_ENCODINGS = {
    "intent": _encode_levels(
        "intent", "no", "undecided", "probably", "definitely plan_early", "already_voted"
    ),
    "voted_last": pl.col("voted_last") == "yes",
    "interest": _encode_levels("interest", "hardly not_sure", "now_and_then", "some", "most"),
    "registered": pl.col("registered") == "yes",
    "old_enough": pl.when(pl.col("age_band").is_null()).then(pl.col("age") >= MIN_AGE_FOR_VOTE_HISTORY),
    "age": pl.col("age"),
    "gender": _encode_levels("gender", "man", "woman", "other"),
    "race": _encode_levels(
        "race", "white", "mixed other middle_eastern", "native_american", "black", "hispanic", "asian"
    ),
    "education": _encode_levels(
        "education", "no_high_school", "high_school", "some_college", "two_year", "four_year", "postgraduate"
    ),
    "income": _encode_levels("income", "under_40k", "40k_to_100k", "over_100k", "refused"),
    "party_strength": _encode_levels(
        "party_id",
        "independent not_sure",
        "lean_democrat lean_republican",
        "weak_democrat weak_republican",
        "democrat republican",
        "strong_democrat strong_republican",
    ),
}


@dataclass(frozen=True)
class PredictorMatrices:
    """Training respondents and a poll, with the same codes and with no nulls in `predictors`."""

    predictors: tuple[str, ...]
    training: pl.DataFrame
    poll: pl.DataFrame

    @property
    def factor_indices(self) -> list[int]:
        """The indices of the unordered predictors, which in the paper are all except age."""
        return [index for index, predictor in enumerate(self.predictors) if predictor != "age"]

    @property
    def training_outcomes(self) -> NDArray[np.bool_]:
        return self.training["voted"].to_numpy()

    def filter_state(self, state: str) -> Self:
        """Return the rows of one state, with the same predictors."""
        return replace(self, training=self.training.filter(state=state), poll=self.poll.filter(state=state))

    def select_codes(self, respondents: pl.DataFrame) -> NDArray[np.uint8]:
        """Return the predictor columns of encoded `respondents` as an array."""
        return respondents.select(self.predictors).to_numpy()


def build_predictor_matrices(
    method: str, training_cycles: RespondentsByCycle, poll: pl.DataFrame
) -> PredictorMatrices:
    """Encode those predictors of `method` that both the training cycles and `poll` have.

    A training row with a null predictor is dropped. A null in the poll gets the training median.
    """
    training = pl.concat(training_cycles.values(), how="diagonal")
    # An answer that only some cycles offer would be a proxy for the year, so all get the coarsest coding.
    codings = [Coding.from_respondents(survey) for survey in [*training_cycles.values(), poll]]
    for coding in codings:
        training = coding.recode_respondents(training)
        poll = coding.recode_respondents(poll)
    candidates = PAPER_MODELS[method].predictors
    encodings = [_ENCODINGS[predictor].cast(pl.UInt8).alias(predictor) for predictor in candidates]
    training = training.select("state", "voted", *encodings)
    poll = poll.select("state", "voted", *encodings)

    min_row_count = _MIN_PREDICTOR_COVERAGE * training.height
    predictors = []
    for predictor in candidates:
        is_in_poll = compute_answered_share(poll, predictor) >= _MIN_PREDICTOR_COVERAGE
        if is_in_poll and training[predictor].count() >= min_row_count:
            predictors.append(predictor)
            training = training.drop_nulls(predictor)
    if not predictors:
        raise InsufficientDataError(
            f"the respondents share none of its predictors ({', '.join(candidates)}) with earlier cycles"
        )
    medians = {predictor: training[predictor].quantile(0.5, "lower") for predictor in predictors}
    imputed_poll = poll.with_columns(
        pl.col(predictor).fill_null(median).cast(pl.UInt8) for predictor, median in medians.items()
    )
    return PredictorMatrices(tuple(predictors), training, imputed_poll)


def predict_turnout(
    method: str, matrices: PredictorMatrices, settings: FitSettings, *, with_importance: bool = False
) -> Prediction:
    """Train `method` on `matrices.training` and score `matrices.poll`. Only a forest measures importance."""
    training_row_count = matrices.training.height
    if training_row_count < _MIN_TRAINING_ROWS:
        raise InsufficientDataError(
            f"earlier cycles have {training_row_count} validated respondents with its predictors, "
            f"and it needs at least {_MIN_TRAINING_ROWS}"
        )
    if PAPER_MODELS[method].is_forest:
        return _predict_with_forest(matrices, settings, with_importance)
    return Prediction(_predict_with_logit(matrices), matrices.predictors, training_row_count)


def _predict_with_logit(matrices: PredictorMatrices) -> FloatArray:
    """Regress on an intercept, age in decades from 50, and an indicator for each level of each factor."""
    cells = matrices.training.group_by(*matrices.predictors, "voted", maintain_order=True).len()
    cell_codes = matrices.select_codes(cells)
    factor_levels = {index: np.unique(cell_codes[:, index]) for index in matrices.factor_indices}

    def build_design_matrix(codes: NDArray[np.uint8]) -> FloatArray:
        blocks = [np.ones((len(codes), 1))]
        for index, column in enumerate(codes.T):
            if index in factor_levels:
                blocks.append(column[:, None] == factor_levels[index])
            else:
                blocks.append((column[:, None] - 50.0) / 10)
        return np.hstack(blocks, dtype=np.float32)

    cell_sizes = cells["len"].to_numpy().astype(np.float32)
    coefficients = fit_logistic(
        build_design_matrix(cell_codes), cells["voted"].to_numpy(), frequency_weights=cell_sizes
    )
    log_odds = build_design_matrix(matrices.select_codes(matrices.poll)) @ coefficients
    return np.asarray(expit(log_odds), dtype=np.float64)


def _predict_with_forest(
    matrices: PredictorMatrices, settings: FitSettings, with_importance: bool
) -> Prediction:
    # Deferred, because scikit-learn and numba take over a second to import.
    from pollhouse.models.likely_voters.forest import FactorForestClassifier

    forest = FactorForestClassifier(
        settings.trees, categorical_features=matrices.factor_indices, random_state=settings.seed
    )
    forest.fit(matrices.select_codes(matrices.training), matrices.training_outcomes)

    # Each prediction regrows the trees, so the poll and the importance samples are scored in one call.
    # scikit-learn's permutation_importance would make one call per predictor.
    samples = _draw_importance_samples(matrices, settings.seed) if with_importance else []
    codes = np.vstack([matrices.select_codes(respondents) for respondents in [matrices.poll, *samples]])
    # This is the share of trees that vote "voted", even if a small state's training has only one class.
    vote_shares = forest.predict_proba(codes) @ forest.classes_
    propensity, sample_vote_shares = np.split(vote_shares, [matrices.poll.height])

    importance = {}
    if len(sample_vote_shares):
        importance = _compute_importance(matrices.predictors, samples[0]["voted"], sample_vote_shares)
    return Prediction(propensity, matrices.predictors, matrices.training.height, importance)


def _draw_importance_samples(matrices: PredictorMatrices, seed: int) -> list[pl.DataFrame]:
    """Return a sample of the poll's validated respondents, then one copy per predictor with it permuted."""
    rng = np.random.default_rng(seed)
    validated_respondents = matrices.poll.drop_nulls("voted")
    sample_indices = rng.permutation(validated_respondents.height)[:_IMPORTANCE_SAMPLE_SIZE]
    sample = validated_respondents[sample_indices]
    permuted_samples = [
        sample.with_columns(pl.col(predictor).gather(rng.permutation(sample.height)))
        for predictor in matrices.predictors
    ]
    return [sample, *permuted_samples]


def _compute_importance(
    predictors: tuple[str, ...], voted: pl.Series, vote_shares: FloatArray
) -> dict[str, float]:
    """Return each predictor's decrease in accuracy, from the importance samples' stacked vote shares."""
    shares_by_sample = vote_shares.reshape(len(predictors) + 1, -1)
    correct_shares = np.where(voted.to_numpy(), shares_by_sample, 1 - shares_by_sample)
    baseline_accuracy, *permuted_accuracies = correct_shares.mean(axis=1)
    return {
        predictor: baseline_accuracy - accuracy
        for predictor, accuracy in zip(predictors, permuted_accuracies, strict=True)
    }
