"""A network with the nodes that later files add."""

from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.arrays import Flags
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.traits import of_nodes
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.nodes.names import Spelling
from linkcast.reading.nodes.numbering import UNKNOWN, NodeGroup, Nodes


def nodes_of(network: Network) -> Nodes:
    names, first = pl.Series(network.names, dtype=pl.String), network.first_target
    spelling = Spelling.declared_by([names], [])
    if network.kind != "bipartite":
        return Nodes((NodeGroup(names, spelling),))
    sources = NodeGroup(names[:first], spelling, "source")
    return Nodes((sources, NodeGroup(names[first:], spelling, "target", first)))


def among_known(links: NamedPairs, known: Nodes) -> NamedPairs:
    """The links with every known node listed, and spelled as it was before."""
    groups = known.groups[0], known.groups[-1]

    def respelled(names: pl.Series, group: NodeGroup) -> pl.Series:
        numbers = pl.Series(group.numbers(names)).replace(UNKNOWN, None)
        return known.names.gather(numbers).fill_null(names).alias(names.name)

    sources, targets = (
        pl.concat([group.names, respelled(names, group)])
        for names, group in zip(links.listed, groups, strict=True)
    )
    rows = links.rows.with_columns(map(respelled, links.rows.select("source", "target"), groups))
    return replace(links, rows=rows, listed=(sources, targets))


def grown(network: Network, nodes: Nodes) -> tuple[Network, Flags]:
    """The network numbered as `nodes`, which hold its own in their order, and which of them are new."""
    sides = zip(nodes.groups, nodes_of(network).groups, strict=True)
    number = np.concatenate([group.numbers(before.names) for group, before in sides])
    former = np.full(len(nodes.names), UNKNOWN)
    former[number] = np.arange(network.size)

    def moved(pairs: Pairs) -> Pairs:
        return Pairs(number[pairs.source], number[pairs.target])

    larger = replace(
        network,
        names=tuple(nodes.names),
        first_target=nodes.first_target,
        records=replace(network.records, pairs=moved(network.records.pairs)),
        node_traits=tuple(of_nodes(trait, former) for trait in network.node_traits),
        absences=moved(network.absences),
        requested=None if network.requested is None else moved(network.requested),
    )
    return larger, former == UNKNOWN
