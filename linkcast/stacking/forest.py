"""The papers' learner: a random forest whose size and depth are chosen by cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import isqrt

import numpy as np

from linkcast.arrays import Flags, Floats, Indices
from linkcast.evaluation.metrics import Separation
from linkcast.predictors.algebra import ratio
from linkcast.stacking.examples import Examples
from linkcast.stacking.gini import Grower, Grown
from linkcast.stacking.learner import Learner
from linkcast.stacking.trees import Trees
from linkcast.workers import Workers

TUNING_FOLDS = 5


@dataclass(frozen=True)
class Grid:
    depths: tuple[int, ...]
    sizes: tuple[int, ...]
    merit: Callable[[Floats, Flags], float]


def pr_auc(votes: Floats, is_link: Flags) -> float:
    return Separation.of(votes, is_link).pr_auc()


def balanced_f_measure(votes: Floats, is_link: Flags) -> float:
    """Of a majority vote, were the classes of one size."""
    recall, false_rate = (votes[is_link] > 0.5).mean(), (votes[~is_link] > 0.5).mean()
    return float(2 * recall / (recall + false_rate + 1))


FOOD_WEB_GRID = Grid(depths=(3, 5, 7, 10, 12), sizes=(25, 50, 90, 120), merit=pr_auc)
TEMPORAL_GRID = Grid(depths=(3, 6), sizes=(25, 50, 100), merit=balanced_f_measure)


def fit_forest(examples: Examples, grid: Grid, rng: np.random.Generator, workers: Workers) -> Learner:
    is_link, width = examples.is_link, len(examples.columns)
    grower = Grower(examples.values, is_link)

    def grow(rows: Indices, depth: int, size: int, rng: np.random.Generator) -> list[Grown]:
        # The rarer class is up-sampled here, inside a tuning fold, so that no copy lands in the held part.
        rare, common = sorted((rows[is_link[rows]], rows[~is_link[rows]]), key=len)
        balanced = np.concatenate([common, rare, rng.choice(rare, len(common) - len(rare))])
        bootstraps = (
            np.bincount(rng.choice(balanced, len(balanced)), minlength=len(is_link)) for _ in range(size)
        )
        return [grower.grow(copies, depth, isqrt(width), rng) for copies in bootstraps]

    depth, size = _tune(examples, grid, grow, rng, workers)
    trees = grow(np.arange(len(is_link)), depth, size, rng)
    decreases = [np.bincount(tree.column.clip(min=0), tree.decrease, width).astype(float) for tree in trees]
    gini = np.sum([ratio(decrease, decrease.sum()) for decrease in decreases], axis=0)
    return Learner(
        method="paper",
        columns=examples.names,
        trees=Trees.join(trees).times(1 / size),
        slopes=np.zeros(width),
        is_chance=np.zeros(width, bool),
        intercept=0.0,
        importance=ratio(gini, gini.sum()),
    )


def _tune(
    examples: Examples,
    grid: Grid,
    grow: Callable[[Indices, int, int, np.random.Generator], list[Grown]],
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[int, int]:
    is_link = examples.is_link
    folds = min(TUNING_FOLDS, int(is_link.sum()), int((~is_link).sum()))
    if folds < 2 or len(grid.depths) * len(grid.sizes) == 1:
        return grid.depths[0], grid.sizes[-1]
    fold_of = np.empty(len(is_link), int)
    for members in (is_link, ~is_link):
        fold_of[members] = rng.permutation(int(members.sum())) % folds
    rngs = rng.spawn(folds)

    def merits(fold: int) -> list[float]:
        # Every forest of the grid is the largest one with fewer trees, cut to a depth.
        held = fold_of == fold
        grown = grow(np.flatnonzero(~held), grid.depths[-1], grid.sizes[-1], rngs[fold])
        asked, found = np.ascontiguousarray(examples.values[:, held]), []
        for depth in grid.depths:
            trees, votes = Trees.join([tree.cut(depth) for tree in grown]), np.zeros(held.sum())
            for smaller, size in pairwise((0, *grid.sizes)):
                votes += trees.total(asked, np.arange(smaller, size))
                found.append(grid.merit(votes / size, is_link[held]))
        return found

    depth, size = divmod(int(np.mean(workers.map(merits, range(folds)), axis=0).argmax()), len(grid.sizes))
    return grid.depths[depth], grid.sizes[size]
