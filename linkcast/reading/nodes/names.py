"""When two spellings are one node, and which spelling it gets."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from linkcast.reading.phrases import counted, listed, quoted
from linkcast_schemas.errors import InputError
from linkcast_schemas.readback import Notice

# UTF-8, or another alphabet, read as Western text.
GARBLED = "[\u00c2\u00c3][\u00a1-\u00bf]|[\u00c0-\u00ff]{4}"


@dataclass(frozen=True, eq=False)
class Spelling:
    """Letter case is ignored, except among names that a list of nodes keeps apart by it."""

    kept_apart: pl.Series

    @classmethod
    def declared_by(cls, node_lists: Sequence[pl.Series], notices: list[Notice]) -> Spelling:
        apart: set[str] = set()
        for names in node_lists:
            distinct = names.unique()
            apart.update(distinct.filter(distinct.str.to_lowercase().is_duplicated()))
        if apart:
            shown = listed(sorted(apart, key=lambda name: (name.lower(), name)), 6)
            message = f"{shown} differ only in letter case. Each is listed as a node, so they are kept apart."
            notices.append(Notice("case_kept_apart", message))
        return cls(pl.Series(sorted(apart), dtype=pl.String))

    def keys(self, names: pl.Series) -> pl.Series:
        """Equal for spellings of one node."""
        lower = names.str.to_lowercase()
        if not len(self.kept_apart):
            return lower
        exact = lower.is_in(self.kept_apart.str.to_lowercase().implode())
        stray = names.filter(exact & ~names.is_in(self.kept_apart.implode()))
        if len(stray):
            rivals = self.kept_apart.filter(self.kept_apart.str.to_lowercase() == stray[0].lower())
            raise InputError(f"{quoted(stray[0])} could be any of {listed(rivals)}. Spell it as one of them.")
        return names.zip_with(exact, lower)


def note_lookalikes(names: pl.Series, notices: list[Notice]) -> None:
    """`Gadus_morhua` and `Gadus morhua.` may be one species, but only their owner can say."""
    bare = pl.col("name").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\W_]", "")
    groups = (
        names.unique()
        .sort()
        .to_frame("name")
        .group_by(bare.alias("bare"), maintain_order=True)
        .agg("name", spellings=pl.col("name").str.to_lowercase().n_unique())
        .filter(pl.col("spellings") > 1, pl.col("bare").str.contains(r"\D"))
    )
    if len(groups):
        shown = "; ".join(listed(group) for group in groups["name"].head(5))
        message = (
            f"Names that look alike were kept as separate nodes ({counted(len(groups), 'set')}): {shown}. "
            "If they are one, spell them the same."
        )
        notices.append(Notice("similar_names", message))


def note_garbled(names: pl.Series, notices: list[Notice]) -> None:
    if len(garbled := names.filter(names.str.contains(GARBLED))):
        message = (
            f"Some names look garbled: {listed(garbled, 3)}. Save the file as UTF-8, or give its encoding, "
            "such as encoding=cp1251."
        )
        notices.append(Notice("garbled_names", message))


def note_lists(names: pl.Series, notices: list[Notice]) -> None:
    """A cell such as `hare, vole` is a list if a part is a node too."""
    known = set(names) if len(several := names.filter(names.str.contains("[,;|]"))) else set()
    if lists := [name for name in several if any(part.strip() in known for part in re.split("[,;|]", name))]:
        message = (
            f"Took each of {listed(lists)} as one node. If it is a list, give each name a row of its own."
        )
        notices.append(Notice("list_as_name", message))


def commonest_spellings(names: pl.Series, keys: pl.Series) -> pl.DataFrame:
    """Columns `key`, `name` and `spellings`, in name order. Ties go by alphabet, never by row."""
    return (
        pl.DataFrame({"key": keys, "name": names})
        .group_by("key", "name")
        .len()
        .sort("len", "name", descending=[True, False])
        .group_by("key")
        .agg(pl.col("name").first(), spellings=pl.col("name"))
        .sort("name")
    )
