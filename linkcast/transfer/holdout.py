"""Tests a model that only references trained, on references that it did not see."""

from dataclasses import replace

import numpy as np

from linkcast.evaluation.folds import fold_parts
from linkcast.evaluation.trial import Plan, Trial
from linkcast.reading.readback import Notice
from linkcast.transfer.questions import FromReferences


def hold_out_references(question: FromReferences) -> Plan:
    options, references = question.options, question.network.references
    if len(references) < 2:
        message = (
            "The network has too few links to test the ranking on, and testing it on references takes two. "
            "There is no AUC to say how good it is."
        )
        return Plan([], "Not evaluated.", (Notice("no_test", message),))
    trials = []
    for fold, number in enumerate(np.random.default_rng(options.seed).permutation(len(references)), 1):
        held = references[number]
        hidden = held.links if question.by_traits else fold_parts(held.links, held.kind, options)[0][0]
        tested = replace(held.hiding(hidden), references=tuple(r for r in references if r is not held))
        trials.append(Trial(FromReferences.of(tested, options, question.by_traits), hidden, 1, fold))
        if fold == options.folds:
            break
    share = "all its links" if question.by_traits else f"one in {options.folds} of its links"
    message = (
        "This network has too few links to test on, so the AUCs were measured on the references. They are "
        "too high if the references are more like each other than like this one, as webs of one study are."
    )
    return Plan(
        trials,
        f"Tested on {len(trials)} of the references, and not on this network. Each in turn had {share} "
        "hidden, the whole method was run with the other references, and every candidate pair was ranked.",
        (Notice("tested_on_references", message),),
    )
