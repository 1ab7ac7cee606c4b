"""The nodes that plan a model family's fits, and run each one."""

from collections.abc import Mapping
from dataclasses import dataclass

from prefect import get_run_logger

from pollhouse.models.fits import FitSettings
from pollhouse.pipeline.fitting import FitResult, ModelInputs, PlannedFit
from pollhouse.tasks.base import TaskContext, declare_cached_task
from pollhouse.warehouse.store import StoredTables


@dataclass(frozen=True)
class ModelPlan:
    """The fits of one family."""

    fits: tuple[PlannedFit, ...]


@declare_cached_task("plan")
def plan_model(
    context: TaskContext,
    model_name: str,
    inputs: Mapping[str, StoredTables],
    settings: FitSettings,
    code_fingerprint: str,
) -> ModelPlan:
    """Plan a family's fits. `code_fingerprint` puts the family's code in the cache key."""
    tables = {table_name: result.tables[table_name] for table_name, result in inputs.items()}
    fits = context.fit_runner.plan_fits(ModelInputs(model_name, tables, settings))
    get_run_logger().info("%s has %d fits.", model_name, len(fits))
    return ModelPlan(tuple(fits))


@declare_cached_task("fit")
def run_fit(context: TaskContext, planned_fit: PlannedFit) -> FitResult:
    """Run one fit. The task stays in the flow's process, and only the computation goes to a worker."""
    result = context.fit_runner.run_fit(planned_fit)
    get_run_logger().info("%s after %.1f CPU seconds.", result.absent_reason or "Fitted", result.cpu_seconds)
    return result
