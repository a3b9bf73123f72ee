"""What all similar nodes do, each weighed by how similar it is."""

from linkcast.arrays import Floats
from linkcast.predictors.algebra import PairValues, entries, product, shares
from linkcast.predictors.declaration import STACK, Family
from linkcast.predictors.memo import once
from linkcast.predictors.view import Side, View

family = Family("soft neighbours", source="linkcast", methods=STACK, score_like=True)

BY_LINKS = ("power 2", "power 8")
BY_TRAITS = ("wide", "narrow", "with links")


@family.side("Similar nodes' links")
def similar_nodes(view: View, side: Side) -> dict[str, PairValues]:
    """W A, where W is a power of the cosine of partners, without its diagonal and with rows that add to 1."""
    return {way: entries(_borrowed(view, side, way)) for way in BY_LINKS}


@family.pair("Links between similar nodes")
def similar_pairs(view: View) -> dict[str, PairValues]:
    """W A W'."""
    return {way: _between(view, way) for way in BY_LINKS}


@family.side("Links of nodes with similar traits", uses="both")
def like_nodes(view: View, side: Side) -> dict[str, PairValues]:
    """W A, where W comes from T(1) (wide), T(0.25) (narrow), or (Cb + 0.05)^3 T(1) (with links)."""
    return {way: entries(_borrowed(view, side, way)) for way in BY_TRAITS}


@family.pair("Links between nodes with similar traits", uses="both")
def like_pairs(view: View) -> dict[str, PairValues]:
    """W A W', with those weights."""
    return {way: _between(view, way) for way in BY_TRAITS}


@once
def _weights(view: View, side: Side, way: str) -> Floats:
    if way in BY_LINKS:
        squared = side.similarity() ** 2
        return shares(squared if way == "power 2" else (squared**2) ** 2)
    likeness = view.traits.likeness(0.25 if way == "narrow" else 1.0, side.nodes.start, side.nodes.stop)
    if way == "with links":
        raised = view.similarity(side) + 0.05
        likeness = likeness * raised * raised * raised
    return shares(likeness)


@once
def _borrowed(view: View, side: Side, way: str) -> Floats:
    borrowed: Floats = _weights(view, side, way) @ side.links
    return borrowed


def _between(view: View, way: str) -> PairValues:
    return product(_borrowed(view, view.source, way), _weights(view, view.target, way).T)
