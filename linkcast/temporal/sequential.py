"""Sequential stacking: learn how each layer followed from those before it, and apply that to the target."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from linkcast.contributions import Meaning
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast.predictors import Model
from linkcast.predictors.declaration import Predictor
from linkcast.predictors.memo import once
from linkcast.predictors.table import Table
from linkcast.progress import Progress
from linkcast.stacking import blend
from linkcast.stacking.examples import Examples, draw
from linkcast.stacking.forest import TEMPORAL_GRID, fit_forest
from linkcast.stacking.learner import Learner
from linkcast.stacking.missingness import split
from linkcast.stacking.question import Baseline, Question, degree_product
from linkcast.stacking.shortlist import shortlist
from linkcast.temporal import windows
from linkcast.temporal.members import members
from linkcast.temporal.series import Series, Window
from linkcast.workers import Workers

COUNTS = {"stack": (5_000, 10_000), "paper": (10_000, 10_000)}
"""The most links and non-links that one window gives."""
MASK_PARTS = 5
OLDER_WEIGHT = 0.7
MIN_MASKED_LINKS = 1_000


class TargetLayer(Question):
    """With `predict=next` the target follows the network's layers; with `last` it is the last of them."""

    @property
    def partly_observed(self) -> bool:
        return windows.completes_last(self.options)

    @property
    def meaning(self) -> Meaning:
        return "link" if self.options.method == "stack" and not self.partly_observed else super().meaning

    @once
    def series(self) -> Series:
        return Series(self.network, self.options, self.traits)

    @once
    def window(self) -> Window:
        layers = self.series().layers
        if self.partly_observed:
            return Window(self.series(), len(layers) - 1, layers[-1])
        return Window(self.series(), len(layers), None)

    def predictors(self, model: Model) -> Sequence[Predictor]:
        return [*super().predictors(model), *(members(self.options) if model != "traits" else ())]

    def candidates(self) -> Candidates:
        return Candidates(self.network, self.series().layers[-1] if self.partly_observed else Pairs.of())

    def shortlist(self) -> Pairs:
        return shortlist(self.window().mixture())

    def seen_before(self) -> Pairs:
        return self.window().history().network.links

    def examples(
        self, predictors: Sequence[Predictor], rng: np.random.Generator, workers: Workers, progress: Progress
    ) -> Examples:
        plan = self._plan(rng)
        latest, stack = plan[-1][0], self.options.method == "stack"

        def from_window(planned: tuple[tuple[int, Pairs | None], np.random.Generator]) -> Examples:
            (target, hidden), rng = planned
            links, others = windows.labels(self.network, self.options, target)
            window = Window(self.series(), target, None if hidden is None else links.without(hidden))
            asked = links if hidden is None else hidden
            sample = draw(asked, others, window.tiers() if stack else (), COUNTS[self.options.method], rng)
            table = window.table(predictors)
            values = table.values(sample.pairs)
            progress.advance(1 / len(plan), "computing predictors")
            examples = Examples.drawn(table.columns, values, sample, OLDER_WEIGHT ** min(latest - target, 12))
            return examples.shifted(np.log(len(asked) / len(links)))

        return Examples.join(workers.map(from_window, zip(plan, rng.spawn(len(plan)), strict=True)))

    def learn(self, examples: Examples, rng: np.random.Generator, workers: Workers) -> Learner:
        if self.options.method == "paper":
            return fit_forest(examples, TEMPORAL_GRID, rng, workers)
        return blend.fit_blend(examples, blend.LARGE if self.network.is_large else blend.LAYERS, rng)

    def table(self, predictors: Sequence[Predictor]) -> Table:
        return self.window().table(predictors)

    def baselines(self) -> Mapping[str, Baseline]:
        seen, previous = self.seen_before(), self.window().history().layers[0]
        baselines = {
            "same_as_last_layer": _repeating("Same as last layer", previous),
            "ever_seen": _repeating("Ever seen", seen),
            "degree_product": degree_product(self.network, seen),
        }
        return baselines | {member.name: self._alone(member) for member in members(self.options)}

    def _alone(self, member: Predictor) -> Baseline:
        table = self.table([member])
        return Baseline(member.label, lambda pairs: table.values(pairs)[0])

    def _plan(self, rng: np.random.Generator) -> list[tuple[int, Pairs | None]]:
        """Each training window's target layer, and the links hidden in it if it is partly observed."""
        targets = windows.targets(self.network, self.options)
        if not self.partly_observed:
            return [(target, None) for target in targets]
        plan: list[tuple[int, Pairs | None]] = []
        for target in targets:
            links = self.series().layers[target]
            masks = split(
                links, min(MASK_PARTS, len(links)), self.network.kind, self.options.missingness, rng
            )
            # The layer to complete is most like itself, so a small one is masked in every way.
            every = (
                self.options.method == "stack"
                and target == targets[-1]
                and len(links) < MIN_MASKED_LINKS * MASK_PARTS
            )
            plan += [(target, mask) for mask in masks[: None if every and not self.network.is_large else 1]]
        return plan


def _repeating(label: str, links: Pairs) -> Baseline:
    # All other pairs tie for last place, with those off a large network's shortlist.
    return Baseline(label, lambda pairs: np.where(pairs.within(links), 1, -np.inf))
