"""Planning a model family's fits from its stored inputs, and running them on workers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from threading import Lock

import polars as pl

from pollhouse.fingerprints import compute_code_fingerprint, compute_fingerprint
from pollhouse.models.fits import Fit, FitSettings
from pollhouse.models.registry import load_models
from pollhouse.pipeline.workers import WorkerPool
from pollhouse.warehouse.store import Store, StoredRows, StoredTables


@dataclass(frozen=True)
class ModelInputs:
    """All that determines a family's fits, apart from its code."""

    model_name: str
    tables: Mapping[str, StoredRows]
    settings: FitSettings


@dataclass(frozen=True)
class PlannedFit:
    """A reference to one fit. Its cache key changes only with the fit's own code and arguments."""

    name: str
    fingerprint: str
    cost: float = field(compare=False)
    inputs: ModelInputs = field(compare=False)


@dataclass(frozen=True)
class FitResult(StoredTables):
    """The stored tables of a fit, or the reason why it has none."""

    absent_reason: str | None = field(compare=False)
    cpu_seconds: float = field(compare=False)


class FitRunner:
    """Runs the fits of one refresh. Their arguments are too large to cache, so they stay in memory."""

    def __init__(self, store: Store, workers: WorkerPool) -> None:
        self._store = store
        self._workers = workers
        self._fits_by_model: dict[str, dict[str, Fit]] = {}
        self._locks = {name: Lock() for name in load_models()}

    def plan_fits(self, inputs: ModelInputs) -> list[PlannedFit]:
        """Return a reference to each of a family's fits."""
        planned_fits = []
        for fit in self._get_fits(inputs).values():
            fingerprint = compute_fingerprint(compute_code_fingerprint(fit.function.__module__), fit)
            planned_fits.append(PlannedFit(fit.name, fingerprint, fit.cost, inputs))
        return planned_fits

    def run_fit(self, planned_fit: PlannedFit) -> FitResult:
        """Run one fit on a worker, which need share no files with this process, and store its tables."""
        model = load_models()[planned_fit.inputs.model_name]
        output = self._workers.run_fit(self._get_fits(planned_fit.inputs)[planned_fit.name])
        if undeclared_tables := sorted(output.tables.keys() - model.output_tables):
            raise ValueError(f"Model {model.name} returned {undeclared_tables}, which output_tables lacks.")
        tables = {table_name: self._store.write_frame(rows) for table_name, rows in output.tables.items()}
        return FitResult(tables, output.absent_reason, output.cpu_seconds)

    def release(self) -> None:
        """Stop the workers, and free the fits' arguments."""
        self._workers.stop()
        self._fits_by_model.clear()

    def _get_fits(self, inputs: ModelInputs) -> dict[str, Fit]:
        """Return a family's fits by name, planning them on first use."""
        model = load_models()[inputs.model_name]

        @cache
        def read_table(table_name: str) -> pl.DataFrame:
            if table_name not in inputs.tables:
                raise ValueError(f"Model {model.name} read {table_name}, which input_tables lacks.")
            return self._store.read_frame(inputs.tables[table_name])

        with self._locks[model.name]:
            if model.name not in self._fits_by_model:
                fits = model.plan_fits(read_table, inputs.settings)
                self._fits_by_model[model.name] = {fit.name: fit for fit in fits}
            return self._fits_by_model[model.name]
