"""What a network and its references have in common."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.traits import CategoricalTrait, NumericTrait, Trait
from linkcast_schemas.readback import Notice

COPY = 0.9


def on_shared_traits(network: Network) -> Network:
    """The network and its references, with only the traits that all of them have, in the same form."""
    matches = [
        (trait, [_matched(trait, reference) for reference in network.references]) for trait in network.traits
    ]
    shared = [(trait, found) for trait, found in matches if all(found)]
    references = tuple(
        replace(
            reference,
            traits=tuple(trait for _, found in shared if (trait := found[number])),
            layers=(),
            requested=None,
            references=(),
        )
        for number, reference in enumerate(network.references)
    )
    return replace(network, traits=tuple(trait for trait, _ in shared), references=references)


def _matched(trait: Trait, reference: Network) -> Trait | None:
    # Taxa are numbered within one network, so taxonomy matches nothing.
    other = next((t for t in reference.traits if t.name.casefold() == trait.name.casefold()), None)
    if isinstance(trait, NumericTrait) and isinstance(other, NumericTrait):
        values = np.where(other.values > 0, other.values, np.nan) if trait.log_scale else other.values
        return replace(trait, values=values) if np.isfinite(values).any() else None
    if isinstance(trait, CategoricalTrait) and isinstance(other, CategoricalTrait):
        theirs = [category.casefold() for category in other.categories]
        same = np.array([[category.casefold() == name for category in trait.categories] for name in theirs])
        return replace(trait, members=other.members @ same.reshape(len(theirs), len(trait.categories)))
    return None


def mismatches(network: Network) -> list[Notice]:
    if not network.references:
        return []
    shared = on_shared_traits(network)
    notices = []
    if left := {trait.name for trait in network.traits} - {trait.name for trait in shared.traits}:
        message = f"Nothing was learnt from the references about {', '.join(sorted(left))}: not all have it."
        notices.append(Notice("traits_not_shared", message))
    for place, trait in enumerate(shared.traits):
        if not _overlaps(trait, [reference.traits[place] for reference in shared.references]):
            message = (
                f"Most values of {trait.name} here lie outside those of the references. "
                "Check that they are in the same units and words."
            )
            notices.append(Notice("traits_unlike_references", message))
    return notices


def _overlaps(trait: Trait, others: Sequence[Trait]) -> bool:
    if isinstance(trait, NumericTrait):
        theirs = np.concatenate([other.values for other in others if isinstance(other, NumericTrait)])
        outside = (trait.values < np.nanmin(theirs)) | (trait.values > np.nanmax(theirs))
        return bool(outside.sum() <= np.isfinite(trait.values).sum() / 2)
    assert isinstance(trait, CategoricalTrait)
    known = np.vstack([other.members for other in others if isinstance(other, CategoricalTrait)]).any(axis=0)
    return bool(trait.members[:, ~known].sum() <= trait.members.sum() / 2)


def same_links(network: Network, links: Pairs, reference: Network) -> Pairs:
    """Those of the reference's links that join nodes of the same names."""
    numbers = np.full(network.size, -1)
    for own, theirs in ((network.sources, reference.sources), (network.targets, reference.targets)):
        number_of = {_plain(reference.names[node]): node for node in theirs}
        numbers[own] = [number_of.get(_plain(network.names[node]), -1) for node in own]
    named = Pairs(numbers[links.source], numbers[links.target])
    named = named.lower_first() if network.kind == "undirected" else named
    return reference.links[reference.links.within(named[(named.source >= 0) & (named.target >= 0)])]


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def is_copy(network: Network, reference: Network) -> bool:
    shared = len(same_links(network, network.links, reference))
    return shared >= COPY * max(len(network.links), len(reference.links))


def without_copies(network: Network) -> tuple[Network, list[Notice]]:
    """A copy teaches only that this network's unlinked pairs are not links."""
    copies = [number for number, reference in enumerate(network.references, 1) if is_copy(network, reference)]
    kept = tuple(each for number, each in enumerate(network.references, 1) if number not in copies)
    notices = [
        Notice("reference_is_a_copy", f"Reference {number} was left out: it is nearly this same network.")
        for number in copies
    ]
    return replace(network, references=kept), notices
