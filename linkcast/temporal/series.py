"""The predictors of a target layer, from the layers before it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.predictors.declaration import Predictor
from linkcast.predictors.history import DECAYS, History
from linkcast.predictors.memo import once
from linkcast.predictors.table import Table
from linkcast.predictors.trait_space import TraitSpace
from linkcast.predictors.view import View
from linkcast.stacking.shortlist import tiers
from linkcast.temporal import windows
from linkcast_schemas.options import Options

TARGET_SHARE = 0.5
"""Of a mixture of the partly observed layer and its past."""


class Series:
    """What the windows of one network share."""

    def __init__(self, network: Network, options: Options, traits: TraitSpace) -> None:
        self.memo: dict[Any, Any] = {}
        self.network, self.options, self.traits = network, options, traits
        self.layers = windows.layer_links(network)

    def view(self, links: Pairs) -> View:
        return View(replace(self.network, links=links, layers=()), self.traits)

    @once
    def layer_table(self, layer: int, predictors: tuple[Predictor, ...]) -> Table:
        return Table.of(self.view(self.layers[layer]), predictors)


class Window:
    def __init__(self, series: Series, target: int, observed: Pairs | None) -> None:
        """`observed` is the part of the target layer that may be seen, if any may."""
        self.memo: dict[Any, Any] = {}
        self.series, self.target, self.observed = series, target, observed

    @once
    def history(self) -> History:
        return History(self.series.network, self.series.traits, self.series.layers[: self.target])

    @once
    def mixture(self) -> View:
        """The slowly decaying sum of all that may be seen."""
        if self.observed is None:
            return self.history().decayed(DECAYS[-1])
        known = History(
            self.series.network, self.series.traits, [*self.series.layers[: self.target], self.observed]
        )
        weights = np.append(TARGET_SHARE, (1 - TARGET_SHARE) * self.history().decay(DECAYS[-1]))
        return View(known.network, known.traits, known.total(weights))

    def tiers(self) -> list[Pairs]:
        """The pairs with more than a remote chance: those seen before, and a large network's shortlist."""
        if self.series.network.is_large:
            return [self.mixture().network.links, *tiers(self.mixture())]
        return [self.history().network.links]

    def table(self, predictors: Sequence[Predictor]) -> Table:
        def reading(source: str) -> tuple[Predictor, ...]:
            return tuple(p for p in predictors if p.reads == source and p.uses != "traits")

        of_links, tables = reading("network"), []
        if self.observed is not None:
            tables.append(Table.of(self.series.view(self.observed), of_links).at_lag("lag 0"))
        if self.series.options.method == "paper":
            for lag in range(1, windows.flow(self.series.network, self.series.options) + 1):
                tables.append(self.series.layer_table(self.target - lag, of_links).at_lag(f"lag {lag}"))
        else:
            tables.append(Table.of(self.history(), reading("history")).at_lag("all layers"))
            tables.append(Table.of(self.history().decayed(DECAYS[0]), of_links).at_lag(f"decay {DECAYS[0]}"))
            tables.append(Table.of(self.mixture(), of_links).at_lag(f"decay {DECAYS[-1]}"))
        tables.append(Table.of(self.history(), [p for p in predictors if p.uses == "traits"]))
        tables += [self._member_table(member).at_lag("all layers") for member in reading("window")]
        return Table.join(tables)

    @once
    def _member_table(self, member: Predictor) -> Table:
        return Table.of_values(member, member.prepare(self), self.series.network.first_target)
