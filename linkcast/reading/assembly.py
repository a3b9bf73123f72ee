"""From named pairs, and the tables that go with them, to a network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkcast.network import Network, Records
from linkcast.network.pairs import Pairs
from linkcast.network.records import RecordedTrait
from linkcast.network.traits import Trait
from linkcast.reading.describe import describe
from linkcast.reading.inputs import LONGEST_NAME, MOST_NODES, require_within
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.node_table import NodeTable
from linkcast.reading.nodes.kinds import infer_kind, with_sides
from linkcast.reading.nodes.names import Spelling, note_garbled, note_lists, note_lookalikes
from linkcast.reading.nodes.numbering import Nodes, number_nodes
from linkcast.reading.nodes.rows import columns_by_node
from linkcast.reading.pair_lists import read_absences, read_requested
from linkcast.reading.phrases import quoted
from linkcast.reading.table import Table
from linkcast.reading.time.columns import asks_for_time
from linkcast.reading.time.layers import Layering, layer_rows, note_thin_layers
from linkcast.reading.traits.columns import chosen_columns, read_traits
from linkcast.reading.traits.on_rows import recorded_traits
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
    records = Records(ends, np.zeros(len(ends), np.int64), links.rows["amount"].to_numpy())
    if not records.is_link.any() and not links.absent:
        raise links.table.fault(
            "it has no links: every row is a zero, is ignored, or joins a node to itself."
        )
    if not all(len(group.names) for group in nodes.groups):
        fix = " A bipartite network needs a column 'side' that says source or target." * (kind == "bipartite")
        raise InputError(f"traits: it lists no nodes{' on one side' if len(nodes.names) else ''}.{fix}")
    of_nodes, on_rows = _traits(links, ends, tables, nodes, options, notices)
    layering = _layering(parts, options, notices)
    records = replace(records, traits=on_rows, layer=layering.layer_of if layering else records.layer)
    network = Network(
        kind,
        tuple(nodes.names),
        records.in_order(kind == "undirected").rescaled(len(nodes.names)),
        nodes.first_target,
        of_nodes,
        labels=tuple(layering.labels) if layering else (),
        completing=options.predict == "last",
    )
    if layering:
        note_thin_layers(network, layering.cut_short, notices)
    if (table := parts.absences) is not None:
        network = replace(network, absences=read_absences(table, links, nodes, network, options, notices))
    if (table := parts.pairs) is not None:
        network = replace(network, requested=read_requested(table, links, nodes, network, options, notices))
    return Reading(network, describe(network, links, layering, notices))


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
) -> tuple[tuple[Trait, ...], tuple[RecordedTrait, ...]]:
    # Without edges, it is no news that a node is not in them.
    in_edges = np.full(len(nodes.names), links.absent)
    in_edges[ends.source] = in_edges[ends.target] = True
    for group, names in zip((nodes.groups[0], nodes.groups[-1]), links.listed, strict=True):
        if len(names):
            in_edges[group.numbers(names)] = True
    on_rows = [name for name, _, _ in links.traits()]
    columns: list[pl.Series] = []
    # The user's own table comes last, and its columns replace those of the same name.
    for table in tables:
        header = table.table.header or ()
        on_rows = [name for name in on_rows if name not in header]
        columns = [column for column in columns if column.name not in header]
        columns += columns_by_node(table, nodes, in_edges, notices)
    chosen = chosen_columns([*on_rows, *(column.name for column in columns)], options)
    return (
        read_traits([column for column in columns if column.name in chosen], nodes.names, options, notices),
        recorded_traits(links, ends, nodes.names, chosen.intersection(on_rows), options, notices),
    )


def _layering(parts: Parts, options: ReadingOptions, notices: list[Notice]) -> Layering | None:
    links = parts.links
    if parts.layer_labels and options.predict != "pooled":
        layer_of = links.rows["layer"].to_numpy()
        return Layering(list(parts.layer_labels), layer_of, "in the order in which they were given")
    if "time" in links.rows.columns:
        return layer_rows(links.rows, links.time_heading, options, notices)
    if asks_for_time(options):
        raise links.table.fault("a matrix has no times. Send one matrix for each time step as layers.")
    return None
