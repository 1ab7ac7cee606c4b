"""The races of one election day, with their poll averages as of one date and their similarities."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pollhouse.models.forecast.arrays import FloatArray, Mask
from pollhouse.models.forecast.preparation.similarity import Similarity


@dataclass(frozen=True)
class Election:
    """Contested races, one per row. The poll average's columns are null for an unpolled race.

    Besides the states' races, there are rows for the national votes and for second rounds.
    """

    races: pl.DataFrame
    similarities: Mapping[Similarity, FloatArray]

    @property
    def cycle(self) -> int:
        return int(self.races["cycle"][0])

    @property
    def date(self) -> datetime.date:
        election_date: datetime.date = self.races["election_date"][0]
        return election_date

    @property
    def is_state_race(self) -> Mask:
        """Whether each row is neither a national vote nor a second round."""
        is_second_round: Mask = self["is_second_round"]
        return self.has_value("state_index") & ~is_second_round

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.races[column].to_numpy()

    def has_value(self, column: str) -> Mask:
        """Return whether `column` is not null, for each race."""
        return self.races[column].is_not_null().to_numpy()

    def is_in(self, other: Election) -> Mask:
        """Return whether each race is also in `other`."""
        return self.races["race_id"].is_in(other.races["race_id"].implode()).to_numpy()

    def select_races(self, mask: Mask) -> Election:
        """Return the election with only the races for which `mask` is true."""
        submatrix = np.ix_(mask, mask)
        similarities = {kind: matrix[submatrix] for kind, matrix in self.similarities.items()}
        return Election(self.races.filter(mask), similarities)
