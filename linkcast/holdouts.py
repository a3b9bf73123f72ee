"""The ways of hiding records. Training examples, calibration and the report's test all come from these."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from linkcast.arrays import Flags, Floats
from linkcast.network import Network
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast_schemas.errors import InputError

LOST_BY_A_CONSUMER = 0.75


class Holdout(ABC):
    description = ""
    """A sentence for the report's protocol."""
    even = False
    """What stays visible says nothing of where the hidden links are. Otherwise chance is measured."""

    @abstractmethod
    def hide(self, network: Network, parts: int, rng: np.random.Generator) -> Iterable[Flags]:
        """Up to `parts` sets of records, each about one part in that many, as flags over the records."""


class RandomLinks(Holdout):
    even = True

    def hide(self, network: Network, parts: int, rng: np.random.Generator) -> Iterator[Flags]:
        links = network.known_links
        for part in np.array_split(rng.permutation(len(links)), parts):
            yield network.records_of(links[part])


class _Uneven(Holdout):
    """Each set is drawn afresh, so a link may be in several or in none."""

    def hide(self, network: Network, parts: int, rng: np.random.Generator) -> Iterator[Flags]:
        links = network.known_links
        for part in range(parts):
            first = np.argsort(self.turns(network, links, rng), kind="stable")
            yield network.records_of(links[first[: len(first[part::parts])]])

    @abstractmethod
    def turns(self, network: Network, links: Pairs, rng: np.random.Generator) -> Floats:
        """The links with the lowest numbers are hidden."""


class RareLinks(_Uneven):
    description = "The hidden links were mostly those of nodes with few links."

    def turns(self, network: Network, links: Pairs, rng: np.random.Generator) -> Floats:
        # Two species are seen together as often as the product of their abundances, for which degrees stand
        # in. Sorting exponential waiting times draws without replacement, in inverse proportion to that.
        degree = links.degrees(network.size)
        waits: Floats = rng.exponential(size=len(links)) * degree[links.source] * degree[links.target]
        return waits


class SomeConsumers(_Uneven):
    description = "The hidden links were about three in four of those of some consumers."

    def turns(self, network: Network, links: Pairs, rng: np.random.Generator) -> Floats:
        turn, luck = rng.permutation(network.size), rng.random(len(links))
        first = turn[links.target]
        if network.kind == "undirected":
            first = np.minimum(first, turn[links.source])
        order: Floats = first + luck + network.size * (luck > LOST_BY_A_CONSUMER)
        return order


class LastLayer(Holdout):
    even = True

    def hide(self, network: Network, parts: int, rng: np.random.Generator) -> Iterator[Flags]:
        yield network.records.layer == len(network.labels) - 1


class BothWays(Holdout):
    """Another holdout, with each link's reverse hidden beside it."""

    def __init__(self, holdout: Holdout) -> None:
        self.holdout, self.even = holdout, holdout.even
        self.description = (
            f"{holdout.description} Most links run both ways, so a pair's two links were hidden together, "
            "and a pair with a link left either way was no candidate."
        ).strip()

    def hide(self, network: Network, parts: int, rng: np.random.Generator) -> Iterable[Flags]:
        records = network.records
        unordered = replace(records, pairs=records.pairs.lower_first())
        return self.holdout.hide(replace(network, kind="undirected", records=unordered), parts, rng)


NAMED: dict[str, Holdout] = {
    "links": RandomLinks(),
    "rare": RareLinks(),
    "consumers": SomeConsumers(),
    "time": LastLayer(),
}


def holdout_for(network: Network, holdout: Holdout | str | None) -> Holdout:
    if isinstance(holdout, Holdout):
        return holdout
    fitting = [name for name in NAMED if (name == "time") == network.is_forecast]
    if holdout is not None and holdout not in fitting:
        what = "A forecast" if network.is_forecast else "Finding missed links"
        raise InputError(f"holdout={holdout!r:.80} does not apply. {what} takes {', '.join(fitting)}.")
    return NAMED[holdout or fitting[0]]


@dataclass(frozen=True, eq=False)
class Split:
    visible: Network
    """All that a model may know."""
    links: Pairs
    """Those to find."""
    candidates: Candidates
    """The pairs to find them among."""

    @classmethod
    def of(cls, network: Network, hidden: Flags) -> Split:
        visible = network.hiding(hidden)
        if network.is_forecast:
            visible = visible.until(len(network.labels) - 1)
        return cls(visible, network.latest_links.without(visible.known_links), Candidates(visible))

    @property
    def share(self) -> float:
        """Of the links, those that are hidden."""
        return len(self.links) / (len(self.links) + len(self.visible.known_links))

    @property
    def has_both_classes(self) -> bool:
        return 0 < len(self.links) < len(self.candidates)

    def between(self, nodes: Flags) -> Split:
        return replace(self, links=self.links.between(nodes), candidates=self.candidates.between(nodes))

    def restricted_to(self, nodes: Flags) -> Split:
        """Unlike `between`, this leaves no trace of the other nodes."""
        visible = self.visible.restricted_to(nodes)
        return Split(visible, self.links.among(nodes), Candidates(visible))


@dataclass(frozen=True, eq=False)
class Training:
    """Holdouts to draw from one network."""

    network: Network
    parts: int
    """Each hides about one part in this many."""
    masks: int
    counts: tuple[int, int]
    """The most links and non-links that each gives."""
    weight: float = 1
