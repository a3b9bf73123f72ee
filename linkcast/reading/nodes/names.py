"""When two spellings are one node, and which spelling it gets."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.table import Table
from linkcast_schemas.errors import InputError, Suggestion
from linkcast_schemas.readback import Notice

# UTF-8 that was once read as Western text, and saved so.
GARBLED = "[\u00c2\u00c3][\u00a1-\u00bf]"
# Another code page read as the Western one: signs within a word, or a word of nothing but accents.
NOT_WESTERN = (
    r"[\u00a3\u00a5\u00b3\u00b9\u00af\u00bc\u00be\u00b6\u00a6\u02c6\u2030\u0192]\p{L}"
    r"|\p{L}\u00bf|\p{Ll}[\u017d\u0160\u0178]|[\u00c0-\u00ff]{4}"
)
CODE_PAGES = (
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1257",
    "mac-roman",
    "cp932",
    "gb18030",
    "cp949",
    "cp1252",
)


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


def check_decoding(names: pl.Series, tables: Sequence[Table], notices: list[Notice]) -> None:
    """A guess at a code page is shown by the names that it gave, and refused where they prove it wrong."""
    accented = names.filter(names.str.contains("[^ -~]"))
    if len(garbled := accented.filter(accented.str.contains(GARBLED))):
        notices.append(Notice("garbled_names", f"Some names look garbled: {listed(garbled, 3)}."))
    for table in tables if len(accented) else ():
        if not (page := table.opened.get("encoding", "")).startswith("windows"):
            continue
        own = accented.filter(accented.is_in(table.with_header_as_row().cells().implode()))
        if len(odd := own.filter(own.str.contains(NOT_WESTERN))):
            spelt = {other: odd[0].encode(page, "replace").decode(other, "replace") for other in CODE_PAGES}
            ways = [
                Suggestion(f"It is {quoted(name)}", {"encoding": other})
                for other, name in spelt.items()
                if "\ufffd" not in name
            ]
            raise table.fault(
                f"it is not UTF-8, and read as Western text it has {quoted(odd[0])}. Give its encoding.",
                ways=ways,
            )
        if len(own):
            message = (
                f"{table.label}: it is not UTF-8, and was read as {page}. If {listed(own, 3)} looks wrong, "
                "give its encoding."
            )
            notices.append(Notice("encoding_assumed", message))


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
