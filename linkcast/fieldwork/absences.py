"""The pairs that a later season looked for and did not find."""

import numpy as np
import polars as pl

from linkcast.fieldwork.direction import note_if_assumed, with_sides_right
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.reading import ReadingOptions
from linkcast.reading.links.edge_list import read_pairs
from linkcast.reading.links.named import NamedPairs
from linkcast.reading.nodes.numbering import UNKNOWN, Nodes
from linkcast.reading.phrases import counted, listed, near_matches, quoted
from linkcast.reading.table import Table, words
from linkcast_schemas.readback import Notice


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
