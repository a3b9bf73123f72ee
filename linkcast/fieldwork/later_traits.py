"""The traits that later files give, merged with those that a job has."""

from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.arrays import Flags
from linkcast.fieldwork.growth import nodes_of
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.traits import CategoricalTrait, NumericTrait, TaxonomyTrait, Trait
from linkcast.reading import Inputs, ReadingOptions
from linkcast.reading.files.sources import open_table
from linkcast.reading.links.named import NamedPairs
from linkcast.reading.nodes.numbering import Nodes
from linkcast.reading.nodes.rows import columns_by_node
from linkcast.reading.nodes.sides import with_sides
from linkcast.reading.nodes.table import LEAST_SHARE_MATCHED, NodeTable, read_node_table
from linkcast.reading.phrases import quoted
from linkcast.reading.table import places_named
from linkcast.reading.traits.columns import read_traits
from linkcast.reading.traits.on_links import columns_from_links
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
    links: NamedPairs,
    ends: Pairs,
    tables: list[NodeTable],
    nodes: Nodes,
    options: ReadingOptions,
    earlier: ReadingOptions,
    notices: list[Notice],
) -> Network:
    """Columns beside the links only fill in the traits that the job has; a table may add others."""
    used = [trait.name for trait in network.traits]
    beside = columns_from_links(links, ends, network.size, options, notices)
    columns = {column.name: column for column in beside if column.name in used}
    for table in tables:
        said: list[Notice] = []
        for column in columns_by_node(table, nodes, np.ones(network.size, bool), said):
            same = [used[place] for place in places_named(column.name, used)]
            if same or options.trait_columns or not earlier.trait_columns:
                columns[(same or [column.name])[0]] = column
        # The nodes that have no row here keep the traits that they had.
        notices += [notice for notice in said if notice.code != "nodes_without_traits"]
    later = [column.alias(name) for name, column in columns.items()]
    return (
        _with_traits(network, read_traits(later, nodes.names, options, notices), notices)
        if later
        else network
    )


def _with_traits(network: Network, later: tuple[Trait, ...], notices: list[Notice]) -> Network:
    """Traits are matched by name. A later value replaces an earlier one; a later gap does not."""
    traits = {trait.name: trait for trait in network.traits}
    for trait in later:
        traits[trait.name] = _merged(traits[trait.name], trait, notices) if trait.name in traits else trait
    return replace(network, traits=tuple(traits[name] for name in sorted(traits)))


def has_value(trait: Trait) -> Flags:
    match trait:
        case NumericTrait():
            return ~np.isnan(trait.values)
        case CategoricalTrait():
            return np.asarray(trait.members.any(axis=1))
        case TaxonomyTrait():
            return np.asarray((trait.taxa >= 0).any(axis=1))


def _merged(earlier: Trait, later: Trait, notices: list[Notice]) -> Trait:
    given = has_value(later)
    if given[has_value(earlier)].all():
        return later
    match earlier, later:
        case NumericTrait(), NumericTrait():
            values = np.where(given, later.values, earlier.values)
            return replace(
                earlier, values=values, log_scale=earlier.log_scale and bool(np.nanmin(values) > 0)
            )
        case CategoricalTrait(), CategoricalTrait():
            return _merged_categories(earlier, later, given)
        case TaxonomyTrait(), TaxonomyTrait():
            message = "Kept the job's taxonomy as it was. To extend it, give it for every node in traits."
            notices.append(Notice("taxonomy_kept", message))
            return earlier
    raise InputError(
        f"traits: {quoted(later.name)} holds another type of value than it does in the job. "
        "Write it as before, or give it for every node."
    )


def _merged_categories(earlier: CategoricalTrait, later: CategoricalTrait, given: Flags) -> CategoricalTrait:
    spelling = {name.lower().rstrip("."): name for name in (*later.categories, *earlier.categories)}
    categories = sorted(spelling.values())
    members = np.zeros((len(given), len(categories)), bool)
    for trait, rows in ((earlier, ~given), (later, given)):
        columns = [categories.index(spelling[name.lower().rstrip(".")]) for name in trait.categories]
        members[np.ix_(np.flatnonzero(rows), np.array(columns))] = trait.members[rows]
    return CategoricalTrait(earlier.name, tuple(categories), members)
