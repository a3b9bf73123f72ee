"""The papers' learner: a random forest whose size and depth are chosen by cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from linkcast.arrays import Flags, Floats, Indices
from linkcast.evaluation.metrics import Separation
from linkcast.predictors.algebra import ratio
from linkcast.stacking.examples import Examples
from linkcast.stacking.learner import Learner
from linkcast.stacking.trees import LEAF, Tree, Trees
from linkcast.workers import Workers

TUNING_FOLDS = 5


@dataclass(frozen=True)
class Grid:
    depths: tuple[int, ...]
    sizes: tuple[int, ...]
    merit: Callable[[Floats, Flags], float]


def pr_auc(votes: Floats, is_link: Flags) -> float:
    return Separation.of(votes, is_link).pr_auc()


FOOD_WEB_GRID = Grid(depths=(3, 5, 7, 10, 12), sizes=(25, 50, 90, 120), merit=pr_auc)


def fit_forest(examples: Examples, grid: Grid, rng: np.random.Generator, workers: Workers) -> Learner:
    table, is_link = np.asfortranarray(examples.values.T), examples.is_link
    depth, size = _tune(table, is_link, grid, rng, workers)
    grown = _grow(table, is_link, np.arange(len(is_link)), depth, size, rng)
    gini = np.sum([tree.feature_importances_ for tree in grown], axis=0)
    return Learner(
        method="paper",
        columns=examples.names,
        trees=Trees.join([_as_arrays(tree) for tree in grown], 1 / size),
        slopes=np.zeros(len(gini)),
        intercept=0.0,
        importance=ratio(gini, gini.sum()),
    )


def _tune(
    table: Floats, is_link: Flags, grid: Grid, rng: np.random.Generator, workers: Workers
) -> tuple[int, int]:
    folds = min(TUNING_FOLDS, int(is_link.sum()), int((~is_link).sum()))
    if folds < 2:
        return grid.depths[0], grid.sizes[-1]
    fold_of = np.empty(len(is_link), int)
    for members in (is_link, ~is_link):
        fold_of[members] = rng.permutation(int(members.sum())) % folds
    rngs = rng.spawn(folds)

    def merits(fold: int) -> list[list[float]]:
        # Every forest of the grid is the largest one with fewer trees, cut to a depth.
        held = fold_of == fold
        grown = _grow(table, is_link, np.flatnonzero(~held), max(grid.depths), max(grid.sizes), rngs[fold])
        asked = np.ascontiguousarray(table[held])
        votes = np.cumsum([_votes_by_depth(tree, asked, grid.depths) for tree in grown], axis=0)
        return [
            [grid.merit(votes[size - 1, cut] / size, is_link[held]) for size in grid.sizes]
            for cut in range(len(grid.depths))
        ]

    depth, size = divmod(int(np.mean(workers.map(merits, range(folds)), axis=0).argmax()), len(grid.sizes))
    return grid.depths[depth], grid.sizes[size]


def _grow(
    table: Floats, is_link: Flags, rows: Indices, depth: int, size: int, rng: np.random.Generator
) -> list[DecisionTreeClassifier]:
    rare, common = sorted((rows[is_link[rows]], rows[~is_link[rows]]), key=len)
    balanced = np.concatenate([common, rare, rng.choice(rare, len(common) - len(rare))])
    trees = []
    for _ in range(size):
        # Copies of a row become its weight: the same tree as a forest would grow, from fewer rows.
        copies = np.bincount(rng.choice(balanced, len(balanced)), minlength=len(is_link))
        tree = DecisionTreeClassifier(max_depth=depth, max_features="sqrt", random_state=rng.integers(2**31))
        trees.append(tree.fit(table, is_link, sample_weight=copies, check_input=False))
    return trees


def _votes_by_depth(tree: DecisionTreeClassifier, asked: Floats, depths: tuple[int, ...]) -> Floats:
    arrays = _as_arrays(tree)
    forks = np.flatnonzero(arrays.column != LEAF)
    parent = np.zeros(len(arrays.value), int)
    parent[arrays.left[forks]] = parent[arrays.right[forks]] = forks
    depth = tree.tree_.compute_node_depths() - 1
    stop, by_depth = np.arange(len(parent)), {}
    for cut in range(max(depths), min(depths) - 1, -1):
        stop = np.where(depth[stop] > cut, parent[stop], stop)
        by_depth[cut] = arrays.value[stop]
    votes: Floats = np.array([by_depth[cut] for cut in depths])[:, tree.apply(asked, check_input=False)]
    return votes


def _as_arrays(tree: DecisionTreeClassifier) -> Tree:
    inner = tree.tree_
    column = np.where(inner.children_left < 0, LEAF, inner.feature)
    return Tree(column, inner.threshold, inner.children_left, inner.children_right, inner.value[:, 0, 1])
