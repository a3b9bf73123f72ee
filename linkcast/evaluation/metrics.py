"""How well scores separate links from other pairs. Tied pairs are never ordered by luck."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from linkcast.arrays import Flags, Floats

FALSE_POSITIVE_RATES = np.concatenate([[0, 0.0001, 0.0003, 0.001, 0.003], np.linspace(0.01, 1, 100).round(2)])
RECALLS = np.linspace(0.01, 1, 100).round(2)


class Separation:
    def __init__(self, links: Floats, others: Floats, weights: Floats | None = None, last: int = 0) -> None:
        """`weights` says how many pairs each of `others` stands for, where they are a sample. `last` more
        non-links have a score of minus infinity."""
        self._links = np.sort(links)
        if weights is None:
            self._others, self._weight_below = np.sort(others), np.arange(len(others) + 1.0)
        else:
            order = np.argsort(others)
            self._others, self._weight_below = others[order], np.append(0, np.cumsum(weights[order]))
        if last:
            self._others = np.append(-np.inf, self._others)
            self._weight_below = np.append(0, self._weight_below + last)
        self._other_count = float(self._weight_below[-1])

    @classmethod
    def of(cls, scores: Floats, is_link: Flags) -> Separation:
        return cls(scores[is_link], scores[~is_link])

    def counts(self) -> tuple[int, int]:
        return len(self._links), round(self._other_count)

    def resampled(self, count: int, rng: np.random.Generator) -> Separation:
        """As many links as non-links, each drawn with replacement."""
        drawn = np.searchsorted(self._weight_below, rng.random(count) * self._other_count, side="right") - 1
        return Separation(rng.choice(self._links, count), self._others[drawn])

    def chance(self) -> float:
        """The precision of a random ranking."""
        return len(self._links) / (len(self._links) + self._other_count)

    def roc_auc(self) -> float:
        ahead = self._false(self._links, ties=True) + self._false(self._links, ties=False)
        return float(1 - ahead.mean() / 2 / self._other_count)

    def pr_auc(self) -> float:
        """Average precision."""
        return float(self._precision(self._links).mean())

    def precision_at(self, count: int) -> float:
        """The share of links expected among the first `count` pairs."""
        cuts = np.unique(np.concatenate([self._links[-count:], self._others[-count:]]))[::-1]
        found = np.append(0, self._true(cuts))
        return float(np.interp(count, found + np.append(0, self._false(cuts, ties=True)), found) / count)

    def roc_curve(self) -> Floats:
        """The true positive rate at each of `FALSE_POSITIVE_RATES`."""
        cuts = np.unique(self._links)[::-1]
        false = np.column_stack([self._false(cuts, ties=False), self._false(cuts, ties=True)]).ravel()
        true = np.append(0, np.repeat(self._true(cuts), 2)[:-1])
        rates: Floats = np.interp(FALSE_POSITIVE_RATES, false / self._other_count, true / len(self._links))
        return rates

    def pr_curve(self) -> Floats:
        """The precision on first reaching each of `RECALLS`."""
        needed = np.ceil((RECALLS * len(self._links)).round(9)).astype(int)
        return self._precision(self._links[-needed])

    def _precision(self, cuts: Floats) -> Floats:
        true = self._true(cuts)
        precision: Floats = true / (true + self._false(cuts, ties=True))
        return precision

    def _true(self, cuts: Floats) -> Floats:
        return (len(self._links) - np.searchsorted(self._links, cuts)).astype(float)

    def _false(self, cuts: Floats, *, ties: bool) -> Floats:
        below = np.searchsorted(self._others, cuts, side="left" if ties else "right")
        above: Floats = self._other_count - self._weight_below[below]
        return above


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None
