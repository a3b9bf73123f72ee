"""How a pair is connected at longer range."""

import numpy as np

from linkcast.arrays import Floats
from linkcast.predictors.algebra import Matrix, PairValues, entries, product, ratio
from linkcast.predictors.breadth_first import shortest_paths
from linkcast.predictors.declaration import BOTH, STACK, VAN_KLEUNEN, Family
from linkcast.predictors.memo import once
from linkcast.predictors.view import Side, View

family = Family("paths", source=VAN_KLEUNEN, methods=BOTH)

NO_PATH = 10_000
DAMPING = 0.85


@family.pair("Shortest path")
def shortest_path(view: View) -> PairValues:
    """The fewest steps from i to j; 10,000 when there is no path."""
    distance = view.between_sides(shortest_paths(view).distance.astype(np.float32))
    return entries(np.where(distance < 0, NO_PATH, distance))


@family.pair("Personalised PageRank")
def personalised_pagerank(view: View) -> PairValues:
    """The share of time spent at j by a walk that restarts at i. Without direction, the mean of both ways."""
    visits = restarting_walk(view)
    visits = visits / visits.sum(axis=1, keepdims=True)
    return entries(view.between_sides(visits if view.kind == "directed" else (visits + visits.T) / 2))


@family.pair("Paths of length 3", methods=STACK, source="after Kovács et al. 2019", score_like=True)
def three_steps(view: View) -> PairValues:
    """N N' N, where N = A / sqrt(out in')."""
    return product(_two_steps(view.source), _normalised(view.source))


@family.side("Paths of length 3 by a link", methods=STACK, source="after Kovács et al. 2019", score_like=True)
def three_steps_by_link(view: View, side: Side) -> PairValues:
    """N N' A."""
    return product(_two_steps(side), side.links)


@once
def restarting_walk(view: View) -> Floats:
    """Expected visits to each column by a walk from each row that stops with chance 0.15 a step."""
    links = view.adjacency().toarray()
    return np.linalg.inv(np.eye(view.size) - DAMPING * ratio(links, links.sum(axis=1, keepdims=True)))


@once
def _normalised(side: Side) -> Matrix:
    rows, columns = (1 / np.sqrt(degree.clip(min=1)) for degree in (side.degree, side.partner_degree))
    return side.links * rows[:, None] * columns


@once
def _two_steps(side: Side) -> Matrix:
    return _normalised(side) @ _normalised(side).T
