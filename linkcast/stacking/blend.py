"""The default learner: a blend of a logistic regression and boosted trees.

On a small network the examples are few and some of their labels are wrong, so whatever is learnt from them
alone does worse than the kernel regressions that it starts from. Every part is therefore drawn towards
that start, and moves away only as far as the examples justify.
"""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Floats
from linkcast.predictors.algebra import ratio
from linkcast.stacking import boosting
from linkcast.stacking.examples import Examples
from linkcast.stacking.learner import Learner, straightened
from linkcast.stacking.logistic import Line, fit_line
from linkcast.stacking.scores import Calibration
from linkcast.stacking.trees import Tree, Trees

PENALTY = 30.0
PENALTY_BESIDE_A_CHANCE = 1000.0
LINKS_FOR_HALF_THAT_SHARE = 200
SHARE_PENALTY = 50.0


@dataclass(frozen=True)
class Recipe:
    trees: boosting.Settings
    tree_share: float
    """With very many links."""
    weigh_by_holdout: bool = False
    """This needs examples that are like the pairs to rank, which those of earlier layers are not."""


MISSING_LINKS = Recipe(boosting.IN_A_BLEND, 0.6, weigh_by_holdout=True)
LAYERS = Recipe(boosting.IN_A_BLEND, 0.6)
# The trees level off among the surest pairs, where links cannot be told from missing ones. The line goes on.
LARGE = Recipe(boosting.LARGE, 0.88)


@dataclass(frozen=True, eq=False)
class _Boosted:
    trees: Trees
    gain: Floats
    intercept: float
    outputs: Floats
    """For each example: of the trees that did not see its pair, if there are such."""


def fit_blend(examples: Examples, recipe: Recipe, rng: np.random.Generator) -> Learner:
    is_chance = np.array([column.predictor.is_chance for column in examples.columns])
    line, fitted = _line(examples)
    links = int(examples.is_link.sum())
    share = recipe.tree_share * links / (links + LINKS_FOR_HALF_THAT_SHARE)
    if not any(column.predictor.score_like for column in examples.columns):
        boosted = _boost(examples, boosting.ALONE, 1, rng)
        weights, intercept = np.array([0.0, 1.0]), boosted.intercept
    elif recipe.weigh_by_holdout:
        boosted = _boost(examples, recipe.trees, 2, rng)
        outputs, prior = np.array([fitted, boosted.outputs]), np.array([1 - share, share])
        weights = fit_line(outputs, examples, prior, np.full(2, SHARE_PENALTY)).slopes.clip(min=0.01)
        intercept = _intercept(examples, weights @ outputs)
    else:
        boosted = _boost(examples, recipe.trees, 1, rng)
        weights = np.array([1 - share, share])
        intercept = share * boosted.intercept
    importance = weights @ [ratio(part, part.sum()) for part in (line.effects, boosted.gain)]
    return Learner(
        method="stack",
        columns=examples.names,
        trees=boosted.trees.times(weights[1]),
        slopes=weights[0] * line.slopes,
        is_chance=is_chance,
        intercept=float(intercept + weights[0] * line.intercept),
        importance=ratio(importance, importance.sum()),
        calibration=Calibration.fit(weights @ [fitted, boosted.outputs] + intercept, examples),
    )


def _line(examples: Examples) -> tuple[Line, Floats]:
    """A regression on the score-like columns, spread over all columns, and its log odds for the examples."""
    rows = np.flatnonzero([column.predictor.score_like for column in examples.columns])
    predictors = [examples.columns[row].predictor for row in rows]
    is_chance = np.array([p.is_chance for p in predictors], bool)
    with_traits = is_chance & np.array([p.uses == "both" for p in predictors], bool)
    start = (with_traits if with_traits.any() else is_chance) * 1.0
    penalty = np.where(is_chance | ~is_chance.any(), PENALTY, PENALTY_BESIDE_A_CHANCE)
    values = np.empty((len(rows), len(examples.is_link)))
    for place, row in enumerate(rows):
        values[place] = straightened(examples.values[row], is_chance[place])
    line = fit_line(values, examples, ratio(start, start.sum()), penalty)
    slopes, effects = np.zeros((2, len(examples.columns)))
    slopes[rows], effects[rows] = line.slopes, line.effects
    return Line(slopes, line.intercept, effects), line.slopes @ values + line.intercept


def _boost(examples: Examples, settings: boosting.Settings, parts: int, rng: np.random.Generator) -> _Boosted:
    """The mean of one set of trees for each part of the pairs."""
    intercept = _intercept(examples, np.zeros(len(examples.is_link)))
    # A pair is a non-link in many masks, and all its examples must fall in one part.
    pairs, pair_of = np.unique(examples.keys, return_inverse=True)
    part_of = (rng.permutation(len(pairs)) % parts)[pair_of]
    trees: list[Tree] = []
    gain, unseen = np.zeros(len(examples.columns)), np.zeros(len(part_of))
    for part in range(parts):
        own = part_of == part
        grown, own_gain = boosting.boost(examples.rows(own), intercept, settings, rng)
        unseen[~own] = Trees.join(grown).total(examples.values[:, ~own])
        trees += grown
        gain += own_gain
    joined = Trees.join(trees).times(1 / parts)
    return _Boosted(joined, gain, intercept, unseen if parts > 1 else joined.total(examples.values))


def _intercept(examples: Examples, log_odds: Floats) -> float:
    nothing = np.zeros(0)
    shifted = examples.shifted(log_odds)
    return fit_line(np.zeros((0, len(log_odds))), shifted, nothing, nothing).intercept
