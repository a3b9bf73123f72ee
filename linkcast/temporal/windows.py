"""Which layers of a series can be learnt from, and which nodes were known when."""

from collections.abc import Sequence

import numpy as np

from linkcast.arrays import Flags
from linkcast.network import Network
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast_schemas.options import Options

MOST_WINDOWS = 8
MOST_WINDOWS_WHEN_LARGE = 3
MIN_EXAMPLES = 8


def completes_last(options: Options) -> bool:
    return options.predict == "last"


def layer_links(network: Network) -> list[Pairs]:
    return [layer.links for layer in network.layers]


def linked_in(network: Network, layers: Sequence[Pairs]) -> Flags:
    links = Pairs.join(Pairs.of(), *layers)
    return np.bincount(np.append(links.source, links.target), minlength=network.size) > 0


def flow(network: Network, options: Options) -> int:
    """How many earlier layers are stacked side by side: the paper's q, shortened to fit."""
    earlier = len(network.layers) - completes_last(options)
    return max(1, min(options.flow, min(options.search, earlier) - 1))


def targets(network: Network, options: Options) -> list[int]:
    """The layers whose links are the labels, oldest first. Each is predicted from those before it."""
    count = len(network.layers)
    if options.method == "paper":
        stacked, earlier = flow(network, options), count - completes_last(options)
        first, most = max(0, earlier - options.search) + stacked, count
    else:
        first, most = 1, MOST_WINDOWS_WHEN_LARGE if network.is_large else MOST_WINDOWS
    if options.ensemble:
        # A member needs a transition of its own to learn from.
        first = max(first, 2)
    usable = (t for t in reversed(range(first, count)) if all(labels(network, options, t)))
    return sorted(t for t, _ in zip(usable, range(most), strict=False))


def labels(network: Network, options: Options, target: int) -> tuple[Pairs, Candidates]:
    """The links and non-links of a layer, among the nodes that were known when it was to be predicted."""
    layers = layer_links(network)
    known = linked_in(network, layers[: target + completes_last(options)])
    links = layers[target]
    return links.between(known), Candidates(network, links, known)


def can_learn(network: Network, options: Options) -> bool:
    counts = [[len(part) for part in labels(network, options, t)] for t in targets(network, options)]
    return bool(counts) and int(np.sum(counts, axis=0).min()) >= MIN_EXAMPLES
