"""Rendering the graph as text or Mermaid."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from pollhouse.pipeline.lineage import Edges, find_reachable_nodes, reverse_edges


def render_text(edges: Edges, node: str | None = None) -> str:
    """Return the trees of one node's inputs and consumers or, without `node`, a line for every node."""
    if not node:
        return "\n".join(f"{name} <- {', '.join(edges[name])}" for name in _sort_nodes(edges) if edges[name])
    input_lines = list(_render_tree(edges, node, {node})) or ["  nothing"]
    consumer_lines = list(_render_tree(reverse_edges(edges), node, {node})) or ["  nothing"]
    return "\n".join([f"{node} is made from:", *input_lines, "", f"{node} feeds:", *consumer_lines])


def render_mermaid(edges: Edges, node: str | None = None) -> str:
    """Return a flowchart of one node's ancestors and descendants or, without `node`, of the whole graph."""
    names = _sort_nodes(edges)
    if node:
        related_nodes = find_reachable_nodes(edges, [node]) | find_reachable_nodes(
            reverse_edges(edges), [node]
        )
        names = [name for name in names if name in related_nodes]
    node_ids = {name: f"n{index}" for index, name in enumerate(names)}
    lines = ["flowchart LR"]
    lines += [f'    {node_id}["{_sanitize_label(name)}"]' for name, node_id in node_ids.items()]
    for name, node_id in node_ids.items():
        input_ids = [node_ids[input_name] for input_name in edges[name] if input_name in node_ids]
        if input_ids:
            lines.append(f"    {' & '.join(input_ids)} --> {node_id}")
    return "\n".join(lines)


def _sanitize_label(name: str) -> str:
    """Remove Mermaid's syntax from a name. An added source is named after its file."""
    return re.sub(r"[^\w .:-]", "_", name)


def _render_tree(edges: Edges, node: str, visited_nodes: set[str], depth: int = 1) -> Iterator[str]:
    """Yield an indented line for each edge. A node is expanded only where it first appears."""
    for name in edges[node]:
        line = "  " * depth + name
        if name in visited_nodes:
            yield f"{line} (as above)" if edges[name] else line
        else:
            visited_nodes.add(name)
            yield line
            yield from _render_tree(edges, name, visited_nodes, depth + 1)


def _sort_nodes(edges: Edges) -> list[str]:
    """Sort topologically or, if custom tables form a cycle, by name."""
    try:
        return list(TopologicalSorter(dict(sorted(edges.items()))).static_order())
    except CycleError:
        return sorted(edges)
