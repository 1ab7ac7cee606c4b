"""The poll bias model in CmdStan and PyMC. It runs in the peers' environment, without pollhouse.

    python poll_bias_peers.py cmdstan|pymc DIRECTORY FIT_NAME DRAWS_PER_CHAIN CHAIN_COUNT

It reads DIRECTORY/FIT_NAME.json, saves the draws as DIRECTORY/FIT_NAME.npy, and prints the CPU seconds of
sampling, without compilation. Each peer runs its chains sequentially, with its default warm-up and step size.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

# In the order of pollhouse's parameter vector.
PARAMETER_NAMES = [
    "mu_beta", "s_alpha", "s_beta", "s_tau2", "mu_b", "s_a", "s_b", "s_w2", "mu_kappa", "s_kappa",
    "mu_alpha", "phi", "gamma", "kappa", "alpha", "beta", "tau2", "a", "b", "w2",
]  # fmt: skip
SEED = 2016

# Runs a compiled model, and returns each parameter's draws with the chains concatenated.
Sampler = Callable[[], dict[str, np.ndarray]]


def compile_cmdstan_sampler(data_path: Path, draws_per_chain: int, chain_count: int) -> Sampler:
    """Compile poll_bias.stan."""
    from cmdstanpy import CmdStanModel

    # CmdStan compiles beside the source, so it gets a copy. Later fits in the directory reuse the executable.
    source_path = shutil.copy2(Path(__file__).with_name("poll_bias.stan"), data_path.parent)
    model = CmdStanModel(stan_file=source_path)

    def sample_posterior() -> dict[str, np.ndarray]:
        fit = model.sample(
            str(data_path),
            chains=chain_count,
            parallel_chains=1,
            iter_warmup=min(draws_per_chain, 1000),
            iter_sampling=draws_per_chain,
            seed=SEED,
            show_progress=False,
        )
        return fit.stan_variables()

    return sample_posterior


def compile_pymc_sampler(data_path: Path, draws_per_chain: int, chain_count: int) -> Sampler:
    """Compile the PyMC model with nutpie. It supports only fits in which every race has an undecided term."""
    import nutpie
    import pymc as pm

    data = {name: np.array(value) for name, value in json.loads(data_path.read_text()).items()}
    race = data["race"] - 1
    undecided_race = data["undecided_race"] - 1
    race_count = int(data["race_count"])
    undecided_race_count = int(data["undecided_race_count"])

    def add_effects(name: str, mean: object, sd: object, count: int) -> pm.Deterministic:
        return pm.Deterministic(name, mean + sd * pm.Normal(f"z_{name}", shape=count))

    def add_variances(name: str, scale: float, count: int) -> pm.Deterministic:
        standardized = pm.HalfNormal(f"z_{name}", shape=count)
        return pm.Deterministic(name, pm.HalfNormal(f"s_{name}", scale) * standardized)

    with pm.Model() as model:
        mu_alpha = pm.Normal("mu_alpha", 0, 0.2, shape=int(data["bias_mean_count"]))
        phi = pm.Normal("phi", 0.04, 0.01, shape=int(data["undecided_cycle_count"]))
        gamma = pm.Laplace("gamma", 0, 0.05, shape=int(data["group_count"]))
        alpha = add_effects(
            "alpha", mu_alpha[data["race_mean"] - 1], pm.HalfNormal("s_alpha", 0.2), race_count
        )
        beta = add_effects("beta", pm.Normal("mu_beta", 0, 0.2), pm.HalfNormal("s_beta", 0.2), race_count)
        kappa = add_effects(
            "kappa", pm.Normal("mu_kappa", 0, 0.2), pm.Exponential("s_kappa", 20), int(data["house_count"])
        )
        a = add_effects("a", phi[data["race_cycle"] - 1], pm.HalfNormal("s_a", 0.02), undecided_race_count)
        b = add_effects("b", pm.Normal("mu_b", 0, 0.02), pm.HalfNormal("s_b", 0.02), undecided_race_count)
        tau2 = add_variances("tau2", 0.05, race_count)
        w2 = add_variances("w2", 0.01, undecided_race_count)

        race_bias = alpha - 10 * gamma[data["race_group"] - 1] * a
        house_effect = pm.math.concatenate([[0.0], kappa])[data["house"] - 1]
        logit_result = np.log(data["result"] / (1 - data["result"]))
        p = pm.math.invlogit(logit_result + race_bias[race] + beta[race] * data["time"] + house_effect)
        share_sd = pm.math.sqrt(p * (1 - p) / data["sample_size"] + tau2[race])
        pm.Normal("share", p, share_sd, observed=data["share"])
        undecided_mean = a[undecided_race] + b[undecided_race] * data["undecided_time"]
        undecided_sd = pm.math.sqrt(w2)[undecided_race]
        pm.Normal("undecided", undecided_mean, undecided_sd, observed=data["undecided_share"])
    compiled_model = nutpie.compile_pymc_model(model)

    def sample_posterior() -> dict[str, np.ndarray]:
        trace = nutpie.sample(
            compiled_model, draws=draws_per_chain, chains=chain_count, cores=1, seed=SEED, progress_bar=False
        )
        return {name: trace.posterior[name].to_numpy() for name in PARAMETER_NAMES}

    return sample_posterior


def get_cpu_seconds() -> float:
    """Return the CPU seconds of this process and of its finished children."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def main() -> None:
    """Run the peer that the command line names."""
    peer, directory, fit_name, draws_per_chain, chain_count = sys.argv[1:]
    compile_sampler = {"cmdstan": compile_cmdstan_sampler, "pymc": compile_pymc_sampler}[peer]
    sampler = compile_sampler(Path(directory, f"{fit_name}.json"), int(draws_per_chain), int(chain_count))
    start_seconds = get_cpu_seconds()
    posterior = sampler()
    print(get_cpu_seconds() - start_seconds)
    draw_count = int(chain_count) * int(draws_per_chain)
    columns = [posterior[name].reshape(draw_count, -1) for name in PARAMETER_NAMES if name in posterior]
    np.save(Path(directory, f"{fit_name}.npy"), np.hstack(columns).T)


if __name__ == "__main__":
    main()
