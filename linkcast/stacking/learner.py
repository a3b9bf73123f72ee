"""A fitted learner: trees and a linear part, added up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Floats, Indices
from linkcast.options import Method
from linkcast.stacking.trees import Trees


@dataclass(frozen=True, eq=False)
class Learner:
    method: Method
    columns: tuple[str, ...]
    trees: Trees
    slopes: Floats
    """On the signed square root of each column; 0 for columns that only the trees use."""
    intercept: float
    importance: Floats

    def output(self, values: Floats) -> Floats:
        """Log odds for `stack`, and the forest's vote for `paper`."""
        return self.trees.total(values) + self._linear(values, np.flatnonzero(self.slopes)) + self.intercept

    def output_involving(self, values: Floats, columns: Indices) -> Floats:
        """The terms of the output that depend on these columns."""
        linear = self._linear(values, columns[self.slopes[columns] != 0])
        return self.trees.total(values, self.trees.using(columns)) + linear

    def _linear(self, values: Floats, columns: Indices) -> Floats:
        # Not a BLAS product, whose rounding depends on a pair's place in its block and would split ties.
        total = np.zeros(values.shape[1])
        for column in columns:
            total += self.slopes[column] * signed_root(values[column])
        return total


def signed_root(values: Floats) -> Floats:
    roots: Floats = np.copysign(np.sqrt(np.abs(values)), values)
    return roots
