"""What the reader is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from linkcast_schemas.files import File as File

Source: TypeAlias = Any
"""A `File`, a path, a polars or pandas dataframe, a list of pairs or of dicts, or a NetworkX graph.

Not a union, because naming the pandas type would make pandas a dependency.
"""


@dataclass(frozen=True)
class Inputs:
    edges: Source | None = None
    traits: Source | None = None
    absences: Source | None = None
    pairs: Source | None = None
    layers: Sequence[Source] | None = None
    """In place of `edges`: one network per time step, oldest first."""

    @property
    def tables(self) -> dict[str, Source | None]:
        return {"traits": self.traits, "absences": self.absences, "pairs": self.pairs}
