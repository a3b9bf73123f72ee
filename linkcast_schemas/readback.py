"""What was understood from the input, for the user to check."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from linkcast_schemas.options import Amounts, End, Kind

SamplingUnit: TypeAlias = Literal["samples", "counts"]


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
    source_role: str | None = None
    target_role: str | None = None
    """What the headings call the two ends."""
    amounts: Amounts = "none"
    samples: int = 0
    sampling_unit: SamplingUnit | None = None
    """What tells how often each link was seen. Without one there is no `find_chance`."""
    nodes_with_effort: int = 0
    effort_of: End | None = None
    """The side that the effort was spent on."""
