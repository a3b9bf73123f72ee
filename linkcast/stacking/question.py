"""What is asked of a network. Static and temporal jobs share one pipeline, and differ in this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit

from linkcast.arrays import Floats
from linkcast.contributions import Meaning
from linkcast.network import Network
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast.predictors import Model, select
from linkcast.predictors.declaration import Predictor
from linkcast.predictors.memo import once
from linkcast.predictors.table import Table
from linkcast.predictors.trait_space import TraitSpace
from linkcast.progress import Progress
from linkcast.stacking.examples import Examples
from linkcast.stacking.learner import Learner
from linkcast.workers import Workers
from linkcast_schemas.options import Options


@dataclass(frozen=True)
class Baseline:
    label: str
    score: Callable[[Pairs], Floats]


@dataclass(frozen=True, eq=False)
class Question(ABC):
    network: Network
    """All that may be used to answer it."""
    options: Options
    traits: TraitSpace
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def predictors(self, model: Model) -> Sequence[Predictor]:
        return select(self.options.method, self.network, model if self.traits else "structure")

    @once
    def scored(self) -> Candidates | Pairs:
        """The candidates that get a score. In a large network, the rest tie for last place."""
        candidates = self.candidates()
        if not self.network.is_large:
            return candidates
        likely = self.shortlist()
        likely = likely[candidates.contains(likely)]
        # Where all pairs are alike, as among isolated couples, none stands out and any will do.
        return likely or candidates.sample(1000, np.random.default_rng(self.options.seed))

    @property
    def meaning(self) -> Meaning:
        return "vote" if self.options.method == "paper" else "missing_link"

    def score(self, learner: Learner, output: Floats) -> Floats:
        """The learner's output on the scale from 0 to 1."""
        if self.meaning == "missing_link":
            return learner.calibration.missing_link_chance(output, self.options.missing_fraction)
        score: Floats = expit(output) if self.meaning == "link" else output.clip(0, 1)
        return score

    def seen_before(self) -> Pairs | None:
        """The pairs that were linked in an earlier layer, if there are layers."""
        return None

    @abstractmethod
    def candidates(self) -> Candidates: ...

    @abstractmethod
    def shortlist(self) -> Pairs: ...

    @abstractmethod
    def examples(
        self, predictors: Sequence[Predictor], rng: np.random.Generator, workers: Workers, progress: Progress
    ) -> Examples: ...

    @abstractmethod
    def learn(self, examples: Examples, rng: np.random.Generator, workers: Workers) -> Learner: ...

    @abstractmethod
    def table(self, predictors: Sequence[Predictor]) -> Table: ...

    @abstractmethod
    def baselines(self) -> Mapping[str, Baseline]: ...


def degree_product(network: Network, links: Pairs) -> Baseline:
    outward, inward = (
        np.bincount(ends, minlength=network.size) * 1.0 for ends in (links.source, links.target)
    )
    if network.kind == "undirected":
        outward = inward = outward + inward
    return Baseline("Degree product", lambda pairs: outward[pairs.source] * inward[pairs.target])
