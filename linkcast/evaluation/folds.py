"""Cross-validation over links."""

import numpy as np

from linkcast.evaluation.trial import Plan, Trial
from linkcast.network import Kind
from linkcast.options import Options
from linkcast.pairs import Pairs
from linkcast.stacking.missingness import IN_WORDS, split
from linkcast.stacking.static import MissingLinks


def cross_validation(question: MissingLinks) -> Plan:
    options = question.options
    parts = fold_parts(question.network.links, question.network.kind, options)
    repeated = f", repeated {options.repeats} times" if options.repeats > 1 else ""
    return Plan(
        [Trial(question.withholding(hidden), hidden, repeat, fold) for hidden, repeat, fold in parts],
        f"{options.folds}-fold cross-validation{repeated}. Each fold of the links was hidden, the whole "
        "method was run on the rest, and every candidate pair was ranked. "
        f"Unobserved pairs count as non-links.{IN_WORDS[options.missingness]}",
    )


def fold_parts(links: Pairs, kind: Kind, options: Options) -> list[tuple[Pairs, int, int]]:
    """The links to hide, with the number of their repeat and of their fold."""
    rngs = np.random.default_rng((options.seed, 0, 1)).spawn(options.repeats)
    return [
        (hidden, repeat, fold)
        for repeat, rng in enumerate(rngs, 1)
        for fold, hidden in enumerate(split(links, options.folds, kind, options.missingness, rng), 1)
    ]
