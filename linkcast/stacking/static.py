"""Which links are missing from a network? Hide some that are there, and learn to find them again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import numpy as np

from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast.predictors.declaration import Predictor
from linkcast.predictors.memo import once
from linkcast.predictors.table import Table
from linkcast.predictors.view import View
from linkcast.progress import Progress
from linkcast.stacking import blend
from linkcast.stacking.examples import Examples, draw
from linkcast.stacking.forest import FOOD_WEB_GRID, fit_forest
from linkcast.stacking.learner import Learner
from linkcast.stacking.missingness import split
from linkcast.stacking.question import Baseline, Question, degree_product
from linkcast.stacking.shortlist import shortlist, tiers
from linkcast.workers import Workers


@dataclass(frozen=True)
class Masking:
    parts: int
    """The links are split into this many parts, which are hidden one at a time..."""
    links: int
    """...until about this many have been hidden."""
    non_links: int


STACK = Masking(parts=10, links=3_000, non_links=15_000)
STACK_LARGE = Masking(parts=10, links=10_000, non_links=100_000)
PAPER = Masking(parts=5, links=1, non_links=10_000)
MOST_LINKS_PER_MASK = 30_000
MASKED_NODES = 2_500
"""Masks times nodes, at most: the cost of a dense mask is cubic in its nodes."""


class MissingLinks(Question):
    def hiding(self, links: Pairs) -> Self:
        return replace(self, network=self.network.hiding(links))

    def withholding(self, links: Pairs) -> Self:
        """For a test: these links are hidden wherever the question could learn them from."""
        return self.hiding(links)

    @once
    def view(self) -> View:
        return View(self.network, self.traits)

    def candidates(self) -> Candidates:
        return Candidates(self.network)

    def shortlist(self) -> Pairs:
        return shortlist(self.view())

    def examples(
        self, predictors: Sequence[Predictor], rng: np.random.Generator, workers: Workers, progress: Progress
    ) -> Examples:
        plan = PAPER if self.options.method == "paper" else STACK_LARGE if self.network.is_large else STACK
        return self.masked_examples(plan, predictors, rng, workers, progress)

    def masked_examples(
        self,
        plan: Masking,
        predictors: Sequence[Predictor],
        rng: np.random.Generator,
        workers: Workers,
        progress: Progress,
    ) -> Examples:
        links, candidates, large = self.network.links, self.candidates(), self.network.is_large
        masks = split(links, min(plan.parts, len(links)), self.network.kind, self.options.missingness, rng)
        masks = masks[: self._mask_count(plan)]
        counts = (MOST_LINKS_PER_MASK, plan.non_links // len(masks))

        def from_mask(mask: tuple[Pairs, np.random.Generator]) -> Examples:
            hidden, rng = mask
            masked = self.hiding(hidden)
            sample = draw(hidden, candidates, tiers(masked.view()) if large else (), counts, rng)
            table = masked.table(predictors)
            values = table.values(sample.pairs)
            progress.advance(1 / len(masks), "computing predictors")
            # The learner's odds are to be those of all links against all candidates.
            return Examples.drawn(table.columns, values, sample).shifted(np.log(len(hidden) / len(links)))

        return Examples.join(workers.map(from_mask, zip(masks, rng.spawn(len(masks)), strict=True)))

    def learn(self, examples: Examples, rng: np.random.Generator, workers: Workers) -> Learner:
        if self.options.method == "paper":
            return fit_forest(examples, FOOD_WEB_GRID, rng, workers)
        return blend.fit_blend(examples, blend.LARGE if self.network.is_large else blend.MISSING_LINKS, rng)

    def table(self, predictors: Sequence[Predictor]) -> Table:
        return Table.of(self.view(), predictors)

    def _mask_count(self, plan: Masking) -> int:
        wanted = ceil(plan.links * plan.parts / len(self.network.links))
        return wanted if self.network.is_large else min(wanted, ceil(MASKED_NODES / self.network.size))

    def baselines(self) -> Mapping[str, Baseline]:
        return {"degree_product": degree_product(self.network, self.network.links)}
