"""The stage that fits the models. Each family starts as soon as its input tables are submitted."""

from collections.abc import Iterable, Mapping
from queue import SimpleQueue
from typing import Any

from prefect.futures import PrefectFuture

from pollhouse.fingerprints import compute_code_fingerprint
from pollhouse.flows.graph import Graph, Node, Pool, is_cached
from pollhouse.flows.progress import track_stage
from pollhouse.flows.tables import submit_ready_queries
from pollhouse.models.fits import ModelSpec
from pollhouse.models.registry import load_models
from pollhouse.pipeline.fitting import FitResult, PlannedFit
from pollhouse.pipeline.lineage import Edges, get_model_node
from pollhouse.tasks.fit import ModelPlan, plan_model, run_fit
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.executor import ALL_ROWS

type _FitFutures = Mapping[PrefectFuture[FitResult], PlannedFit]


def fit_models(graph: Graph, edges: Edges) -> list[Record]:
    """Run the enabled families' fits, submit every family's tables, and return the rows of meta.fits."""
    for model in load_models().values():
        if model not in graph.run.models:
            _submit_output_tables(graph, model, [])
    with track_stage("Models") as stage:
        scheduler = _ModelScheduler(graph, edges)
        while scheduler.start_ready_models():
            scheduler.wait_for_node()
            stage.set_progress(len(scheduler.fit_records), scheduler.fit_count)
        graph.fit_runner.release()
        reused_count = sum(record["is_reused"] for record in scheduler.fit_records)
        stage.summary = f"{scheduler.fit_count - reused_count} fitted, {reused_count} reused"
    return sorted(scheduler.fit_records, key=lambda record: record["fit"])


class _ModelScheduler:
    """Submits a family's plan, then its fits, then its tables, each when the step before has completed."""

    def __init__(self, graph: Graph, edges: Edges) -> None:
        self.fit_records: list[Record] = []
        self._graph = graph
        self._edges = edges
        self._pending_models = list(graph.run.models)
        self._fit_futures: dict[ModelSpec, _FitFutures] = {}
        self._running_nodes: dict[PrefectFuture[Any], ModelSpec] = {}
        self._completed_nodes: SimpleQueue[PrefectFuture[Any]] = SimpleQueue()

    @property
    def fit_count(self) -> int:
        return sum(map(len, self._fit_futures.values()))

    def start_ready_models(self) -> bool:
        """Plan each family whose inputs are submitted, and return whether any node is running."""
        if self._pending_models:
            submit_ready_queries(self._graph, self._edges)
        for model in list(self._pending_models):
            if all(map(self._graph.has_table, model.input_tables)):
                self._pending_models.remove(model)
                self._watch_node(_submit_plan(self._graph, model), model)
        if self._pending_models and not self._running_nodes:
            names = [model.name for model in self._pending_models]
            raise ValueError(f"The input_tables of the models {names} are unknown, or form a cycle.")
        return bool(self._running_nodes)

    def wait_for_node(self) -> None:
        """Wait until a plan or a fit completes, and submit what follows from it."""
        future = self._completed_nodes.get()
        model = self._running_nodes.pop(future)
        if model in self._fit_futures:
            self.fit_records.append(_build_fit_record(model, self._fit_futures[model][future], future))
        else:
            self._fit_futures[model] = _submit_fits(self._graph, model, future)
            for fit_future in self._fit_futures[model]:
                self._watch_node(fit_future, model)
        if model not in self._running_nodes.values():
            _submit_output_tables(self._graph, model, self._fit_futures[model])

    def _watch_node(self, future: PrefectFuture[Any], model: ModelSpec) -> None:
        self._running_nodes[future] = model
        future.add_done_callback(self._completed_nodes.put)


def _submit_plan(graph: Graph, model: ModelSpec) -> PrefectFuture[ModelPlan]:
    return graph.submit(
        Node(f"plan {model.name}", get_model_node(model.name)),
        plan_model,
        model.name,
        graph.defer_tables(model.input_tables),
        graph.run.fit_settings,
        compute_code_fingerprint(model.plan_fits.__module__),
    )


def _submit_fits(graph: Graph, model: ModelSpec, plan_future: PrefectFuture[ModelPlan]) -> _FitFutures:
    """Submit a family's fits, the longest first."""
    futures = {}
    for fit in sorted(plan_future.result().fits, key=lambda fit: -fit.cost):
        node = Node(f"fit {model.name}/{fit.name}", get_model_node(model.name), Pool.FITS, [plan_future])
        futures[graph.submit(node, run_fit, fit)] = fit
    return futures


def _submit_output_tables(
    graph: Graph, model: ModelSpec, futures: Iterable[PrefectFuture[FitResult]]
) -> None:
    for table_name in model.output_tables:
        parts = [(future, ALL_ROWS) for future in futures if table_name in future.result().tables]
        graph.submit_stack(table_name, parts)


def _build_fit_record(model: ModelSpec, fit: PlannedFit, future: PrefectFuture[FitResult]) -> Record:
    result = future.result()
    return {
        "fit": f"{model.name}/{fit.name}",
        "is_reused": is_cached(future),
        "absent_reason": result.absent_reason,
        "cpu_seconds": result.cpu_seconds,
        "fingerprint": fit.fingerprint,
    }
