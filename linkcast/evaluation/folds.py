"""Cross-validation over links."""

import numpy as np

from linkcast.evaluation.trial import Plan, Trial
from linkcast.network import Kind
from linkcast.network.pairs import Pairs
from linkcast.stacking.missingness import IN_WORDS, split
from linkcast.stacking.question import Question
from linkcast.stacking.static import MissingLinks
from linkcast.temporal.windows import linked_in
from linkcast_schemas.options import Options
from linkcast_schemas.readback import Notice


def cross_validation(question: MissingLinks) -> Plan:
    options, links = question.options, question.network.links
    parts = fold_parts(links, question.network.kind, options)
    trials = [trial for part in parts if (trial := among_linked(question.withholding(part[0]), *part))]
    if not trials:
        message = (
            "The ranking could not be tested: hiding links leaves their nodes without any, or leaves no "
            "other pair to tell them from. There is no AUC to say how good it is."
        )
        return Plan([], "Not evaluated.", (Notice("no_test", message),))
    repeated = f", repeated {options.repeats} times" if options.repeats > 1 else ""
    untested = len(links) - sum(len(trial.answer) for trial in trials if trial.repeat == 1)
    left_out = f" That left {untested} of the {len(links)} hidden links untested." if untested else ""
    return Plan(
        trials,
        f"{options.folds}-fold cross-validation{repeated}. Each fold of the links was hidden, the whole "
        "method was run on the rest, and every candidate pair of nodes that still had a link was ranked."
        f"{left_out} Unobserved pairs count as non-links.{IN_WORDS[options.missingness]}",
        newcomer_links=untested,
    )


def among_linked(question: Question, hidden: Pairs, repeat: int, fold: int) -> Trial | None:
    """A node that has lost all its links gives them away: it would not be listed if it had none."""
    linked = linked_in(question.network, [question.network.links])
    answer = hidden.between(linked)
    if not 0 < len(answer) < len(question.candidates().between(linked)):
        return None
    return Trial(question, answer, repeat, fold, linked)


def fold_parts(links: Pairs, kind: Kind, options: Options) -> list[tuple[Pairs, int, int]]:
    """The links to hide, with the number of their repeat and of their fold."""
    rngs = np.random.default_rng((options.seed, 0, 1)).spawn(options.repeats)
    return [
        (hidden, repeat, fold)
        for repeat, rng in enumerate(rngs, 1)
        for fold, hidden in enumerate(split(links, options.folds, kind, options.missingness, rng), 1)
    ]
