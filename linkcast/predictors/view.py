"""A network as the predictors see it."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from linkcast.arrays import Floats
from linkcast.network import Network
from linkcast.pairs import Pairs
from linkcast.predictors.algebra import Matrix, ratio
from linkcast.predictors.memo import once
from linkcast.predictors.trait_space import TraitSpace


class Side:
    """The sources or the targets. A predictor written for one side serves both."""

    def __init__(self, nodes: range, links: Matrix) -> None:
        self.memo: dict[Any, Any] = {}
        self.nodes = slice(nodes.start, nodes.stop)
        self.links = links
        """This side's nodes in rows, and their partners in columns."""
        self.degree: Floats = links.sum(axis=1)
        self.partner_degree: Floats = links.sum(axis=0)

    @once
    def shared_partners(self) -> Matrix:
        return self.links @ self.links.T

    @once
    def similarity(self) -> Matrix:
        """The cosine of two nodes' sets of partners."""
        scale = ratio(np.ones_like(self.degree), np.sqrt(self.degree))
        return self.shared_partners() * scale[:, None] * scale


class View:
    def __init__(self, network: Network, traits: TraitSpace | None = None) -> None:
        """`traits` lets views of the same nodes share what does not depend on links."""
        self.memo: dict[Any, Any] = {}
        self.network = network
        self.kind = network.kind
        self.size = network.size
        self.traits = TraitSpace(network) if traits is None else traits

        links = network.links
        if self.kind == "undirected":
            links = Pairs.join(links, links.reversed())
        self.links: Matrix = np.zeros((len(network.sources), len(network.targets)), np.float32)
        """Sources in rows, targets in columns; symmetric when undirected."""
        self.links[links.source, links.target - network.first_target] = 1

        self.source = Side(network.sources, self.links)
        self.target = self.source
        if self.kind != "undirected":
            self.target = Side(network.targets, self.links.T)

    @once
    def adjacency(self) -> Matrix:
        """The steps that a walk can take, between all nodes: both ways unless directed."""
        steps = self.network.links
        if self.kind != "directed":
            steps = Pairs.join(steps, steps.reversed())
        return csr_array((np.ones(len(steps)), (steps.source, steps.target)), shape=(self.size, self.size))

    @once
    def directions(self) -> dict[str, Matrix]:
        """Each node's neighbours in rows, by the direction of the link."""
        if self.kind == "directed":
            return {"in": self.adjacency().T.tocsr(), "out": self.adjacency()}
        return {"": self.adjacency()}

    @once
    def similarity(self, side: Side) -> Matrix:
        """The cosine of two nodes' links, in both directions where there are two."""
        if self.kind != "directed":
            return side.similarity()
        degree = self.source.degree + self.target.degree
        scale = ratio(np.ones_like(degree), np.sqrt(degree))
        return (self.source.shared_partners() + self.target.shared_partners()) * scale[:, None] * scale

    def opposite(self, side: Side) -> Side:
        return self.target if side is self.source else self.source

    def between_sides(self, matrix: Floats) -> Floats:
        """The part of a matrix over all nodes that has sources in rows and targets in columns."""
        return matrix[self.source.nodes, self.target.nodes]
