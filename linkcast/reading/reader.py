"""The steps from inputs to a network."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkcast.network import Kind, Network
from linkcast.reading.describe import describe
from linkcast.reading.edge_list import NamedPairs, read_links
from linkcast.reading.graphs import is_graph, read_graph
from linkcast.reading.inputs import Inputs
from linkcast.reading.names import Spelling, note_lookalikes
from linkcast.reading.node_rows import columns_by_node
from linkcast.reading.node_table import NodeTable, read_node_table
from linkcast.reading.nodes import number_nodes
from linkcast.reading.options import ReadingOptions
from linkcast.reading.pair_lists import read_absences, read_requested
from linkcast.reading.readback import Notice, ReadBack
from linkcast.reading.sides import with_sides
from linkcast.reading.sources import as_table
from linkcast.reading.trait_columns import read_traits


@dataclass(frozen=True)
class Reading:
    network: Network
    readback: ReadBack


def read(inputs: Inputs, options: ReadingOptions) -> Reading:
    """The network that the inputs describe, or an `InputError` that says why they cannot be trusted."""
    notices: list[Notice] = []
    links, tables = _links_and_node_tables(inputs, options, notices)
    spelling = Spelling.declared_by([table.names for table in tables], notices)
    kind = options.kind or links.kind or _infer_kind(links, spelling, notices)
    if kind == "bipartite":
        tables = [with_sides(table, links, spelling) for table in tables]
    nodes = number_nodes(links, tables, kind, spelling, notices)
    note_lookalikes(nodes.names, notices)

    listed = nodes.pairs(links.source, links.target)
    rows = (listed.lower_first() if kind == "undirected" else listed)[links.observed.to_numpy()]
    distinct = rows[rows.source != rows.target].distinct()
    if not len(distinct):
        raise links.table.fault("it has no links: every row is a zero, or joins a node to itself.")

    in_edges = np.zeros(len(nodes.names), bool)
    in_edges[listed.source] = in_edges[listed.target] = True
    columns = [column for table in tables for column in columns_by_node(table, nodes, in_edges, notices)]
    network = Network(kind, tuple(nodes.names), distinct, nodes.first_target, read_traits(columns, notices))

    if inputs.absences is not None:
        table = as_table(inputs.absences, "absences")
        network = replace(network, absences=read_absences(table, links, nodes, network, notices))
    if inputs.pairs is not None:
        table = as_table(inputs.pairs, "pairs")
        network = replace(network, requested=read_requested(table, links, nodes, network, notices))
    return Reading(network, describe(network, links, rows, notices))


def _links_and_node_tables(
    inputs: Inputs, options: ReadingOptions, notices: list[Notice]
) -> tuple[NamedPairs, list[NodeTable]]:
    if is_graph(inputs.edges):
        links, attributes = read_graph(inputs.edges, options.kind, notices)
        tables = [attributes]
    else:
        links, tables = read_links(as_table(inputs.edges, "edges"), notices), []
    if inputs.traits is not None:
        known = pl.concat([links.source, links.target, *(table.names for table in tables)]).unique()
        tables.append(read_node_table(as_table(inputs.traits, "traits"), known, notices))
    return links, tables


def _infer_kind(links: NamedPairs, spelling: Spelling, notices: list[Notice]) -> Kind:
    if links.feeding:
        return "directed"
    sources, targets = spelling.keys(links.source.unique()), spelling.keys(links.target.unique())
    shared = sources.filter(sources.is_in(targets.implode())).n_unique()
    if not shared:
        return "bipartite"
    if any(role and role.relation == "ecological" for role in (links.source_role, links.target_role)):
        message = (
            f"Read as one directed network, because both columns hold some of the same names ({shared:,}). "
            "If the columns are two separate sets of nodes, set kind to bipartite."
        )
        notices.append(Notice("sides_overlap", message))
    return "directed"
