"""Tests a model that only references trained, on references that it did not see."""

from dataclasses import replace
from itertools import islice

import numpy as np

from linkcast.evaluation.folds import among_linked, fold_parts
from linkcast.evaluation.trial import Plan, Trial
from linkcast.network import Network
from linkcast.transfer.matching import is_copy
from linkcast.transfer.questions import FromReferences
from linkcast_schemas.readback import Notice


def hold_out_references(question: FromReferences) -> Plan:
    options, references = question.options, question.network.references
    order = np.random.default_rng(options.seed).permutation(len(references))
    possible = (_trial(question, references[number], fold) for fold, number in enumerate(order, 1))
    trials = list(islice(filter(None, possible), options.folds))
    if not trials:
        message = (
            "The network has too few links to test the ranking on, and testing it on references takes two "
            "different ones. There is no AUC to say how good it is."
        )
        return Plan([], "Not evaluated.", (Notice("no_test", message),))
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


def _trial(question: FromReferences, held: Network, fold: int) -> Trial | None:
    others = tuple(other for other in question.network.references if not is_copy(held, other))
    if not others:
        return None
    options, by_traits = question.options, question.by_traits
    hidden = held.links if by_traits else fold_parts(held.links, held.kind, options)[0][0]
    tested = FromReferences.of(replace(held.hiding(hidden), references=others), options, by_traits)
    return Trial(tested, hidden, 1, fold) if by_traits else among_linked(tested, hidden, 1, fold)
