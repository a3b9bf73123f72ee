"""Later pairs the same way round as the job's, and spelled as it spells them."""

from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.network import Network
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.nodes.numbering import UNKNOWN, NodeGroup, Nodes
from linkcast.reading.phrases import counted, quoted
from linkcast.reading.table import words
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice

BACKWARDS_BY_CHANCE = 2.5
"""In standard deviations of a sign test, so that it takes seven rows or more to refuse a file."""


def lined_up(links: NamedPairs, network: Network, given: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    known = Nodes.of(network)
    if network.kind == "bipartite":
        return with_sides_right(links, known, notices)
    if network.kind == "directed":
        _require_forwards(links, known, network, given, notices)
    return links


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


def with_sides_right(links: NamedPairs, nodes: Nodes, notices: list[Notice]) -> NamedPairs:
    """Turns the rows whose names belong on the opposite sides of a bipartite network."""
    sources, targets = nodes.groups
    if (targets.numbers(sources.names) != UNKNOWN).any():
        # Users and topics may both be numbered from 1, and then a name shows no side.
        _note_if_assumed(links, notices)
        return links
    one, other = links.rows["source"], links.rows["target"]
    fits, fits_turned = (
        (ends.source != UNKNOWN) | (ends.target != UNKNOWN)
        for ends in (nodes.pairs(one, other), nodes.pairs(other, one))
    )
    whole_file = fits_turned.sum() > fits.sum()
    backwards = ~fits & (fits_turned | whole_file)
    if not backwards.any():
        return links
    message = (
        f"{links.label}: turned {counted(int(backwards.sum()), 'row')} round to fit the network's sides."
    )
    notices.append(Notice("rows_turned", message))
    turned = links.turned(pl.Series(backwards))
    if whole_file:
        turned = replace(turned, listed=links.listed[::-1], source_role=None, target_role=None)
    return replace(turned, rows=turned.rows.with_columns(turned=backwards))


def _require_forwards(
    links: NamedPairs, nodes: Nodes, network: Network, given: ReadingOptions, notices: list[Notice]
) -> None:
    """Refuses a directed file that plainly runs against the network, unless its columns were named."""
    if given.source_column or given.target_column or given.rows:
        return
    rows = links.rows.filter(links.observed)
    pairs = nodes.pairs(rows["source"], rows["target"])
    pairs = pairs[(pairs.source != UNKNOWN) & (pairs.target != UNKNOWN)].distinct()
    known = network.links
    outward, inward = (np.bincount(ends, minlength=network.size) for ends in (known.source, known.target))
    forwards, backwards = (
        np.where(way.within(known), np.inf, outward[way.source] * inward[way.target])
        for way in (pairs, pairs.reversed())
    )
    against, along = int((backwards > forwards).sum()), int((forwards > backwards).sum())
    if against - along > BACKWARDS_BY_CHANCE * np.sqrt(against + along):
        fix = "rows=source or rows=target" if links.from_matrix else "source_column and target_column"
        raise links.table.fault(
            f"it seems to run the other way round from the job's network: {against:,} of its pairs fit "
            f"better backwards, and {along:,} as they are. In the job, for example, "
            f"{quoted(network.names[known.source[0]])} is the source and "
            f"{quoted(network.names[known.target[0]])} the target. Say which way it runs with {fix}."
        )
    _note_if_assumed(links, notices)


def _note_if_assumed(links: NamedPairs, notices: list[Notice]) -> None:
    if len(links.rows) and not links.has_roles:
        source, target = links.rows.select("source", "target").row(0)
        message = (
            f"{links.label}: nothing says which way its pairs run, so {quoted(source)} was taken as a source "
            f"and {quoted(target)} as its target. In a food web the source is the one eaten."
        )
        notices.append(Notice("direction_assumed", message))


def same_way(named: NamedPairs, sheet: NamedPairs, notices: list[Notice]) -> NamedPairs:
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
    _note_if_assumed(named, notices)
    return named
