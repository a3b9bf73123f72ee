"""Predictors prepared on one network, ready to give a table of values for any block of pairs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from linkcast.arrays import Floats, Indices
from linkcast.pairs import Pairs
from linkcast.predictors.algebra import PairValues
from linkcast.predictors.declaration import Predictor
from linkcast.predictors.view import View

LARGEST_VALUE = 1e30


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    predictor: Predictor


class Columns:
    def __init__(self, view: View, predictors: Iterable[Predictor]) -> None:
        self._first_target = view.network.first_target
        self._sources: list[Callable[[Indices, Indices], tuple[Floats, ...]]] = []
        columns = []
        ends = ("lower", "higher") if view.kind == "undirected" else ("source", "target")
        for predictor in predictors:
            for variant, values in _prepare(view, predictor):
                name = f"{predictor.name}[{variant}]" if variant else predictor.name
                label = f"{predictor.label} ({variant})" if variant else predictor.label
                if predictor.level == "pair":
                    columns.append(Column(name, label, predictor))
                else:
                    columns += [Column(f"{name}.{end}", f"{label}, {end}", predictor) for end in ends]
                self._sources.append(values)
        self.columns = tuple(columns)

    def values(self, pairs: Pairs) -> Floats:
        """One row for each column, and one column for each pair."""
        rows, columns = pairs.source, pairs.target - self._first_target
        table = np.empty((len(self.columns), len(pairs)), np.float32)
        computed = (values for source in self._sources for values in source(rows, columns))
        with np.errstate(over="ignore"):
            for row, values in zip(table, computed, strict=True):
                row[:] = values
        return table.clip(-LARGEST_VALUE, LARGEST_VALUE, out=table)


def _prepare(
    view: View, predictor: Predictor
) -> Iterator[tuple[str, Callable[[Indices, Indices], tuple[Floats, ...]]]]:
    if predictor.level == "pair":
        for variant, values in _variants(predictor.prepare(view)).items():
            yield variant, _alone(values)
    elif predictor.level == "node":
        for variant, nodes in _variants(predictor.prepare(view)).items():
            source, target = _of_row(nodes[view.source.nodes]), _of_row(nodes[view.target.nodes])
            yield variant, _from_both_ends(view, source, target)
    else:
        sources = targets = _variants(predictor.prepare(view, view.source))
        if view.target is not view.source:
            targets = _variants(predictor.prepare(view, view.target))
        for variant in sources:
            yield variant, _from_both_ends(view, sources[variant], targets[variant])


def _variants(prepared: Any) -> Mapping[str, Any]:
    return prepared if isinstance(prepared, Mapping) else {"": prepared}


def _alone(values: PairValues) -> Callable[[Indices, Indices], tuple[Floats, ...]]:
    return lambda rows, columns: (values(rows, columns),)


def _of_row(nodes: Floats) -> PairValues:
    return lambda rows, _: nodes[rows]


def _from_both_ends(
    view: View, source: PairValues, target: PairValues
) -> Callable[[Indices, Indices], tuple[Floats, ...]]:
    undirected = view.kind == "undirected"

    def both(rows: Indices, columns: Indices) -> tuple[Floats, ...]:
        one, other = source(rows, columns), target(columns, rows)
        return (np.minimum(one, other), np.maximum(one, other)) if undirected else (one, other)

    return both
