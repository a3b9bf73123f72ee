"""Divides a learner's output between the families of its predictors."""

import numpy as np
import polars as pl

from linkcast.arrays import Floats, Indices
from linkcast.contributions import Contributions, Scale
from linkcast.stacking.fitting import Fit
from linkcast.stacking.learner import straightened
from linkcast.stacking.question import Question
from linkcast.stacking.trees import LEAF, Trees

TYPICAL_PAIRS = 2_000
DECIMALS = {"stack": 3, "paper": 4}


class Attribution:
    """A family gets its linear terms and the steps that a pair takes at its forks, less their usual sum."""

    def __init__(self, question: Question, fitted: Fit) -> None:
        self._learner = learner = fitted.learners["full"]
        named = [column.predictor.family for column in fitted.columns("full")]
        families = tuple(dict.fromkeys(named))
        self._family_of = np.array([families.index(family) for family in named])
        steps = _steps_by_family(learner.trees, self._family_of, len(families))
        self._worth = np.vstack([learner.trees.value, steps])

        examples = fitted.examples
        unlinked = np.flatnonzero(~examples.is_link)
        some = unlinked[:: -(-len(unlinked) // TYPICAL_PAIRS)]
        row_of = {name: row for row, name in enumerate(examples.names)}
        typical = examples.values[:, some][[row_of[name] for name in learner.columns]]
        outputs, terms = self._terms(typical)
        assert np.array_equal(outputs, learner.output(typical)), (
            "the learner has a part that is not attributed"
        )
        self._usual = terms.mean(axis=1, keepdims=True)
        self.scale = Scale(question.meaning, families, float(outputs.mean()), DECIMALS[learner.method])

    def output(self, values: Floats) -> tuple[Floats, Indices]:
        """The learner's output, and its parts as families by pairs, in units of the last decimal."""
        outputs, terms = self._terms(values)
        parts = np.rint((terms - self._usual) * 10**self.scale.decimals)
        # Millions of pairs wait in memory until the best are known.
        return outputs, parts.astype(np.int16 if np.abs(parts).max() < 2**15 else np.int64)

    def reasons(self, outputs: Floats, parts: Indices) -> Contributions:
        columns = {f"family{number}": row for number, row in enumerate(parts)}
        return Contributions(self.scale, pl.DataFrame({"logit": outputs, **columns}))

    def _terms(self, values: Floats) -> tuple[Floats, Floats]:
        # One walk of the trees gives the output too: with a forest, it is most of the cost of ranking.
        learner = self._learner
        totals = learner.trees.totals(values, self._worth)
        linear, terms = np.zeros(values.shape[1]), totals[1:]
        for column in np.flatnonzero(learner.slopes):
            term = learner.slopes[column] * straightened(values[column], learner.is_chance[column])
            linear += term
            terms[self._family_of[column]] += term
        return totals[0] + linear + learner.intercept, terms


def _steps_by_family(trees: Trees, family_of: Indices, families: int) -> Floats:
    """For each family and each fork or leaf: how far that family's forks moved the value on the way there."""
    root = np.repeat(trees.starts[:-1], np.diff(trees.starts))
    steps = np.zeros((families, len(root)))
    level = trees.starts[:-1]
    while len(forks := level[trees.column[level] != LEAF]):
        parents = np.tile(forks, 2)
        level = root[parents] + np.append(trees.left[forks], trees.right[forks])
        steps[:, level] = steps[:, parents]
        steps[family_of[trees.column[parents]], level] += trees.value[level] - trees.value[parents]
    return steps
