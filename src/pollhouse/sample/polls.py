"""Synthetic polls of the synthetic races."""

import numpy as np
import polars as pl

from pollhouse.domain.states import NATION
from pollhouse.sample.races import IS_PRESIDENTIAL, IS_STATEWIDE
from pollhouse.sample.truth import BANNED_POLLSTER, TRUTH, format_pollster_name

# From this cycle on, the archives in the long layout have early polls and every question of each poll.
FIRST_LONG_LAYOUT_CYCLE = 2018
# Above the ids that FiveThirtyEight gave to real pollsters.
FIRST_POLLSTER_ID = 9000

# Occasional pollsters have a few polls each, and are the baseline of the house effects.
_OCCASIONAL_POLLSTER_COUNT = 150
_OCCASIONAL_POLL_SHARE = 0.2
# Each pollster uses one methodology. None affects the margin.
_METHODOLOGIES = ("Live Phone", "Online Panel", "IVR/Text-to-Web", "Probability Panel", "IVR")
# A poll that is derived from another has that poll's id plus a multiple of this.
_DERIVED_ID_OFFSET = 100_000

_IS_LONG_LAYOUT_CYCLE = pl.col("cycle") >= FIRST_LONG_LAYOUT_CYCLE
# The range of a poll's end date, in days before the election, within which some archive includes the poll.
_POLLING_WINDOW_DAYS = (
    pl.when(_IS_LONG_LAYOUT_CYCLE).then(50).when(IS_STATEWIDE, IS_PRESIDENTIAL).then(35).otherwise(19)
)


def simulate_polls(races: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Return one row per question: the race's columns, then the poll's, with the answers in `*_pct`."""
    polls = _add_fieldwork(_draw_poll_rows(races, rng), rng)
    polls = polls.hstack(_simulate_answers(polls, rng))
    questions = _add_poll_metadata(_split_by_population(polls, rng))
    return (
        pl.concat([_add_tracking_releases(questions), _derive_banned_polls(questions)])
        .sort("poll_id", "population")
        .with_row_index("question_id", offset=1)
        .with_columns(pl.col("^.*_pct$").round(1))
    )


def _draw_poll_rows(races: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Repeat each race's row once for each of its polls, and add the race's `undecided` share."""
    # Only battlegrounds have presidential polls, which keeps the sample's fits fast.
    races = races.filter(pl.col("is_battleground") | ~IS_PRESIDENTIAL)
    # Without variation between races, the undecided voters' break could not be separated from the bias.
    cycle_undecided = np.array([TRUTH.cycles[cycle].undecided_pct for cycle in races["cycle"]])
    races = races.with_columns(undecided=cycle_undecided * rng.gamma(7, 1 / 7, races.height))
    poll_counts = rng.poisson(np.where(races["state"] == NATION, 10, 6))
    race_indices = np.repeat(np.arange(races.height), poll_counts)
    return races[race_indices].with_row_index("poll_id", offset=1)


def _add_fieldwork(polls: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Add each poll's pollster, partisan sponsor, dates and sample size."""
    poll_count = polls.height
    regular_pollster_count = len(TRUTH.house_effects)
    occasional_index = regular_pollster_count + rng.integers(_OCCASIONAL_POLLSTER_COUNT, size=poll_count)
    is_occasional = rng.random(poll_count) < _OCCASIONAL_POLL_SHARE
    regular_index = rng.integers(regular_pollster_count, size=poll_count)
    pollster_number = 1 + np.where(is_occasional, occasional_index, regular_index)
    sponsor = pl.Series(rng.choice(["DEM", "REP", ""], poll_count, p=[0.05, 0.05, 0.9])).replace("", None)
    days_to_election = (1 + _POLLING_WINDOW_DAYS * rng.random(poll_count) ** 1.5).floor()
    end_date = pl.col("election_date") - pl.duration(days=days_to_election)
    half_duration = pl.duration(days=pl.lit(rng.integers(0, 3, poll_count)))
    return polls.with_columns(
        pollster=pl.Series(map(format_pollster_name, pollster_number)),
        pollster_id=pl.Series(FIRST_POLLSTER_ID + pollster_number),
        partisan=pl.when(pl.col("office").is_in(["senate", "governor"])).then(sponsor),
        start_date=end_date - half_duration - half_duration,
        mid_date=end_date - half_duration,
        end_date=end_date,
        sample_size=pl.Series(rng.integers(500, 1500, poll_count)),
    )


def _simulate_answers(polls: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Return each poll's shares: a multinomial sample around the result plus its non-sampling errors."""
    cycle_parameters = [TRUTH.cycles[cycle] for cycle in polls["cycle"]]
    undecided_break = pl.Series([parameters.undecided_break for parameters in cycle_parameters])
    undecided = (pl.col("undecided") + rng.normal(0, 0.7, polls.height)).clip(0.5, 20)
    margin_error = (
        pl.col("error")
        + pl.Series([parameters.bias for parameters in cycle_parameters], dtype=pl.Float64)
        + pl.col("pollster").replace_strict(TRUTH.house_effects, default=0.0)
        + pl.col("partisan").replace_strict({"DEM": 1, "REP": -1}, default=0) * TRUTH.partisan_effect
        + rng.normal(0, TRUTH.excess_sd, polls.height)
    )
    expected_shares = polls.select(
        dem_pct=pl.col("dem") - undecided * undecided_break + margin_error / 2,
        rep_pct=pl.col("rep") - undecided * (1 - undecided_break) - margin_error / 2,
        undecided_pct=undecided,
        other_pct="other",
    )
    shares = expected_shares.to_numpy().clip(0)
    sample_size = polls["sample_size"].to_numpy()
    answer_counts = rng.multinomial(sample_size, shares / shares.sum(axis=1, keepdims=True))
    return pl.DataFrame(100 * answer_counts / sample_size[:, None], expected_shares.columns, orient="row")


def _split_by_population(polls: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Return one row per poll and population.

    In the long layout's cycles, 10% of polls report only registered voters, and 30% report both populations.
    Every other poll reports only likely voters.
    """
    uniform_draw = pl.Series(rng.random(polls.height))
    margin_gap = pl.Series(rng.normal(TRUTH.likely_minus_registered, 1, polls.height))
    likely_voters = polls.with_columns(population=pl.lit("lv"))
    registered_voters = polls.with_columns(
        population=pl.lit("rv"),
        dem_pct=pl.col("dem_pct") - margin_gap / 2,
        rep_pct=pl.col("rep_pct") + margin_gap / 2,
    )
    has_likely_voters = ~_IS_LONG_LAYOUT_CYCLE | (uniform_draw > 0.1)
    has_registered_voters = _IS_LONG_LAYOUT_CYCLE & (uniform_draw < 0.4)
    return pl.concat(
        [likely_voters.filter(has_likely_voters), registered_voters.filter(has_registered_voters)]
    )


def _add_poll_metadata(questions: pl.DataFrame) -> pl.DataFrame:
    """Add `methodology`, `internal`, `sponsors` and `tracking`.

    Half of the partisan polls are internal to a campaign, and a newspaper sponsors a third of the others.
    """
    poll_id = pl.col("poll_id")
    is_partisan = pl.col("partisan").is_not_null()
    methodology_index = pl.col("pollster_id") % len(_METHODOLOGIES)
    return questions.with_columns(
        methodology=methodology_index.replace_strict(dict(enumerate(_METHODOLOGIES))),
        internal=is_partisan & (poll_id % 2 == 0),
        sponsors=pl.when(is_partisan, poll_id % 2 == 1)
        .then(pl.format("Synthetic {} Committee", "partisan"))
        .when(~is_partisan, poll_id % 3 == 0)
        .then(pl.format("Synthetic {} Newspaper", "state")),
        tracking=False,
    )


def _add_tracking_releases(questions: pl.DataFrame) -> pl.DataFrame:
    """Make each five-day national poll of the long layout's cycles the last of three daily releases."""
    is_tracking = (
        _IS_LONG_LAYOUT_CYCLE
        & (pl.col("state") == NATION)
        & (pl.col("end_date") - pl.col("start_date") == pl.duration(days=4))
    )
    questions = questions.with_columns(tracking=is_tracking)
    earlier_releases = [
        questions.filter("tracking").with_columns(
            pl.col("start_date", "mid_date", "end_date") - pl.duration(days=days_earlier),
            pl.col("poll_id") + days_earlier * _DERIVED_ID_OFFSET,
        )
        for days_earlier in (1, 2)
    ]
    return pl.concat([questions, *earlier_releases])


def _derive_banned_polls(questions: pl.DataFrame) -> pl.DataFrame:
    """Return the banned pollster's polls: copies of others, with ten points moved to the Democrat."""
    return questions.filter(pl.col("poll_id") % 50 == 0, pl.col("rep_pct") > 20).with_columns(
        pl.col("poll_id") + 3 * _DERIVED_ID_OFFSET,
        pl.col("dem_pct") + 10,
        pl.col("rep_pct") - 10,
        pollster=pl.lit(BANNED_POLLSTER),
        pollster_id=pl.lit(FIRST_POLLSTER_ID, pl.Int64),
    )
