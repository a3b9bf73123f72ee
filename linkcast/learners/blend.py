"""The default learner: a blend of a logistic regression and boosted trees.

On a small network the examples are few and some of their labels are wrong, so whatever is learnt from them
alone does worse than the kernel regressions that it starts from. Every part is therefore drawn towards
that start, and moves away only as far as the examples justify.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from linkcast.arrays import Floats
from linkcast.examples import Examples
from linkcast.learners import Learner, boosting
from linkcast.learners.additive import Additive, straightened
from linkcast.learners.logistic import LogisticModel, fit_intercept, fit_logistic
from linkcast.learners.trees import Tree, Trees
from linkcast.parallel import parallel_map
from linkcast.predictors.algebra import ratio

PENALTY = 30.0
PENALTY_BESIDE_A_CHANCE = 1000.0
LINKS_FOR_HALF_THAT_SHARE = 200
SHARE_PENALTY = 50.0
SAY_OF_THE_TOP = 0.8
MEASURE = (
    "A weighted mean of two shares: of the boosted trees' gain, and of the logistic regression's "
    "standardised coefficients."
)


@dataclass(frozen=True)
class Blend(Learner):
    trees: boosting.Settings
    tree_share: float
    """With very many links."""
    weigh_by_holdout: bool = False
    """This needs examples that are like the pairs to rank, which those of earlier layers are not."""

    def fit(self, examples: Examples, rng: np.random.Generator) -> Additive:
        if not any(column.predictor.score_like for column in examples.columns):
            return Blend(boosting.ALONE, 1)._fit(examples.reweighted(), 1, rng)
        links = int(examples.is_link.sum())
        return self._fit(examples, self.tree_share * links / (links + LINKS_FOR_HALF_THAT_SHARE), rng)

    def _fit(self, examples: Examples, share: float, rng: np.random.Generator) -> Additive:
        line, start = _regression(examples), fit_intercept(np.zeros(len(examples)), examples)
        weights, shift = np.array([1 - share, share]), 0.0
        cross_fit = cache(
            partial(self._cross_fit, examples, start, 4 if self.weigh_by_holdout else 2, *rng.spawn(1))
        )
        if self.weigh_by_holdout:
            trees, gain, unseen = cross_fit()
            weights = _weights(unseen, examples, weights)
            shift = fit_intercept(weights @ unseen, examples)
        else:
            grown, gain = boosting.boost(examples, start, self.trees, rng)
            trees = Trees.join(grown)
        importance = weights @ np.array([ratio(part, part.sum()) for part in (line.effects, gain)])
        return Additive(
            importance=ratio(importance, importance.sum()),
            measure=MEASURE,
            unseen=lambda: weights @ cross_fit()[2] + shift,
            trees=trees.times(weights[1]),
            slopes=weights[0] * line.slopes,
            is_chance=np.array([column.predictor.is_chance for column in examples.columns]),
            intercept=float(weights @ [line.intercept, start] + shift),
        )

    def _cross_fit(
        self, examples: Examples, start: float, parts: int, rng: np.random.Generator
    ) -> tuple[Trees, Floats, Floats]:
        """The mean of one set of trees for each part of the pairs, and their gain. Then each example's log
        odds by the regressions and by the trees of the other parts."""
        part_of, rngs = examples.in_parts(parts, rng), rng.spawn(parts)

        def on_part(part: int) -> tuple[list[Tree], Floats, Floats]:
            own = examples[part_of == part]
            grown, gain = boosting.boost(own, start, self.trees, rngs[part])
            outputs = [
                _log_odds(_regression(own), examples),
                Trees.join(grown).total(examples.values) + start,
            ]
            return grown, gain, np.array(outputs) * (part_of != part)

        grown, gains, outputs = zip(*parallel_map(on_part, np.unique(part_of)), strict=True)
        trees = Trees.join([tree for trees in grown for tree in trees]).times(1 / len(grown))
        return trees, np.sum(gains, axis=0), np.sum(outputs, axis=0) / (len(grown) - 1)


MISSING_LINKS = Blend(boosting.IN_A_BLEND, 0.5, weigh_by_holdout=True)
# A survey's rare links are too few to weigh the two parts by.
SURVEY = Blend(boosting.IN_A_BLEND, 0.25)
LAYERS = Blend(boosting.IN_A_BLEND, 0.6)
# The trees level off among the surest pairs, where links cannot be told from missing ones. The line goes on.
LARGE = Blend(boosting.LARGE, 0.88)


def _weights(unseen: Floats, examples: Examples, prior: Floats) -> Floats:
    """Of the regression and the trees.

    Nearly all examples are unlikely pairs, which trees sort best. Among the likeliest, which are the ones
    that people read, their steps are mostly noise. So those examples have a say of their own.
    """
    outputs, penalty = prior @ unseen, np.full(2, SHARE_PENALTY)
    top = outputs >= np.median(outputs[examples.is_link])
    overall = fit_logistic(unseen, examples, prior, penalty).slopes.clip(min=0.01)
    at_top = fit_logistic(unseen[:, top], examples[top], prior, penalty).slopes.clip(min=0.01)
    weights: Floats = (1 - SAY_OF_THE_TOP) * overall + SAY_OF_THE_TOP * at_top * overall.sum() / at_top.sum()
    return weights


def _regression(examples: Examples) -> LogisticModel:
    """On the score-like columns, with slopes of 0 for the others."""
    rows = np.flatnonzero([column.predictor.score_like for column in examples.columns])
    predictors = [examples.columns[row].predictor for row in rows]
    is_chance = np.array([p.is_chance for p in predictors], bool)
    with_traits = is_chance & np.array([p.uses == "both" for p in predictors], bool)
    start = (with_traits if with_traits.any() else is_chance) * 1.0
    penalty = np.where(is_chance | ~is_chance.any(), PENALTY, PENALTY_BESIDE_A_CHANCE)
    values = np.empty((len(rows), len(examples)))
    for place, row in enumerate(rows):
        values[place] = straightened(examples.values[row], is_chance[place])
    fitted = fit_logistic(values, examples, ratio(start, start.sum()), penalty)
    slopes, effects = np.zeros((2, len(examples.columns)))
    slopes[rows], effects[rows] = fitted.slopes, fitted.effects
    return LogisticModel(slopes, fitted.intercept, effects)


def _log_odds(line: LogisticModel, examples: Examples) -> Floats:
    total = np.full(len(examples), line.intercept)
    for row in np.flatnonzero(line.slopes):
        total += line.slopes[row] * straightened(
            examples.values[row], examples.columns[row].predictor.is_chance
        )
    return total
