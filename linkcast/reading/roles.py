"""What a heading says about which end of a link its column holds."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from linkcast.reading.table import words
from linkcast_schemas.options import End

Relation: TypeAlias = Literal["feeding", "ecological", "plain"]
SIDES: tuple[End, End] = ("source", "target")


@dataclass(frozen=True)
class Role:
    noun: str
    side: End
    relation: Relation


_NOUNS: list[tuple[End, Relation, str]] = [
    ("source", "feeding", "resource, prey, food, diet"),
    ("target", "feeding", "consumer, predator, eater"),
    ("source", "ecological", "host, plant, flower"),
    ("target", "ecological", "parasite, parasitoid, pathogen, pollinator, visitor, herbivore, disperser"),
    ("target", "ecological", "frugivore"),
    ("source", "plain", "source"),
    ("target", "plain", "target"),
]
_ALIASES = {
    "res": "resource",
    "eats": "resource",
    "eaten": "resource",
    "con": "consumer",
    "eaten by": "consumer",
    "pred": "predator",
    "host plant": "plant",
    "flower visitor": "visitor",
    "from": "source",
    "src": "source",
    "to": "target",
    "dst": "target",
    "dest": "target",
    "destination": "target",
    "origin": "source",
    "sender": "source",
    "receiver": "target",
    "recipient": "target",
}
ROLES = {noun: Role(noun, side, relation) for side, relation, nouns in _NOUNS for noun in nouns.split(", ")}
ROLES |= {f"{noun}s": role for noun, role in ROLES.items()}
ROLES |= {alias: ROLES[noun] for alias, noun in _ALIASES.items()}

NAME_WORDS = frozenset(
    {"name", "names", "node", "nodes", "species", "sp", "spp", "taxon", "taxa", "taxonomy", "item"}
    | {"scientific", "latin", "binomial", "common", "organism", "label", "vertex"}
)
ID_WORDS = frozenset({"id", "code"})


def role_of(heading: str) -> Role | None:
    """The role of `prey` or `Prey species`, but not of `prey mass`."""
    return ROLES.get(" ".join(word for word in words(heading) if word not in NAME_WORDS | ID_WORDS))


def role_mentioned(heading: str) -> Role | None:
    """Also the role of `Predator (adult)`. `prey of` and the like could mean either end."""
    found = [ROLES[word] for word in words(heading) if word in ROLES]
    unclear = len({role.side for role in found}) != 1 or {"of", "by", "on", "for"} & set(words(heading))
    return role_of(heading) or (None if unclear else found[0])


def indirectness(heading: str) -> int:
    """Among columns of one role the lowest names the nodes: `prey`, then `prey name`, then `prey id`."""
    found = set(words(heading))
    return 2 if found & (ID_WORDS | {"common"}) else 1 if found & NAME_WORDS else 0


def heads_names(heading: str) -> bool:
    """Whether this reads like `species`, `node_1` or `Taxon B`."""
    found = {word for word in words(heading) if len(word) > 1 and not word.isdigit()}
    return bool(found) and found <= NAME_WORDS | ID_WORDS


def names_both_ends(cells: tuple[str, ...]) -> bool:
    return len({role.side for role in map(role_of, cells) if role}) == 2
