"""The traits of a pair's two nodes, and how far apart they are. No link is used."""

from collections.abc import Callable

import numpy as np

from linkcast.arrays import Floats, Indices
from linkcast.memo import once
from linkcast.predictors.algebra import PairValues, dot, dots, ratio, rowwise
from linkcast.predictors.declaration import ANY_SIZE, BOTH, PAPER, STACK, VAN_KLEUNEN, Family
from linkcast.predictors.trait_space import TraitSpace, unit_range
from linkcast.predictors.view import View

family = Family("traits", source=VAN_KLEUNEN, methods=BOTH, uses="traits", temporal=BOTH, sizes=ANY_SIZE)

COLUMNS_PER_TRAIT, COLUMNS_OF_ALL = 16, 400
RATIO_OVER_ZERO = 1000


@family.node("Trait")
def trait(view: View) -> dict[str, Floats]:
    """The node's own value, with a 0/1 column for each of a trait's 16 commonest categories, or fewer
    where there are over 25 such traits. A missing number is the median, with a 0/1 column to say so."""
    traits = view.traits
    unknown = {f"{name} is missing": np.isnan(values) for name, values in traits.numeric.items()}
    each = min(COLUMNS_PER_TRAIT, max(1, COLUMNS_OF_ALL // max(1, len(traits.groupings))))
    return (
        {name: _filled(values) for name, values in traits.numeric.items()}
        | {name: flags.astype(float) for name, flags in unknown.items() if flags.any()}
        | traits.indicators(each)
    )


@family.pair("Trait ratio", methods=PAPER, temporal=PAPER)
def trait_ratio(view: View) -> dict[str, PairValues]:
    """i's value / j's, on the scale on which they are compared, or 1,000 over zero.
    Without direction, the lower over the higher."""

    def divide(one: Floats, other: Floats) -> Floats:
        if view.kind == "undirected":
            one, other = np.minimum(one, other), np.maximum(one, other)
        return np.where(other == 0, RATIO_OVER_ZERO, ratio(one, other))

    return {name: _compare(view, _filled(values), divide) for name, values in view.traits.numeric.items()}


@family.pair("Trait difference", methods=STACK, temporal=STACK, source="linkcast")
def trait_difference(view: View) -> dict[str, PairValues]:
    """j's value less i's. Without direction, its size."""

    def subtract(one: Floats, other: Floats) -> Floats:
        return np.abs(other - one) if view.kind == "undirected" else other - one

    return {name: _compare(view, _filled(values), subtract) for name, values in view.traits.numeric.items()}


@family.pair("Euclidean trait distance")
def euclidean(view: View) -> dict[str, PairValues]:
    """Between the numeric traits, each scaled to [0, 1], and between all traits."""

    def distance(vectors: Floats) -> PairValues:
        apart = _squared_distance(view, vectors)
        return lambda i, j: np.sqrt(apart(i, j)[0])

    return {name: distance(vectors) for name, vectors in _vectors(view).items()}


@family.pair("Manhattan trait distance", methods=PAPER, temporal=PAPER)
def manhattan(view: View) -> dict[str, PairValues]:
    """The sum of absolute differences between the same vectors."""
    return _on_vectors(view, lambda one, other: np.abs(one - other).sum(axis=-1))


@family.pair("Cosine trait distance", methods=PAPER, temporal=PAPER)
def cosine(view: View) -> dict[str, PairValues]:
    """1 - the cosine of the same vectors; 0 if either is all zeros."""

    def distance(one: Floats, other: Floats) -> Floats:
        lengths = np.sqrt(dot(one, one) * dot(other, other))
        return ratio(lengths - dot(one, other), lengths).round(9)

    return _on_vectors(view, distance)


@family.pair("Trait dot product", methods=PAPER, temporal=PAPER)
def dot_product(view: View) -> dict[str, PairValues]:
    """The dot product of the same vectors."""
    return _on_vectors(view, dot)


@family.pair("Distance between categories")
def category_distance(view: View) -> dict[str, PairValues]:
    """The 0/1 columns that differ, as a share of all (Hamming) and of those set in either (Jaccard)."""
    vectors = binary_vectors(view.traits)
    if not vectors.size:
        return {}
    apart = _squared_distance(view, vectors)

    def jaccard(i: Indices, j: Indices) -> Floats:
        differing, shared = apart(i, j)
        return ratio(differing, differing + shared)

    return {"Hamming": lambda i, j: apart(i, j)[0] / vectors.shape[1], "Jaccard": jaccard}


@once
def numeric_vectors(traits: TraitSpace) -> Floats:
    return traits.stack({name: unit_range(_filled(values)) for name, values in traits.numeric.items()})


@once
def binary_vectors(traits: TraitSpace) -> Floats:
    return traits.stack(traits.indicators())


@once
def full_vectors(traits: TraitSpace) -> Floats:
    return np.hstack([numeric_vectors(traits), binary_vectors(traits)])


def _filled(values: Floats) -> Floats:
    missing = np.isnan(values)
    return np.where(missing, np.median(values[~missing]), values) if missing.any() else values


def _vectors(view: View) -> dict[str, Floats]:
    parts = {"numeric": numeric_vectors(view.traits)} if view.traits.numeric else {}
    if parts and binary_vectors(view.traits).size:
        parts["all"] = full_vectors(view.traits)
    return parts


def _on_vectors(view: View, measure: Callable[[Floats, Floats], Floats]) -> dict[str, PairValues]:
    return {name: _compare(view, vectors, measure) for name, vectors in _vectors(view).items()}


def _squared_distance(view: View, vectors: Floats) -> Callable[[Indices, Indices], tuple[Floats, Floats]]:
    """With the dot product that it comes from."""
    nodes = np.arange(view.size)
    norms = dots(vectors, vectors)(nodes, nodes)
    product = dots(vectors[view.source.nodes], vectors[view.target.nodes])

    def values(i: Indices, j: Indices) -> tuple[Floats, Floats]:
        shared = product(i, j)
        return np.maximum(norms[i] + norms[view.target.nodes][j] - 2 * shared, 0), shared

    return values


def _compare(view: View, nodes: Floats, measure: Callable[[Floats, Floats], Floats]) -> PairValues:
    return rowwise(measure, nodes[view.source.nodes], nodes[view.target.nodes])
