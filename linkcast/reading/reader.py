"""The steps from inputs to a network."""

from dataclasses import dataclass, replace
from os import PathLike

import numpy as np
import polars as pl

from linkcast.errors import InputError
from linkcast.network import Layer, Network
from linkcast.pairs import Pairs
from linkcast.reading.describe import describe
from linkcast.reading.files.sources import open_table
from linkcast.reading.inputs import File, Inputs
from linkcast.reading.limits import LONGEST_NAME, MOST_NODES, require_within
from linkcast.reading.links.filters import without_ignored
from linkcast.reading.links.named import NamedPairs
from linkcast.reading.links.shapes import layer_labels, read_layer_files, read_links
from linkcast.reading.nodes.kinds import infer_kind
from linkcast.reading.nodes.names import Spelling, note_lists, note_lookalikes
from linkcast.reading.nodes.numbering import Nodes, number_nodes
from linkcast.reading.nodes.rows import columns_by_node
from linkcast.reading.nodes.sides import with_sides
from linkcast.reading.nodes.table import NodeTable, read_node_table
from linkcast.reading.options import ReadingOptions
from linkcast.reading.pair_lists import read_absences, read_requested
from linkcast.reading.phrases import quoted
from linkcast.reading.readback import Notice, ReadBack
from linkcast.reading.time.columns import asks_for_time
from linkcast.reading.time.layers import Layering, layer_rows, note_thin_layers
from linkcast.reading.traits.columns import read_traits
from linkcast.reading.traits.on_links import columns_from_links
from linkcast.traits import Trait


@dataclass(frozen=True)
class Reading:
    network: Network
    readback: ReadBack


def read(inputs: Inputs, options: ReadingOptions) -> Reading:
    """The network that the inputs describe, or an `InputError` that says why they cannot be trusted."""
    notices: list[Notice] = []
    links = without_ignored(_links(inputs, options, notices), options.ignore, notices)
    tables = _node_tables(inputs, links, options, notices)
    declared = [*(table.names for table in tables), *(links.listed if links.from_matrix else ())]
    spelling = Spelling.declared_by(declared, notices)
    kind = options.kind or links.kind or infer_kind(links, spelling, notices)
    if kind == "bipartite":
        tables = [with_sides(table, links, spelling) for table in tables]
    nodes = number_nodes(links, tables, kind, spelling, notices)
    note_lookalikes(nodes.names, notices)
    note_lists(nodes.names, notices)

    ends = nodes.pairs(links.rows["source"], links.rows["target"])
    rows = (ends.lower_first() if kind == "undirected" else ends)[links.rows["observed"].to_numpy()]
    if not len(distinct := _distinct(rows)):
        raise links.table.fault(
            "it has no links: every row is a zero, is ignored, or joins a node to itself."
        )
    traits = _traits(links, ends, tables, nodes, options, notices)
    network = Network(kind, tuple(nodes.names), distinct, nodes.first_target, traits)

    if layering := _layering(inputs, links, options, notices):
        note_thin_layers(layering, options, notices)
        network = replace(
            network, layers=tuple(map(Layer, layering.labels, map(_distinct, layering.split(rows))))
        )
    if inputs.absences is not None:
        table = open_table(inputs.absences, "absences", options)
        network = replace(network, absences=read_absences(table, links, nodes, network, options, notices))
    if inputs.pairs is not None:
        table = open_table(inputs.pairs, "pairs", options)
        network = replace(network, requested=read_requested(table, links, nodes, network, options, notices))
    return Reading(network, describe(network, links, rows, layering, notices))


def _distinct(rows: Pairs) -> Pairs:
    return rows[rows.source != rows.target].distinct()


def _links(inputs: Inputs, options: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    if isinstance(inputs.layers, str | PathLike | File):
        raise InputError("layers must be a list, with one network for each time step.")
    if (inputs.edges is not None) == bool(inputs.layers):
        raise InputError("Give the network either as edges or as layers.")
    if not inputs.layers:
        return read_links(inputs.edges, options, notices)
    if options.time_column or options.period or options.layer_count or options.layer_order:
        raise InputError(
            "Each of layers is one layer. Leave out time_column, period, layer_count and layer_order."
        )
    return read_layer_files(inputs.layers, options, notices)


def _node_tables(
    inputs: Inputs, links: NamedPairs, options: ReadingOptions, notices: list[Notice]
) -> list[NodeTable]:
    tables = [links.nodes] if links.nodes else []
    known = pl.concat([links.sources, links.targets, *(table.names for table in tables)]).unique()
    _require_within_limits(links.label, known)
    if inputs.traits is not None:
        tables.append(read_node_table(open_table(inputs.traits, "traits", options), known, options, notices))
        _require_within_limits("traits", tables[-1].names)
    return [table.without(options.ignore) for table in tables] if options.ignore else tables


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
    in_edges = np.zeros(len(nodes.names), bool)
    in_edges[ends.source] = in_edges[ends.target] = True
    for group, names in zip((nodes.groups[0], nodes.groups[-1]), links.listed, strict=True):
        if len(names):
            in_edges[group.numbers(names)] = True
    columns = columns_from_links(links, ends, len(in_edges), options, notices)
    # The user's own table comes last, and its columns replace those of the same name.
    for table in tables:
        own = columns_by_node(table, nodes, in_edges, notices)
        columns = [column for column in columns if column.name not in (table.table.header or ())] + own
    return read_traits(columns, options, notices)


def _layering(
    inputs: Inputs, links: NamedPairs, options: ReadingOptions, notices: list[Notice]
) -> Layering | None:
    if inputs.layers and options.predict != "pooled":
        layer_of = links.rows.filter("observed")["layer"].to_numpy()
        return Layering(layer_labels(inputs.layers), layer_of, "in the order in which they were given")
    if "time" in links.rows.columns:
        return layer_rows(links.rows, links.time_heading, options, notices)
    if asks_for_time(options):
        raise links.table.fault("a matrix has no times. Send one matrix for each time step as layers.")
    return None
