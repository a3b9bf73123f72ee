"""What is asked of a network. Static and temporal jobs share one pipeline, and differ in this."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from linkcast.arrays import Floats
from linkcast.candidates import Candidates
from linkcast.network import Network
from linkcast.pairs import Pairs
from linkcast.predictors import Model
from linkcast.predictors.columns import Column
from linkcast.predictors.declaration import Predictor
from linkcast.progress import Progress
from linkcast.stacking.examples import Examples
from linkcast.stacking.learner import Learner
from linkcast.workers import Workers


class Table(Protocol):
    """Predictor values for any block of pairs."""

    @property
    def columns(self) -> tuple[Column, ...]: ...

    def values(self, pairs: Pairs) -> Floats: ...


@dataclass(frozen=True)
class Baseline:
    label: str
    score: Callable[[Pairs], Floats]


class Question(Protocol):
    @property
    def network(self) -> Network:
        """All that may be used to answer it."""

    def candidates(self) -> Candidates: ...

    def predictors(self, model: Model) -> Sequence[Predictor]: ...

    def examples(
        self, predictors: Sequence[Predictor], rng: np.random.Generator, workers: Workers, progress: Progress
    ) -> Examples: ...

    def learn(self, examples: Examples, rng: np.random.Generator, workers: Workers) -> Learner: ...

    def table(self, predictors: Sequence[Predictor]) -> Table: ...

    def score(self, output: Floats) -> Floats:
        """The learner's output on the scale from 0 to 1."""

    def baselines(self) -> Mapping[str, Baseline]: ...
