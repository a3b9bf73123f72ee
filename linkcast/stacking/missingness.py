"""The ways in which links go unobserved, for hiding them in folds and in masks."""

import numpy as np

from linkcast.arrays import Floats
from linkcast.network import Kind
from linkcast.network.pairs import Pairs
from linkcast_schemas.options import Missingness

LOST_BY_A_CONSUMER = 0.75

IN_WORDS: dict[Missingness, str] = {
    "uniform": "",
    "rare": " The hidden links were mostly those of nodes with few links.",
    "consumers": " The hidden links were about three in four of those of some consumers.",
}


def split(
    links: Pairs, parts: int, kind: Kind, missingness: Missingness, rng: np.random.Generator
) -> list[Pairs]:
    """Sets of links to hide, each one `parts`-th of them. Only uniform sets hold every link once."""
    places = np.array_split(rng.permutation(len(links)), parts)
    if missingness != "uniform":
        order = _rare_first if missingness == "rare" else _by_consumer
        places = [np.argsort(order(links, kind, rng), kind="stable")[: len(part)] for part in places]
    return [links[np.sort(part)] for part in places]


def _rare_first(links: Pairs, _: Kind, rng: np.random.Generator) -> Floats:
    # Two species are seen together as often as the product of their abundances, for which degrees stand in.
    # Sorting exponential waiting times draws without replacement, in inverse proportion to that product.
    degree = np.bincount(np.append(links.source, links.target))
    waits: Floats = rng.exponential(size=len(links)) * degree[links.source] * degree[links.target]
    return waits


def _by_consumer(links: Pairs, kind: Kind, rng: np.random.Generator) -> Floats:
    turn = rng.permutation(max(links.source.max(), links.target.max()) + 1)
    first = np.minimum(turn[links.source], turn[links.target]) if kind == "undirected" else turn[links.target]
    luck = rng.random(len(links))
    order: Floats = first + luck + len(turn) * (luck > LOST_BY_A_CONSUMER)
    return order
