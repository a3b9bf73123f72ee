"""The best pairs, by name, and the reasons for each."""

import numpy as np
import polars as pl

from linkcast.arrays import Floats, Indices
from linkcast.contributions import Contributions
from linkcast.network.pairs import Pairs
from linkcast.progress import Progress
from linkcast.stacking.attribution import Attribution
from linkcast.stacking.fitting import BLOCK, Fit
from linkcast.stacking.question import Question
from linkcast.workers import Workers


def rank(
    question: Question, fitted: Fit, workers: Workers, progress: Progress
) -> tuple[pl.DataFrame, Contributions]:
    """Tied pairs come in the order of their names."""
    requested = question.network.requested
    asked = question.scored() if requested is None else requested
    attribution, rows = Attribution(question, fitted), fitted.rows("full")

    def output(start: int) -> tuple[Floats, Indices]:
        block = asked[np.arange(start, min(start + BLOCK, len(asked)))]
        outputs = attribution.output(fitted.table.values(block)[rows])
        progress.advance(len(block) / len(asked), "scoring pairs")
        return outputs

    nothing = np.empty(0), np.empty((len(attribution.scale.families), 0), np.int16)
    outputs, parts = map(
        np.hstack, zip(nothing, *workers.map(output, range(0, len(asked), BLOCK)), strict=True)
    )
    best = np.argsort(-outputs, kind="stable")[: question.options.top]
    links = _as_table(question, asked[best], question.score(fitted.learners["full"], outputs[best]))
    return links, attribution.reasons(outputs[best], parts.take(best, axis=1))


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
