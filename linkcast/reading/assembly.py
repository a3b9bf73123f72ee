"""From named pairs, and the tables that go with them, to a network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkcast.network import Layer, Network
from linkcast.network.pairs import Pairs
from linkcast.network.traits import Trait
from linkcast.reading.describe import describe
from linkcast.reading.limits import LONGEST_NAME, MOST_NODES, require_within
from linkcast.reading.links.named import NamedPairs
from linkcast.reading.nodes.kinds import infer_kind
from linkcast.reading.nodes.names import Spelling, note_garbled, note_lists, note_lookalikes
from linkcast.reading.nodes.numbering import Nodes, number_nodes
from linkcast.reading.nodes.rows import columns_by_node
from linkcast.reading.nodes.sides import with_sides
from linkcast.reading.nodes.table import NodeTable
from linkcast.reading.pair_lists import read_absences, read_requested
from linkcast.reading.phrases import quoted
from linkcast.reading.table import Table
from linkcast.reading.time.columns import asks_for_time
from linkcast.reading.time.layers import Layering, layer_rows, note_thin_layers
from linkcast.reading.traits.columns import read_traits
from linkcast.reading.traits.on_links import columns_from_links
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice, ReadBack


@dataclass(frozen=True)
class Reading:
    network: Network
    readback: ReadBack


@dataclass(frozen=True, eq=False)
class Parts:
    links: NamedPairs
    traits: NodeTable | None = None
    absences: Table | None = None
    pairs: Table | None = None
    layer_labels: Sequence[str] = ()
    """Where each layer came as a source of its own."""


def assemble(parts: Parts, options: ReadingOptions, notices: list[Notice]) -> Reading:
    links = parts.links
    _require_within_limits(links.label, links.names)
    if parts.traits:
        _require_within_limits("traits", parts.traits.names)
    tables = [table.without(options.ignore) for table in (links.nodes, parts.traits) if table]
    declared = [*(table.names for table in tables), *(links.listed if links.from_matrix else ())]
    spelling = Spelling.declared_by(declared, notices)
    kind = options.kind or links.kind or infer_kind(links, spelling, notices)
    if kind == "bipartite":
        tables = [with_sides(table, links, spelling) for table in tables]
    nodes = number_nodes(links, tables, kind, spelling, notices)
    note_lookalikes(nodes.names, notices)
    note_garbled(nodes.names, notices)
    note_lists(nodes.names, notices)

    ends = nodes.pairs(links.rows["source"], links.rows["target"])
    rows = (ends.lower_first() if kind == "undirected" else ends)[links.rows["observed"].to_numpy()]
    if not len(distinct := _distinct(rows)) and not links.absent:
        raise links.table.fault(
            "it has no links: every row is a zero, is ignored, or joins a node to itself."
        )
    if not all(len(group.names) for group in nodes.groups):
        fix = " A bipartite network needs a column 'side' that says source or target." * (kind == "bipartite")
        raise InputError(f"traits: it lists no nodes{' on one side' if len(nodes.names) else ''}.{fix}")
    traits = _traits(links, ends, tables, nodes, options, notices)
    network = Network(kind, tuple(nodes.names), distinct, nodes.first_target, traits)

    if layering := _layering(parts, options, notices):
        note_thin_layers(layering, options, notices)
        network = replace(
            network, layers=tuple(map(Layer, layering.labels, map(_distinct, layering.split(rows))))
        )
    if (table := parts.absences) is not None:
        network = replace(network, absences=read_absences(table, links, nodes, network, options, notices))
    if (table := parts.pairs) is not None:
        network = replace(network, requested=read_requested(table, links, nodes, network, options, notices))
    return Reading(network, describe(network, links, rows, layering, notices))


def _distinct(rows: Pairs) -> Pairs:
    return rows[rows.source != rows.target].distinct()


def _require_within_limits(label: str, names: pl.Series) -> None:
    require_within(label, len(names), MOST_NODES, "nodes")
    if len(long := names.filter(names.str.len_chars() > LONGEST_NAME)):
        raise InputError(
            f"{label}: the name {quoted(str(long.min()))} is longer than {LONGEST_NAME} characters, "
            "which is the limit."
        )


def _traits(
    links: NamedPairs,
    ends: Pairs,
    tables: list[NodeTable],
    nodes: Nodes,
    options: ReadingOptions,
    notices: list[Notice],
) -> tuple[Trait, ...]:
    # Without edges, it is no news that a node is not in them.
    in_edges = np.full(len(nodes.names), links.absent)
    in_edges[ends.source] = in_edges[ends.target] = True
    for group, names in zip((nodes.groups[0], nodes.groups[-1]), links.listed, strict=True):
        if len(names):
            in_edges[group.numbers(names)] = True
    columns = columns_from_links(links, ends, len(in_edges), options, notices)
    # The user's own table comes last, and its columns replace those of the same name.
    for table in tables:
        own = columns_by_node(table, nodes, in_edges, notices)
        columns = [column for column in columns if column.name not in (table.table.header or ())] + own
    return read_traits(columns, nodes.names, options, notices)


def _layering(parts: Parts, options: ReadingOptions, notices: list[Notice]) -> Layering | None:
    links = parts.links
    if parts.layer_labels and options.predict != "pooled":
        layer_of = links.rows.filter("observed")["layer"].to_numpy()
        return Layering(list(parts.layer_labels), layer_of, "in the order in which they were given")
    if "time" in links.rows.columns:
        return layer_rows(links.rows, links.time_heading, options, notices)
    if asks_for_time(options):
        raise links.table.fault("a matrix has no times. Send one matrix for each time step as layers.")
    return None
