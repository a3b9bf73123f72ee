"""The questions that references help to answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from linkcast.contributions import Meaning
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.predictors import Model
from linkcast.predictors.declaration import Predictor
from linkcast.predictors.table import Table
from linkcast.progress import Progress
from linkcast.stacking.examples import Examples
from linkcast.stacking.question import Baseline
from linkcast.stacking.static import MissingLinks
from linkcast.transfer.lessons import Lessons, Pupil
from linkcast.workers import Workers
from linkcast_schemas.options import Options


@dataclass(frozen=True, eq=False)
class WithReferences(MissingLinks):
    """The network's own model, with what the references teach among its predictors."""

    lessons: Lessons

    def withholding(self, links: Pairs) -> Self:
        return replace(self.hiding(links), lessons=self.lessons.withholding(links))

    def predictors(self, model: Model) -> Sequence[Predictor]:
        return [*super().predictors(model), *self.lessons.predictors(model)]

    def table(self, predictors: Sequence[Predictor]) -> Table:
        pupil, first_target = Pupil(self.lessons, self.view()), self.network.first_target
        own = super().table([p for p in predictors if p.reads != "references"])
        learnt = [
            Table.of_values(p, p.prepare(pupil), first_target) for p in predictors if p.reads == "references"
        ]
        return Table.join([own, *learnt])


@dataclass(frozen=True, eq=False)
class FromReferences(MissingLinks):
    """A network with too few links to train on, so that the references do all the training."""

    lessons: Lessons
    by_traits: bool
    """So few nodes have a link that the links say nothing."""

    @classmethod
    def of(cls, network: Network, options: Options, by_traits: bool) -> FromReferences:
        lessons = Lessons(network, options)
        return cls(lessons.network, options, lessons.traits, lessons, by_traits)

    def predictors(self, model: Model) -> Sequence[Predictor]:
        return super().predictors("traits" if self.by_traits else model)

    def examples(
        self, predictors: Sequence[Predictor], rng: np.random.Generator, workers: Workers, progress: Progress
    ) -> Examples:
        return self.lessons.examples(predictors, rng, workers, progress)

    @property
    def meaning(self) -> Meaning:
        # Every link of a species list is missing, so the score is the chance that a survey would find it.
        return "link" if self.by_traits else "missing_link"

    def baselines(self) -> Mapping[str, Baseline]:
        return {} if self.by_traits else super().baselines()
