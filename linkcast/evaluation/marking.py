"""Marks the scores of one trial against its answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from linkcast.arrays import Flags, Floats
from linkcast.evaluation.metrics import Separation
from linkcast.evaluation.reliability import tally
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast.stacking.fitting import BLOCK
from linkcast.stacking.question import Question
from linkcast_schemas.evaluation import FoldScore, SubsetScore

TOP_COUNTS = (10, 20, 50, 100)
BALANCED_SAMPLE = 10_000


@dataclass(frozen=True, eq=False)
class Measured:
    label: str
    score: FoldScore
    roc_curve: Floats
    pr_curve: Floats
    tally: Floats | None = None
    promised_at: Mapping[str, float] = field(default_factory=dict)


class Marker:
    def __init__(
        self,
        question: Question,
        candidates: int,
        scored: Candidates | Pairs,
        answer: Pairs,
        repeat: int,
        fold: int,
    ) -> None:
        self._repeat, self._fold, self._seed = repeat, fold, question.options.seed
        self._links, self._candidates = len(answer), candidates
        seen = question.seen_before()
        self.is_link = np.concatenate([block.within(answer) for block in scored.blocks(8 * BLOCK)])
        self._seen = (
            None if seen is None else np.concatenate([b.within(seen) for b in scored.blocks(8 * BLOCK)])
        )
        # Candidates off a large network's shortlist. No pair that was seen before is among them.
        self._unscored_links = len(answer) - int(self.is_link.sum())
        self._unscored_others = self._candidates - len(scored) - self._unscored_links

    def measure(self, label: str, scores: Floats, predictor: str | None = None) -> Measured:
        separation = self._separation(scores, self.is_link, with_unscored=True)
        balanced = recurring = new = None
        if self._seen is not None:
            rng = np.random.default_rng((self._seed, self._repeat, self._fold, 2))
            balanced = separation.resampled(BALANCED_SAMPLE, rng).roc_auc()
            recurring = self._subset(scores, self._seen, with_unscored=False)
            new = self._subset(scores, ~self._seen, with_unscored=True)
        score = FoldScore(
            repeat=self._repeat,
            fold=self._fold,
            hidden_links=self._links,
            candidates=self._candidates,
            roc_auc=separation.roc_auc(),
            pr_auc=separation.pr_auc(),
            pr_auc_chance=separation.chance(),
            precision_at={str(n): separation.precision_at(n) for n in TOP_COUNTS if n <= self._candidates},
            predictor=predictor,
            balanced_roc_auc=balanced,
            recurring_links=recurring,
            new_links=new,
        )
        return Measured(label, score, separation.roc_curve(), separation.pr_curve())

    def with_reliability(self, measured: Measured, chances: Floats) -> Measured:
        most = min(TOP_COUNTS[-1], len(chances))
        best = np.sort(np.partition(chances, -most)[-most:])[::-1]
        promised = {
            count: float(best[: int(count)].sum()) / int(count) for count in measured.score.precision_at
        }
        return replace(measured, tally=tally(chances, self.is_link), promised_at=promised)

    def _separation(self, scores: Floats, is_link: Flags, with_unscored: bool) -> Separation:
        links, others = (self._unscored_links, self._unscored_others) if with_unscored else (0, 0)
        return Separation(np.append(scores[is_link], np.full(links, -np.inf)), scores[~is_link], last=others)

    def _subset(self, scores: Floats, which: Flags, with_unscored: bool) -> SubsetScore:
        separation = self._separation(scores[which], self.is_link[which], with_unscored)
        links, others = separation.counts()
        if not links or not others:
            return SubsetScore(links, links + others, None, None, None)
        return SubsetScore(
            links, links + others, separation.roc_auc(), separation.pr_auc(), separation.chance()
        )
