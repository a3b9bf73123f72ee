"""A pair as seen from one of its two nodes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkcast.arrays import Indices
from linkcast.explaining.wording import End, Wording
from linkcast.network import Network
from linkcast.network.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Side:
    network: Network
    node: int
    other: int
    links: Pairs
    """Turned so that this node's end comes first."""
    words: End
    other_words: End

    @classmethod
    def both(cls, network: Network, wording: Wording, source: int, target: int) -> tuple[Side, Side]:
        """The target's first: a consumer's diet says more than a resource's enemies."""
        links = network.links
        if network.kind == "undirected":
            links = Pairs.join(links, links.reversed())
        return (
            cls(network, target, source, links.reversed(), wording.target, wording.source),
            cls(network, source, target, links, wording.source, wording.target),
        )

    @property
    def name(self) -> str:
        return self.network.names[self.node]

    @property
    def other_name(self) -> str:
        return self.network.names[self.other]

    @cached_property
    def partners(self) -> Indices:
        return np.sort(self.links.target[self.links.source == self.node])

    @cached_property
    def further_partners(self) -> Indices:
        """With layers, the pair itself may have been linked before, and is no evidence of likeness."""
        further: Indices = self.partners[self.partners != self.other]
        return further

    @property
    def further(self) -> str:
        """The noun for one of `further_partners`."""
        return ("other " if self.other in self.partners else "") + self.words.partner
