"""What the reader is given, and the most that it reads. What can be learnt from is up to `feasibility`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeAlias

from linkcast_schemas.errors import InputError
from linkcast_schemas.files import File as File

Source: TypeAlias = Any
"""A `File`, a path, a polars or pandas dataframe, a list of pairs or of dicts, or a NetworkX graph.

Not a union, because naming the pandas type would make pandas a dependency.
"""
MOST_BYTES = 250_000_000
"""Of one file, unpacked."""
MOST_ROWS = 10_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 50_000_000
MOST_SHEET_CELLS = 10_000_000
MOST_NODES = 2_000_000
MOST_GROUPS = 1_000
LONGEST_NAME = 500


@dataclass(frozen=True)
class Inputs:
    edges: Source | None = None
    """Or a list of files or dataframes, whose rows are pooled."""
    traits: Source | None = None
    absences: Source | None = None
    pairs: Source | None = None
    layers: Sequence[Source] | None = None
    """In place of `edges`: one network per time step, oldest first."""
    effort: Source | None = None

    @property
    def edge_sources(self) -> list[Source]:
        edges = self.edges
        several = (
            isinstance(edges, list | tuple)
            and len(edges) > 0
            and all(isinstance(each, File | str | PathLike) or hasattr(each, "columns") for each in edges)
        )
        return list(edges or ()) if several else [] if edges is None else [edges]

    @property
    def tables(self) -> dict[str, Source | None]:
        return {"traits": self.traits, "absences": self.absences, "pairs": self.pairs, "effort": self.effort}


def require_within(label: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{label}: it has more than {limit:,} {things}, which is the limit.")


@contextmanager
def damaged(label: str, form: str, advice: str = "") -> Iterator[None]:
    """Turns a parser's failure into our own error."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    # Parsers raise whatever a damaged file leads them to, and a panic in Rust is not even an Exception.
    except BaseException as error:
        cause = str(error).strip().rstrip(".")[:200] or type(error).__name__
        raise InputError(f"{label}: it cannot be read as {form} ({cause}). {advice}".strip()) from None
