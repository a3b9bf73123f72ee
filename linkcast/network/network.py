"""The one in-memory form of a network."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import compress

from linkcast.arrays import Flags
from linkcast.network.pairs import Pairs
from linkcast.network.traits import Trait, of_nodes
from linkcast_schemas.options import Kind

MAX_DENSE_NODES = 2_000


@dataclass(frozen=True, eq=False)
class Layer:
    """The links of one time step."""

    label: str
    links: Pairs


@dataclass(frozen=True, eq=False)
class Network:
    """Nodes are numbered in the order of their names, so the order of a file's rows changes nothing.

    In a bipartite network the source side comes first, and each side is in name order. Every
    `Pairs` here is sorted and distinct, holds no self-loop and, when undirected, has the lower
    number first.
    """

    kind: Kind
    names: tuple[str, ...]
    links: Pairs
    """Over all layers. In a food web the source is the resource and the target the consumer."""
    first_target: int = 0
    """When bipartite, the number of nodes on the source side; otherwise 0."""
    traits: tuple[Trait, ...] = ()
    absences: Pairs = field(default_factory=Pairs.of)
    """Pairs known not to be links."""
    requested: Pairs | None = None
    """The only pairs to rank, if the user named any. None is a link or an absence."""
    layers: tuple[Layer, ...] = ()
    """Oldest first."""
    references: tuple[Network, ...] = ()
    """Other networks to learn from."""

    @property
    def size(self) -> int:
        return len(self.names)

    @property
    def is_large(self) -> bool:
        """Too large for a matrix of all pairs, or for scoring every one."""
        return self.size > MAX_DENSE_NODES

    @property
    def sources(self) -> range:
        """The nodes that a link can start from."""
        return range(self.first_target if self.kind == "bipartite" else self.size)

    @property
    def targets(self) -> range:
        """The nodes that a link can end at."""
        return range(self.first_target, self.size)

    @property
    def pair_count(self) -> int:
        if self.kind == "bipartite":
            return len(self.sources) * len(self.targets)
        return self.size * (self.size - 1) // (2 if self.kind == "undirected" else 1)

    @property
    def candidate_count(self) -> int:
        """How many pairs could be missing links."""
        return self.pair_count - len(self.links) - len(self.absences)

    def hiding(self, links: Pairs) -> Network:
        """The network as it would look had these links not been observed."""
        return replace(self, links=self.links.without(links))

    def restricted_to(self, kept: Flags) -> Network:
        """The network of these nodes alone, numbered afresh."""
        return Network(
            kind=self.kind,
            names=tuple(compress(self.names, kept)),
            links=self.links.among(kept),
            first_target=int(kept[: self.first_target].sum()),
            traits=tuple(of_nodes(trait, kept) for trait in self.traits),
            absences=self.absences.among(kept),
            layers=tuple(Layer(layer.label, layer.links.among(kept)) for layer in self.layers),
        )
