"""Building, from the core tables, the elections that the model is fitted on and forecasts."""

import datetime
from functools import cached_property

import numpy as np
import polars as pl

from pollhouse.domain.offices import STATEWIDE_OFFICES
from pollhouse.errors import InsufficientDataError
from pollhouse.models.forecast.arrays import FloatArray
from pollhouse.models.forecast.preparation import fundamentals, second_rounds, similarity
from pollhouse.models.forecast.preparation.averages import CampaignPolls, PollAverages
from pollhouse.models.forecast.preparation.candidates import add_candidates, build_senate_seats, build_sides
from pollhouse.models.forecast.preparation.contests import (
    IS_CONTESTED,
    IS_NATIONAL,
    build_contest_polls,
    build_contests,
)
from pollhouse.models.forecast.preparation.elections import Election
from pollhouse.models.forecast.preparation.similarity import Similarity
from pollhouse.models.forecast.preparation.tables import CoreTables
from pollhouse.models.pollsters.lean import add_expected_lean

# A state's or a district's race for president, Senate or governor, in any stage.
_IS_FORECAST_RACE = pl.col("office").is_in(STATEWIDE_OFFICES) & ~IS_NATIONAL


class ForecastInputs:
    """Contests and polls, each with its features from earlier cycles.

    `contests` are those that are forecast. `all_contests` also has the national races, which inform the
    forecast, and the House races, whose polls help to estimate house effects.
    """

    def __init__(self, tables: CoreTables) -> None:
        _require_state_features(tables.states)
        self.states = tables.states
        self.electors = tables.electors
        self._state_indexes = tables.states.select("state").with_row_index("state_index")
        contests = (
            build_contests(tables.races)
            .join(self._state_indexes, on="state", how="left")
            .filter(IS_NATIONAL | pl.col("state_index").is_not_null())
            .sort("race_id")
        )
        self.polls = build_contest_polls(add_expected_lean(tables.polls, tables.races), contests)
        self._state_errors = fundamentals.compute_state_errors(self.polls.filter(_IS_FORECAST_RACE))
        self.senate_seats = build_senate_seats(tables.senators, contests, tables.candidates)
        sides = build_sides(contests, tables.candidates, self.senate_seats)
        self.all_contests = (
            add_candidates(contests, sides, tables.candidates, self.senate_seats)
            .pipe(fundamentals.add_fundamentals, sides, tables.electors)
            .pipe(fundamentals.add_past_error, self._state_errors)
            .pipe(second_rounds.add_second_round_flags, tables.candidates)
        )
        self.contests = self.all_contests.filter(_IS_FORECAST_RACE)
        self._campaign_cache: dict[datetime.date, CampaignPolls] = {}

    @cached_property
    def state_similarities(self) -> dict[Similarity, FloatArray]:
        """The matrices between states that are the same in every cycle."""
        return {
            Similarity.STATE: np.eye(len(self.states)),
            Similarity.DEMOGRAPHICS: similarity.compute_demographic_similarity(self.states),
            Similarity.GEOGRAPHY: similarity.compute_geographic_similarity(self.states),
        }

    def get_campaign_polls(self, election_date: datetime.date) -> CampaignPolls:
        """Return the polls of every race on `election_date`."""
        if election_date not in self._campaign_cache:
            polls = self.polls.filter(election_date=election_date)
            self._campaign_cache[election_date] = CampaignPolls.from_frame(polls)
        return self._campaign_cache[election_date]

    def build_elections(
        self, predicate: pl.Expr | bool = True, *, days_before: int = 0, min_polled_races: int = 0
    ) -> list[Election]:
        """Return an election for each date, in order, of the contests that satisfy `predicate`.

        It uses the polls that ended at least `days_before` days before that date. A date on which fewer than
        `min_polled_races` contests have such a poll is omitted.
        """
        contests = self.all_contests.filter(IS_CONTESTED, _IS_FORECAST_RACE | IS_NATIONAL, predicate)
        has_ended = pl.col("end_date") <= pl.col("election_date") - pl.duration(days=days_before)
        is_polled = pl.col("race_id").is_in(self.polls.filter(has_ended)["race_id"].unique().implode())
        contests = contests.filter(is_polled.sum().over("election_date") >= min_polled_races)
        elections = []
        for election_date, races in _partition_by_date(contests):
            polls = self.get_campaign_polls(election_date).select_ended_polls(days_before)
            elections.append(self._build_election(races, polls.compute_adjusted_averages()))
        return elections

    def build_plain_elections(self) -> list[Election]:
        """Return the decided, polled, statewide dem_rep races of even years, with plain 21-day averages."""
        late_polls = self.polls.filter("is_late")
        contests = self.contests.drop_nulls("result").filter(
            pl.col("cycle") % 2 == 0,
            "is_statewide_general_stage",
            ~pl.col("is_all_party"),
            pl.col("race_id").is_in(late_polls["race_id"].implode()),
            matchup="dem_rep",
        )
        elections = []
        for election_date, races in _partition_by_date(contests):
            polls = CampaignPolls.from_frame(late_polls.filter(election_date=election_date))
            election = self._build_election(races, polls.compute_plain_averages())
            elections.append(election.select_races(election.is_state_race))
        return elections

    def build_tied_election(self, template: Election) -> Election:
        """Return a hypothetical tied Senate race in every state, polled like `template`'s median race."""
        median_race = template.races.select(
            pl.col("cycle").first(), pl.col("undecided", "sampling_variance", "drift", "late_drift").median()
        )
        races = self._state_indexes.join(median_race, how="cross", maintain_order="left").with_columns(
            race_id="state",
            office=pl.lit("senate"),
            district=pl.lit(None, pl.Int32),
            matchup=pl.lit("dem_rep"),
            is_all_party=False,
            margin=0.0,
            personal_vote=0.0,
        )
        template_overlap = template.similarities[Similarity.POLLSTER]
        between_races = template_overlap.mean()
        within_race = template_overlap.diagonal().mean()
        pollster_overlap = between_races + (within_race - between_races) * np.eye(len(races))
        return self._attach_similarities(races, pollster_overlap)

    def _build_election(self, contests: pl.DataFrame, averages: PollAverages) -> Election:
        polled_races = averages.races.with_row_index("average_index")
        races = contests.join(polled_races, on="race_id", how="left", maintain_order="left")
        races = second_rounds.append_second_rounds(races)
        is_polled = races["margin"].is_not_null()
        average_indexes = races["average_index"].filter(is_polled).to_numpy()
        pollster_shares = np.zeros((len(races), averages.pollster_shares.shape[1]))
        pollster_shares[is_polled.to_numpy()] = averages.pollster_shares[average_indexes]
        # For two races, the probability that polls drawn by weight from each have the same pollster.
        pollster_overlap = pollster_shares @ pollster_shares.T
        return self._attach_similarities(races, pollster_overlap)

    def _attach_similarities(self, races: pl.DataFrame, pollster_overlap: FloatArray) -> Election:
        cycle = races["cycle"][0]
        history = similarity.compute_historical_similarity(self.states, self._state_errors, cycle)
        state_similarities = self.state_similarities | {Similarity.HISTORY: history}
        similarities = similarity.compute_race_similarities(
            races, pollster_overlap, state_similarities, self._compute_vote_shares(cycle)
        )
        return Election(races, similarities)

    def _compute_vote_shares(self, cycle: int) -> FloatArray:
        """Return each state's share of the last presidential vote before `cycle`; equal if unknown."""
        previous_year = fundamentals.get_previous_presidential_year(cycle)
        previous_races = self.contests.filter("is_statewide", office="president", cycle=previous_year)
        votes = np.ones(len(self.states))
        votes[previous_races["state_index"].to_numpy()] += (
            previous_races["total_votes"].fill_null(0).to_numpy()
        )
        return votes / votes.sum()


def _require_state_features(states: pl.DataFrame) -> None:
    for column in similarity.DEMOGRAPHIC_COLUMNS + similarity.COORDINATE_COLUMNS:
        if not states[column].count():
            raise InsufficientDataError(
                f"core.states has no value for {column}, which the error model needs."
            )


def _partition_by_date(contests: pl.DataFrame) -> list[tuple[datetime.date, pl.DataFrame]]:
    partitions = contests.partition_by("election_date", as_dict=True)
    return [(election_date, races) for (election_date,), races in sorted(partitions.items())]
