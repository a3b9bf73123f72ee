"""What more effort on a node would find, and how best to spend it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkcast.arrays import Floats, Indices
from linkcast.network import Network
from linkcast_schemas.options import End

STEPS = 400
"""In which a total effort is handed out."""


def chance_with(ranking: pl.DataFrame, effort: Floats | float) -> Floats:
    """That this many times the past effort would record each pair: `find_chance` at 1, at most `score`."""
    return returns(ranking)(np.arange(ranking.height), np.full(ranking.height, effort))


def returns(ranking: pl.DataFrame) -> Callable[[Indices, Floats], Floats]:
    """`chance_with`, for some rows. Each equal effort finds the same share of what is left."""
    score, once = (ranking[name].to_numpy() for name in ("score", "find_chance"))
    missed = 1 - once / score.clip(min=1e-300)

    def chance(rows: Indices, effort: Floats) -> Floats:
        chances: Floats = score[rows] * (1 - missed[rows] ** effort)
        return chances

    return chance


def past_effort(network: Network, end: End) -> tuple[Floats, str]:
    """Each node's at this end of its links, and what that is counted in.

    Where effort is known for only some, the others are taken to have had as much for each sighting.
    """
    links, ends = network.links, ("source", "target") if network.kind == "undirected" else (end,)
    nodes = np.concatenate([getattr(links, each) for each in ends])
    seen = np.bincount(nodes, np.tile(network.sightings, len(ends)), network.size) * 1.0
    if (given := network.effort(end)).any():
        return np.where(
            given > 0, given, seen * given.sum() / max(1, seen[given > 0].sum())
        ), "units of effort"
    if network.survey.unit != "samples":
        return seen, "observations"
    (link, sample), samples = network.incidence, len(network.survey.samples)
    held = np.unique(np.concatenate([getattr(links, each)[link] * samples + sample for each in ends]))
    return np.bincount(held // samples, minlength=network.size) * 1.0, "samples"


@dataclass(frozen=True, eq=False)
class Sampling:
    """Sampling a node shows some pairs. Without direction, each pair is shown by two nodes."""

    node: Indices
    row: Indices
    """Of the ranking, in order within each node."""
    step: Floats
    """What one turn at that node adds to the effort on that pair."""
    chance: Callable[[Indices, Floats], Floats]
    """Of finding the pairs of some rows, with that much effort on them."""

    def spend(self, turns: int, most_nodes: int, once_each: bool) -> tuple[Indices, Floats]:
        """Each turn goes where it should find most. Gives each node's turns, and what each entry finds."""
        if not len(self.node):
            return np.zeros(0, np.int64), np.zeros(0)
        by_node, by_row = (_groups(keys) for keys in (self.node, self.row))
        spent, found = np.zeros(self.row.max() + 1), np.zeros(len(self.row))
        adds = self.chance(self.row, self.step)
        gain, taken = np.bincount(self.node, adds), np.zeros(self.node.max() + 1, np.int64)
        open_to = np.bincount(self.node) > 0
        for _ in range(turns):
            if np.count_nonzero(taken) == most_nodes:
                open_to &= taken > 0
            if not open_to.any():
                break
            # Rounding must not decide between nodes that are alike.
            best = int(np.where(open_to, gain.round(11), -np.inf).argmax())
            own = by_node(np.array([best]))
            found[own] += adds[own]
            spent[self.row[own]] += self.step[own]
            taken[best], open_to[best] = taken[best] + 1, not once_each
            touched = by_row(self.row[own])
            rows = self.row[touched]
            now = self.chance(rows, spent[rows] + self.step[touched]) - self.chance(rows, spent[rows])
            np.add.at(gain, self.node[touched], now - adds[touched])
            adds[touched] = now
        return taken, found


def _groups(keys: Indices) -> Callable[[Indices], Indices]:
    """Gives the places that hold any of some distinct keys."""
    order, sizes = np.argsort(keys, kind="stable"), np.bincount(keys)
    ends = np.cumsum(sizes)

    def places(wanted: Indices) -> Indices:
        back = np.arange(sizes[wanted].sum()) - np.repeat(np.cumsum(sizes[wanted]), sizes[wanted])
        return np.asarray(order[np.repeat(ends[wanted], sizes[wanted]) + back])

    return places
