"""One election day's forecast given some results, as a summary of each race and as joint draws."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from pollhouse.models.forecast.arrays import FloatArray, Mask
from pollhouse.models.forecast.error_model.distribution import (
    INTERVAL_BOUNDS,
    INTERVAL_LEVELS,
    OutlierMixture,
    compute_bound_probability,
)
from pollhouse.models.forecast.outcomes import oracle
from pollhouse.models.forecast.preparation.elections import Election
from pollhouse.models.forecast.preparation.second_rounds import SECOND_ROUND_SUFFIX

MARGIN_COLUMNS = ("predicted_margin", *INTERVAL_BOUNDS)
# The win probability in a race that may have a second round has no closed form, so it is simulated.
_SECOND_ROUND_DRAW_COUNT = 40_000


class Scenario:
    """A forecast conditioned on `given_margins`, which are by `race_id` and may be of any office."""

    def __init__(
        self, election: Election, forecast: OutlierMixture, given_margins: Mapping[str, float]
    ) -> None:
        self.election = election
        self._row_indexes = {race_id: index for index, race_id in enumerate(election["race_id"])}
        # One value per row of the election, which is NaN unless the race is given.
        self._given_margins = np.array([given_margins.get(race_id, np.nan) for race_id in self._row_indexes])
        self._is_given = ~np.isnan(self._given_margins)
        self._conditional = forecast.condition_on(self._is_given, self._given_margins[self._is_given])

    def summarize_races(self) -> pl.DataFrame:
        """Return the election's rows with `MARGIN_COLUMNS`, which are of the first round, and `p_positive`.

        `p_positive` is the probability that the positive side wins, after any second round.
        """
        mean = self._conditional.mean
        half_widths = {level: self._conditional.compute_half_width(level) for level in INTERVAL_LEVELS}
        columns = {name: self._given_margins.copy() for name in MARGIN_COLUMNS}
        columns["predicted_margin"][~self._is_given] = mean
        for name, (sign, level) in INTERVAL_BOUNDS.items():
            columns[name][~self._is_given] = mean + sign * half_widths[level]
        columns["p_positive"] = self._compute_win_probabilities()
        return self.election.races.hstack(pl.DataFrame(columns))

    def draw_deciding_margins(self, race_ids: Sequence[str], draw_count: int, seed: int) -> FloatArray:
        """Return draws of the margin in each race's deciding round, with one column per race.

        The margin is infinite for a race that is not in the election, since only one party can win it.
        """
        second_round_ids = [race_id + SECOND_ROUND_SUFFIX for race_id in race_ids]
        first_round_rows = self._map_columns_to_rows(race_ids)
        second_round_rows = self._map_columns_to_rows(second_round_ids)
        is_requested = np.zeros(len(self._row_indexes), dtype=bool)
        is_requested[list(first_round_rows.values())] = True
        is_requested[list(second_round_rows.values())] = True
        draws_by_row = self._draw_rows(is_requested, draw_count, np.random.default_rng(seed))

        margins = np.full((draw_count, len(race_ids)), np.inf, order="F")
        others_pct = self.election["others_pct"]
        for column, row in first_round_rows.items():
            draws = draws_by_row[row]
            if column in second_round_rows:
                # The leader has (100 - others + lead) / 2 of the vote, which is a majority if lead > others.
                has_majority = abs(draws) > others_pct[row]
                draws = np.where(has_majority, draws, draws_by_row[second_round_rows[column]])
            margins[:, column] = draws
        return margins

    def _compute_win_probabilities(self) -> FloatArray:
        probabilities = (self._given_margins > 0).astype(float)
        # The distribution is symmetric, so P(margin > 0) = P(deviation < mean).
        probabilities[~self._is_given] = self._conditional.compute_cdf(self._conditional.mean)
        has_second_round = self.election.has_value("others_pct")
        if has_second_round.any():
            race_ids = self.election["race_id"][has_second_round].tolist()
            margins = self.draw_deciding_margins(race_ids, _SECOND_ROUND_DRAW_COUNT, seed=0)
            probabilities[has_second_round] = (margins > 0).mean(axis=0)
        return probabilities

    def _map_columns_to_rows(self, race_ids: Sequence[str]) -> dict[int, int]:
        """Map each index in `race_ids` to the race's row in the election, if it has one."""
        return {
            column: self._row_indexes[race_id]
            for column, race_id in enumerate(race_ids)
            if race_id in self._row_indexes
        }

    def _draw_rows(
        self, is_requested: Mask, draw_count: int, rng: np.random.Generator
    ) -> dict[int, FloatArray]:
        """Return draws by row of the election. A given race has a single value, which broadcasts."""
        draws = self._conditional.select_marginal(is_requested[~self._is_given]).draw_margins(draw_count, rng)
        drawn_rows = np.flatnonzero(is_requested & ~self._is_given).tolist()
        draws_by_row = dict(zip(drawn_rows, draws.T, strict=True))
        for row in np.flatnonzero(self._is_given).tolist():
            draws_by_row[row] = self._given_margins[row : row + 1]
        return draws_by_row


class OracleScenario(Scenario):
    """Polistat's simulation of the same forecast, which has no national races and no second rounds."""

    def __init__(
        self,
        election: Election,
        forecast: OutlierMixture,
        given_margins: Mapping[str, float],
        states: pl.DataFrame,
        draw_count: int,
        seed: int,
    ) -> None:
        state_forecast = forecast.select_marginal(election.is_state_race)
        super().__init__(election.select_races(election.is_state_race), state_forecast, given_margins)
        self._draws = oracle.draw_margins(
            state_forecast,
            oracle.compute_race_weights(self.election.races, states, oracle.SAME_STATE_CORRELATION),
            self._is_given,
            self._given_margins[self._is_given],
            draw_count,
            np.random.default_rng(seed),
        )

    def summarize_races(self) -> pl.DataFrame:
        bound_probabilities = [
            compute_bound_probability(sign, level) for sign, level in INTERVAL_BOUNDS.values()
        ]
        quantiles = np.quantile(self._draws, [0.5, *bound_probabilities], axis=0)
        columns = dict(zip(MARGIN_COLUMNS, quantiles, strict=True))
        columns["p_positive"] = (self._draws > 0).mean(axis=0)
        return self.election.races.hstack(pl.DataFrame(columns))

    def _draw_rows(
        self, is_requested: Mask, draw_count: int, rng: np.random.Generator
    ) -> dict[int, FloatArray]:
        return dict(enumerate(self._draws.T))
