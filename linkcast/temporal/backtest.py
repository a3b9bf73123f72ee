"""Tests a temporal method on the last layer, with nothing from its future."""

from dataclasses import replace

from linkcast.evaluation.folds import fold_parts
from linkcast.evaluation.trial import Plan, Trial
from linkcast.network import Layer, Network
from linkcast.network.pairs import Pairs
from linkcast.predictors.trait_space import TraitSpace
from linkcast.stacking.missingness import IN_WORDS
from linkcast.temporal import windows
from linkcast.temporal.sequential import TargetLayer
from linkcast_schemas.options import Options
from linkcast_schemas.readback import Notice


def backtest(network: Network, options: Options) -> Plan:
    last = network.layers[-1]
    if windows.completes_last(options):
        parts = fold_parts(last.links, network.kind, options) if len(last.links) >= options.folds else []
        tests = [
            (_with_last(network, last.links.without(hidden)), hidden, repeat, fold)
            for hidden, repeat, fold in parts
        ]
        protocol = (
            f"{options.folds}-fold cross-validation on the last layer, {last.label}. Each fold of its links "
            "was hidden, the whole method was run on the rest and on the earlier layers, and every other "
            f"pair of known nodes was ranked.{IN_WORDS[options.missingness]}"
        )
    else:
        tests = [(_with_last(network, None), last.links, 1, 1)]
        protocol = (
            f"Backtest on the last layer, {last.label}. The whole method was run on the earlier layers "
            "alone, and ranked every pair of the nodes known by then."
        )
    trials = [trial for test in tests if (trial := _trial(options, *test))]
    if not trials or len(trials) < len(tests):
        return Plan([], "Not evaluated.", (Notice("no_backtest", _why_not(network, options)),))
    tested = sum(len(trial.answer) for trial in trials if trial.repeat == 1)
    return Plan(trials, protocol, newcomer_links=len(last.links) - tested)


def _with_last(network: Network, observed: Pairs | None) -> Network:
    layers = network.layers[:-1]
    if observed is not None:
        layers = (*layers, Layer(network.layers[-1].label, observed))
    return replace(network, layers=layers, links=Pairs.join(*(layer.links for layer in layers)).distinct())


def _trial(options: Options, seen: Network, hidden: Pairs, repeat: int, fold: int) -> Trial | None:
    # A node that only the hidden links mention would give itself away by being there.
    known = windows.linked_in(seen, [seen.links])
    past, answer = seen.restricted_to(known), hidden.among(known)
    if not len(answer) or not windows.can_learn(past, options):
        return None
    question = TargetLayer(past, options, TraitSpace(past))
    return Trial(question, answer, repeat, fold) if len(question.candidates()) > len(answer) else None


def _why_not(network: Network, options: Options) -> str:
    needed = 2 + (not windows.completes_last(options)) + bool(options.ensemble)
    if len(network.layers) < needed:
        cause = f"that takes {needed} layers, and there are {len(network.layers)}"
    else:
        cause = "the layers have too few links, or too few non-links, among nodes known from earlier layers"
    return (
        f"The ranking could not be tested on the last layer: {cause}. There is no AUC to say how good it is."
    )
