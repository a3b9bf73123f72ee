"""Matching names before the nodes are known, as when a table's column of names is looked for."""

import polars as pl

from linkcast.network.authorities import MAY_HAVE_ONE, without_authority


def loose_key(name: str) -> str:
    """Equal for names that may be of one node."""
    return (without_authority(name) if " " in name or "_" in name else name).lower().replace("_", " ")


def loose_keys(names: pl.Series) -> pl.Series:
    bare = {name: without_authority(name) for name in names.filter(names.str.contains(MAY_HAVE_ONE)).unique()}
    return (names.replace(bare) if bare else names).str.to_lowercase().str.replace_all("_", " ", literal=True)
