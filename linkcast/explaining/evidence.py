"""Facts about a pair that anyone can check in the data. They count against a link as readily as for it."""

from collections.abc import Iterator

import numpy as np

from linkcast.arrays import Indices
from linkcast.explaining.sides import Side
from linkcast.explaining.trait_evidence import trait_evidence
from linkcast.explaining.wording import Wording
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.reading.phrases import counted

MOST_ALIKE = 4
NAMED = 3


def evidence(network: Network, wording: Wording, source: int, target: int) -> list[str]:
    """The most telling first."""
    of_target, of_source = Side.both(network, wording, source, target)
    links = [*_alike(of_target), *_alike(of_source), *_between(of_source, of_target)]
    facts = [
        *links,
        *trait_evidence(of_target, of_source),
        f"{_degree(of_source)}, and {_degree(of_target)}.",
    ]
    if not network.layers:
        return facts
    pooled = [f"Over all layers: {fact}" for fact in facts]
    return [_history(network, source, target), _lately(of_source, of_target), *pooled]


def _alike(side: Side) -> Iterator[str]:
    links, size = side.links, side.network.size
    shared = np.bincount(links.source[np.isin(links.target, side.partners)], minlength=size)
    shared[[side.node, side.other]] = 0
    if not len(peers := np.flatnonzero(shared)):
        return
    degree = np.bincount(links.source, minlength=size)
    jaccard = shared[peers] / (degree[peers] + len(side.partners) - shared[peers])
    # All that tie with the last are kept, or "the most like" would not be true.
    cut = np.sort(jaccard)[-MOST_ALIKE:][0]
    order = np.argsort(-jaccard, kind="stable")
    alike = peers[order[jaccard[order] >= cut]]
    linked = alike[np.isin(alike, links.source[links.target == side.other])]
    words, opening = side.words, f"{side.other_name} {side.other_words.verb}"
    if len(alike) == 1:
        peer = side.network.names[alike[0]]
        yield (
            f"Apart from these two, only {peer} has a {words.partner} in common with {side.name}, "
            f"and there is {'a' if len(linked) else 'no'} record that {opening} {peer}."
        )
        return
    named = f" ({_some(side.network, linked)})" if len(linked) else ""
    yield (
        f"{opening} {len(linked) or 'none'} of the {len(alike):,} other {words.peer}s whose {words.partners} "
        f"are most like {side.name}'s{named}."
    )


def _between(of_source: Side, of_target: Side) -> Iterator[str]:
    network, source, target = of_source.network, of_source.name, of_target.name
    between = np.intersect1d(of_source.partners, of_target.partners)
    if network.kind == "undirected":
        named = f" ({_some(network, between)})" if len(between) else ""
        yield f"{source} and {target} have {counted(len(between), 'neighbour')} in common{named}."
    elif network.kind == "directed":
        if _holds(network.links, of_target.node, of_source.node):
            yield f"The reverse link is recorded: {target} {of_source.words.verb} {source}."
        if len(between):
            yield (
                f"{target} {of_target.words.verb} {len(between):,} of {source}'s {of_source.words.partner}s "
                f"({_some(network, between)})."
            )


def _degree(side: Side) -> str:
    return f"{side.name} has {counted(len(side.partners), f'recorded {side.words.partner}')}"


def _history(network: Network, source: int, target: int) -> str:
    labels = [layer.label for layer in network.layers if _holds(layer.links, source, target)]
    if not labels:
        return f"This link is in none of the {len(network.layers)} layers."
    share = f"{len(labels)} of the {len(network.layers)} layers"
    return f"This link is in {share}, most recently in layer {labels[-1]}."


def _lately(of_source: Side, of_target: Side) -> str:
    last = of_source.network.layers[-1]
    ends = (last.links.source, last.links.target)
    if of_source.network.kind == "undirected":
        ends = (np.concatenate(ends),) * 2
    source, target = (
        f"{side.name} has {counted(int((end == side.node).sum()), side.words.partner)}"
        for side, end in zip((of_source, of_target), ends, strict=True)
    )
    return f"In the last layer ({last.label}), {source} and {target}."


def _holds(links: Pairs, source: int, target: int) -> bool:
    return bool(((links.source == source) & (links.target == target)).any())


def _some(network: Network, nodes: Indices) -> str:
    named = ", ".join(network.names[node] for node in nodes[:NAMED])
    return named if len(nodes) <= NAMED else f"{named} and {len(nodes) - NAMED:,} more"
