"""What was observed since a job, lined up with the job's network."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkcast.arrays import Flags
from linkcast.fieldwork.growth import (
    among_known,
    grown,
    later_row_traits,
    node_tables,
    nodes_of,
    with_later_traits,
)
from linkcast.fieldwork.sheets import (
    note_if_assumed,
    place_in_layers,
    read_sheet,
    require_forwards,
    with_sides_right,
    without_left_out,
)
from linkcast.network import Network, Records
from linkcast.network.pairs import Pairs
from linkcast.reading import Inputs, ReadingOptions
from linkcast.reading.files.sources import open_table
from linkcast.reading.inputs import LONGEST_NAME, MOST_NODES, require_within
from linkcast.reading.links.edge_list import read_pairs
from linkcast.reading.links.shapes import layer_labels, read_layer_files
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.nodes.numbering import UNKNOWN, Nodes, number_nodes
from linkcast.reading.phrases import counted, listed, near_matches, quoted
from linkcast.reading.table import Table, words
from linkcast.reading.time.columns import asks_for_time
from linkcast_schemas.errors import InputError
from linkcast_schemas.readback import Notice


@dataclass(frozen=True, eq=False)
class Season:
    network: Network
    """The job's links, among its own nodes and the newcomers, with any later traits."""
    nodes: Nodes
    newcomer: Flags
    sheet: NamedPairs
    records: Records
    labels: list[str]
    predicted: int
    """The layer that the job's ranking is about. Without layers it is 0."""
    turned: int
    """Rows whose two ends were exchanged."""
    absences: Pairs
    """As listed. An end that is no node is UNKNOWN."""
    notices: list[Notice]

    def links_in(self, layer: int) -> Pairs:
        return self.records.pairs[self.records.is_link & (self.records.layer == layer)].distinct()

    @property
    def rows(self) -> Pairs:
        """Those that record a link, with their repeats and self-loops."""
        return self.records.pairs[self.records.amount > 0]


def read_season(network: Network, earlier: ReadingOptions, inputs: Inputs, given: ReadingOptions) -> Season:
    """`earlier` are the job's options, and `given` those that came with the later files."""
    _require_same_question(network, inputs, given)
    notices: list[Notice] = []
    known = nodes_of(network)
    shared = {name: getattr(given, name) or getattr(earlier, name) for name in ("ignore", "missing")}
    options = given = given.model_copy(update=shared | {"kind": network.kind})
    sheet, turned = NamedPairs.none(), 0
    if inputs.layers:
        sheet = read_layer_files(inputs.layers, given, notices)
    elif inputs.edges is not None:
        sheet, options = read_sheet(inputs.edges, network, given, earlier, notices)
    sheet = without_left_out(sheet, options, notices)
    if network.kind == "bipartite":
        sheet, turned = with_sides_right(sheet, known, notices)
    elif network.kind == "directed":
        require_forwards(sheet, known, network, given, notices)

    links = among_known(sheet, known)
    tables = node_tables(inputs, links, network, options, notices)
    nodes = number_nodes(links, tables, network.kind, known.groups[0].spelling, notices)
    require_within(sheet.label, len(nodes.names), MOST_NODES, "nodes")
    require_within(sheet.label, max(map(len, nodes.names)), LONGEST_NAME, "characters in a name")
    network, newcomer = grown(network, nodes)
    ends = nodes.pairs(links.rows["source"], links.rows["target"])
    network = with_later_traits(network, tables, nodes, options, earlier, notices)
    on_rows = later_row_traits(network, links, ends, nodes, options, notices)
    records = Records(ends, np.zeros(len(ends), np.int64), links.rows["amount"].to_numpy(), on_rows)
    if network.kind == "undirected":
        turned = int((records.is_link & (ends.source > ends.target)).sum())

    predicted = len(network.layers) - (bool(network.layers) and earlier.predict == "last")
    labels: list[str] = []
    if network.layers:
        files, rows = layer_labels(inputs.layers or ()), ends[records.amount > 0]
        rows = rows.lower_first() if network.kind == "undirected" else rows
        labels, layer_of = place_in_layers(links, rows, files, network, predicted, options, notices)
        records = replace(records, layer=layer_of)
    records = records.in_order(network.kind == "undirected")
    absences = Pairs.of()
    if inputs.absences is not None:
        table = open_table(inputs.absences, "absences", options)
        columns = options if inputs.edges is not None or given.source_column else earlier
        found = records.pairs[records.is_link & (records.layer == predicted)]
        absences = read_later_absences(table, sheet, found, nodes, network, columns, notices)
    return Season(network, nodes, newcomer, sheet, records, labels, predicted, turned, absences, notices)


def _require_same_question(network: Network, inputs: Inputs, given: ReadingOptions) -> None:
    if given.kind not in (None, network.kind):
        raise InputError(f"kind={given.kind}: the job's network is {network.kind}, and that cannot change.")
    if inputs.layers and inputs.edges is not None:
        raise InputError("Give what was observed either as edges or as layers.")
    if not network.layers and (inputs.layers or asks_for_time(given)):
        raise InputError(
            "The job's network has no layers, so later links cannot be given times. "
            "Send them as edges, without the fields about time."
        )


def read_later_absences(
    table: Table,
    sheet: NamedPairs,
    found: Pairs,
    nodes: Nodes,
    network: Network,
    options: ReadingOptions,
    notices: list[Notice],
) -> Pairs:
    """`sheet` is the same season's file of links, and `found` are its links."""
    if (named := read_pairs(table, nodes.names, options, notices)) is None:
        return Pairs.of()
    if network.kind == "bipartite":
        named, _ = with_sides_right(named, nodes, notices)
    elif network.kind == "directed":
        named = _same_way(named, sheet, notices)
    source, target = named.rows["source"], named.rows["target"]
    pairs = nodes.pairs(source, target)
    strangers = pl.concat([source.filter(pairs.source == UNKNOWN), target.filter(pairs.target == UNKNOWN)])
    if unknown := sorted(set(strangers)):
        message = (
            f"{table.label}: set aside the rows with {listed(unknown)}, which the network does not have."
        )
        notices.append(Notice("absences_unknown", message + near_matches(unknown, network.names)))
    pairs = pairs.lower_first() if network.kind == "undirected" else pairs
    if len(both := np.flatnonzero(pairs.within(found) & (pairs.source != pairs.target))):
        index = int(both[0])
        raise named.table.fault(
            f"the pair {quoted(source[index])}, {quoted(target[index])} is also among the edges "
            f"({counted(len(both), 'such row')} in all). Remove it from one or the other.",
            index,
        )
    return pairs


def _same_way(named: NamedPairs, sheet: NamedPairs, notices: list[Notice]) -> NamedPairs:
    """Role headings hold. Without them, the headings of the edges show the way round."""
    if named.has_roles:
        return named
    own, theirs = ([words(heading) for heading in each.headings or ()] for each in (named, sheet))
    if own and own == theirs[::-1]:
        return named.turned(pl.repeat(True, len(named.rows), eager=True))
    if sheet.swapped and not (own and own == theirs):
        raise named.table.fault(
            "cannot tell whether its columns run the same way as those of the edges. "
            "Head both tables resource and consumer, or source and target."
        )
    note_if_assumed(named, notices)
    return named
