"""The stages that build and validate tables from the built-in queries."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

import polars as pl
from prefect.futures import PrefectFuture

from pollhouse import sql
from pollhouse.errors import CheckError
from pollhouse.expectations import suites
from pollhouse.expectations.suites import Suite
from pollhouse.flows.graph import Graph, Node, defer_result
from pollhouse.flows.progress import Stage, track_stage
from pollhouse.models.registry import load_models
from pollhouse.pipeline.lineage import Edges, find_reachable_nodes, get_model_node, reverse_edges
from pollhouse.tasks.query import run_query
from pollhouse.tasks.validate import validate_rows
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.executor import ALL_ROWS
from pollhouse.warehouse.statements import REJECTED_ROWS, build_table_query


def build_core_tables(graph: Graph, edges: Edges) -> list[Record]:
    """Build and validate the tables that depend on no model, and return their checks."""
    with track_stage("Core") as stage:
        table_names = submit_ready_queries(graph, edges)
        return _validate_tables(graph, stage, table_names)


def build_mart_tables(graph: Graph, edges: Edges) -> list[Record]:
    """Build and validate the tables that depend on a model, and return their checks."""
    with track_stage("Marts") as stage:
        submit_ready_queries(graph, edges)
        model_nodes = [get_model_node(name) for name in load_models()]
        descendants = find_reachable_nodes(reverse_edges(edges), model_nodes)
        return _validate_tables(graph, stage, [name for name in graph.table_futures if name in descendants])


def submit_ready_queries(graph: Graph, edges: Edges) -> list[str]:
    """Submit every built-in query whose inputs are submitted, and return the names of their tables."""
    pending_edges = {
        name: edges[name] for name in sql.load_queries() if name in edges and not graph.has_table(name)
    }
    table_names = []
    for name in TopologicalSorter(pending_edges).static_order():
        if name in pending_edges and all(map(graph.has_table, edges[name])):
            _submit_query(graph, name, build_table_query(name), edges)
            table_names.append(name)
    return table_names


def collect_rejected_rows(graph: Graph) -> pl.DataFrame:
    """Add the staging queries' rejections to those of the readers, and return meta.rejected_rows."""
    futures = [graph.table_futures[REJECTED_ROWS]]
    futures += [future for name, future in graph.table_futures.items() if sql.get_schema(name) == "staging"]
    graph.submit_stack(
        REJECTED_ROWS, [(future, ALL_ROWS) for future in futures if REJECTED_ROWS in future.result().tables]
    )
    return graph.store.read_frame(graph.table_futures[REJECTED_ROWS].result().tables[REJECTED_ROWS])


def _submit_query(graph: Graph, table_name: str, query: str, edges: Edges) -> None:
    inputs = graph.defer_tables([name for name in edges[table_name] if graph.has_table(name)])
    graph.table_futures[table_name] = graph.submit(Node(table_name), run_query, table_name, query, inputs)


def _validate_tables(graph: Graph, stage: Stage, table_names: Sequence[str]) -> list[Record]:
    """Validate the stored tables among `table_names`. One `CheckError` reports every failure."""
    stored_table_names = sql.list_stored_tables("core", "marts")
    futures = []
    for name in stage.track_items(table_names, len(table_names)):
        # An empty table is not validated, since its model may be disabled.
        has_rows = graph.table_futures[name].result().tables[name].row_count > 0
        if has_rows and name in stored_table_names:
            futures.append(
                _submit_validation(graph, suites.load_table_suite(name, is_real=not graph.run.is_synthetic))
            )
    checks: list[Record] = []
    errors = []
    for future in futures:
        try:
            checks += future.result()
        except CheckError as error:
            errors.append(error)
    if errors:
        raise CheckError("\n".join(map(str, errors)), [check for error in errors for check in error.checks])
    stage.summary = f"{len(table_names)} tables, {len(checks)} checks passed"
    return checks


def _submit_validation(graph: Graph, suite: Suite) -> PrefectFuture[list[Record]]:
    node = Node(f"validate {suite.table}", suite.table)
    return graph.submit(node, validate_rows, defer_result(graph.table_futures[suite.table]), [suite], None)
