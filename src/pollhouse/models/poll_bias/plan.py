"""Planning of the bias fits: both papers' replications, and one fit per office on all decided cycles."""

from collections.abc import Iterator

import polars as pl

from pollhouse.domain.offices import STATEWIDE_OFFICES
from pollhouse.models.fits import Fit, FitSettings, ReadTable
from pollhouse.models.poll_bias.fitting import fit_variant
from pollhouse.models.poll_bias.variants import Variant, select_polls, select_undecided_polls

_BON_VARIANTS = (
    Variant("bon_basic", is_basic=True),
    Variant("bon_proportional"),
    Variant("bon_even", allocation="even"),
    Variant("bon_cycle_means", has_cycle_means=True),
)

# A race won by at most this many points is in the result group "close".
_MAX_CLOSE_MARGIN = 6

# Measured on the real fits.
_SECONDS_PER_POLL = 0.0008


def plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterator[Fit]:
    """Yield the replications, and then the fit of each statewide office."""
    yield from _plan_replications(read_table, settings)
    yield from _plan_office_fits(read_table, settings)


def _plan_replications(read_table: ReadTable, settings: FitSettings) -> Iterator[Fit]:
    """Yield a study's fits if its authors' files are in the warehouse. Synthetic sources are ignored."""
    synthetic_sources = read_table("staging.source_ranks").filter("is_synthetic")
    study_polls = (
        read_table("core.replication_polls")
        .join(synthetic_sources, on="source", how="anti", maintain_order="left")
        .with_columns(pollster="pollster_group")
    )
    bon_polls = study_polls.filter(study="bon")
    if bon_polls.height:
        for variant in _BON_VARIANTS:
            yield _plan_fit(variant, bon_polls, bon_polls, settings)

    two_party_size = pl.col("sample_size") * (pl.col("dem_pct") + pl.col("rep_pct")) / 100
    # The paper merges the contests of one state and year under one result, so its races are not core.races.
    shirani_mehr_polls = study_polls.filter(study="shirani_mehr").with_columns(
        pl.col("dem_result_pct", "rep_result_pct").first().over("race_id"), sample_size=two_party_size
    )
    for (office,), polls in shirani_mehr_polls.group_by("office", maintain_order=True):
        variant = Variant(f"shirani_mehr_{office}", is_basic=True, window_days=30, publishes_races=False)
        yield _plan_fit(variant, polls, polls, settings)


def _plan_office_fits(read_table: ReadTable, settings: FitSettings) -> Iterator[Fit]:
    """Yield a fit per office, on its settled statewide races between a Democrat and a Republican.

    Polls that share respondents are excluded. Undecided shares come from a separate table, because the
    archive that is preferred for margins has none.
    """
    races = (
        read_table("core.races")
        .filter(pl.col("margin").is_not_null(), "is_statewide", "is_settled")
        .select(
            "race_id",
            "cycle",
            "office",
            "election_date",
            dem_result_pct="dem_pct",
            rep_result_pct="rep_pct",
            result_group=_classify_result(pl.col("margin")),
        )
    )
    last_field_date = pl.coalesce("end_date", "mid_date")
    polls = (
        read_table("core.polls")
        .filter("is_in_averages")
        .join(races, on="race_id", maintain_order="left")
        .with_columns(days_to_election=(pl.col("election_date") - last_field_date).dt.total_days())
    )
    undecided_polls = read_table("core.undecided_polls")
    for office in STATEWIDE_OFFICES:
        variant = Variant(office, has_cycle_means=True)
        yield _plan_fit(variant, polls.filter(office=office), undecided_polls, settings)


def _plan_fit(
    variant: Variant, all_polls: pl.DataFrame, all_undecided_polls: pl.DataFrame, settings: FitSettings
) -> Fit:
    polls = select_polls(variant, all_polls)
    arguments = {
        "variant": variant,
        "polls": polls,
        "undecided_polls": select_undecided_polls(variant, all_undecided_polls, polls),
        "draws_per_chain": settings.draws,
        "seed": settings.seed,
    }
    return Fit(variant.name, fit_variant, arguments, cost=_SECONDS_PER_POLL * polls.height)


def _classify_result(margin: pl.Expr) -> pl.Expr:
    return (
        pl.when(margin > _MAX_CLOSE_MARGIN)
        .then(pl.lit("strong_dem"))
        .when(margin < -_MAX_CLOSE_MARGIN)
        .then(pl.lit("strong_rep"))
        .otherwise(pl.lit("close"))
    )
