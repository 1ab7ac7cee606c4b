"""Replications of Bon et al. and Shirani-Mehr et al., from their authors' files."""

import numpy as np
import polars as pl
import pytest

from pollhouse.models.fits import FitSettings
from pollhouse.models.poll_bias import quantities
from pollhouse.models.poll_bias.design import build_design
from pollhouse.models.poll_bias.fitting import sample_posterior
from pollhouse.models.poll_bias.parameters import unpack_parameters
from pollhouse.models.poll_bias.plan import plan_fits
from pollhouse.models.poll_bias.sampler import SamplerSettings
from pollhouse.sources.catalog import load_built_in_sources
from pollhouse.sources.fetching.mirror import get_mirror_path
from pollhouse.sources.reading import parse_file
from pollhouse.warehouse.builder import TableBuilder


@pytest.fixture(scope="module")
def fits(shared):
    with TableBuilder() as builder:
        for source in load_built_in_sources():
            if source.kind in ("bon_polls", "bon_votes", "shirani_mehr"):
                path = get_mirror_path(shared / "mirror", source.locations[0])
                builder.load_source(source.name, parse_file(source.kind, path).tables)
        return {fit.name: fit for fit in plan_fits(builder.read_table, FitSettings())}


@pytest.fixture(scope="module")
def cmdstan_posterior(shared):
    rows = pl.read_csv(shared / "reference/bon_posterior.csv", schema_overrides={"cycle": pl.String})
    return rows.with_columns(pl.col("cycle").cast(pl.Int32, strict=False))


@pytest.fixture(scope="module")
def proportional_tables(fits):
    return fits["bon_proportional"].run()


def estimate_cycle_means(fit):
    """Return posterior means by cycle and quantity. Short chains suffice for averages over races."""
    arguments = fit.arguments
    design = build_design(
        arguments["polls"], arguments["undecided_polls"], has_cycle_means=arguments["variant"].has_cycle_means
    )
    posterior = sample_posterior(design, SamplerSettings(seed=1, draws_per_chain=150))
    parameters = unpack_parameters(posterior.draws, design.arrays.sizes)
    race_estimates = quantities.estimate_race_quantities(parameters, design)
    summary = quantities.estimate_cycle_quantities(parameters, design, race_estimates).summarize_draws()
    rows = summary.select("cycle", "quantity", "mean").rows()
    return {(cycle, quantity): mean for cycle, quantity, mean in rows}


def test_bon_basic_matches_cmdstan(fits, cmdstan_posterior):
    means = estimate_cycle_means(fits["bon_basic"])
    for _, quantity, cycle, expected_mean, _ in cmdstan_posterior.filter(model="basic").rows():
        assert means[cycle, quantity] == pytest.approx(expected_mean, abs=0.05)


def test_bon_proportional_has_published_data_dimensions(proportional_tables):
    assert proportional_tables["marts.bias_diagnostics"].select("polls", "races").row(0) == (1905, 129)
    assert proportional_tables["marts.house_effects"].height == 39


def test_bon_proportional_matches_cmdstan(proportional_tables, cmdstan_posterior):
    group_labels = {"close": "Close margin", "strong_dem": "Strong Dem.", "strong_rep": "Strong Rep."}
    gammas = proportional_tables["marts.undecided_breaks"].select(
        "cycle",
        quantity="gamma10 " + pl.col("result_group").replace(group_labels),
        mean=10 * pl.col("gamma"),
        sd=10 * pl.col("sd"),
    )
    estimates = pl.concat([proportional_tables["marts.bias_summary"], gammas], how="diagonal_relaxed")
    comparison = estimates.join(
        cmdstan_posterior.filter(model="proportional"),
        on=["cycle", "quantity"],
        nulls_equal=True,
        suffix="_expected",
    )
    assert comparison.height == 41
    assert comparison["mean"].to_list() == pytest.approx(comparison["mean_expected"].to_list(), abs=0.1)
    assert comparison["sd"].to_list() == pytest.approx(comparison["sd_expected"].to_list(), rel=0.15)


def test_bon_even_uses_only_polls_with_undecided_share(fits):
    assert fits["bon_even"].arguments["polls"].height == 1725


@pytest.mark.parametrize(
    ("office", "poll_count", "race_count", "published_rmse"),
    [("senate", 1646, 241, 3.7), ("governor", 1079, 188, 3.9), ("president", 1496, 179, 2.5)],
)
def test_shirani_mehr_polls_match_published_summary(fits, office, poll_count, race_count, published_rmse):
    polls = fits[f"shirani_mehr_{office}"].arguments["polls"]
    assert (polls.height, polls["race_id"].n_unique()) == (poll_count, race_count)
    rmse = 100 * np.sqrt(((polls["share"] - polls["result"]) ** 2).mean())
    assert rmse == pytest.approx(published_rmse, abs=0.1)


@pytest.mark.parametrize(
    ("office", "published_estimates"),
    [("senate", [2.1, 2.0, 2.8]), ("governor", [2.3, 2.2, 2.7]), ("president", [1.2, 1.2, 2.2])],
)
def test_shirani_mehr_fit_matches_published_estimates(fits, office, published_estimates):
    means = estimate_cycle_means(fits[f"shirani_mehr_{office}"])
    estimates = [means[None, quantity] for quantity in ("abs_bias", "abs_election_day_bias", "poll_sd")]
    assert estimates == pytest.approx(published_estimates, abs=0.1)
