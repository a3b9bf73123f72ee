"""Columns of ranks, which together are one trait."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from linkcast.network.traits import TaxonomyTrait
from linkcast.reading.numbers import NUMBER
from linkcast.reading.table import all_match, words

RANKS = (
    *("domain", "kingdom", "phylum", "division", "subphylum", "superclass", "class", "subclass"),
    *("superorder", "order", "suborder", "infraorder", "superfamily", "family", "subfamily", "tribe"),
    *("genus", "species"),
)


def rank_columns(columns: Sequence[pl.Series]) -> dict[str, pl.Series]:
    """By rank, broadest first. One rank alone is only a category, so then there are none."""
    found: dict[str, pl.Series] = {}
    for column in columns:
        rank = " ".join(word for word in words(column.name) if word not in ("tax", "taxon", "name"))
        if rank in RANKS and column.count() and not all_match(column, NUMBER):
            found.setdefault(rank, column)
    if "genus" not in found:
        found.pop("species", None)
    return {rank: found[rank] for rank in RANKS if rank in found} if len(found) > 1 else {}


def read_taxonomy(name: str, ranks: dict[str, pl.Series]) -> TaxonomyTrait:
    taxa = {rank: cells.str.to_lowercase() for rank, cells in ranks.items()}
    if "species" in taxa:
        # Many genera have a vulgaris.
        taxa["species"] = taxa["genus"] + " " + taxa["species"]
    numbers = [(cells.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy() for cells in taxa.values()]
    return TaxonomyTrait(name, tuple(taxa), np.column_stack(numbers))
