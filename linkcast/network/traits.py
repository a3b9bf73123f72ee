"""What is known about the nodes apart from their links. Every array has one row per node."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from linkcast.arrays import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class NumericTrait:
    name: str
    values: Floats
    """As the user gave them; NaN is missing."""
    log_scale: bool = False
    """Compare the values by their logarithms. They are then all positive."""


@dataclass(frozen=True, eq=False)
class CategoricalTrait:
    name: str
    categories: tuple[str, ...]
    members: Flags
    """Nodes by categories. A node may be in several; one in none is missing."""


@dataclass(frozen=True, eq=False)
class TaxonomyTrait:
    name: str
    ranks: tuple[str, ...]
    """Broadest first."""
    taxa: Indices
    """Nodes by ranks. Equal numbers within a rank are the same taxon; -1 is missing."""


Trait: TypeAlias = NumericTrait | CategoricalTrait | TaxonomyTrait


def of_nodes(trait: Trait, nodes: Flags | Indices) -> Trait:
    match trait:
        case NumericTrait():
            return replace(trait, values=trait.values[nodes])
        case CategoricalTrait():
            return replace(trait, members=trait.members[nodes])
        case TaxonomyTrait():
            return replace(trait, taxa=trait.taxa[nodes])
