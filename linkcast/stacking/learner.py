"""A fitted learner: trees and a linear part, added up."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from linkcast.arrays import Flags, Floats, Indices
from linkcast.stacking.scores import Calibration
from linkcast.stacking.trees import Trees
from linkcast_schemas.options import Method

SMALLEST_CHANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Learner:
    method: Method
    columns: tuple[str, ...]
    trees: Trees
    slopes: Floats
    """On each column once `straightened`; 0 for columns that only the trees use."""
    is_chance: Flags
    intercept: float
    importance: Floats
    calibration: Calibration = field(default_factory=Calibration)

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
            total += self.slopes[column] * straightened(values[column], self.is_chance[column])
        return total


def straightened(values: Floats, is_chance: bool) -> Floats:
    """The scale on which log odds are about linear: the logarithm of a chance, else a signed square root."""
    straight: Floats = (
        np.log(values.clip(min=SMALLEST_CHANCE))
        if is_chance
        else np.copysign(np.sqrt(np.abs(values)), values)
    )
    return straight
