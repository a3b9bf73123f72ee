"""Models trained on the references alone, as predictors for the network in hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from threading import Lock
from typing import Any

import numpy as np

from linkcast.arrays import Floats, Indices
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.predictors import USES, Model, select
from linkcast.predictors.algebra import PairValues
from linkcast.predictors.declaration import STACK, Family, Predictor
from linkcast.predictors.memo import once
from linkcast.predictors.table import Table
from linkcast.predictors.trait_space import TraitSpace
from linkcast.predictors.view import View
from linkcast.progress import Progress
from linkcast.stacking.blend import MISSING_LINKS, fit_blend
from linkcast.stacking.examples import Examples
from linkcast.stacking.learner import Learner
from linkcast.stacking.static import STACK as MASKING
from linkcast.stacking.static import Masking, MissingLinks
from linkcast.transfer.matching import on_shared_traits, same_links
from linkcast.workers import Workers
from linkcast_schemas.options import Options

LINKS = 8_000
NON_LINKS = 40_000
"""Examples from all references together."""
KEYS_PER_REFERENCE = 2**48

family = Family(
    "references", source="linkcast", methods=STACK, reads="references", score_like=True, is_chance=True
)


@family.pair("Learnt from references", uses="both")
def references(pupil: Pupil) -> PairValues:
    """The score of the default method, trained on the references and not on this network."""
    return pupil.chances("full")


@family.pair("Learnt from references' structure")
def references_structure(pupil: Pupil) -> PairValues:
    """The same without traits."""
    return pupil.chances("structure")


@family.pair("Learnt from references' traits", uses="traits")
def references_traits(pupil: Pupil) -> PairValues:
    """The same from traits alone."""
    return pupil.chances("traits")


class Lessons:
    """What the references teach. The folds of a job share it."""

    def __init__(self, network: Network, options: Options) -> None:
        self.memo: dict[Any, Any] = {}
        self.network, self.options = on_shared_traits(network), options
        self.traits = TraitSpace(self.network)
        self._training = Lock()

    def withholding(self, links: Pairs) -> Lessons:
        """A reference may have been compiled from this very network, and would then give a test away."""
        copies = [same_links(self.network, links, reference) for reference in self.network.references]
        if not any(copies):
            return self
        hidden = (each.hiding(same) for each, same in zip(self.network.references, copies, strict=True))
        return Lessons(
            replace(self.network, references=tuple(each for each in hidden if each.links)), self.options
        )

    def predictors(self, model: Model) -> list[Predictor]:
        usable = family.predictors if self.network.references else []
        return [p for p in usable if p.uses in USES[model] and (self.traits or p.uses == "links")]

    def examples(
        self, predictors: Sequence[Predictor], rng: np.random.Generator, workers: Workers, progress: Progress
    ) -> Examples:
        """With the columns that the network and all references have."""
        count = len(self.network.references)
        plan = Masking(MASKING.parts, ceil(LINKS / count), NON_LINKS // count)
        rngs = rng.spawn(count)

        def from_reference(number: int) -> Examples:
            reference = self.network.references[number]
            question = MissingLinks(reference, self.options, TraitSpace(reference))
            examples = question.masked_examples(
                plan, predictors, rngs[number], workers, progress.part(1 / count)
            )
            return replace(examples, keys=examples.keys + number * KEYS_PER_REFERENCE)

        parts = workers.map(from_reference, range(count))
        own = Table.of(View(self.network, self.traits), predictors).columns
        shared = set.intersection(*(set(part.names) for part in parts))
        names = [column.name for column in own if column.name in shared]
        return Examples.join([part.named(names) for part in parts])

    def learner(self, model: Model) -> Learner:
        with self._training:
            return self._learner(model)

    def base_predictors(self, model: Model) -> list[Predictor]:
        return select("stack", self.network, model if self.traits else "structure")

    @once
    def _learner(self, model: Model) -> Learner:
        examples = self._all_examples().of(set(self.base_predictors(model)))
        return fit_blend(examples, MISSING_LINKS, np.random.default_rng(self.options.seed))

    @once
    def _all_examples(self) -> Examples:
        # Not the job's workers: a thread that helps with other work while it holds the lock could deadlock.
        rng = np.random.default_rng(self.options.seed)
        return self.examples(self.base_predictors("full"), rng, Workers(), Progress())


class Pupil:
    """One view of the network, to which the lessons are applied."""

    def __init__(self, lessons: Lessons, view: View) -> None:
        all_shared = len(lessons.network.traits) == len(view.network.traits)
        self._lessons, self._view = lessons, view if all_shared else View(view.network, lessons.traits)

    def chances(self, model: Model) -> PairValues:
        learner = self._lessons.learner(model)
        table = Table.of(self._view, self._lessons.base_predictors(model))
        row_of = {column.name: row for row, column in enumerate(table.columns)}
        used = [row_of[name] for name in learner.columns]

        def values(rows: Indices, columns: Indices) -> Floats:
            output = learner.output(table.values(Pairs(rows, columns + table.first_target))[used])
            return learner.calibration.missing_link_chance(output, 0.2)

        return values
