"""A NetworkX graph to named pairs and a table of its nodes."""

import sys
from dataclasses import replace
from typing import Any

import polars as pl

from linkcast.errors import InputError
from linkcast.network import Kind
from linkcast.reading.edge_list import NamedPairs
from linkcast.reading.inputs import Source
from linkcast.reading.node_table import NodeTable
from linkcast.reading.observed import observed_rows
from linkcast.reading.phrases import quoted
from linkcast.reading.readback import Notice
from linkcast.reading.roles import ROLES, role_of
from linkcast.reading.sources import as_text
from linkcast.reading.table import Table, tidy

LABEL = "edges (graph)"


def is_graph(source: Source) -> bool:
    # NetworkX is slow to import, and whoever holds a graph has imported it already.
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(source, networkx.Graph)


def read_graph(graph: Any, asked: Kind | None, notices: list[Notice]) -> tuple[NamedPairs, NodeTable]:
    if not graph.number_of_edges():
        raise InputError(f"{LABEL}: it has no links.")
    names = _names(graph)
    edges = list(graph.edges(data="weight"))
    sources = _source_side(graph, asked)
    kind = asked or ("bipartite" if sources else "directed" if graph.is_directed() else "undirected")
    if sources:
        edges = [(u, v, weight) if u in sources else (v, u, weight) for u, v, weight in edges]
    elif kind != "undirected" and not graph.is_directed():
        fix = "Pass a DiGraph" if kind == "directed" else "Give each node the attribute bipartite=0 or 1"
        raise InputError(f"{LABEL}: it is undirected, so it cannot be read with kind={kind}. {fix}.")
    name_of = dict(zip(graph, names, strict=True))
    ends = [pl.Series([name_of[edge[end]] for edge in edges], dtype=pl.String) for end in (0, 1)]
    # To NetworkX a link without a weight weighs 1.
    weights = as_text((1 if weight is None else weight for _, _, weight in edges), LABEL)
    table = Table.of(LABEL, [*ends, weights], ["source", "target", "weight"])
    observed = observed_rows(table, [2], notices)
    links = NamedPairs(table.selecting([0, 1]), observed, ROLES["source"], ROLES["target"], kind=kind)
    return links, _node_table(graph, names, sources)


def _names(graph: Any) -> pl.Series:
    names = tidy(
        as_text((str(node) if isinstance(node, tuple | frozenset) else node for node in graph), LABEL)
    )
    if names.has_nulls():
        raise InputError(f"{LABEL}: a node has a blank name.")
    if names.is_duplicated().any():
        name = names.filter(names.is_duplicated())[0]
        raise InputError(f"{LABEL}: two nodes are both written {quoted(name)}. Rename one of them.")
    return names


def _source_side(graph: Any, asked: Kind | None) -> set[Any] | None:
    """The nodes on the source side, if the graph has sides and is to be read by them."""
    side = {node: value for node, value in graph.nodes(data="bipartite") if value is not None}
    if not side or asked in ("directed", "undirected"):
        return None
    side = dict(zip(side, as_text(side.values(), LABEL), strict=True))
    labels = sorted(set(side.values()), key=_source_first)
    fix = "Correct the attribute, or set kind to directed or undirected."
    if len(side) < len(graph) or len(labels) != 2:
        raise InputError(f"{LABEL}: the attribute 'bipartite' must put every node on one of two sides. {fix}")
    for u, v in graph.edges():
        if side[u] == side[v]:
            raise InputError(f"{LABEL}: {u!r:.60} and {v!r:.60} are linked but on the same side. {fix}")
    if graph.is_directed():
        labels = list({side[u] for u, _ in graph.edges()})
        if len(labels) > 1:
            raise InputError(f"{LABEL}: links run both ways between its sides. Set kind to directed.")
    return {node for node in graph if side[node] == labels[0]}


def _source_first(label: str | None) -> tuple[int, str]:
    role = role_of(label or "")
    return (1 if role is None else 0 if role.side == "source" else 2, label or "")


def _node_table(graph: Any, names: pl.Series, sources: set[Any] | None) -> NodeTable:
    attributes = [values for _, values in graph.nodes(data=True)]
    keys = list(dict.fromkeys(key for values in attributes for key in values if key != "bipartite"))
    columns = [as_text((values.get(key) for values in attributes), LABEL) for key in keys]
    table = Table.of(LABEL, [names, *columns], ["", *map(str, keys)])
    nodes = NodeTable(table.selecting(range(1, len(keys) + 1)), names)
    if sources is None:
        return nodes
    return replace(nodes, sides=pl.Series(["source" if node in sources else "target" for node in graph]))
