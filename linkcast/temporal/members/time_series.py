"""Forecasts each predictor of a pair from its own past, and asks a forest what the forecasts mean."""

import numpy as np

from linkcast.arrays import Floats, Indices
from linkcast.network.candidates import Candidates
from linkcast.network.pairs import Pairs
from linkcast.predictors import select
from linkcast.predictors.algebra import PairValues, ratio
from linkcast.predictors.memo import once
from linkcast.predictors.table import Table
from linkcast.stacking.examples import Examples, draw
from linkcast.stacking.forest import Grid, balanced_f_measure, fit_forest
from linkcast.stacking.learner import Learner
from linkcast.temporal.series import Series, Window
from linkcast.temporal.windows import linked_in
from linkcast.workers import Workers

FOREST = Grid(depths=(6,), sizes=(100,), merit=balanced_f_measure)
COUNTS = (10_000, 10_000)


def votes(window: Window) -> PairValues:
    series, target = window.series, window.target
    # The forest learns from the latest transition that the window can see.
    forest = next(filter(None, (_forest(series, earlier) for earlier in range(target - 1, 0, -1))), None)

    def values(rows: Indices, columns: Indices) -> Floats:
        if forest is None:
            return np.full(len(rows), 0.5)
        return forest.output(_forecasts(series, target, Pairs(rows, columns + series.network.first_target)))

    return values


def next_values(past: Floats) -> Floats:
    """One step of AR(1), fitted to each series along the first axis by the Yule-Walker equations."""
    mean = past.mean(axis=0)
    gaps = past - mean
    persistence = ratio((gaps[1:] * gaps[:-1]).sum(axis=0), (gaps * gaps).sum(axis=0))
    forecast: Floats = mean + persistence * gaps[-1]
    return forecast


def _tables(series: Series, target: int) -> list[Table]:
    predictors = tuple(p for p in select("paper", series.network, "structure"))
    return [
        series.layer_table(layer, predictors)
        for layer in range(max(0, target - series.options.search), target)
    ]


def _forecasts(series: Series, target: int, pairs: Pairs) -> Floats:
    return next_values(np.array([table.values(pairs) for table in _tables(series, target)]))


@once
def _forest(series: Series, target: int) -> Learner | None:
    known, links = linked_in(series.network, series.layers[:target]), series.layers[target]
    rng = np.random.default_rng((series.options.seed, target))
    sample = draw(links.between(known), Candidates(series.network, links, known), (), COUNTS, rng)
    if sample.is_link.all() or not sample.is_link.any():
        return None
    columns, values = _tables(series, target)[0].columns, _forecasts(series, target, sample.pairs)
    return fit_forest(Examples.drawn(columns, values, sample), FOREST, rng, Workers())
