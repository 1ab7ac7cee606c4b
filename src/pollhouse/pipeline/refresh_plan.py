"""Everything that a refresh decides before its first task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pollhouse.pipeline import lineage
from pollhouse.pipeline.custom_tables import CustomTable, load_custom_tables
from pollhouse.pipeline.load_plan import LoadPlan, plan_loads
from pollhouse.pipeline.request import Request
from pollhouse.pipeline.run import Run
from pollhouse.pipeline.selection import select_sources
from pollhouse.pipeline.stored_entries import save_urls
from pollhouse.warehouse.snapshot import Snapshot, copy_published_warehouse, find_previous_build


@dataclass(frozen=True)
class RefreshPlan:
    """The starting state of a refresh, and the graph that it will run."""

    published_snapshot: Snapshot
    # The source of retained rows.
    previous_build: Snapshot
    mirror: Path | None
    loads: Sequence[LoadPlan]
    misplaced_files: Sequence[Path]
    custom_tables: Mapping[str, CustomTable]
    edges: lineage.Edges
    # The nodes that run again even if their results are cached.
    forced_nodes: frozenset[str]


def plan_refresh(request: Request, run: Run) -> RefreshPlan:
    """Choose the sources and the graph for `request`. The run must hold the warehouse's lock."""
    workspace = run.workspace
    published_snapshot = copy_published_warehouse(workspace, is_synthetic=run.is_synthetic)
    previous_build = find_previous_build(workspace, published_snapshot)
    selection = select_sources(request, run.settings, workspace, previous_build)
    save_urls(workspace, selection.sources)
    custom_tables = load_custom_tables(workspace.queries_directory)
    edges = lineage.build_edges(custom_tables)
    source_edges = {lineage.get_source_node(source.name): () for source in selection.sources}
    selectable_edges = lineage.add_source_edges(
        {**edges, **source_edges}, previous_build.fetch_records("meta.partitions")
    )
    return RefreshPlan(
        published_snapshot=published_snapshot,
        previous_build=previous_build,
        mirror=request.mirror,
        loads=plan_loads(selection, request, previous_build, run.started_at),
        misplaced_files=selection.misplaced_files,
        custom_tables=custom_tables,
        edges=edges,
        forced_nodes=lineage.select_nodes(selectable_edges, request.select),
    )
