"""The length of the shortest path for a block of pairs, without a table of all of them."""

import numpy as np

from linkcast.arrays import Floats, Indices
from linkcast.compiled import compiled
from linkcast.predictors.algebra import PairValues
from linkcast.predictors.sparse import Rows, rows_of
from linkcast.predictors.view import View

NO_PATH = 10_000
FARTHEST = 60
"""Longer paths count as none."""


def distances(view: View) -> PairValues:
    arrivals, first_target = rows_of(view.adjacency().T), view.network.first_target

    def values(rows: Indices, columns: Indices) -> Floats:
        origins, origin_of = np.unique(rows, return_inverse=True)
        order = np.argsort(origin_of)
        groups = np.searchsorted(origin_of[order], np.arange(0, len(origins) + 64, 64))
        return _search(arrivals, origins, origin_of, columns + first_target, order, groups)

    return values


@compiled
def _search(
    arrivals: Rows, origins: Indices, origin_of: Indices, ends: Indices, order: Indices, groups: Indices
) -> Floats:
    # Each bit of a word is one search, so 64 of them advance in a single pass over the links.
    starts, neighbours, _ = arrivals
    size, one = len(starts) - 1, np.uint64(1)
    found = np.full(len(ends), NO_PATH, np.float32)
    for group in range(len(groups) - 1):
        reached = np.zeros(size, np.uint64)
        for bit, origin in enumerate(origins[64 * group : 64 * group + 64]):
            reached[origin] = one << np.uint64(bit)
        for length in range(1, FARTHEST + 1):
            before, grew, waiting = reached.copy(), False, False
            for node in range(size):
                bits = before[node]
                for link in range(starts[node], starts[node + 1]):
                    bits |= before[neighbours[link]]
                reached[node], grew = bits, grew or bits != before[node]
            for pair in order[groups[group] : groups[group + 1]]:
                if found[pair] == NO_PATH:
                    if reached[ends[pair]] >> np.uint64(origin_of[pair] % 64) & one:
                        found[pair] = length
                    else:
                        waiting = True
            if not (grew and waiting):
                break
    return found
