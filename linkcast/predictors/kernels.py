"""Which nodes should have the same partners, and the smoothing of a link matrix that follows from it."""

import numpy as np

from linkcast.arrays import Floats
from linkcast.memo import once
from linkcast.predictors.trait_space import TraitSpace
from linkcast.predictors.view import Side, View

SAME_VALUE = 0.02
"""In standard deviations. Nodes given the same value are often the same kind of organism."""


class Smoother:
    """Ridge regression over all pairs, on the product of a source kernel and a target kernel."""

    def __init__(self, view: View, penalty: float, with_traits: bool) -> None:
        row_values, self._rows = _spectrum(view, view.source, with_traits)
        column_values, self._columns = _spectrum(view, view.target, with_traits)
        strength = np.outer(row_values, column_values)
        self._kept = strength / (strength + penalty)

    def fit(self, matrix: Floats) -> Floats:
        fitted: Floats = self._rows @ (self._kept * (self._rows.T @ matrix @ self._columns)) @ self._columns.T
        return fitted

    def leverage(self) -> Floats:
        """How much each entry decides its own fitted value."""
        leverage: Floats = self._rows**2 @ self._kept @ (self._columns**2).T
        return leverage


@once
def _spectrum(view: View, side: Side, with_traits: bool) -> tuple[Floats, Floats]:
    own, either_way = side.similarity(), view.similarity(side)
    other_way = own if view.kind == "bipartite" else view.opposite(side).similarity()
    log_degree = np.log1p(side.degree)
    generality = np.exp(-((log_degree[:, None] - log_degree) ** 2))
    kernel = 0.4 * own * own * own + 0.4 * either_way
    if with_traits:
        likeness, by_traits = _trait_kernels(view.traits, side.nodes.start, side.nodes.stop)
        kernel += by_traits + 0.25 * own * likeness + 0.3 * other_way + 0.05 * generality
    else:
        kernel += 0.6 * own + 0.45 * other_way + 0.15 * generality + 0.15
    kernel[np.diag_indices_from(kernel)] += 0.03 if with_traits else 0.1
    values, vectors = np.linalg.eigh(kernel)
    return values.clip(min=0), vectors


@once
def _trait_kernels(traits: TraitSpace, start: int, stop: int) -> tuple[Floats, Floats]:
    numeric, categorical = traits.likeness(1, start, stop), traits.category_likeness(start, stop)
    same = traits.likeness(SAME_VALUE, start, stop)
    return numeric * categorical, (0.5 * numeric + 0.5 * same + 0.25) * categorical + 0.3 * numeric
