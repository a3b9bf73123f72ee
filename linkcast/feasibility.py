"""Refuses, before any work is done, a network that a method cannot learn from."""

from importlib.util import find_spec
from math import ceil

from linkcast.network import MAX_DENSE_NODES, Network
from linkcast.temporal.windows import MIN_EXAMPLES, can_learn, completes_last, linked_in
from linkcast.transfer.matching import on_shared_traits, without_copies
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import Options

MIN_LINKS = 10
MIN_LINKS_IN_TRAINING = 8
MIN_CANDIDATES = 10
MAX_NODES = 100_000


def require_learnable(network: Network, options: Options) -> None:
    if network.size > MAX_NODES:
        raise InputError(f"The network has {network.size:,} nodes; the limit is {MAX_NODES:,}.")
    if network.is_large and (options.method == "paper" or options.ensemble):
        field = "method=paper" if options.method == "paper" else "ensemble"
        raise InputError(
            f"The network has {network.size:,} nodes, and {field} takes up to {MAX_DENSE_NODES:,}. "
            f"Leave {field} out."
        )
    if network.references:
        _require_references(network, options)
        network, _ = without_copies(network)
    if network.layers:
        _require_transitions(network, options)
    else:
        _require_links(network, options)


def is_species_list(network: Network) -> bool:
    """Whether so few nodes have a link that only traits can say anything."""
    return len(network.links) < MIN_LINKS and linked_in(network, [network.links]).mean() <= 0.5


def _require_references(network: Network, options: Options) -> None:
    if network.layers or options.method == "paper":
        remedy = "Add predict=pooled" if network.layers else "Leave method=paper out"
        raise InputError(f"references serve the default method, without time layers. {remedy}.")
    if max(each.size for each in (network, *network.references)) > MAX_DENSE_NODES:
        raise InputError(f"With references, no network may have more than {MAX_DENSE_NODES:,} nodes.")
    for number, reference in enumerate(network.references, 1):
        if reference.kind != network.kind:
            raise InputError(
                f"Reference {number} is {reference.kind} and this network is {network.kind}. "
                "They must be of one kind."
            )
        if len(reference.links) < MIN_LINKS or reference.candidate_count < MIN_CANDIDATES:
            raise InputError(
                f"Reference {number} has {len(reference.links)} links and {reference.candidate_count} "
                f"unlinked pairs; learning from it takes at least {MIN_LINKS} of each."
            )
    if is_species_list(network) and not on_shared_traits(network).traits:
        names = (
            ", ".join(t.name for t in each.traits) or "none" for each in (network, network.references[0])
        )
        raise InputError(
            "With so few links, only traits can predict more, and no numeric or categorical trait is in this "
            "network and every reference under one name. Here: {}. In the first reference: {}.".format(*names)
        )


def _require_transitions(network: Network, options: Options) -> None:
    completing, needed = completes_last(options), 3 if options.ensemble else 2
    if len(network.layers) < needed:
        raise InputError(
            f"Learning how layers follow each other takes at least {needed} of them"
            f"{' with ensemble' if options.ensemble else ''}, and there are {len(network.layers)}. "
            "Use a shorter period, or predict=pooled to ignore time."
        )
    if options.missingness != "uniform" and not completing:
        raise InputError(
            f"missingness={options.missingness} is for finding what was missed, and a forecast hides "
            "nothing. Use predict=last or predict=pooled, or leave it out."
        )
    if options.flow >= options.search:
        raise InputError(f"flow={options.flow} must be less than search={options.search}.")
    if "tensorial_sbm" in options.ensemble and not completing:
        raise InputError(
            "ensemble=tensorial_sbm needs a partly observed layer. Add predict=last, or leave it out."
        )
    if "e_lstm_d" in options.ensemble and not (find_spec("jax") and find_spec("optax")):
        raise InputError(
            "ensemble=e_lstm_d needs JAX, which is not installed. "
            'In a clone of linkcast, run: pip install ".[neural]"'
        )
    last = network.layers[-1]
    if completing and not 0 < len(last.links) < network.pair_count - len(network.absences):
        raise InputError(
            f"The last layer, {last.label}, has {'every possible link' if len(last.links) else 'no links'}, "
            "so there is nothing to complete. Use predict=next."
        )
    if not can_learn(network, options):
        raise InputError(
            f"Learning takes at least {MIN_EXAMPLES} links and {MIN_EXAMPLES} non-links in later layers, "
            "among nodes known from earlier ones, and these layers have fewer. "
            "Use a longer period, or predict=pooled."
        )


def _require_links(network: Network, options: Options) -> None:
    if options.ensemble:
        raise InputError("ensemble is for networks with time layers, and this job has none.")
    links = len(network.links)
    if links < MIN_LINKS and network.references and network.candidate_count:
        return
    if links < MIN_LINKS:
        raise InputError(
            f"The network has {links} link{'s' * (links != 1)}; learning from it takes at least {MIN_LINKS}. "
            "With references, linkcast learns from other networks instead."
        )
    if network.candidate_count < MIN_CANDIDATES:
        raise InputError(
            f"Only {network.candidate_count} pairs of nodes are neither links nor known absences; "
            f"learning what tells links from other pairs takes at least {MIN_CANDIDATES}."
        )
    if options.folds > links:
        raise InputError(f"folds={options.folds} is more than the {links} links. Use fewer folds.")
    if options.folds and (left := links - ceil(links / options.folds)) < MIN_LINKS_IN_TRAINING:
        raise InputError(
            f"With folds={options.folds}, only {left} of the {links} links are left to learn from in a "
            f"fold, and the minimum is {MIN_LINKS_IN_TRAINING}. Use more folds, or folds=0."
        )
