"""The `lineage` command."""

from enum import StrEnum
from typing import Annotated

import typer

from pollhouse.cli.options import WarehouseOption
from pollhouse.cli.output import print_result
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE, Workspace


class GraphFormat(StrEnum):
    """The formats in which the graph is printed."""

    text = "text"
    mermaid = "mermaid"


def run_lineage(
    table: Annotated[
        str | None, typer.Argument(help="A table, source or model. Default: the whole graph.")
    ] = None,
    format: Annotated[GraphFormat, typer.Option("--format", "-f")] = GraphFormat.text,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Show what a table is made from, and what it feeds.

    Sources appear once a warehouse has loaded them.

    \b
    Examples:
      pollhouse lineage core.turnout
      pollhouse lineage marts.poll_accuracy --format mermaid
    """
    from pollhouse.pipeline import diagrams, lineage
    from pollhouse.pipeline.custom_tables import load_custom_tables
    from pollhouse.warehouse.published import Warehouse

    edges = lineage.build_edges(load_custom_tables(Workspace(warehouse).queries_directory))
    if warehouse.exists():
        with Warehouse(warehouse) as published:
            edges = lineage.add_source_edges(edges, published.fetch_records("FROM meta.partitions"))
    node = lineage.resolve_node(table, edges) if table else None
    render_graph = diagrams.render_mermaid if format is GraphFormat.mermaid else diagrams.render_text
    print_result(render_graph(edges, node))
