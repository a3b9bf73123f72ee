"""What was understood from the input, for the user to check."""

from dataclasses import dataclass
from typing import Literal

from linkcast_schemas.options import Kind


@dataclass(frozen=True)
class Notice:
    code: str
    message: str


@dataclass(frozen=True)
class LayerSummary:
    label: str
    links: int


@dataclass(frozen=True)
class TraitSummary:
    name: str
    type: Literal["numeric", "categorical", "multi-valued", "taxonomy"]
    missing: int
    log_scale: bool = False
    """Whether the values are compared by their logarithms."""


@dataclass(frozen=True)
class ReadBack:
    kind: Kind
    nodes: int
    links: int
    self_loops: int
    duplicates: int
    direction: Literal["stated", "assumed"]
    layers: tuple[LayerSummary, ...]
    traits: tuple[TraitSummary, ...]
    summary: str
    warnings: tuple[Notice, ...]
    feeding: bool = False
    """Whether the input says that targets eat sources."""
