"""Traits that were made from the records: tallies, indices, ordination axes and modules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from linkcast.arrays import Flags, Floats, Indices
from linkcast.network.traits import CategoricalTrait, NumericTrait, Trait
from linkcast.reading.derived.agreement import FEW_CLASSES, FEWEST, Limits, Misfit, Ranks, correlations
from linkcast.reading.derived.clusters import are_clusters
from linkcast.reading.derived.modules import are_modules
from linkcast.reading.derived.node_statistics import Statistic, centralities, echoes, measures, tallies
from linkcast.reading.derived.observed import Observed, Partners, spread_over
from linkcast.reading.derived.ordinations import (
    FEWEST_PLACED,
    MOST_PLACED,
    distances,
    is_centred,
    is_principal_coordinate,
    is_scaling,
)

MOST_NODES = 1_000
MOST_GROUPS = 100
MOST_AXES = 8
MOST_KEPT = 200
LARGEST = 1e60
"""Its square must not overflow."""
MOST_WORK = 5_000_000
"""Links times the traits that are passed along them."""
FEW_LEVELS = 5
STRICT = 0.75
"""The share of links that a rule foretells."""
FAR = 0.12
TALLY = Limits(share=0.05, ratio=0.3, cases=6)
CLASSES = Limits(share=0.02, ratio=0.2, cases=12)
"""A few classes fit a tally far more easily."""
MEASURE = Limits(share=0.02, ratio=0.2, cases=8)
ECHO = Limits(share=0.01, ratio=0.1, cases=8)


@dataclass(frozen=True)
class Finding:
    why: str
    """What the input all but equals."""
    side: range | None = None
    """If only the values of these nodes were computed from the records."""


@dataclass(frozen=True, eq=False)
class Column:
    """A trait as numbers, which for categories have no order. NaN is missing."""

    values: Floats
    ordered: bool

    @classmethod
    def of(cls, trait: Trait) -> Column | None:
        if isinstance(trait, NumericTrait):
            return cls(trait.values.clip(-LARGEST, LARGEST), True)
        if isinstance(trait, CategoricalTrait) and len(trait.categories) > 1:
            return cls(np.where(trait.members.sum(axis=1) == 1, trait.members.argmax(axis=1), np.nan), False)
        return None

    @cached_property
    def known(self) -> Flags:
        return np.asarray(np.isfinite(self.values))

    @cached_property
    def levels(self) -> Floats:
        return np.unique(self.values[self.known])

    def beside(self, statistic: Floats, nodes: Indices) -> Floats:
        """Categories take the order that fits best."""
        if self.ordered:
            return self.values[nodes]
        level = self.values[nodes].astype(np.int64)
        return np.asarray((np.bincount(level, statistic) / np.maximum(np.bincount(level), 1))[level])

    def follows(self, statistic: Floats, nodes: Indices, exceptions: float = 0.06) -> bool:
        """A quick look: nodes that are half the ranking apart must nearly all differ the same way."""
        order, half = statistic.argsort(kind="stable"), len(nodes) // 2
        low, high, values = order[:half], order[-half:], self.beside(statistic, nodes)
        steps = (values[high] - values[low]) * (statistic[high] > statistic[low])
        fewer, more = sorted((np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)))
        return bool(more >= FEWEST / 2 and fewer <= exceptions * more)


class NodeChecks:
    """The statistics are worked out once, and only when a trait calls for them."""

    def __init__(self, observed: Observed) -> None:
        self.observed, self._work = observed, 0
        self._of = lru_cache(MOST_KEPT)(lambda statistic, seen: statistic(seen))
        self._tallies, self._measures = (
            [list(kind(observed, view)) for view in range(len(observed.views))]
            for kind in (tallies, measures)
        )
        self._centralities = list(centralities(observed))

    def finding(self, trait: Trait) -> Finding | None:
        if not (column := Column.of(trait)) or not (why := next(self._sources(column), None)):
            return None
        network = self.observed.network
        # One column often holds flowers counted in the field, and visitors counted in these records.
        for other, side in (
            ((1, network.sources), (0, network.targets)) if network.kind == "bipartite" else ()
        ):
            own = np.isin(np.arange(network.size), side)
            one, rest = (replace(column, values=np.where(k, column.values, np.nan)) for k in (own, ~own))
            tallied = next(self._tallied(one, self._samples(one)), None)
            if tallied and self._is_far_from_tallies(rest, other) and not any(self._sources(rest)):
                return Finding(tallied, side)
        return Finding(why)

    def _samples(self, column: Column) -> dict[int, Indices]:
        """For each view, the nodes to compare."""
        found = (np.flatnonzero(column.known & (view.degree > 0)) for view in self.observed.views)
        return {k: spread_over(nodes, MOST_NODES) for k, nodes in enumerate(found) if len(nodes) >= FEWEST}

    def _tallied(self, column: Column, samples: dict[int, Indices]) -> Iterator[str]:
        limits = TALLY if column.ordered and len(column.levels) > FEW_CLASSES else CLASSES
        for view, nodes in samples.items():
            yield from self._matches(column, view, nodes, self._tallies[view], limits)

    def _is_far_from_tallies(self, column: Column, view: int) -> bool:
        if (nodes := self._samples(column).get(view)) is None:
            return False
        tallied = (self._of(statistic, self.observed)[nodes] for _, statistic in self._tallies[view])
        return all(Ranks(column.beside(each, nodes)).misfit(Ranks(each)).share > FAR for each in tallied)

    def _sources(self, column: Column) -> Iterator[str]:
        observed, samples = self.observed, self._samples(column)
        yield from self._tallied(column, samples)
        if not samples or self._parts_twins(column) or self._work > MOST_WORK:
            return
        self._work += len(observed.network.links)
        levels = column.levels
        # Modules are often numbered.
        whole = not (levels % 1).any()
        if whole and len(levels) <= MOST_GROUPS:
            groups = np.where(column.known, np.searchsorted(levels, column.values), -1)
            if are_modules(groups, observed):
                yield "it puts each node in the module that holds most of its links"
            for number, nodes in samples.items() if not self._has_close_twins else ():
                if are_clusters(groups, nodes, observed.views[number]):
                    yield f"it is a clustering of the nodes by their {observed.views[number].called}"
        for number, nodes in (
            samples.items() if column.ordered and len(levels) >= (2 * FEWEST if whole else FEW_LEVELS) else ()
        ):
            view, values = observed.views[number], np.where(column.known, column.values, levels.mean())
            yield from self._matches(column, number, nodes, self._measures[number], MEASURE)
            yield from self._matches(column, number, nodes, echoes(observed, number, values), ECHO)
            # Shortest paths are slow to find, and what goes by them rises with the degree.
            if column.follows(view.degree[nodes], nodes, exceptions=0.15):
                yield from self._matches(column, number, nodes, self._centralities, MEASURE)

    def _matches(
        self,
        column: Column,
        view: int,
        nodes: Indices,
        statistics: Iterable[tuple[str, Statistic]],
        limits: Limits,
    ) -> Iterator[str]:
        def misfit(statistic: Statistic, seen: Observed) -> Misfit:
            values = self._of(statistic, seen)[nodes]
            # A tally of nothing is 0, but no index is defined for a node that thinning left without links.
            kept = (seen.views[view].degree[nodes] > 0) | (limits in (TALLY, CLASSES))
            ranks = Ranks(values[kept].round(12))
            return Ranks(column.beside(ranks.centred, nodes[kept])).misfit(ranks)

        for name, statistic in statistics:
            values = self._of(statistic, self.observed)[nodes].round(12)
            if (
                not column.follows(values, nodes)
                or (whole := misfit(statistic, self.observed)).share > limits.share
            ):
                continue
            given = column.beside(values, nodes)
            if not _could_be_function(given, values, whole, limits):
                continue
            foretold = _foretold(given, nodes, self.observed.views[view])
            thinned = (misfit(statistic, half) for half in self.observed.thinned())
            if _same(given, values, whole, foretold, limits) or limits.too_good(whole, thinned, foretold):
                yield f"it all but equals {name}"

    @cached_property
    def _twins(self) -> tuple[Indices, Indices]:
        """Pairs of nodes with the same links, in the same amounts."""
        marks = np.random.default_rng(0).random((2, self.observed.network.size))
        if self.observed.network.kind == "undirected":
            marks[1] = marks[0]
        ends = zip(self.observed.ends, marks, strict=True)
        sums = np.sum([end.summed(end.amount * mark[end.partner]) for end, mark in ends], axis=0)
        order = np.argsort(sums, kind="stable")
        same = (np.diff(sums[order]) == 0) & (sums[order[1:]] > 0)
        return order[:-1][same], order[1:][same]

    @cached_property
    def _has_close_twins(self) -> bool:
        """They prove a likeness finer than any few groups, and in such a web clusters cannot be told."""
        one = self._twins[0]
        return bool(np.count_nonzero(sum(end.degree[one] for end in self.observed.ends) > FEWEST / 2) > 1)

    def axes(self, traits: Sequence[Trait]) -> dict[str, Finding]:
        """Those that are ordination axes, alone or with the next in the order of their names."""
        found: dict[str, Finding] = {}
        numeric = {
            each.name: each.values.clip(-LARGEST, LARGEST)
            for each in traits
            if isinstance(each, NumericTrait)
        }
        for view in self.observed.views:
            linked, centred = view.degree > 0, {}
            for name, values in numeric.items():
                own = values[linked & np.isfinite(values)]
                if (
                    len(own) <= MOST_PLACED
                    and is_centred(own)
                    and len(np.unique(own)) >= FEWEST
                    and not self._parts_twins(Column(values, True), 0.2)
                ):
                    centred[name] = values
            for names, nodes, apart in _placings(centred, view):
                axes = np.column_stack([centred[name][nodes] for name in names])
                test = is_scaling if names[1:] else is_principal_coordinate
                if not found.keys() >= {*names} and any(test(axes.squeeze(), each) for each in apart):
                    found |= dict.fromkeys(
                        names, Finding(f"it is an axis of an ordination of the nodes' {view.called}")
                    )
        return found

    def _parts_twins(self, column: Column, tolerance: float = 0.02) -> bool:
        """What comes from the links alone is the same for nodes with the same links."""
        one, other = (column.values[each] for each in self._twins)
        gaps = np.abs(one - other)[np.isfinite(one + other)]
        least = tolerance * column.values[column.known].std() if column.ordered else 0
        return bool((gaps > least).sum() > max(1, len(gaps) / 4))


def _placings(
    columns: dict[str, Floats], view: Partners
) -> Iterator[tuple[list[str], Indices, list[Floats]]]:
    """Runs of columns, the nodes that they place, and the distances between those."""
    names, nodes, apart = list(columns)[:MOST_AXES], np.zeros(0, np.int64), list[Floats]()
    for length in (1, 2, 3):
        for run in (names[k : k + length] for k in range(len(names) - length + 1)):
            placed = np.flatnonzero(np.isfinite(sum(columns[name] for name in run)) & (view.degree > 0))
            if len(placed) >= FEWEST_PLACED:
                apart = apart if np.array_equal(placed, nodes) else distances(view.table(placed))
                yield run, (nodes := placed), apart


def _could_be_function(given: Floats, statistic: Floats, whole: Misfit, limits: Limits) -> bool:
    counts, levels = np.unique(given, return_counts=True)[1], len(np.unique(statistic))
    # A few odd nodes are easily those with the most links, or the fewest.
    if len(given) - counts.max() < limits.cases:
        return False
    if limits is CLASSES:
        return len(np.unique(np.column_stack([given, statistic]), axis=0)) == levels
    # With more values than the count it follows, it can only have broken that count's ties.
    return len(counts) <= 1.5 * levels + 2 or whole.share <= limits.share / 3


def _same(given: Floats, statistic: Floats, whole: Misfit, foretold: float, limits: Limits) -> bool:
    """Agreement without a fault needs no further proof, unless a strict rule, as of size, explains it."""
    own, theirs, many = len(np.unique(given)), len(np.unique(statistic)), len(given) >= 2 * FEWEST
    if min(own, theirs) < FEW_LEVELS:
        return False
    proportional = abs(float(correlations(given, statistic))) > 0.9998 and whole.share < (
        0.002 if limits is ECHO else 0.0005
    )
    # In a small web of separate parts, any value comes back from the partners as it was.
    if limits is ECHO:
        return proportional and many
    same_ties = own == theirs < len(given) - 2
    return proportional or (not whole.cases and (same_ties or (many and foretold < STRICT)))


def _foretold(values: Floats, nodes: Indices, view: Partners) -> float:
    """The share of a node's partners that the node with the next value has too."""
    order = nodes[np.lexsort((np.random.default_rng(0).random(len(nodes)), values))]
    place = np.full(view.size, -2)
    place[order] = np.arange(len(order))
    keys = (view.partner * (len(order) + 1) + place[view.node])[place[view.node] >= 0]
    return float(np.mean(np.diff(np.sort(keys)) == 1))
