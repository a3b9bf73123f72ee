"""Trains the models of a question on shared examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Floats
from linkcast.predictors import Model
from linkcast.predictors.table import Column, Table
from linkcast.progress import Progress
from linkcast.stacking.examples import Examples
from linkcast.stacking.learner import Learner
from linkcast.stacking.question import Question
from linkcast.workers import Workers

BLOCK = 32_768
"""Pairs whose predictors are in memory at a time."""


@dataclass(frozen=True, eq=False)
class Fit:
    learners: Mapping[Model, Learner]
    table: Table
    """The predictors of all the learners, on the question's whole network."""
    examples: Examples

    def rows(self, model: Model) -> list[int]:
        row_of = {column.name: row for row, column in enumerate(self.table.columns)}
        return [row_of[name] for name in self.learners[model].columns]

    def columns(self, model: Model) -> list[Column]:
        return [self.table.columns[row] for row in self.rows(model)]

    def output(self, model: Model, values: Floats) -> Floats:
        return self.learners[model].output(values[self.rows(model)])


def fit(
    question: Question, models: Sequence[Model], seed: Sequence[int], workers: Workers, progress: Progress
) -> Fit:
    """`full` comes first, and is the same whichever models follow it."""
    own = {model: question.predictors(model) for model in models}
    predictors = list(dict.fromkeys(predictor for model in models for predictor in own[model]))
    sampling, *learning = np.random.default_rng(seed).spawn(1 + len(models))

    def prepare() -> Table:
        table = question.table(predictors)
        question.scored()
        progress.advance(0.1, "computing predictors")
        return table

    examples, table = workers.both(
        lambda: question.examples(predictors, sampling, workers, progress.part(0.5)), prepare
    )

    def learn(number: int) -> Learner:
        learner = question.learn(examples.of(set(own[models[number]])), learning[number], workers)
        progress.advance(0.4 / len(models), "training")
        return learner

    learners = dict(zip(models, workers.map(learn, range(len(models))), strict=True))
    return Fit(learners, table, examples)
