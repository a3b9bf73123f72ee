"""The baseline that knows each node and cannot pair them: its log odds are the sum of a term for each end."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkcast.arrays import Floats, ratio
from linkcast.examples import Examples
from linkcast.learners.logistic import fit_logistic

KNOTS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
"""The quantiles at which a curve may bend."""
DEGREES = {"degree.source", "degree.target", "degree[out].source", "degree[in].target", "degree.lower"}
MOST_OF_A_CLASS = 700
MOST_CURVES = 30
PENALTY_OF_A_TREND, PENALTY_OF_A_BEND = 60.0, 600.0


@dataclass(frozen=True, eq=False)
class Curve:
    """A broken line of one value of a node, such as its degree or its mass."""

    rows: list[int]
    """The column that holds the value. Without direction two do, and the ends share the curve."""
    knots: Floats
    heights: Floats
    """At each knot. While the curve is being fitted, a row for each shape that it is made of."""

    def at(self, values: Floats) -> Floats:
        return np.asarray(sum(self._at(values[row]) for row in self.rows))

    def _at(self, values: Floats) -> Floats:
        # Comparing with a few knots is quicker than searching among them.
        knots = self.knots.astype(values.dtype)[:, None]
        climbed = ((values - knots[:-1]) / (knots[1:] - knots[:-1])).clip(0, 1)
        # Not a BLAS product, whose rounding depends on a pair's place in its block and would split ties.
        rises = (self.heights[..., 1:] - self.heights[..., :-1]).astype(values.dtype)
        return np.asarray(np.einsum("...k,kn->...n", rises, climbed))


@dataclass(frozen=True, eq=False)
class NodesAlone:
    curves: Sequence[Curve]

    @classmethod
    def fit(cls, examples: Examples, rng: np.random.Generator) -> NodesAlone:
        """A penalised logistic regression on all that the examples say of one end at a time."""
        # The offsets tell how likely the full model found a pair, which is not for this model to know.
        examples = _thinned(examples.reweighted(), rng)
        curves = _most_telling(_unfitted_curves(examples), examples)
        if not curves:
            return cls(())
        design = np.vstack([curve.at(examples.values) for curve in curves])
        shapes = [(curve, place == 0) for curve in curves for place in range(len(curve.heights))]
        penalty = np.array([PENALTY_OF_A_TREND if is_trend else PENALTY_OF_A_BEND for _, is_trend in shapes])
        # With few examples it stays near the degree product, which is hard to beat there.
        prior = [is_trend and examples.columns[curve.rows[0]].name in DEGREES for curve, is_trend in shapes]
        slopes = fit_logistic(design, examples, np.array(prior, float), penalty).slopes
        of_each = np.split(slopes, np.cumsum([len(curve.heights) for curve in curves])[:-1])
        return cls([replace(c, heights=own @ c.heights) for c, own in zip(curves, of_each, strict=True)])

    def output(self, values: Floats) -> Floats:
        return sum((curve.at(values) for curve in self.curves), np.zeros(values.shape[1]))


def _thinned(examples: Examples, rng: np.random.Generator) -> Examples:
    """Non-links are kept in proportion to their weights, so few of those kept count for much less."""
    chance = np.ones(len(examples))
    for own in (examples.is_link, ~examples.is_link):
        chance[own] = (MOST_OF_A_CLASS * examples.weight[own] / examples.weight[own].sum()).clip(max=1)
    kept = rng.random(len(examples)) < chance
    examples, weight = examples[kept], examples.weight[kept] / chance[kept]
    # The penalties are for examples of about unit weight, and the intercept takes up the difference.
    for own in (examples.is_link, ~examples.is_link):
        weight[own] /= weight[own].mean()
    return replace(examples, weight=weight)


def _unfitted_curves(examples: Examples) -> list[Curve]:
    rows_of, curves = defaultdict(list), []
    for row, column in enumerate(examples.columns):
        if column.predictor.of_one_node:
            rows_of[column.of_either_end].append(row)
    for rows in rows_of.values():
        ordered = np.sort(examples.values[rows], axis=None).astype(float)
        knots = np.unique(ordered[(np.array(KNOTS) * (len(ordered) - 1)).astype(int)])
        if len(knots) > 1:
            # Log odds rise with the logarithm of a degree, and evenly with a trait's rank.
            is_count = examples.columns[rows[0]].predictor.uses == "links" and knots[0] >= 0
            trend = np.log(knots + ordered[ordered > 0][0] / 2) if is_count else np.arange(len(knots))
            steps = np.tri(len(knots)).T[1:] if len(knots) > 2 else np.zeros((0, 2))
            curves.append(Curve(rows, knots, np.vstack([trend, steps])))
    return curves


def _most_telling(curves: list[Curve], examples: Examples) -> list[Curve]:
    """Of hundreds of traits, those that differ most between links and other pairs."""
    if len(curves) <= MOST_CURVES:
        return curves
    trends = np.array([curve.at(examples.values)[0] for curve in curves])
    links, others = (
        np.average(trends[:, own], 1, examples.weight[own]) for own in (examples.is_link, ~examples.is_link)
    )
    return [curves[k] for k in np.argsort(-ratio(np.abs(links - others), trends.std(axis=1)))[:MOST_CURVES]]
