"""The best pairs, by name."""

import numpy as np
import polars as pl

from linkcast.arrays import Floats
from linkcast.pairs import Pairs
from linkcast.progress import Progress
from linkcast.stacking.fitting import BLOCK, Fit
from linkcast.stacking.question import Question


def rank(question: Question, fitted: Fit, top: int, progress: Progress) -> pl.DataFrame:
    """Tied pairs come in the order of their names."""
    requested = question.network.requested
    asked = question.candidates() if requested is None else requested
    pairs = [Pairs.of()]
    outputs: list[Floats] = [np.empty(0)]
    for block in asked.blocks(BLOCK):
        pairs.append(block)
        outputs.append(fitted.output("full", fitted.table.values(block)))
        progress.advance(len(block) / len(asked), "scoring pairs")
        if sum(map(len, pairs)) > 2 * top + BLOCK:
            best = np.argsort(-np.concatenate(outputs), kind="stable")[:top]
            pairs, outputs = [Pairs.join(*pairs)[best]], [np.concatenate(outputs)[best]]
    best = np.argsort(-np.concatenate(outputs), kind="stable")[:top]
    kept, names = Pairs.join(*pairs)[best], pl.Series(question.network.names, dtype=pl.String)
    return pl.DataFrame(
        {
            "rank": np.arange(1, len(kept) + 1),
            "source": names.gather(kept.source),
            "target": names.gather(kept.target),
            # Rounding in the last place must not let a score rise with rank.
            "score": np.minimum.accumulate(question.score(np.concatenate(outputs)[best])),
        }
    )
