"""The nodes and traits that later files add to a job's network."""

from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.arrays import Flags
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.records import RecordedTrait
from linkcast.network.traits import TaxonomyTrait, Trait, has_value, of_nodes, overlaid
from linkcast.reading import Inputs, ReadingOptions
from linkcast.reading.files.sources import open_table
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.node_table import LEAST_SHARE_MATCHED, NodeTable, read_node_table
from linkcast.reading.nodes.kinds import with_sides
from linkcast.reading.nodes.names import Spelling
from linkcast.reading.nodes.numbering import UNKNOWN, NodeGroup, Nodes
from linkcast.reading.nodes.rows import columns_by_node
from linkcast.reading.numbers import without_missing
from linkcast.reading.phrases import quoted
from linkcast.reading.table import places_named
from linkcast.reading.traits.columns import chosen_columns, read_traits
from linkcast.reading.traits.on_rows import recorded_traits
from linkcast_schemas.errors import InputError
from linkcast_schemas.readback import Notice


def node_tables(
    inputs: Inputs, links: NamedPairs, network: Network, options: ReadingOptions, notices: list[Notice]
) -> list[NodeTable]:
    if inputs.traits is None:
        return []
    names = pl.concat([links.sources, links.targets]).unique()
    opened = open_table(inputs.traits, "traits", options)
    matching = opened.cells().str.to_lowercase().is_in(names.str.to_lowercase().implode()).sum()
    # Unlike a first table, a later one may well list only species that have no links yet.
    mostly_new = matching < LEAST_SHARE_MATCHED * min(len(names), len(opened))
    table = read_node_table(opened, names.clear() if mostly_new else names, options, notices)
    table = table.without(options.ignore)
    return [with_sides(table, links, nodes_of(network).groups[0].spelling) if network.first_target else table]


def with_later_traits(
    network: Network,
    tables: list[NodeTable],
    nodes: Nodes,
    options: ReadingOptions,
    earlier: ReadingOptions,
    notices: list[Notice],
) -> Network:
    """Traits are matched by name. A later value replaces an earlier one; a later gap does not."""
    known = {trait.name: trait for trait in network.traits}
    columns, used = {}, list(known)
    for table in tables:
        said: list[Notice] = []
        for column in columns_by_node(table, nodes, np.ones(network.size, bool), said):
            same = [used[place] for place in places_named(column.name, used)]
            if same or options.trait_columns or not earlier.trait_columns:
                columns[(same or [column.name])[0]] = column
        # The nodes that have no row here keep the traits that they had.
        notices += [notice for notice in said if notice.code != "nodes_without_traits"]
    chosen = chosen_columns(list(columns), options) if columns else ()
    traits, on_rows = {trait.name: trait for trait in network.node_traits}, network.records.traits
    for trait in read_traits([columns[name].alias(name) for name in chosen], nodes.names, options, notices):
        before = known.get(trait.name, trait)
        if has_value(trait)[has_value(before)].all():
            traits[trait.name] = trait
            on_rows = tuple(each for each in on_rows if each.cells.name != trait.name)
        elif isinstance(trait, TaxonomyTrait) and isinstance(before, TaxonomyTrait):
            message = "Kept the job's taxonomy as it was. To extend it, give it for every node in traits."
            notices.append(Notice("taxonomy_kept", message))
        else:
            _require_same_type(before, trait)
            traits[trait.name] = overlaid(traits.get(trait.name, trait), trait)
    node_traits = tuple(traits[name] for name in sorted(traits))
    return replace(network, node_traits=node_traits, records=replace(network.records, traits=on_rows))


def later_row_traits(
    network: Network,
    links: NamedPairs,
    ends: Pairs,
    nodes: Nodes,
    options: ReadingOptions,
    notices: list[Notice],
) -> tuple[RecordedTrait, ...]:
    """Columns beside the links only continue the traits that the job has."""
    known = {trait.name: trait for trait in network.traits}
    given = [
        name
        for name, *cells in links.traits()
        if name in known and without_missing(pl.concat(cells), options.missing).count()
    ]
    # A few rows would make any category look like an identifier, unless it is asked for by name.
    asked = options.model_copy(update={"trait_columns": tuple(given)})
    traits = recorded_traits(links, ends, nodes.names, given, asked, notices)
    for trait in traits:
        _require_same_type(known.get(trait.cells.name, trait.cells), trait.cells)
    return traits


def _require_same_type(earlier: Trait, later: Trait) -> None:
    if type(earlier) is not type(later):
        raise InputError(
            f"traits: {quoted(later.name)} holds another type of value than it does in the job. "
            "Write it as before, or give it for every node in traits."
        )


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
