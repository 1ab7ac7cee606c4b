"""Planning of the likely-voter fits. A cycle's fits read no later cycle, so they stay cached."""

from collections.abc import Iterator

import polars as pl

from pollhouse.domain.states import NATION
from pollhouse.models.fits import Fit, FitSettings, ReadTable
from pollhouse.models.likely_voters import intent
from pollhouse.models.likely_voters.evaluation import evaluate_national_models, evaluate_state_models
from pollhouse.models.likely_voters.methods import METHODS
from pollhouse.models.likely_voters.paper_models import PAPER_MODELS, TRAINING_COLUMNS
from pollhouse.models.likely_voters.respondents import (
    IS_ELIGIBLE,
    RespondentsByCycle,
    is_presidential,
    is_validated,
    select_training_cycles,
    split_by_cycle,
)

_FIRST_TEST_CYCLE = 2012
# This method takes most of the time, so it has a separate fit for each cycle.
_SLOW_METHOD = "forest_pgad"
_QUICK_METHODS = tuple(method for method in METHODS if method != _SLOW_METHOD)
# Measured on the real cycles. A tree's cost depends on the distinct sets of answers, not on the row count.
_QUICK_METHODS_SECONDS = 1.5
_SECONDS_PER_NATIONAL_TREE = 0.006
_SECONDS_PER_TREE_IN_EVERY_STATE = 0.014


def plan_fits(read_table: ReadTable, settings: FitSettings) -> Iterator[Fit]:
    """Yield the fit of turnout by intent, and the fits of each test cycle."""
    respondents = read_table("core.respondents")
    if respondents.is_empty():
        return
    stated_intents = respondents.lazy().filter(IS_ELIGIBLE).select(intent.INPUT_COLUMNS).collect()
    yield Fit("turnout by intent", intent.tabulate_turnout_by_intent, {"respondents": stated_intents})

    national_turnout = read_table("core.turnout").filter(state=NATION)
    turnout_pct_by_cycle = dict(national_turnout.select("cycle", "vep_turnout_pct").iter_rows())
    respondents_by_cycle = split_by_cycle(respondents)
    for cycle, poll in respondents_by_cycle.items():
        if cycle >= _FIRST_TEST_CYCLE:
            training_cycles = select_training_cycles(cycle, respondents_by_cycle)
            yield from _plan_cycle_fits(
                cycle, training_cycles, poll, turnout_pct_by_cycle.get(cycle), settings
            )


def _plan_cycle_fits(
    cycle: int,
    training_cycles: RespondentsByCycle,
    poll: pl.DataFrame,
    benchmark_turnout_pct: float | None,
    settings: FitSettings,
) -> Iterator[Fit]:
    arguments = {"cycle": cycle, "training_cycles": training_cycles, "poll": poll, "settings": settings}
    yield Fit(
        f"{cycle} quick methods",
        evaluate_national_models,
        {**arguments, "method_names": _QUICK_METHODS, "benchmark_turnout_pct": benchmark_turnout_pct},
        cost=_QUICK_METHODS_SECONDS,
    )

    # The slow fits get only the columns that they read, so a change to another column leaves them cached.
    narrow_arguments = {
        **arguments,
        "training_cycles": {year: rows.select(TRAINING_COLUMNS) for year, rows in training_cycles.items()},
        "poll": poll.drop("respondent_id"),
    }
    yield Fit(
        f"{cycle} {_SLOW_METHOD}",
        evaluate_national_models,
        {**narrow_arguments, "method_names": (_SLOW_METHOD,), "benchmark_turnout_pct": benchmark_turnout_pct},
        cost=_SECONDS_PER_NATIONAL_TREE * settings.trees,
    )
    if training_cycles and is_presidential(cycle) and is_validated(poll):
        yield Fit(
            f"{cycle} state models",
            evaluate_state_models,
            {**narrow_arguments, "method_names": tuple(PAPER_MODELS)},
            cost=_SECONDS_PER_TREE_IN_EVERY_STATE * settings.trees,
        )
