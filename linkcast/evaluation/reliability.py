"""Whether scores can be read as chances: of the pairs scored about 0.3, are 3 in 10 links?"""

from collections.abc import Sequence

import numpy as np

from linkcast.arrays import Flags, Floats
from linkcast_schemas.evaluation import ReliabilityBin

EDGES = np.array([0.01, 0.05, *np.linspace(0.1, 0.9, 9)])
NOTEWORTHY = 0.05
"""Nearly all pairs score less, and are so easy to get right that they would hide any error."""


def tally(chances: Floats, is_link: Flags) -> Floats:
    """For each bin: the sum of its chances, its links, and its pairs. Tallies add up."""
    bins = np.searchsorted(EDGES, chances)
    return np.array([np.bincount(bins, weights, len(EDGES) + 1) for weights in (chances, is_link, None)])


def curve(counts: Floats) -> tuple[ReliabilityBin, ...]:
    return tuple(
        ReliabilityBin(promised / pairs, found / pairs, round(pairs))
        for promised, found, pairs in counts.T.tolist()
        if pairs
    )


def calibration_error(bins: Sequence[ReliabilityBin]) -> float | None:
    kept = [each for each in bins if each.score > NOTEWORTHY]
    pairs = sum(each.pairs for each in kept)
    return sum(abs(each.score - each.found) * each.pairs for each in kept) / pairs if kept else None
