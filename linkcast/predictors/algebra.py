"""Turns matrices into the values of a block of pairs."""

from collections.abc import Callable
from functools import reduce
from operator import matmul
from typing import Any, TypeAlias

import numpy as np

from linkcast.arrays import Floats, Indices

Matrix: TypeAlias = Any
"""A NumPy array, or a SciPy sparse array where the network is too large for one."""

PairValues: TypeAlias = Callable[[Indices, Indices], Floats]
"""Gives a predictor's value at the given rows and columns of a link matrix."""


def entries(matrix: Matrix) -> PairValues:
    return lambda rows, columns: matrix[rows, columns]


def product(*factors: Matrix) -> PairValues:
    return entries(reduce(matmul, factors))


def ratio(numerator: Floats, denominator: Floats | np.floating[Any]) -> Floats:
    """Elementwise, and 0 where the denominator is."""
    quotient: Floats = numerator / np.where(denominator == 0, np.inf, denominator)
    return quotient


def shares(similarity: Floats) -> Floats:
    """Each node's similarity to the others, scaled to add up to 1."""
    weights = similarity.copy()
    np.fill_diagonal(weights, 0)
    return ratio(weights, weights.sum(axis=1, keepdims=True))
