"""What a learner is trained on."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkcast.arrays import Flags, Floats, Indices
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast.predictors.declaration import Predictor
from linkcast.predictors.table import Column


@dataclass(frozen=True, eq=False)
class Sample:
    pairs: Pairs
    is_link: Flags
    offset: Floats
    """What sampling added to each pair's log odds of being a link."""


def draw(
    links: Pairs,
    others: Candidates,
    tiers: Sequence[Pairs],
    counts: tuple[int, int],
    rng: np.random.Generator,
) -> Sample:
    """Up to `counts` links and non-links.

    In a sparse network a uniform draw holds almost no non-link that is hard to tell from a link. So each of
    `tiers` gives as many as all remaining pairs do. They must be disjoint, and chosen without knowing which
    pairs are `links`.
    """
    chosen = _some(links, counts[0], rng)
    near = [tier[others.contains(tier)] for tier in tiers]
    drawn = [_some(tier, counts[1] // (len(tiers) + 1), rng) for tier in near]
    far = others.without(Pairs.join(Pairs.of(), *near))
    far_drawn = far.sample(counts[1] - sum(map(len, drawn)), rng)

    pairs = Pairs.join(chosen, *drawn, far_drawn)
    rate = np.full(len(pairs), _rate(len(far_drawn), len(far)))
    for tier, available, taken in zip(tiers, near, drawn, strict=True):
        rate[pairs.within(tier)] = _rate(len(taken), len(available))
    return Sample(pairs, np.arange(len(pairs)) < len(chosen), np.log(_rate(len(chosen), len(links)) / rate))


def _some(pairs: Pairs, count: int, rng: np.random.Generator) -> Pairs:
    return pairs if len(pairs) <= count else pairs[np.sort(rng.choice(len(pairs), count, replace=False))]


def _rate(drawn: int, available: int) -> float:
    return drawn / available if available else 1.0


@dataclass(frozen=True, eq=False)
class Examples:
    columns: tuple[Column, ...]
    values: Floats
    """One row for each column, and one column for each example."""
    is_link: Flags
    offset: Floats
    weight: Floats
    keys: Indices
    """The same for all examples of one pair."""

    @classmethod
    def drawn(
        cls, columns: tuple[Column, ...], values: Floats, sample: Sample, weight: float = 1
    ) -> Examples:
        return cls(
            columns,
            values,
            sample.is_link,
            sample.offset,
            np.full(len(sample.pairs), float(weight)),
            sample.pairs.keys,
        )

    @classmethod
    def join(cls, parts: Sequence[Examples]) -> Examples:
        return cls(
            parts[0].columns,
            np.hstack([part.values for part in parts]),
            np.concatenate([part.is_link for part in parts]),
            np.concatenate([part.offset for part in parts]),
            np.concatenate([part.weight for part in parts]),
            np.concatenate([part.keys for part in parts]),
        )

    def of(self, predictors: Collection[Predictor]) -> Examples:
        return self.named([column.name for column in self.columns if column.predictor in predictors])

    def named(self, names: Sequence[str]) -> Examples:
        row_of = {name: row for row, name in enumerate(self.names)}
        rows = [row_of[name] for name in names]
        return replace(self, columns=tuple(self.columns[row] for row in rows), values=self.values[rows])

    def rows(self, which: Flags) -> Examples:
        return Examples(
            self.columns,
            self.values[:, which],
            self.is_link[which],
            self.offset[which],
            self.weight[which],
            self.keys[which],
        )

    def shifted(self, log_odds: Floats | float) -> Examples:
        return replace(self, offset=self.offset + log_odds)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)
