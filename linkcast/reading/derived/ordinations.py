"""Whether some traits are the axes of an ordination of these very links.

An ordination moves each node until nothing pulls it further. Placed by real traits, a node is still pulled
by the accidents of its links.
"""

from collections.abc import Iterator

import numpy as np

from linkcast.arrays import Floats
from linkcast.reading.derived.agreement import correlations
from linkcast.reading.derived.indices import bray_curtis, euclidean

FEWEST_PLACED, MOST_PLACED = 15, 600
OFF_CENTRE = 0.1
"""In standard deviations."""
AT_REST = 0.3
"""Of the pull that accidents would leave."""
EXACT = 0.9995


def is_centred(values: Floats) -> bool:
    """As axes are."""
    return bool(len(values) >= FEWEST_PLACED and abs(values.mean()) < OFF_CENTRE * values.std())


def distances(rows: Floats) -> list[Floats]:
    """Those that are usually ordinated."""
    found = []
    for table in (np.sign(rows), *((rows, np.sqrt(rows)) if np.ptp(rows[rows > 0]) else ())):
        apart = 1 - bray_curtis(table, table)
        found += [apart, 2 * apart / (1 + apart), -euclidean(table, table)]
    return [each.round(9) for each in found]


def is_principal_coordinate(axis: Floats, apart: Floats) -> bool:
    axis = axis - axis.mean()
    return any(float(correlations(axis, -each @ axis)) > EXACT for each in (apart**2, apart))


def is_scaling(axes: Floats, apart: Floats) -> bool:
    """Metric or not. `axes` has a row for each node."""
    upper = np.triu_indices(len(axes), 1)
    placed = -euclidean(axes, axes)[upper]
    for wanted in _disparities(apart[upper], placed):
        pulls = np.zeros(apart.shape)
        pulls[upper] = np.divide(
            placed - wanted, placed, out=np.zeros(len(placed)), where=placed > 1e-6 * placed.max()
        )
        pulls += pulls.T
        left = pulls.sum(axis=1)[:, None] * axes - pulls @ axes
        left -= axes * (left * axes).sum() / (axes**2).sum()
        if (left**2).sum() < AT_REST**2 * 2 * ((pulls[upper] * placed) ** 2).sum():
            return True
    return False


def _disparities(apart: Floats, placed: Floats) -> Iterator[Floats]:
    """In proportion, or only in order, with tied distances held together or set free."""
    from scipy.optimize import isotonic_regression

    yield apart * (placed @ placed) / max(float(apart @ placed), 1e-30)
    _, level, counts = np.unique(apart, return_inverse=True, return_counts=True)
    order = np.lexsort((placed, level))
    held = isotonic_regression(np.bincount(level, placed) / counts, weights=counts).x[level]
    for wanted in (held, isotonic_regression(placed[order]).x[np.argsort(order)]):
        yield wanted * (placed @ placed) / max(float(wanted @ placed), 1e-30)
