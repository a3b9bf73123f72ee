"""Facts about a pair that anyone can check in the data. They count against a link as readily as for it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from linkcast.arrays import Indices
from linkcast.network import Network
from linkcast.network.pairs import Pairs
from linkcast.network.traits import CategoricalTrait, NumericTrait, TaxonomyTrait, Trait
from linkcast.reading.phrases import counted
from linkcast.results.text import readable
from linkcast_schemas.words import Noun, Words

MOST_ALIKE = 4
NAMED = 3
MOST_TRAITS = 3
NO_COMPARISON = 2.0

Fact = tuple[float, str]
"""The share of all nodes that the partners' values cover, and the sentence."""


@dataclass(frozen=True)
class EndWords:
    """The words for one end of a link."""

    peer: Noun
    verb: str
    """What a node at this end does to one at the other."""
    partner: Noun


@dataclass(frozen=True, eq=False)
class Endpoint:
    """A pair as seen from one of its two nodes."""

    network: Network
    node: int
    other: int
    links: Pairs
    """Turned so that this node's end comes first."""
    words: EndWords
    other_words: EndWords

    @classmethod
    def both(cls, network: Network, words: Words, source: int, target: int) -> tuple[Endpoint, Endpoint]:
        """The target's first: a consumer's diet says more than a resource's enemies."""
        links = network.links
        of_source = EndWords(words.source, words.source_verb, words.target)
        of_target = EndWords(words.target, words.target_verb, words.source)
        if network.kind == "undirected":
            links, of_target = Pairs.join(links, links.reversed()), of_source
        return (
            cls(network, target, source, links.reversed(), of_target, of_source),
            cls(network, source, target, links, of_source, of_target),
        )

    @property
    def name(self) -> str:
        return self.network.names[self.node]

    @property
    def other_name(self) -> str:
        return self.network.names[self.other]

    @cached_property
    def partners(self) -> Indices:
        return np.sort(self.links.target[self.links.source == self.node])

    @cached_property
    def further_partners(self) -> Indices:
        """With layers, the pair itself may have been linked before, and is no evidence of likeness."""
        further: Indices = self.partners[self.partners != self.other]
        return further

    def partners_counted(self, count: int, which: str = "") -> str:
        noun = self.words.partner
        return " ".join(filter(None, [f"{count:,}", which, noun.one if count == 1 else noun.many]))


def evidence(network: Network, words: Words, source: int, target: int) -> list[str]:
    """The most telling first."""
    of_target, of_source = Endpoint.both(network, words, source, target)
    links = [*_alike(of_target), *_alike(of_source), *_between(of_source, of_target)]
    facts = [
        *_relatives(of_target, of_source),
        *links,
        *_pair_values(of_source),
        *_trait_evidence(of_target, of_source),
        *_sightings(of_source, of_target),
        f"{_degree(of_source)}, and {_degree(of_target)}.",
    ]
    if network.layers:
        pooled = [f"Over all layers: {fact}" for fact in facts]
        facts = [_history(network, source, target), _lately(of_source, of_target), *pooled]
    # A name such as Gammarus spp. ends a sentence by itself.
    return [fact[:-1] if fact.endswith("..") else fact for fact in facts]


def _relatives(*ends: Endpoint) -> Iterator[str]:
    network = ends[0].network
    for given in (given for given in network.similarities if given.weight):
        places = given.places(network.names)
        for end in ends:
            side = np.array(network.sources if end.node in network.sources else network.targets)
            peers = np.setdiff1d(side[(places[side] >= 0) & network.linked[side]], [end.node, end.other])
            if places[end.node] < 0 or len(peers) <= NAMED:
                continue
            apart = given.apart(places[[end.node]], places[peers])[0]
            # All that tie with the last are kept, or "closest" would not be true.
            closest = peers[apart <= np.sort(apart)[NAMED - 1] + 1e-6 * np.ptp(apart)]
            linked = closest[np.isin(closest, end.links.source[end.links.target == end.other])]
            share = "all" if len(linked) == len(closest) else f"{len(linked) or 'none'} of"
            noun = "closest relatives" if given.kind == "tree" else "closest matches"
            yield (
                f"{end.other_name} {end.other_words.verb} {share} the {len(closest):,} {noun} of {end.name} "
                f"in {given.name} ({_some(network, linked if len(linked) else closest)})."
            )


def _pair_values(end: Endpoint) -> Iterator[str]:
    """`end` is the source."""
    names = end.network.names
    for trait in end.network.pair_traits:
        value, *others = trait.matrix(
            [end.name], [end.other_name, *(names[k] for k in end.further_partners)]
        )[0]
        if np.isnan(value):
            continue
        shown = trait.categories[int(value)] if trait.categories else _numbers(value)[0]
        known = [each for each in others if not (np.isnan(each) or trait.categories)]
        usual = (
            f", and {' to '.join(_numbers(min(known), max(known)))} for {end.name}'s links"
            if len(known) > 1
            else ""
        )
        yield f"{trait.name} is {shown} for this pair{usual}."


def _sightings(*ends: Endpoint) -> Iterator[str]:
    network, (one, other) = ends[0].network, ends
    if not network.survey.unit:
        return
    touching = [(network.links.source == end.node) | (network.links.target == end.node) for end in ends]
    if network.survey.unit == "counts":
        own, theirs = (counted(int(network.sightings[links].sum()), "time") for links in touching)
        yield f"{one.name} was observed {own} in all, and {other.name} {theirs}."
        return
    link, sample = network.incidence
    first, second = (set(sample[links[link]].tolist()) for links in touching)
    yield (
        f"Of {counted(network.sample_count, 'sample')}, {one.name} is in {len(first):,}, {other.name} in "
        f"{len(second):,}, and both in {len(first & second):,}."
    )


def _alike(side: Endpoint) -> Iterator[str]:
    links, size = side.links, side.network.size
    shared = np.bincount(links.source[np.isin(links.target, side.partners)], minlength=size)
    shared[[side.node, side.other]] = 0
    if not len(peers := np.flatnonzero(shared)):
        return
    degree = np.bincount(links.source, minlength=size)
    jaccard = shared[peers] / (degree[peers] + len(side.partners) - shared[peers])
    # All that tie with the last are kept, or "the most like" would not be true.
    cut = np.sort(jaccard)[-MOST_ALIKE:][0]
    order = np.argsort(-jaccard, kind="stable")
    alike = peers[order[jaccard[order] >= cut]]
    linked = alike[np.isin(alike, links.source[links.target == side.other])]
    words, opening = side.words, f"{side.other_name} {side.other_words.verb}"
    if len(alike) == 1:
        peer = side.network.names[alike[0]]
        yield (
            f"Apart from these two, only {peer} has {words.partner.many} in common with "
            f"{side.name}, and there is {'a' if len(linked) else 'no'} record that {opening} {peer}."
        )
        return
    named = f" ({_some(side.network, linked)})" if len(linked) else ""
    yield (
        f"{opening} {len(linked) or 'none'} of the {len(alike):,} {words.peer.many} most like "
        f"{side.name} in their links{named}."
    )


def _between(of_source: Endpoint, of_target: Endpoint) -> Iterator[str]:
    network, source, target = of_source.network, of_source.name, of_target.name
    between = np.intersect1d(of_source.partners, of_target.partners)
    if network.kind == "undirected":
        named = f" ({_some(network, between)})" if len(between) else ""
        yield f"{source} and {target} have {of_source.partners_counted(len(between))} in common{named}."
    elif network.kind == "directed":
        if _holds(network.links, of_target.node, of_source.node):
            yield f"The reverse link is recorded: {target} {of_source.words.verb} {source}."
        if len(between):
            yield (
                f"{target} {of_target.words.verb} {len(between):,} of {source}'s "
                f"{of_source.words.partner.many} ({_some(network, between)})."
            )


def _degree(side: Endpoint) -> str:
    return f"{side.name} has {side.partners_counted(len(side.partners), 'recorded')}"


def _history(network: Network, source: int, target: int) -> str:
    labels = [layer.label for layer in network.layers if _holds(layer.links, source, target)]
    if not labels:
        return f"This link is in none of the {len(network.layers)} layers."
    share = f"{len(labels)} of the {len(network.layers)} layers"
    return f"This link is in {share}, most recently in layer {labels[-1]}."


def _lately(of_source: Endpoint, of_target: Endpoint) -> str:
    last = of_source.network.layers[-1]
    ends = (last.links.source, last.links.target)
    if of_source.network.kind == "undirected":
        ends = (np.concatenate(ends),) * 2
    source, target = (
        f"{side.name} has {side.partners_counted(int((end == side.node).sum()))}"
        for side, end in zip((of_source, of_target), ends, strict=True)
    )
    return f"In the last layer ({last.label}), {source} and {target}."


def _holds(links: Pairs, source: int, target: int) -> bool:
    return bool(((links.source == source) & (links.target == target)).any())


def _some(network: Network, nodes: Indices) -> str:
    named = ", ".join(network.names[node] for node in nodes[:NAMED])
    return named if len(nodes) <= NAMED else f"{named} and {len(nodes) - NAMED:,} more"


def _trait_evidence(first: Endpoint, second: Endpoint) -> list[str]:
    """Of the traits in which the partners are most particular, whether or not the pair agrees with them."""
    side = first if len(first.further_partners) or not len(second.further_partners) else second
    facts = [fact for trait in side.network.traits if (fact := _fact(trait, side))]
    return [sentence for _, sentence in sorted(facts, key=lambda fact: fact[0])[:MOST_TRAITS]]


def _fact(trait: Trait, side: Endpoint) -> Fact | None:
    match trait:
        case NumericTrait():
            return _numeric(trait, side)
        case CategoricalTrait():
            return _categorical(trait, side)
        case TaxonomyTrait():
            return _taxonomic(trait, side)


def _numeric(trait: NumericTrait, side: Endpoint) -> Fact | None:
    known = ~np.isnan(trait.values)
    if not known[side.other] or np.ptp(trait.values[known]) == 0:
        return None
    value, partners = trait.values[side.other], side.further_partners[known[side.further_partners]]
    if len(partners) < 2:
        if not known[side.node]:
            return None
        theirs, own = _numbers(value, trait.values[side.node])
        return NO_COMPARISON, f"{trait.name} is {theirs} for {side.other_name} and {own} for {side.name}."
    low, high = trait.values[partners].min(), trait.values[partners].max()
    place = "below" if value < low else "above" if value > high else "within"
    shown, lowest, highest = _numbers(value, low, high)
    covered = float(((low <= trait.values) & (trait.values <= high))[known].mean())
    return covered, (
        f"{side.other_name}'s {trait.name}, {shown}, is {place} the range of {_whose(side, partners)} "
        f"({lowest} to {highest})."
    )


def _categorical(trait: CategoricalTrait, side: Endpoint) -> Fact | None:
    known, held = trait.members.sum(axis=1) > 0, trait.members[side.other]
    if not known[side.other]:
        return None
    partners = side.further_partners[known[side.further_partners]]
    theirs, own = (list(compress(trait.categories, trait.members[n])) for n in (side.other, side.node))
    if not len(partners):
        sentence = (
            f"{trait.name} is {'/'.join(theirs)} for {side.other_name} and {'/'.join(own)} for {side.name}."
        )
        return (NO_COMPARISON + 1, sentence) if own else None
    sharing = int(trait.members[partners][:, held].any(axis=1).sum())
    covered = float(trait.members[known][:, trait.members[partners].any(axis=0)].any(axis=1).mean())
    return covered, (
        f"{side.other_name} shares its {trait.name} ({' or '.join(theirs)}) with {sharing or 'none'} of "
        f"{_whose(side, partners)}."
    )


def _taxonomic(trait: TaxonomyTrait, side: Endpoint) -> Fact | None:
    for place, rank in reversed(list(enumerate(trait.ranks))):
        taxa = trait.taxa[:, place]
        partners = side.further_partners[taxa[side.further_partners] >= 0]
        if len(sharing := partners[taxa[partners] == taxa[side.other]]):
            covered = float(np.isin(taxa[taxa >= 0], taxa[partners]).mean())
            taxon = f", {trait.names[place][taxa[side.other]]}," if trait.names else ""
            return covered, (
                f"{side.other_name} shares its {rank}{taxon} with {len(sharing):,} of "
                f"{_whose(side, partners)} ({_some(side.network, sharing)})."
            )
    return None


def _whose(side: Endpoint, known: Indices) -> str:
    whose = f"{side.name}'s {side.partners_counted(len(known), 'other' * (side.other in side.partners))}"
    return whose if len(known) == len(side.further_partners) else f"{whose} with a value"


def _numbers(*values: float) -> list[str]:
    """Rounded no further than keeps different numbers apart."""
    for digits in range(4, 18):
        texts = [readable(value, digits) for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts
