"""The pairs that could be links, addressed by position so that they are never all in memory."""

from collections.abc import Iterator

import numpy as np

from linkcast.arrays import Indices
from linkcast.network import Network
from linkcast.pairs import Pairs


class Candidates:
    """Every pair that the kind of network allows, less its links and absences, by source then target."""

    def __init__(self, network: Network) -> None:
        sources = np.arange(len(network.sources))
        undirected = network.kind == "undirected"
        self._first_target = sources + 1 if undirected else np.full_like(sources, network.first_target)
        self._row_start = np.concatenate([[0], np.cumsum(network.size - self._first_target)])
        loops = Pairs(sources, sources) if network.kind == "directed" else Pairs.of()
        taken = Pairs.join(network.links, network.absences, loops)
        cells = np.sort(self._row_start[taken.source] + taken.target - self._first_target[taken.source])
        self._free_before_taken = cells - np.arange(len(cells))

    def __len__(self) -> int:
        return int(self._row_start[-1]) - len(self._free_before_taken)

    def at(self, positions: Indices) -> Pairs:
        cells = positions + np.searchsorted(self._free_before_taken, positions, side="right")
        source = np.searchsorted(self._row_start, cells, side="right") - 1
        return Pairs(source, cells - self._row_start[source] + self._first_target[source])

    def blocks(self, size: int) -> Iterator[Pairs]:
        for start in range(0, len(self), size):
            yield self.at(np.arange(start, min(start + size, len(self))))

    def sample(self, count: int, rng: np.random.Generator) -> Pairs:
        """Distinct pairs, drawn uniformly; all of them if there are no more than `count`."""
        if count >= len(self):
            return self.at(np.arange(len(self)))
        return self.at(np.sort(rng.choice(len(self), count, replace=False, shuffle=False)))
