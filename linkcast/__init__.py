"""Finds the missing links in a network, and says how far to trust them."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from linkcast.progress import ProgressCallback
from linkcast.reading import Inputs, Source, read, with_references
from linkcast.results.loading import open_bundle
from linkcast.results.result import Result, uploads_of
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import Options

__all__ = ["InputError", "Options", "Result", "load", "predict"]


def predict(
    edges: Source | None = None,
    traits: Source | None = None,
    *,
    layers: Sequence[Source] | None = None,
    absences: Source | None = None,
    pairs: Source | None = None,
    references: Sequence[Source | tuple[Source, Source]] = (),
    progress: ProgressCallback | None = None,
    threads: int | None = None,
    **options: Any,
) -> Result:
    """Rank the pairs of a network that are most likely to be missing links.

    `edges` is a path, a dataframe or a NetworkX graph; `layers`, in its place, is one for each time step.
    `references` are other networks to learn from: each its edges, or a tuple of its edges and traits.
    `options` are the fields of `Options`.
    `progress` is called with the fraction done and the stage. Unusable input raises `InputError`.
    """
    # The learners take seconds to import, and a process that only reads files has no use for them.
    from linkcast.analysis import analyse

    chosen = Options.parse(
        options, ["traits", "layers", "absences", "pairs", "references", "progress", "threads"]
    )
    inputs = Inputs(edges, traits, absences, pairs, layers)
    others = [Inputs(*each) if isinstance(each, tuple) else Inputs(each) for each in references]
    reading, uploads = with_references(read(inputs, chosen), others), uploads_of(inputs, others)
    return analyse(reading, chosen, progress, threads).with_files(uploads)


def load(path: str | PathLike[str]) -> Result:
    """A result from a bundle, packed or not, or from a folder that `Result.save` or `--out` wrote."""
    return Result(**vars(open_bundle(Path(path).expanduser())))
