"""Which links are missing from a network? Hide some that are there, and learn to find them again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkcast.arrays import Floats
from linkcast.candidates import Candidates
from linkcast.network import Network
from linkcast.options import Options
from linkcast.pairs import Pairs
from linkcast.predictors import Model, select
from linkcast.predictors.columns import Columns
from linkcast.predictors.declaration import Predictor
from linkcast.predictors.trait_space import TraitSpace
from linkcast.predictors.view import View
from linkcast.progress import Progress
from linkcast.stacking.blend import fit_blend
from linkcast.stacking.examples import Examples
from linkcast.stacking.forest import FOOD_WEB_GRID, fit_forest
from linkcast.stacking.learner import Learner
from linkcast.stacking.question import Baseline
from linkcast.stacking.scores import missing_link_chance
from linkcast.workers import Workers


@dataclass(frozen=True)
class Masking:
    parts: int
    """The links are split into this many parts..."""
    masks: int
    """...and this many of them are hidden, one at a time."""
    non_links: int
    """Over all masks."""


MASKING = {"stack": Masking(parts=10, masks=10, non_links=15_000), "paper": Masking(5, 1, 10_000)}


@dataclass(frozen=True, eq=False)
class MissingLinks:
    network: Network
    options: Options
    traits: TraitSpace

    def hiding(self, links: Pairs) -> MissingLinks:
        return replace(self, network=self.network.hiding(links))

    def candidates(self) -> Candidates:
        return Candidates(self.network)

    def predictors(self, model: Model) -> Sequence[Predictor]:
        return select(self.options.method, self.network.kind, model if self.traits else "structure")

    def examples(
        self, predictors: Sequence[Predictor], rng: np.random.Generator, workers: Workers, progress: Progress
    ) -> Examples:
        plan, links, candidates = MASKING[self.options.method], self.network.links, self.candidates()
        masks = split(links, min(plan.parts, len(links)), rng)[: plan.masks]
        samples = [candidates.sample(plan.non_links // len(masks), rng) for _ in masks]
        link_weight = len(links) / sum(map(len, masks))
        other_weight = len(candidates) / sum(map(len, samples))

        def from_mask(drawn: tuple[Pairs, Pairs]) -> Examples:
            hidden, others = drawn
            table = self.hiding(hidden).table(predictors)
            is_link = np.repeat([True, False], [len(hidden), len(others)])
            values = table.values(Pairs.join(hidden, others))
            progress.advance(1 / len(masks), "computing predictors")
            return Examples(table.columns, values, is_link, np.where(is_link, link_weight, other_weight))

        return Examples.join(workers.map(from_mask, zip(masks, samples, strict=True)))

    def learn(self, examples: Examples, rng: np.random.Generator, workers: Workers) -> Learner:
        if self.options.method == "paper":
            return fit_forest(examples, FOOD_WEB_GRID, rng, workers)
        return fit_blend(examples, rng)

    def table(self, predictors: Sequence[Predictor]) -> Columns:
        return Columns(View(self.network, self.traits), predictors)

    def score(self, output: Floats) -> Floats:
        if self.options.method == "paper":
            return output.clip(0, 1)
        return missing_link_chance(output, self.options.missing_fraction)

    def baselines(self) -> Mapping[str, Baseline]:
        links, size = self.network.links, self.network.size
        outward, inward = (
            np.bincount(ends, minlength=size).astype(float) for ends in (links.source, links.target)
        )
        if self.network.kind == "undirected":
            outward = inward = outward + inward
        return {"degree_product": Baseline("Degree product", lambda p: outward[p.source] * inward[p.target])}


def split(links: Pairs, parts: int, rng: np.random.Generator) -> list[Pairs]:
    return [links[np.sort(part)] for part in np.array_split(rng.permutation(len(links)), parts)]
