"""The graph's edges. A node is a table, `source.NAME` or `model.FAMILY`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches

from pollhouse import sql
from pollhouse.errors import UsageError
from pollhouse.models.registry import load_models
from pollhouse.pipeline.custom_tables import CustomTable
from pollhouse.sql.parsing import find_input_tables
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.statements import build_table_query

# The inputs of each node.
type Edges = Mapping[str, Sequence[str]]

# The tables of `meta` that exist once the sources are loaded.
_READABLE_META_TABLES = ("meta.sources", "meta.partitions", "meta.earlier_counts")


def get_source_node(source_name: str) -> str:
    """Return the name of a source's node."""
    return f"source.{source_name}"


def get_model_node(model_name: str) -> str:
    """Return the name of a model family's node."""
    return f"model.{model_name}"


def build_edges(custom_tables: Mapping[str, CustomTable]) -> Edges:
    """Return every edge except those from sources, whose raw tables are known only after they are read."""
    edges: dict[str, Sequence[str]] = dict.fromkeys(
        (*sql.list_stored_tables("raw"), *_READABLE_META_TABLES), ()
    )
    for model in load_models().values():
        edges[get_model_node(model.name)] = model.input_tables
        edges |= dict.fromkeys(model.output_tables, (get_model_node(model.name),))
    # A view in meta depends on the date, so it runs only when a client reads it.
    queries = {name: build_table_query(name) for name in sql.load_queries() if sql.get_schema(name) != "meta"}
    queries |= {name: custom_table.query for name, custom_table in custom_tables.items()}
    nodes = edges.keys() | queries.keys()
    for name, query in queries.items():
        edges[name] = [input_name for input_name in find_input_tables(query) if input_name in nodes]
    return edges


def add_source_edges(edges: Edges, partition_records: Iterable[Record]) -> Edges:
    """Return `edges` with an edge from each source to its raw tables, given the rows of meta.partitions."""
    all_edges = dict(edges)
    pairs = {(record["table_name"], get_source_node(record["source"])) for record in partition_records}
    for table_name, source_node in sorted(pairs):
        all_edges[table_name] = [*all_edges.get(table_name, ()), source_node]
        all_edges[source_node] = ()
    return all_edges


def reverse_edges(edges: Edges) -> Edges:
    """Return the consumers of each node."""
    return {node: sorted(consumer for consumer, inputs in edges.items() if node in inputs) for node in edges}


def find_reachable_nodes(edges: Edges, start_nodes: Iterable[str]) -> set[str]:
    """Return `start_nodes`, and every node to which their edges lead."""
    reachable_nodes = set()
    pending_nodes = list(start_nodes)
    while pending_nodes:
        node = pending_nodes.pop()
        if node not in reachable_nodes:
            reachable_nodes.add(node)
            pending_nodes += edges.get(node, ())
    return reachable_nodes


def resolve_node(name: str, nodes: Collection[str]) -> str:
    """Return the node that a user means by `name`, which may omit the schema if that is unambiguous."""
    qualified_matches = [node for node in nodes if node.lower() == name.lower()]
    matches = qualified_matches or sorted(
        node for node in nodes if node.partition(".")[2].lower() == name.lower()
    )
    if len(matches) > 1:
        raise UsageError(f"The name {name} is ambiguous: it could be {' or '.join(matches)}.")
    if matches:
        return matches[0]
    suggestion = "".join(f" Is it {node}?" for node in get_close_matches(name, nodes, n=1, cutoff=0.5))
    raise UsageError(
        f"No table, source or model is named {name}.{suggestion} `pollhouse lineage` lists them."
    )


def select_nodes(edges: Edges, selectors: Iterable[str]) -> frozenset[str]:
    """Return the selected nodes. As in dbt, `+NAME` adds a node's ancestors and `NAME+` its descendants."""
    selected_nodes = set()
    for selector in selectors:
        node = resolve_node(selector.strip("+"), edges)
        selected_nodes.add(node)
        if selector.startswith("+"):
            selected_nodes |= find_reachable_nodes(edges, [node])
        if selector.endswith("+"):
            selected_nodes |= find_reachable_nodes(reverse_edges(edges), [node])
    return frozenset(selected_nodes)
