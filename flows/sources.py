"""The graph's first stage: fetch, read and validate each source, and stack the rows into `raw`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from pathlib import Path
from typing import Any

from prefect.futures import PrefectFuture

from pollhouse import sql
from pollhouse.flows.graph import Graph, Node, Pool, defer_result
from pollhouse.flows.progress import Stage, track_stage
from pollhouse.pipeline.lineage import get_source_node
from pollhouse.pipeline.load_plan import LoadPlan
from pollhouse.pipeline.publication import build_source_records
from pollhouse.pipeline.refresh_plan import RefreshPlan
from pollhouse.pipeline.source_load import SourceLoad, load_source, merge_retained_conditions, require_data
from pollhouse.pipeline.source_rows import SourceRows
from pollhouse.pipeline.validation import load_source_suites
from pollhouse.sources.catalog import Location, Source
from pollhouse.sources.fetching.fetch import FetchedFile
from pollhouse.tasks.fetch import build_download_task, fetch_source
from pollhouse.tasks.query import recover_rows
from pollhouse.tasks.read import read_source_file
from pollhouse.tasks.validate import validate_rows
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.executor import ALL_ROWS
from pollhouse.warehouse.statements import REJECTED_ROWS
from pollhouse.warehouse.store import Store


class _TaskLoader:
    """A `SourceLoader` whose steps are Prefect tasks. Passing their futures on gives Prefect the edges."""

    fetch_future: PrefectFuture[FetchedFile]
    read_future: PrefectFuture[SourceRows]

    def __init__(self, graph: Graph, plan: LoadPlan, mirror: Path | None) -> None:
        self.plan = plan
        self._graph = graph
        self._mirror = mirror

    def fetch_file(self, location: Location) -> FetchedFile:
        self.fetch_future = submit_fetch(self._graph, self.plan.source, location, self._mirror)
        return self.fetch_future.result()

    def read_file(self, file: FetchedFile) -> tuple[SourceRows, list[Record]]:
        source = self.plan.source
        lineage_name = get_source_node(source.name)
        self.read_future = self._graph.submit(
            Node(f"read {source.name}", lineage_name),
            read_source_file,
            self.plan.reader_source,
            defer_result(self.fetch_future),
            file.path.name,
            self.plan.reader_fingerprint,
        )
        rows = self.read_future.result()
        validation_future = self._graph.submit(
            Node(f"validate {source.name}", lineage_name),
            validate_rows,
            defer_result(self.read_future),
            load_source_suites(source, rows),
            source.name,
        )
        return rows, validation_future.result()


def load_sources(graph: Graph, plan: RefreshPlan) -> list[SourceLoad]:
    """Load every source, and submit the raw tables and their descriptions in `meta`."""
    loaders = {load.source.name: _TaskLoader(graph, load, plan.mirror) for load in plan.loads}
    with track_stage("Sources") as stage:
        loads = _run_loaders(list(loaders.values()), graph.store, stage)
        require_data(
            loads,
            is_first_run=plan.previous_build.path is None,
            has_misplaced_files=bool(plan.misplaced_files),
        )
        status_counts = Counter(load.status for load in loads)
        stage.summary = (
            ", ".join(f"{count} {status}" for status, count in sorted(status_counts.items())) or "none"
        )

    parts: dict[str, list[tuple[PrefectFuture[Any], str]]] = defaultdict(list)
    for load in loads:
        for table_name, condition in load.build_incoming_conditions().items():
            parts[table_name].append((loaders[load.name].read_future, condition))
    retained_conditions = merge_retained_conditions(loads)
    if retained_conditions and plan.previous_build.path:
        recovery = graph.submit(
            Node("recover rows"), recover_rows, plan.previous_build.path, retained_conditions
        )
        for table_name in recovery.result().tables:
            parts[table_name].append((recovery, ALL_ROWS))
    for table_name in (*sql.list_stored_tables("raw"), REJECTED_ROWS):
        graph.submit_stack(table_name, parts[table_name])
    for table_name, records in build_source_records(graph.run, plan, loads).items():
        graph.add_records(table_name, records)
    return loads


def submit_fetch(
    graph: Graph, source: Source, location: Location, mirror: Path | None
) -> PrefectFuture[FetchedFile]:
    """Submit the fetch of one location, with retries if it uses the network."""
    is_local = location.path or mirror
    task = fetch_source if is_local else build_download_task(graph.run.settings.download_attempts)
    return graph.submit(
        Node(f"fetch {source.name}", pool=Pool.DOWNLOADS), task, location, source.kind, mirror
    )


def _run_loaders(loaders: Sequence[_TaskLoader], store: Store, stage: Stage) -> list[SourceLoad]:
    """Return each loader's result, sorted by source name."""
    loads = []
    # The sources in `--add` come first, so that an error in one stops the run before any download.
    for loader in loaders:
        if loader.plan.is_just_added:
            loads.append(load_source(loader.plan, loader, store))
            loads[-1].raise_if_unusable()
    # Each source has a thread, since its next node depends on how its last one ended.
    executor = ThreadPoolExecutor(len(loaders) + 1)
    futures = [
        executor.submit(copy_context().run, load_source, loader.plan, loader, store)
        for loader in loaders
        if not loader.plan.is_just_added
    ]
    executor.shutdown(wait=False)
    loads += [future.result() for future in stage.track_items(as_completed(futures), len(futures))]
    return sorted(loads, key=lambda load: load.name)
