"""Traits that sum up another trait of a node's recorded partners, such as the mass of its largest prey."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from linkcast.network.traits import NumericTrait, Trait
from linkcast.reading.derived.agreement import FEWEST
from linkcast.reading.derived.observed import Observed
from linkcast.reading.phrases import quoted

SUMMARIES = {"least": pl.min, "greatest": pl.max, "mean": pl.mean, "median": pl.median}
MOST_TRAITS = 40
MOST_WORK = 2_000_000
"""Links times traits."""
ROUNDING, NEARLY_ALL = 0.01, 0.9


def partner_summaries(traits: Sequence[Trait], observed: Observed) -> dict[str, str]:
    """What each such trait equals, by its name."""
    numeric = [t for t in traits if isinstance(t, NumericTrait) and len(np.unique(t.values)) > FEWEST]
    numeric, found = numeric[: int(np.clip(MOST_WORK // len(observed.network.links), 2, MOST_TRAITS))], {}
    for view in observed.views if len(numeric) > 1 else ():
        columns = {str(k): trait.values[view.partner] for k, trait in enumerate(numeric)}
        links = pl.DataFrame(columns | {"node": view.node}, nan_to_null=True)
        for word, summary in SUMMARIES.items():
            table = links.group_by("node").agg(summary(*columns))
            summed, own = table.drop("node").to_numpy().T, [t.values[table["node"]] for t in numeric]
            for trait, values in zip(numeric, own, strict=True):
                known = np.isfinite(values + summed)
                # Near a value that most nodes share, anything is within a per cent of it.
                margin = ROUNDING * np.minimum(np.abs(values), np.nanstd(trait.values))
                equal = (np.abs(summed - values) <= margin).sum(axis=1)
                for k in np.flatnonzero((equal >= 2 * FEWEST) & (equal >= NEARLY_ALL * known.sum(axis=1))):
                    # Where like links with like, a node's own value does as well as its partners'.
                    itself = np.abs(numeric[k].values[table["node"]] - values) <= margin
                    if itself.mean() < 0.5 and len(np.unique(values[known[k]])) > FEWEST:
                        found[trait.name] = (
                            f"it is the {word} {quoted(numeric[k].name)} of each node's partners"
                        )
    return found
