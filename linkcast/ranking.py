"""The best pairs of a network, and pairs by name."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linkcast.arrays import Floats
from linkcast.features import Features
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.parallel import parallel_map
from linkcast.reading.phrases import near_matches, quoted
from linkcast_schemas.errors import InputError

BLOCK = 32_768
"""Pairs whose predictors are in memory at a time."""


def best_pairs(
    features: Features, judge: Callable[[Floats], tuple[Floats, NDArray[Any]]], top: int | None
) -> tuple[Pairs, Floats, NDArray[Any]]:
    """`judge` gives a block's outputs, and any rows to keep beside them. Tied pairs come in name order."""
    network = features.network
    asked = features.scored() if network.requested is None else network.requested
    asked = asked.between(network.ranked) if network.unranked else asked

    def judged(start: int) -> tuple[Floats, NDArray[Any]]:
        return judge(features.table().values(asked[start : start + BLOCK]))

    outputs, rows = map(np.hstack, zip(*parallel_map(judged, range(0, len(asked), BLOCK)), strict=True))
    least = -np.partition(-outputs, top - 1)[top - 1] if top and top < len(outputs) else -np.inf
    best = np.flatnonzero(~(outputs < least))
    best = best[np.argsort(-outputs[best], kind="stable")[:top]]
    return asked[best], outputs[best], rows.take(best, axis=1)


def named_pairs(network: Network, pairs: Pairs, scores: Floats, find_chances: Floats | None) -> pl.DataFrame:
    names = pl.Series(network.names, dtype=pl.String)
    table = pl.DataFrame(
        {
            "rank": np.arange(1, len(pairs) + 1),
            "source": names.gather(pairs.source),
            "target": names.gather(pairs.target),
            # Rounding in the last place must not let a score rise with rank.
            "score": np.minimum.accumulate(scores),
        }
    )
    if find_chances is not None:
        table = table.with_columns(find_chance=np.minimum.accumulate(find_chances))
    if network.layers:
        table = table.with_columns(seen_before=pairs.within(network.links))
    zeros = network.zeros.without(network.absences)
    return table.with_columns(not_observed=pairs.within(zeros)) if len(zeros) else table


def numbered_pairs(network: Network, pairs: Iterable[tuple[str, str]] | Any) -> Pairs:
    """From pairs of names, or from a dataframe with the columns `source` and `target`."""
    if hasattr(pairs, "columns"):
        pairs = zip(pairs["source"], pairs["target"], strict=True)  # type: ignore[index]
    listed, ends = [(str(source), str(target)) for source, target in pairs], []
    for place, (end, nodes) in enumerate({"source": network.sources, "target": network.targets}.items()):
        number_of = {network.names[node]: node for node in nodes}
        if unknown := [pair[place] for pair in listed if pair[place] not in number_of]:
            raise InputError(
                f"The network has no {end} called {quoted(unknown[0])}.{near_matches(unknown, number_of)}"
            )
        ends.append([number_of[pair[place]] for pair in listed])
    numbered = Pairs.of(*ends)
    if len(loops := numbered.source[numbered.source == numbered.target]):
        raise InputError(
            f"{quoted(network.names[loops[0]])} is paired with itself, and self-loops are not scored."
        )
    return numbered.lower_first() if network.kind == "undirected" else numbered
