"""How to speak of a network's links: of eating only where the file did."""

from dataclasses import dataclass

from linkcast_schemas.readback import ReadBack


@dataclass(frozen=True)
class End:
    """The words for one end of a link."""

    role: str
    verb: str
    """What a node at this end does to one at the other."""
    partner: str
    """What a node at the other end is to it."""
    partners: str
    """All of those together."""
    peer: str


@dataclass(frozen=True)
class Wording:
    source: End
    target: End


FEEDING = Wording(
    End("resource", "is eaten by", "consumer", "consumers", "resource"),
    End("consumer", "eats", "resource", "diets", "consumer"),
)
ONE_WAY = Wording(
    End("source", "links to", "target", "targets", "node"),
    End("target", "has a link from", "source", "sources", "node"),
)
_EITHER = End("node", "is linked with", "neighbour", "neighbours", "node")
MUTUAL = Wording(_EITHER, _EITHER)


def wording_of(readback: ReadBack) -> Wording:
    if readback.kind == "undirected":
        return MUTUAL
    if readback.feeding:
        return FEEDING
    return MUTUAL if readback.kind == "bipartite" else ONE_WAY
