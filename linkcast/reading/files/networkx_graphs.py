"""A NetworkX graph to a table of its links and one of its nodes."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from linkcast.network import Kind
from linkcast.reading.files.graph import Graph, can_name_nodes, node_list
from linkcast.reading.files.objects import as_text
from linkcast.reading.inputs import Source
from linkcast.reading.phrases import quoted
from linkcast.reading.roles import SIDES, role_of
from linkcast.reading.table import Table, all_match, require_size, tidy
from linkcast_schemas.errors import InputError

DRAWING = frozenset({"id", "x", "y", "z", "r", "g", "b", "viz", "graphics", "shape_type", "pid", "position"})


def is_networkx(source: Source) -> bool:
    # NetworkX is slow to import, and whoever holds a graph has imported it already.
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(source, networkx.Graph)


def from_networkx(label: str, graph: Any, asked: Kind | None, *, from_file: bool = False) -> Graph:
    """In a file, the nodes' keys are mere ids, and some attributes only say how to draw them."""
    attributes = _columns(label, [values for _, values in graph.nodes(data=True)])
    attributes.pop("bipartite", None)
    names = _keys(label, graph)
    if from_file:
        attributes = {key: cells for key, cells in attributes.items() if key.lower() not in DRAWING}
        keys = [key for word in ("label", "name") for key in attributes if key.lower() == word]
        labels = [attributes.pop(key) for key in keys if can_name_nodes(attributes[key])]
        # Where a file has no labels, they are often filled in with the ids.
        labels = sorted(labels, key=lambda cells: cells.equals(names) or all_match(cells, "[0-9]+"))
        names = labels[0] if labels else names
    edges = list(graph.edges(data=True))
    sources = _source_side(label, graph, asked)
    if sources:
        edges = [(u, v, values) if u in sources else (v, u, values) for u, v, values in edges]
    name_of = dict(zip(graph, names, strict=True))
    ends = [pl.Series([name_of[edge[end]] for edge in edges], dtype=pl.String) for end in (0, 1)]
    others = _columns(label, [values for _, _, values in edges])
    others = {key: cells for key, cells in others.items() if key not in (*SIDES, *DRAWING)}
    if "weight" in others:
        # To NetworkX a link without a weight weighs 1.
        others["weight"] = others["weight"].fill_null("1")
    return Graph(
        Table.of(label, [*ends, *others.values()], [*SIDES, *others]),
        "bipartite" if sources else "directed" if graph.is_directed() else "undirected",
        node_list(label, names, attributes, [node in sources for node in graph] if sources else None),
    )


def _columns(label: str, rows: Sequence[Mapping[Any, Any]]) -> dict[str, pl.Series]:
    keys = dict.fromkeys(key for row in rows for key in row)
    require_size(label, len(rows), len(keys))
    return {str(key): as_text((row.get(key) for row in rows), label) for key in keys}


def _keys(label: str, graph: Any) -> pl.Series:
    names = tidy(
        as_text((str(node) if isinstance(node, tuple | frozenset) else node for node in graph), label)
    )
    if names.has_nulls():
        raise InputError(f"{label}: a node has a blank name.")
    if names.is_duplicated().any():
        name = names.filter(names.is_duplicated())[0]
        raise InputError(f"{label}: two nodes are both written {quoted(name)}. Rename one of them.")
    return names


def _source_side(label: str, graph: Any, asked: Kind | None) -> set[Any] | None:
    """The nodes on the source side, if the graph has sides and is to be read by them."""
    side = {node: value for node, value in graph.nodes(data="bipartite") if value is not None}
    # This is how igraph marks the sides.
    types = dict(graph.nodes(data="type"))
    if not side and {*map(str, types.values())} in ({"False", "True"}, {"0", "1"}):
        side = types if all(types[u] != types[v] for u, v in graph.edges()) else {}
    if not side or asked in ("directed", "undirected"):
        return None
    side = dict(zip(side, as_text(side.values(), label), strict=True))
    labels = sorted(set(side.values()), key=_source_first)
    fix = "Correct the attribute, or set kind to directed or undirected."
    if len(side) < len(graph) or len(labels) != 2:
        raise InputError(f"{label}: the attribute 'bipartite' must put every node on one of two sides. {fix}")
    for u, v in graph.edges():
        if side[u] == side[v]:
            raise InputError(f"{label}: {u!r:.60} and {v!r:.60} are linked but on the same side. {fix}")
    if graph.is_directed():
        labels = list({side[u] for u, _ in graph.edges()})
        if len(labels) > 1:
            raise InputError(f"{label}: links run both ways between its sides. Set kind to directed.")
    return {node for node in graph if side[node] == labels[0]}


def _source_first(label: str | None) -> tuple[int, str]:
    role = role_of(label or "")
    return (1 if role is None else 0 if role.side == "source" else 2, label or "")
