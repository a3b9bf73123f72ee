"""Which way round a later file runs. The network that is known already shows it."""

from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.network import Network
from linkcast.reading import ReadingOptions
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.nodes.numbering import UNKNOWN, Nodes
from linkcast.reading.phrases import counted, quoted
from linkcast_schemas.readback import Notice

BACKWARDS_BY_CHANCE = 2.5
"""In standard deviations of a sign test, so that it takes seven rows or more to refuse a file."""


def with_sides_right(links: NamedPairs, nodes: Nodes, notices: list[Notice]) -> tuple[NamedPairs, int]:
    """Turns the rows whose names belong on the opposite sides of a bipartite network, and counts them."""
    sources, targets = nodes.groups
    if (targets.numbers(sources.names) != UNKNOWN).any():
        # Users and topics may both be numbered from 1, and then a name shows no side.
        note_if_assumed(links, notices)
        return links, 0
    one, other = links.rows["source"], links.rows["target"]
    fits, fits_turned = (
        (ends.source != UNKNOWN) | (ends.target != UNKNOWN)
        for ends in (nodes.pairs(one, other), nodes.pairs(other, one))
    )
    whole_file = fits_turned.sum() > fits.sum()
    backwards = ~fits & (fits_turned | whole_file)
    if not backwards.any():
        return links, 0
    message = (
        f"{links.label}: turned {counted(int(backwards.sum()), 'row')} round to fit the network's sides."
    )
    notices.append(Notice("rows_turned", message))
    turned = links.turned(pl.Series(backwards))
    if whole_file:
        turned = replace(turned, listed=links.listed[::-1], source_role=None, target_role=None)
    return turned, int(backwards.sum())


def require_forwards(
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
    note_if_assumed(links, notices)


def note_if_assumed(links: NamedPairs, notices: list[Notice]) -> None:
    if len(links.rows) and not links.has_roles:
        source, target = links.rows.select("source", "target").row(0)
        message = (
            f"{links.label}: nothing says which way its pairs run, so {quoted(source)} was taken as a source "
            f"and {quoted(target)} as its target. In a food web the source is the one eaten."
        )
        notices.append(Notice("direction_assumed", message))
