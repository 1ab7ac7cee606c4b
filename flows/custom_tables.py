"""The stage that builds and validates a user's own tables."""

from dataclasses import replace
from uuid import uuid4

from pollhouse.errors import PollhouseError, QueryError, get_checks
from pollhouse.flows.graph import Graph, Node, defer_result
from pollhouse.pipeline.alerts import Alerts
from pollhouse.pipeline.custom_tables import CustomTable
from pollhouse.pipeline.lineage import Edges
from pollhouse.pipeline.refresh_plan import RefreshPlan
from pollhouse.sql.parsing import is_deterministic
from pollhouse.tasks.custom_tables import run_custom_query, validate_custom_rows
from pollhouse.tasks.query import recover_rows
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.executor import ALL_ROWS
from pollhouse.warehouse.snapshot import Snapshot


def build_custom_tables(graph: Graph, plan: RefreshPlan) -> tuple[list[Record], Alerts]:
    """Build and validate a user's tables, and return their checks and alerts.

    A table that fails retains its previous rows, and the tables that read it are built from those.
    """
    checks: list[Record] = []
    alerts = {}
    pending_tables = dict(plan.custom_tables)
    while pending_tables:
        ready_tables = _take_ready_tables(pending_tables, plan.edges)
        for custom_table in ready_tables.values():
            if not custom_table.error_message:
                _submit_query(graph, custom_table, plan.edges)
        for name, custom_table in ready_tables.items():
            try:
                checks += _validate_custom_table(graph, custom_table)
            # A user's SQL and suite can cause any error in DuckDB, Arrow, pandas or GX.
            except Exception as error:
                checks += get_checks(error)
                fallback = _recover_custom_table(graph, name, plan.previous_build)
                alerts[name] = f"FAILED: {name}, and {fallback}. {_format_error(error)}"
    return checks, alerts


def _take_ready_tables(pending_tables: dict[str, CustomTable], edges: Edges) -> dict[str, CustomTable]:
    """Remove and return the tables that read no pending table or, if there are none, all with an error."""
    names = [name for name in pending_tables if pending_tables.keys().isdisjoint(edges[name])]
    if names:
        return {name: pending_tables.pop(name) for name in names}
    message = f"Circular dependency among custom tables: {', '.join(pending_tables)}."
    return {name: replace(pending_tables.pop(name), error_message=message) for name in list(pending_tables)}


def _submit_query(graph: Graph, custom_table: CustomTable, edges: Edges) -> None:
    name = custom_table.table.name
    inputs = graph.defer_tables([input_name for input_name in edges[name] if graph.has_table(input_name)])
    nonce = None if is_deterministic(custom_table.query) else uuid4().hex
    graph.table_futures[name] = graph.submit(
        Node(name), run_custom_query, name, custom_table.query, inputs, nonce
    )


def _validate_custom_table(graph: Graph, custom_table: CustomTable) -> list[Record]:
    if custom_table.error_message:
        raise QueryError(custom_table.error_message)
    name = custom_table.table.name
    future = graph.table_futures[name]
    future.result()
    if not custom_table.suite.expectations:
        return []
    node = Node(f"validate {name}", name)
    return graph.submit(node, validate_custom_rows, defer_result(future), custom_table.suite).result()


def _recover_custom_table(graph: Graph, table_name: str, previous_build: Snapshot) -> str:
    """Replace a failed table's node with its previous rows, and return the outcome for its alert."""
    graph.table_futures.pop(table_name, None)
    was_published = any(
        record["table_name"] == table_name for record in previous_build.fetch_records("meta.tables")
    )
    if was_published and previous_build.path:
        future = graph.submit(
            Node(f"recover {table_name}"), recover_rows, previous_build.path, {table_name: ALL_ROWS}
        )
        try:
            graph.table_futures |= dict.fromkeys(future.result().tables, future)
        except Exception as error:
            return f"its previous rows cannot be recovered ({_format_error(error)})"
    return "its previous rows are retained" if graph.has_table(table_name) else "it has no rows yet"


def _format_error(error: Exception) -> str:
    """Return `error` as one line of valid UTF-8, which a file's name need not be."""
    message = str(error) if isinstance(error, PollhouseError) else f"{type(error).__name__}: {error}"
    return " ".join(message.split()).encode(errors="replace").decode()
