"""Cross-validation over the links of a static network."""

import numpy as np

from linkcast.evaluation.trial import Trial
from linkcast.options import Options
from linkcast.stacking.static import MissingLinks, split


def folds(question: MissingLinks) -> list[Trial]:
    options = question.options
    if not options.folds:
        return []
    rngs = np.random.default_rng((options.seed, 0, 1)).spawn(options.repeats)
    return [
        Trial(question.hiding(hidden), hidden, repeat, fold)
        for repeat, rng in enumerate(rngs, 1)
        for fold, hidden in enumerate(split(question.network.links, options.folds, rng), 1)
    ]


def protocol(options: Options) -> str:
    if not options.folds:
        return "Not evaluated, because folds=0."
    repeated = f", repeated {options.repeats} times" if options.repeats > 1 else ""
    return (
        f"{options.folds}-fold cross-validation{repeated}. Each fold of the links was hidden, the whole "
        "method was run on the rest, and every candidate pair was ranked. "
        "Unobserved pairs count as non-links."
    )
