"""The synthetic polls and ratings in their publishers' layouts, with the columns that pollhouse reads."""

import uuid

import polars as pl

from pollhouse.domain.states import NATION
from pollhouse.sample.polls import FIRST_LONG_LAYOUT_CYCLE, FIRST_POLLSTER_ID
from pollhouse.sample.race_files import (
    LOCATION_CODE,
    OFFICE_NAME,
    PARTY_BY_SIDE,
    SEAT_NAME,
    STATE_NAME,
    compute_candidate_id,
    filter_bon_races,
    format_candidate_name,
    format_us_date,
    unpivot_candidates,
)
from pollhouse.sample.races import IS_PRESIDENTIAL, IS_STATEWIDE
from pollhouse.sample.truth import BANNED_POLLSTER, TRUTH

_OFFICE_ABBREVIATION = pl.col("office").replace_strict(
    {"president": "Pres", "senate": "Sen", "governor": "Gov", "generic_ballot": "House"}
)
_POLL_URL = pl.format("https://example.org/polls/synthetic-{}", "poll_id")
_SPONSOR_CANDIDATE = pl.when("internal").then(format_candidate_name(pl.col("partisan")))
# A poll's questions are sorted by population, so its likely-voter question is first.
_IS_PREFERRED_QUESTION = pl.col("poll_id").is_first_distinct()


def build_raw_polls(polls: pl.DataFrame) -> pl.DataFrame:
    """Return FiveThirtyEight's late polls with results. Those from 2018 are also in `build_long_polls`."""
    candidate_columns = {}
    for prefix, side in (("cand1", "dem"), ("cand2", "rep")):
        party = PARTY_BY_SIDE[side]
        candidate_columns[f"{prefix}_name"] = format_candidate_name(party)
        candidate_columns[f"{prefix}_id"] = compute_candidate_id(party)
        candidate_columns[f"{prefix}_party"] = party
        candidate_columns[f"{prefix}_pct"] = pl.col(f"{side}_pct")
        candidate_columns[f"{prefix}_actual"] = pl.col(side)
    is_late = _count_days_to_election("mid_date") <= 21
    return polls.filter(_IS_PREFERRED_QUESTION, pl.col("cycle") <= 2022, is_late).select(
        "poll_id",
        "question_id",
        race_id="race_number",
        year="cycle",
        location=LOCATION_CODE,
        type_simple=_OFFICE_ABBREVIATION + "-G",
        type_detail=_OFFICE_ABBREVIATION + pl.col("stage").replace_strict({"general": "-G", "runoff": "-GR"}),
        pollster="pollster",
        pollster_rating_id="pollster_id",
        partisan=pl.col("partisan").str.head(1),
        polldate=pl.col("mid_date").dt.strftime("%-m/%-d/%Y"),
        samplesize="sample_size",
        **candidate_columns,
        cand3_pct="other_pct",
        electiondate=pl.col("election_date").dt.strftime("%-m/%-d/%Y"),
        methodology="methodology",
        comment=pl.concat_str(
            "for " + pl.coalesce("sponsors", _SPONSOR_CANDIDATE),
            pl.when(population="rv").then(pl.lit("among registered voters")),
            separator="; ",
            ignore_nulls=True,
        ),
    )


def build_long_polls(polls: pl.DataFrame) -> pl.DataFrame:
    """Return FiveThirtyEight's archive in the long layout, which has one row per question and answer."""
    questions = polls.filter("is_decided", pl.col("cycle") >= FIRST_LONG_LAYOUT_CYCLE)
    answers = unpivot_candidates(questions, "_pct")
    return _select_long_layout(answers, state=STATE_NAME, election_date=format_us_date("election_date"))


def build_times_polls(polls: pl.DataFrame) -> pl.DataFrame:
    """Return the Times's long layout, with UUIDs, postal codes, ISO election dates and undecided rows."""
    questions = polls.filter(~pl.col("is_decided"))
    undecided_answers = questions.with_columns(
        party=pl.lit("NONE"), pct="undecided_pct", candidate_id=0, candidate_name=pl.lit("Don't know")
    )
    answers = pl.concat([unpivot_candidates(questions, "_pct"), undecided_answers], how="vertical_relaxed")
    rows = _select_long_layout(answers, state=pl.col("state"), election_date=pl.col("election_date"))
    id_columns = pl.col("poll_id", "pollster_id", "question_id", "race_id", "candidate_id")
    return rows.with_columns(id_columns.map_elements(_format_uuid, pl.String))


def build_huffpost_polls(polls: pl.DataFrame) -> pl.DataFrame:
    """Return HuffPost's polls of 2016, whose column headers are the real candidates' names.

    Every tenth poll has a second row for its Democratic subgroup.
    """
    full_samples = polls.filter(IS_PRESIDENTIAL, pl.col("district").is_null(), cycle=2016).select(
        pl.col("state").replace(NATION, "--"),
        "pollster",
        pl.col("start_date").alias("start.date"),
        pl.col("end_date").alias("end.date"),
        pl.col("sample_size").alias("number.of.observations"),
        _POLL_URL.alias("pollster.url"),
        _POLL_URL.alias("source.url"),
        mode="methodology",
        population=pl.lit("Likely Voters"),
        trump="rep_pct",
        clinton="dem_pct",
        other="other_pct",
        undecided="undecided_pct",
        partisan=pl.lit("Nonpartisan"),
        affiliation=pl.lit("None"),
    )
    subgroups = full_samples.gather_every(10).with_columns(
        population=pl.lit("Likely Voters - Democrat"), trump=5.0, clinton=90.0, other=1.0, undecided=4.0
    )
    return pl.concat([full_samples, subgroups])


def build_bon_polls(polls: pl.DataFrame) -> pl.DataFrame:
    """Return the polls in the layout of Bon et al. Every tenth has no undecided share."""
    is_regular_pollster = pl.col("pollster").is_in(list(TRUTH.house_effects))
    return filter_bon_races(polls).select(
        Dem_poll="dem_pct",
        Rep_poll="rep_pct",
        Undecided=pl.when(pl.col("poll_id") % 10 != 0).then("undecided_pct"),
        sample_size="sample_size",
        start_days_to_election=_count_days_to_election("start_date"),
        end_days_to_election=_count_days_to_election("end_date"),
        state="state_slug",
        year="cycle",
        pollster="pollster",
        pollster_grp=pl.when(is_regular_pollster).then("pollster").otherwise(pl.lit("0_None")),
    )


def build_shirani_mehr_polls(polls: pl.DataFrame) -> pl.DataFrame:
    """Return the late statewide polls up to 2014, in the layout of Shirani-Mehr et al."""
    two_party_share = pl.col("dem") + pl.col("rep")
    is_late = _count_days_to_election("mid_date") <= 21
    return polls.filter(IS_STATEWIDE, pl.col("cycle") <= 2014, is_late, dem_party="DEM").select(
        "state",
        pollName="pollster",
        year="cycle",
        endDate="mid_date",
        numberOfRespondents="sample_size",
        democratic="dem_pct",
        republican="rep_pct",
        finalTwoPartyVSDemocratic=100 * pl.col("dem") / two_party_share,
        finalTwoPartyVSRepublican=100 * pl.col("rep") / two_party_share,
        election=_OFFICE_ABBREVIATION,
        electionDate="election_date",
    )


def build_pollster_ratings() -> pl.DataFrame:
    """Return FiveThirtyEight's ratings: the regular pollsters' true house effects, and a banned pollster."""
    house_effects = {BANNED_POLLSTER: 20.0, **TRUTH.house_effects}
    ratings = pl.DataFrame({"Pollster": house_effects.keys(), "House Effect": house_effects.values()})
    is_banned = pl.col("Pollster") == BANNED_POLLSTER
    return ratings.with_columns(
        (pl.row_index() + FIRST_POLLSTER_ID).alias("Pollster Rating ID"),
        pl.lit(100).alias("Polls Analyzed"),
        pl.when(is_banned).then(pl.lit("yes")).otherwise(pl.lit("no")).alias("Banned by 538"),
        (pl.col("House Effect").abs() / 4).alias("Predictive Plus-Minus"),
        pl.col("House Effect").alias("Mean-Reverted Bias"),
    )


def _select_long_layout(answers: pl.DataFrame, *, state: pl.Expr, election_date: pl.Expr) -> pl.DataFrame:
    return answers.sort("question_id", "party").select(
        "poll_id",
        "pollster_id",
        "pollster",
        pl.col("pollster_id").alias("pollster_rating_id"),
        state.alias("state"),
        format_us_date("start_date"),
        format_us_date("end_date"),
        "question_id",
        "sample_size",
        "population",
        "partisan",
        "methodology",
        "sponsors",
        "internal",
        "tracking",
        _SPONSOR_CANDIDATE.alias("sponsor_candidate"),
        _POLL_URL.alias("url"),
        pl.col("race_number").alias("race_id"),
        "cycle",
        OFFICE_NAME.alias("office_type"),
        SEAT_NAME.alias("seat_name"),
        election_date,
        "stage",
        "party",
        "candidate_id",
        "candidate_name",
        "pct",
    )


def _count_days_to_election(date_column: str) -> pl.Expr:
    return (pl.col("election_date") - pl.col(date_column)).dt.total_days()


def _format_uuid(number: int) -> str:
    return str(uuid.UUID(int=number, version=4))
