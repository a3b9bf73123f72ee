"""The best pairs, by name."""

import numpy as np
import polars as pl

from linkcast.arrays import Floats
from linkcast.pairs import Pairs
from linkcast.progress import Progress
from linkcast.stacking.fitting import BLOCK, Fit
from linkcast.stacking.question import Question
from linkcast.workers import Workers


def rank(question: Question, fitted: Fit, workers: Workers, progress: Progress) -> pl.DataFrame:
    """Tied pairs come in the order of their names."""
    requested = question.network.requested
    asked = question.scored() if requested is None else requested

    def output(start: int) -> Floats:
        block = asked[np.arange(start, min(start + BLOCK, len(asked)))]
        outputs = fitted.output("full", fitted.table.values(block))
        progress.advance(len(block) / len(asked), "scoring pairs")
        return outputs

    outputs = np.concatenate([np.empty(0), *workers.map(output, range(0, len(asked), BLOCK))])
    best = np.argsort(-outputs, kind="stable")[: question.options.top]
    return _as_table(question, asked[best], question.score(outputs[best]))


def _as_table(question: Question, pairs: Pairs, scores: Floats) -> pl.DataFrame:
    names, seen = pl.Series(question.network.names, dtype=pl.String), question.seen_before()
    table = pl.DataFrame(
        {
            "rank": np.arange(1, len(pairs) + 1),
            "source": names.gather(pairs.source),
            "target": names.gather(pairs.target),
            # Rounding in the last place must not let a score rise with rank.
            "score": np.minimum.accumulate(scores),
        }
    )
    return table if seen is None else table.with_columns(seen_before=pairs.within(seen))
