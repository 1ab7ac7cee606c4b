"""The rows and columns of core that the forecast reads, for both the refresh and `simulate`.

A fit's cache key covers its arguments, so a column or row that it does not read would only cause refits.
For example, `core.polls.line` changes for old polls whenever a feed gains new ones.
"""

from dataclasses import dataclass

import polars as pl

from pollhouse.models.fits import ReadTable

_RACE_COLUMNS = (
    "race_id",
    "cycle",
    "office",
    "state",
    "district",
    "stage",
    "is_special",
    "is_statewide",
    "is_statewide_general_stage",
    "is_all_party",
    "election_date",
    "matchup",
    "dem_candidate",
    "rep_candidate",
    "ind_candidate",
)
# Every column that holds a count belongs here, so that it is null until the count is settled.
_RESULT_COLUMNS = ("side_margin", "total_votes")
_POLL_COLUMNS = (
    "poll_id",
    "race_id",
    "pollster",
    "mid_date",
    "end_date",
    "is_late",
    "is_in_averages",
    "dem_side_pct",
    "rep_side_pct",
    "side_margin",
    "sampling_variance",
    # Only the pollsters' lean reads these.
    "partisan",
    "mode",
    "margin",
)
_CANDIDATE_COLUMNS = ("race_id", "place", "person_id", "candidate", "party", "has_won")


@dataclass(frozen=True)
class CoreTables:
    """The forecast's columns of the core tables with the same names."""

    races: pl.DataFrame
    polls: pl.DataFrame
    candidates: pl.DataFrame
    senators: pl.DataFrame
    states: pl.DataFrame
    electors: pl.DataFrame


def read_core_tables(read_table: ReadTable) -> CoreTables:
    """Read the forecast's columns. A race whose count is not settled is treated as undecided."""
    settled_results = pl.when("is_settled").then(pl.col(_RESULT_COLUMNS))
    return CoreTables(
        races=read_table("core.races").select(*_RACE_COLUMNS, settled_results, is_decided="is_settled"),
        polls=read_table("core.polls").select(_POLL_COLUMNS),
        candidates=read_table("core.candidates").select(_CANDIDATE_COLUMNS),
        senators=read_table("core.senators").drop("source"),
        states=read_table("core.states"),
        electors=read_table("core.electors"),
    )


def select_model_rows(tables: CoreTables, last_cycle: int) -> CoreTables:
    """Return the rows that the model reads, of the cycles up to and including `last_cycle`."""
    is_in_range = pl.col("cycle") <= last_cycle
    races = tables.races.filter(is_in_range)
    candidates = filter_by_races(tables.candidates, races.filter(pl.col("office") != "house"))
    person_ids = candidates["person_id"].drop_nulls().unique(maintain_order=True)
    return CoreTables(
        races=races,
        polls=filter_by_races(tables.polls.filter("is_in_averages"), races),
        candidates=_encode_person_ids(candidates, person_ids),
        senators=_encode_person_ids(tables.senators.filter(is_in_range), person_ids),
        states=tables.states,
        electors=tables.electors.filter(is_in_range),
    )


def filter_by_races(rows: pl.DataFrame, races: pl.DataFrame) -> pl.DataFrame:
    """Return the `rows` whose `race_id` is in `races`, in their order."""
    return rows.join(races, on="race_id", how="semi", maintain_order="left")


def _encode_person_ids(rows: pl.DataFrame, person_ids: pl.Series) -> pl.DataFrame:
    """Replace each `person_id` by its index in `person_ids`, since a later cycle can change its spelling."""
    indexes = pl.int_range(len(person_ids), eager=True)
    return rows.with_columns(
        pl.col("person_id").replace_strict(person_ids, indexes, default=None, return_dtype=pl.Int64)
    )
