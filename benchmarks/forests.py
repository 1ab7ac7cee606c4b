"""What a subprocess runs to time one forest. It imports little, because its memory is measured too."""

from typing import Protocol, Self

import numpy as np


class Forest(Protocol):
    """The methods of a forest that the benchmark calls."""

    def fit(self, training_codes: np.ndarray, voted: np.ndarray, /) -> Self: ...

    def predict_proba(self, poll_codes: np.ndarray, /) -> np.ndarray: ...


class SklearnForest:
    """scikit-learn's forest with the interface of `FactorForestClassifier`.

    It treats category codes as numbers, and returns vote shares as propensities.
    """

    def __init__(self, n_estimators: int, *, categorical_features: object, random_state: int) -> None:
        from sklearn.ensemble import RandomForestClassifier

        self._forest = RandomForestClassifier(n_estimators, random_state=random_state)

    def fit(self, training_codes: np.ndarray, voted: np.ndarray) -> Self:
        self.classes_ = self._forest.fit(training_codes, voted).classes_
        return self

    def predict_proba(self, poll_codes: np.ndarray) -> np.ndarray:
        rows = np.ascontiguousarray(poll_codes, dtype=np.float32)
        votes = np.zeros((len(rows), len(self.classes_)))
        for tree in self._forest.estimators_:
            class_indices = tree.predict_proba(rows, check_input=False).argmax(axis=1)
            votes[np.arange(len(rows)), class_indices] += 1
        return votes / len(self._forest.estimators_)


def predict_propensities(
    forest: Forest, training_codes: np.ndarray, voted: np.ndarray, poll_codes: np.ndarray
) -> np.ndarray:
    """Fit `forest`, and return each poll respondent's share of trees that vote "voted"."""
    return forest.fit(training_codes, voted).predict_proba(poll_codes)[:, 1]
