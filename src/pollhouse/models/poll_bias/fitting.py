"""One fit of the bias model: sampling, the convergence check, and the rows of its marts."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import Tables
from pollhouse.models.poll_bias import quantities
from pollhouse.models.poll_bias.design import Design, build_design
from pollhouse.models.poll_bias.diagnostics import compute_rhat_and_ess
from pollhouse.models.poll_bias.parameters import unpack_parameters
from pollhouse.models.poll_bias.quantities import Estimates
from pollhouse.models.poll_bias.sampler import CHAIN_COUNT, Posterior, SamplerSettings, run_sampler
from pollhouse.models.poll_bias.variants import Variant

# The first two are the thresholds of Vehtari et al. (2021), for four chains.
MAX_RHAT = 1.01
MIN_ESS = 400
MAX_DIVERGENT_SHARE = 0.01

# With less data, the posterior is little more than the prior.
MIN_RACE_COUNT = 5
MIN_POLL_COUNT = 20


@dataclass(frozen=True)
class Diagnostics:
    """The convergence diagnostics of one sampling attempt, over all published quantities."""

    draw_count: int
    target_accept: float
    quantity_count: int
    max_rhat: float
    min_ess_bulk: float
    divergence_count: int

    @property
    def is_converged(self) -> bool:
        has_few_divergences = self.divergence_count <= MAX_DIVERGENT_SHARE * self.draw_count
        return self.max_rhat <= MAX_RHAT and self.min_ess_bulk >= MIN_ESS and has_few_divergences

    def __str__(self) -> str:
        return (
            f"{self.draw_count} draws gave R-hat {self.max_rhat:.3f}, bulk ESS {self.min_ess_bulk:.0f} "
            f"and {self.divergence_count} divergences"
        )


def fit_variant(
    variant: Variant, polls: pl.DataFrame, undecided_polls: pl.DataFrame, draws_per_chain: int, seed: int
) -> Tables:
    """Sample with up to three attempts of increasing length, and summarize the first that converges.

    Raise `InsufficientDataError` if there are too few polls or races, or if no attempt converges.
    """
    race_count = polls["race_id"].n_unique()
    if race_count < MIN_RACE_COUNT or polls.height < MIN_POLL_COUNT:
        raise InsufficientDataError(
            f"The fit needs at least {MIN_POLL_COUNT} polls of {MIN_RACE_COUNT} decided races, "
            f"but has {polls.height} polls of {race_count} races."
        )
    design = build_design(polls, undecided_polls, has_cycle_means=variant.has_cycle_means)
    attempts = []
    for settings in _plan_attempts(SamplerSettings(seed, draws_per_chain)):
        estimates, diagnostics = _run_attempt(variant, design, settings)
        attempts.append(diagnostics)
        if diagnostics.is_converged:
            tables = _build_estimate_tables(estimates)
            tables["marts.bias_diagnostics"] = _build_diagnostics_table(attempts, design, seed)
            return {name: rows.with_columns(fit=pl.lit(variant.name)) for name, rows in tables.items()}
    raise InsufficientDataError(f"The fit did not converge: {'; '.join(map(str, attempts))}.")


def sample_posterior(design: Design, settings: SamplerSettings) -> Posterior:
    """Draw from the model's posterior, without checking convergence."""
    # Deferred, because planning imports this module and does not need numba.
    from pollhouse.models.poll_bias.density import evaluate_density

    sizes = design.arrays.sizes
    density = partial(evaluate_density, arrays=design.arrays)
    return run_sampler(density, sizes.parameter_count, sizes.shared_parameter_count, settings)


def _plan_attempts(settings: SamplerSettings) -> list[SamplerSettings]:
    retries = [
        replace(
            settings,
            draws_per_chain=length_multiplier * settings.draws_per_chain,
            warmup_iterations=length_multiplier * settings.warmup_iterations,
            target_accept=target_accept,
        )
        for length_multiplier, target_accept in [(2, 0.95), (4, 0.98)]
    ]
    return [settings, *retries]


def _run_attempt(
    variant: Variant, design: Design, settings: SamplerSettings
) -> tuple[dict[str, Estimates], Diagnostics]:
    """Sample once, and return the published estimates by table name, with their diagnostics."""
    posterior = sample_posterior(design, settings)
    parameters = unpack_parameters(posterior.draws, design.arrays.sizes)
    race_estimates = quantities.estimate_race_quantities(parameters, design)
    estimates = {
        "marts.bias_summary": quantities.estimate_cycle_quantities(parameters, design, race_estimates),
        "marts.house_effects": quantities.estimate_house_effects(parameters, design),
        "marts.undecided_breaks": Estimates(design.groups, parameters.gamma),
    }
    if variant.publishes_races:
        estimates["marts.race_bias"] = race_estimates

    published_draws = np.concatenate([table_estimates.draws for table_estimates in estimates.values()])
    # A constant has no R-hat. The house part is constant in a race whose pollsters have no house effect.
    varying_draws = published_draws[np.ptp(published_draws, axis=1) != 0]
    quantity_count = len(varying_draws)
    rhat, ess = compute_rhat_and_ess(
        varying_draws.reshape(quantity_count, CHAIN_COUNT, settings.draws_per_chain)
    )
    diagnostics = Diagnostics(
        draw_count=CHAIN_COUNT * settings.draws_per_chain,
        target_accept=settings.target_accept,
        quantity_count=quantity_count,
        max_rhat=float(rhat.max()),
        min_ess_bulk=float(ess.min()),
        divergence_count=posterior.divergence_count,
    )
    return estimates, diagnostics


def _build_estimate_tables(estimates: dict[str, Estimates]) -> Tables:
    tables = {name: table_estimates.summarize_draws() for name, table_estimates in estimates.items()}
    tables["marts.house_effects"] = tables["marts.house_effects"].rename({"mean": "dem_share_effect"})
    tables["marts.undecided_breaks"] = (
        tables["marts.undecided_breaks"]
        .rename({"mean": "gamma"})
        .with_columns(p_broke_republican=(estimates["marts.undecided_breaks"].draws > 0).mean(axis=1))
    )
    if "marts.race_bias" in tables:
        tables["marts.race_bias"] = _pivot_race_summary(tables["marts.race_bias"])
    return tables


def _pivot_race_summary(summary: pl.DataFrame) -> pl.DataFrame:
    """Return one row per race, with columns for each quantity's mean and standard deviation."""
    means = summary.select("race_id", "cycle", "polls", "quantity", value="mean")
    standard_deviations = summary.select("race_id", "cycle", "polls", pl.col("quantity") + "_sd", value="sd")
    return pl.concat([means, standard_deviations]).pivot("quantity", values="value")


def _build_diagnostics_table(attempts: list[Diagnostics], design: Design, seed: int) -> pl.DataFrame:
    records = [
        {
            "draws": attempt.draw_count,
            "target_accept": attempt.target_accept,
            "quantities": attempt.quantity_count,
            "max_rhat": attempt.max_rhat,
            "min_ess_bulk": attempt.min_ess_bulk,
            "divergences": attempt.divergence_count,
            "is_converged": attempt.is_converged,
        }
        for attempt in attempts
    ]
    return (
        pl.DataFrame(records)
        .with_row_index("attempt", offset=1)
        .with_columns(polls=len(design.arrays.polls.race_index), races=design.races.height, seed=seed)
    )
