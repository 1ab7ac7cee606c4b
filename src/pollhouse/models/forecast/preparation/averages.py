"""Poll averages, computed for all the races of one election day at once.

The constants were chosen on the cycles up to 2024, on which the errors change little around them.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pollhouse.models.forecast.arrays import FloatArray, IndexArray, Mask

# Variance of a poll's margin beyond sampling, and prior variance of a house effect, in squared points.
_EXCESS_VARIANCE = 8.0
_HOUSE_EFFECT_VARIANCE = 6.0
# The excess variance that remains once house effects are removed.
_RESIDUAL_VARIANCE = 4.0
# The degrees of freedom set how fast an outlying poll loses weight.
_ROBUST_DF = 4
_ROBUST_ITERATIONS = 3
# The share of a poll's expected lean that appeared in its race's error in 2006-2024, with an error of 0.3.
_LEAN_SHARE_REMOVED = 0.6
# Days in which a poll's weight falls by a factor of e. House effects and the trend need a slower decay.
_AVERAGE_DECAY_DAYS = 20
_REGRESSION_DECAY_DAYS = 60
# The nationwide trend is a random walk that is linear between these poll ages, with this variance per day.
_TREND_KNOT_DAYS = np.array([0, 7, 14, 28, 56, 112, 224, 400])
_TREND_DAILY_VARIANCE = 0.2
# Early in a campaign a week's movement seldom lasts. So the trend is flat back to this multiple of the days
# between the newest poll and the election.
_FLAT_TREND_MULTIPLE = 1.5
# Most of the nationwide movement that a poll misses occurs in about this many days before the election.
_LATE_DRIFT_DAYS = 25


@dataclass(frozen=True)
class PollAverages:
    """The averages of one election day's polled races."""

    # One row per race: `race_id`, `polls`, `margin`, `undecided`, `sampling_variance`, `drift`, `late_drift`.
    races: pl.DataFrame
    # Each pollster's share of a race's weight, with one row per race and one column per pollster.
    pollster_shares: FloatArray


@dataclass(frozen=True)
class CampaignPolls:
    """One election day's polls, sorted by race and then oldest first.

    The fields are arrays for speed, since the averages are recomputed for each day of the campaign.
    """

    race_ids: pl.Series
    # The remaining fields have one value per poll.
    race_index: IndexArray
    pollster_index: IndexArray
    # From the median field day, and from the last.
    days_to_election: FloatArray
    days_from_end_to_election: FloatArray
    margin: FloatArray
    expected_lean: FloatArray
    sampling_variance: FloatArray
    undecided: FloatArray

    @classmethod
    def from_frame(cls, polls: pl.DataFrame) -> CampaignPolls:
        """Convert rows from `build_contest_polls` that also have `expected_lean`."""
        polls = polls.sort("race_id", "days_to_election", "poll_id", descending=[False, True, False])
        return cls(
            race_ids=polls["race_id"].unique(maintain_order=True),
            race_index=_encode_labels(polls["race_id"]),
            pollster_index=_encode_labels(polls["pollster"].fill_null("")),
            days_to_election=polls["days_to_election"].to_numpy(),
            days_from_end_to_election=(polls["election_date"] - polls["end_date"]).dt.total_days().to_numpy(),
            margin=polls["margin"].to_numpy(),
            expected_lean=polls["expected_lean"].to_numpy(),
            sampling_variance=polls["sampling_variance"].to_numpy(),
            undecided=polls["undecided"].to_numpy(),
        )

    def select_ended_polls(self, days_before: int) -> CampaignPolls:
        """Return the polls that ended at least `days_before` days before the election."""
        has_ended = self.days_from_end_to_election >= days_before
        polled_races, race_index = np.unique(self.race_index[has_ended], return_inverse=True)
        _, pollster_index = np.unique(self.pollster_index[has_ended], return_inverse=True)
        return CampaignPolls(
            race_ids=self.race_ids.gather(polled_races),
            race_index=race_index,
            pollster_index=pollster_index,
            days_to_election=self.days_to_election[has_ended],
            days_from_end_to_election=self.days_from_end_to_election[has_ended],
            margin=self.margin[has_ended],
            expected_lean=self.expected_lean[has_ended],
            sampling_variance=self.sampling_variance[has_ended],
            undecided=self.undecided[has_ended],
        )

    def compute_plain_averages(self) -> PollAverages:
        """Average each race's polls with equal weights and no adjustment."""
        return self._aggregate_polls(np.ones(len(self.race_index)))

    def compute_adjusted_averages(self) -> PollAverages:
        """Remove expected leans, house effects and the nationwide trend, and weight by size and recency."""
        if not len(self.race_index):
            return self.compute_plain_averages()
        without_leans = replace(self, margin=self.margin - _LEAN_SHARE_REMOVED * self.expected_lean)
        adjusted = replace(self, margin=without_leans.margin - without_leans._fit_house_effects_and_trend())
        weights = adjusted._downweight_outliers(self._compute_weights(_AVERAGE_DECAY_DAYS))
        return adjusted._aggregate_polls(weights)

    @property
    def _is_newest_in_race(self) -> Mask:
        return np.diff(self.race_index, append=-1).astype(bool)

    def _compute_weights(self, decay_days: int) -> FloatArray:
        """Return each poll's weight.

        weight = recency / sqrt(max(1, pollster's total recency in the race)) / (sampling + excess variance)
        """
        newest_poll_days = self.days_to_election[self._is_newest_in_race][self.race_index]
        # Far from the election, polls are sparse and opinion moves slowly.
        recency = np.exp(-(self.days_to_election - newest_poll_days) / (decay_days + newest_poll_days / 2))
        # A pollster's repeated polls of a race have correlated errors.
        pollster_recency = self._sum_by_race_and_pollster(recency)[self.race_index, self.pollster_index]
        return recency / np.sqrt(pollster_recency.clip(1)) / (self.sampling_variance + _EXCESS_VARIANCE)

    def _downweight_outliers(self, weights: FloatArray) -> FloatArray:
        """Reweight as for Student t errors: weight x (df + 1) / (df + z^2), with z against the average."""
        robust_weights = weights
        for _ in range(_ROBUST_ITERATIONS):
            residuals = self._compute_residuals(robust_weights)
            z_squared = residuals**2 / (self.sampling_variance + _RESIDUAL_VARIANCE)
            robust_weights = weights * (_ROBUST_DF + 1) / (_ROBUST_DF + z_squared)
        return robust_weights

    def _compute_residuals(self, weights: FloatArray) -> FloatArray:
        """Return each margin minus its race's weighted mean."""
        means = np.bincount(self.race_index, weights * self.margin) / np.bincount(self.race_index, weights)
        return self.margin - means[self.race_index]

    def _fit_house_effects_and_trend(self) -> FloatArray:
        """Return each poll's house[pollster] + trend(age), from the ridge regression margin = level + both.

        Both are identified by differences between polls of one race, so no result is needed. With X the
        design of the effects, and each race's level profiled out,

            b = (X'WX - X'WZ (Z'WZ)^-1 Z'WX + 1 / prior)^-1 X'Wr

        where Z indicates the races and r is the margin minus its race's weighted mean.
        """
        weights = self._compute_weights(_REGRESSION_DECAY_DAYS)
        age_days = self.days_to_election - _FLAT_TREND_MULTIPLE * self.days_to_election.min()
        segment_days = np.diff(_TREND_KNOT_DAYS)
        trend_design = ((age_days[:, None] - _TREND_KNOT_DAYS[:-1]) / segment_days).clip(0, 1)
        weighted_trend = weights[:, None] * trend_design

        race_by_pollster = self._sum_by_race_and_pollster(weights)
        race_by_effect = np.hstack([race_by_pollster, _sum_by_group(self.race_index, weighted_trend)])
        scaled_race_by_effect = race_by_effect / np.sqrt(race_by_pollster.sum(axis=1))[:, None]
        pollster_by_trend = _sum_by_group(self.pollster_index, weighted_trend)
        gram_matrix = np.block(
            [
                [np.diag(race_by_pollster.sum(axis=0)), pollster_by_trend],
                [pollster_by_trend.T, trend_design.T @ weighted_trend],
            ]
        )
        prior_variances = np.concatenate(
            [np.full(len(pollster_by_trend), _HOUSE_EFFECT_VARIANCE), _TREND_DAILY_VARIANCE * segment_days]
        )
        residuals = self._compute_residuals(weights)
        effects = np.linalg.solve(
            gram_matrix - scaled_race_by_effect.T @ scaled_race_by_effect + np.diag(1 / prior_variances),
            np.concatenate(
                [np.bincount(self.pollster_index, weights * residuals), residuals @ weighted_trend]
            ),
        )
        house_effects: FloatArray = effects[self.pollster_index]
        trend: FloatArray = trend_design @ effects[-len(segment_days) :]
        return house_effects + trend

    def _aggregate_polls(self, weights: FloatArray) -> PollAverages:
        shares = weights / np.bincount(self.race_index, weights)[self.race_index]
        races = {
            "race_id": self.race_ids,
            "polls": np.bincount(self.race_index),
            "margin": self._sum_by_race(shares * self.margin).clip(-100, 100),
            "undecided": self._sum_by_race(shares * self.undecided),
            "sampling_variance": self._sum_by_race(shares**2 * self.sampling_variance),
            "drift": self._compute_drift(shares, self.days_to_election),
            "late_drift": self._compute_drift(shares, 1 - np.exp(-self.days_to_election / _LATE_DRIFT_DAYS)),
        }
        return PollAverages(pl.DataFrame(races), self._sum_by_race_and_pollster(shares).round(6))

    def _compute_drift(self, shares: FloatArray, remaining_variance: FloatArray) -> FloatArray:
        """Return, by race, the variance of the movement in opinion that its average misses.

        Opinion is a random walk with `remaining_variance` between each poll and the election. Each step is
        missed by all the polls before it, so drift = sum(step variance x (share of weight before it)^2).
        """
        # Each race's shares add up to 1, so this is the share of its weight that is as old or older.
        cumulative_shares = shares.cumsum() - self.race_index
        after_next_poll = np.where(self._is_newest_in_race, 0, np.roll(remaining_variance, -1))
        return self._sum_by_race(cumulative_shares**2 * (remaining_variance - after_next_poll))

    def _sum_by_race(self, values: FloatArray) -> FloatArray:
        # The last digit of a sum can differ between machines, which the optimizer would magnify.
        return np.bincount(self.race_index, values).astype(float).round(6)

    def _sum_by_race_and_pollster(self, values: FloatArray) -> FloatArray:
        race_count = len(self.race_ids)
        pollster_count = self.pollster_index.max(initial=0) + 1
        flat_index = self.race_index * pollster_count + self.pollster_index
        sums = np.bincount(flat_index, values, race_count * pollster_count)
        return sums.astype(float, copy=False).reshape(race_count, pollster_count)


def _encode_labels(labels: pl.Series) -> IndexArray:
    """Return each label's index among the sorted distinct labels."""
    return (labels.rank("dense").cast(pl.Int64) - 1).to_numpy()


def _sum_by_group(group_index: IndexArray, matrix: FloatArray) -> FloatArray:
    return np.column_stack([np.bincount(group_index, column) for column in matrix.T])
