"""The random forest of R's randomForest package, as a scikit-learn binary classifier.

It differs from scikit-learn's forest in three ways, each of which changes a likely-voter model's results. A
probability is the share of trees that vote for a class. A factor can be split into any two subsets of its
levels. A node becomes a leaf if none of the predictors drawn for it can split it.
"""

import math
from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import Literal, Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pollhouse.models.likely_voters import trees
from pollhouse.models.likely_voters.tree_nodes import PREDICTOR_DTYPE

# The limit of R's randomForest. A subset of the levels must fit in one word, as a bit mask.
_MAX_FACTOR_LEVELS = 53
_BITS_PER_WORD = 63


class FactorForestClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]  # scikit-learn is untyped.
    """A forest of fully grown trees on full-size bootstrap samples, for many rows with few distinct values.

    `fit` stores each distinct row's class counts and a seed for each tree. Each prediction regrows the
    branches that its rows reach. Memory therefore does not grow with the forest, and one call on many rows is
    much faster than many calls on a few. A row's result depends on neither the other rows nor `n_jobs`.

    Parameters
    ----------
    n_estimators : The number of trees.
    max_features : The number of predictors drawn at each node. "sqrt" rounds down.
    categorical_features : The indices or names of the columns whose values are unordered codes.
    random_state : The source of the trees' seeds, as elsewhere in scikit-learn.
    n_jobs : The number of threads that grow trees.

    """

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        max_features: int | Literal["sqrt"] = "sqrt",
        categorical_features: Sequence[int | str] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:  # noqa: N803
        """Store the distinct rows of `X` with their class counts, and draw a seed for each tree."""
        rows, outcomes = validate_data(self, X, y)
        check_classification_targets(outcomes)
        self.classes_ = np.unique(outcomes)
        if len(self.classes_) > 2:
            raise ValueError(
                f"Only binary classification is supported, and y has {len(self.classes_)} classes."
            )
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        column_count = rows.shape[1]
        max_features = math.isqrt(column_count) if self.max_features == "sqrt" else self.max_features
        self.max_features_ = check_scalar(
            max_features, "max_features", Integral, min_val=1, max_val=column_count
        )
        self.is_categorical_ = self._build_categorical_mask()
        self.levels_ = [np.unique(column) for column in rows.T]
        self._check_level_counts()

        predictors = _build_bit_layout(self.levels_, self.is_categorical_)
        distinct_rows, cell_indices = _find_distinct_rows(_pack_rows(rows, self.levels_, predictors))
        self.cells_ = rows[distinct_rows]
        is_second_class = outcomes != self.classes_[0]
        self.class_sizes_ = np.bincount(2 * cell_indices + is_second_class, minlength=2 * len(distinct_rows))
        rng = check_random_state(self.random_state)
        self.seeds_ = rng.randint(2**63, size=self.n_estimators, dtype=np.int64)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:  # noqa: N803
        """Return the share of trees that vote for each class."""
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False)
        # A threshold lies between two training values, so a numeric column needs a level for each new value.
        levels = [
            training_levels if is_factor else np.union1d(training_levels, column)
            for training_levels, column, is_factor in zip(
                self.levels_, rows.T, self.is_categorical_, strict=True
            )
        ]
        predictors = _build_bit_layout(levels, self.is_categorical_)
        packed_rows = _pack_rows(rows, levels, predictors)
        distinct_rows, cell_indices = _find_distinct_rows(packed_rows)
        count_batch_votes = partial(
            trees.count_votes,
            training_cells=_pack_rows(self.cells_, levels, predictors),
            class_sizes=self.class_sizes_,
            scored_cells=packed_rows[:, distinct_rows],
            predictors=predictors,
            level_values=np.concatenate(levels, dtype=np.float64),
            max_features=int(self.max_features_),
        )
        seed_batches = np.array_split(self.seeds_, effective_n_jobs(self.n_jobs))
        votes_by_batch = Parallel(self.n_jobs, prefer="threads")(
            delayed(count_batch_votes)(seeds=seeds) for seeds in seed_batches
        )
        votes = np.sum(votes_by_batch, axis=0)[cell_indices]
        second_class_share = votes / (trees.VOTES_PER_TREE * len(self.seeds_))
        return np.column_stack([1 - second_class_share, second_class_share])[:, : len(self.classes_)]

    def predict(self, X: ArrayLike) -> np.ndarray:  # noqa: N803
        """Return the class with the most votes."""
        class_indices = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[class_indices])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _build_categorical_mask(self) -> np.ndarray:
        mask = np.zeros(self.n_features_in_, bool)
        if self.categorical_features is None:
            return mask
        column_names = list(getattr(self, "feature_names_in_", []))
        for column in self.categorical_features:
            if column in column_names:
                mask[column_names.index(column)] = True
            elif (
                isinstance(column, int | np.integer)
                and not isinstance(column, bool)
                and 0 <= column < len(mask)
            ):
                mask[column] = True
            else:
                raise ValueError(
                    f"Invalid categorical_features item {column!r}: "
                    f"expected a column name of X, or an index from 0 to {len(mask) - 1}."
                )
        return mask

    def _check_level_counts(self) -> None:
        for index in np.flatnonzero(self.is_categorical_):
            level_count = len(self.levels_[index])
            if level_count > _MAX_FACTOR_LEVELS:
                raise ValueError(
                    f"Categorical column {index} of X has {level_count} levels: "
                    f"expected at most {_MAX_FACTOR_LEVELS}."
                )


def _build_bit_layout(levels: list[np.ndarray], is_categorical: np.ndarray) -> np.ndarray:
    """Assign each predictor a bit field, with room for one more level: a code that training lacks."""
    records = []
    word = shift = value_offset = 0
    for column_levels, is_factor in zip(levels, is_categorical, strict=True):
        level_count = len(column_levels)
        bit_count = level_count.bit_length()
        if shift + bit_count > _BITS_PER_WORD:
            word += 1
            shift = 0
        records.append((word, shift, 2**bit_count - 1, level_count, value_offset, is_factor))
        shift += bit_count
        value_offset += level_count
    return np.array(records, PREDICTOR_DTYPE)


def _pack_rows(rows: np.ndarray, levels: list[np.ndarray], predictors: np.ndarray) -> np.ndarray:
    """Pack the level indices of each row into one column of words."""
    words = np.zeros((predictors["word"][-1] + 1, len(rows)), np.int64)
    for column, column_levels, predictor in zip(rows.T, levels, predictors, strict=True):
        level_indices = np.searchsorted(column_levels, column)
        is_unseen = column_levels.take(level_indices, mode="clip") != column
        level_indices[is_unseen] = len(column_levels)
        words[predictor["word"]] |= level_indices << predictor["shift"]
    return words


def _find_distinct_rows(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the index and the inverse of `np.unique(words, axis=1)`, which is ten times slower."""
    order = np.lexsort(words)
    is_first_occurrence = np.diff(words[:, order], prepend=-1).any(axis=0)
    cell_indices = np.empty_like(order)
    cell_indices[order] = is_first_occurrence.cumsum() - 1
    return order[is_first_occurrence], cell_indices
