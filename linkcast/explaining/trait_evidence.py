"""How a node's traits compare with those of the other node's known partners."""

from itertools import compress

import numpy as np

from linkcast.arrays import Indices
from linkcast.explaining.sides import Side
from linkcast.network.traits import CategoricalTrait, NumericTrait, TaxonomyTrait, Trait

MOST_TRAITS = 3
NO_COMPARISON = 2.0

Fact = tuple[float, str]
"""The share of all nodes that the partners' values cover, and the sentence."""


def trait_evidence(first: Side, second: Side) -> list[str]:
    """Of the traits in which the partners are most particular, whether or not the pair agrees with them."""
    side = first if len(first.further_partners) or not len(second.further_partners) else second
    facts = [fact for trait in side.network.traits if (fact := _fact(trait, side))]
    return [sentence for _, sentence in sorted(facts, key=lambda fact: fact[0])[:MOST_TRAITS]]


def _fact(trait: Trait, side: Side) -> Fact | None:
    match trait:
        case NumericTrait():
            return _numeric(trait, side)
        case CategoricalTrait():
            return _categorical(trait, side)
        case TaxonomyTrait():
            return _taxonomic(trait, side)


def _numeric(trait: NumericTrait, side: Side) -> Fact | None:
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


def _categorical(trait: CategoricalTrait, side: Side) -> Fact | None:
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


def _taxonomic(trait: TaxonomyTrait, side: Side) -> Fact | None:
    for rank, taxa in reversed(list(zip(trait.ranks, trait.taxa.T, strict=True))):
        partners = side.further_partners[taxa[side.further_partners] >= 0]
        if sharing := int((taxa[partners] == taxa[side.other]).sum()):
            covered = float(np.isin(taxa[taxa >= 0], taxa[partners]).mean())
            return covered, f"{side.other_name} shares its {rank} with {sharing} of {_whose(side, partners)}."
    return None


def _whose(side: Side, known: Indices) -> str:
    whose = f"{side.name}'s {len(known):,} {side.further}{'' if len(known) == 1 else 's'}"
    return whose if len(known) == len(side.further_partners) else f"{whose} with a value"


def _numbers(*values: float) -> list[str]:
    """Rounded no further than keeps different numbers apart."""
    for digits in range(4, 18):
        texts = [repr(float(f"{value:.{digits}g}") + 0).removesuffix(".0") for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts
