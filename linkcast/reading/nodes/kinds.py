"""The kind of a network whose input does not declare one."""

import polars as pl

from linkcast.network import Kind
from linkcast.reading.links.named import NamedPairs
from linkcast.reading.nodes.names import Spelling
from linkcast_schemas.readback import Notice

NEARLY_ALL = 0.95


def infer_kind(links: NamedPairs, spelling: Spelling, notices: list[Notice]) -> Kind:
    if links.feeding:
        return "directed"
    sources, targets = spelling.keys(links.sources.unique()), spelling.keys(links.targets.unique())
    shared = sources.filter(sources.is_in(targets.implode())).n_unique()
    if not shared:
        return "bipartite"
    if (mutual := _mutual_share(links, spelling)) >= NEARLY_ALL:
        code, found = "all_links_mutual", "Every link is" if mutual == 1 else "Nearly every link is"
        found += " listed in both directions"
        if links.from_matrix:
            code, found = "symmetric_matrix", f"The matrix is {'nearly ' * (mutual < 1)}symmetric"
        notices.append(Notice(code, f"{found}, so it was read as undirected. kind=directed changes that."))
        return "undirected"
    if any(role and role.relation == "ecological" for role in (links.source_role, links.target_role)):
        message = (
            f"Read as one directed network, because both columns hold some of the same names ({shared:,}). "
            "If the columns are two separate sets of nodes, set kind to bipartite."
        )
        notices.append(Notice("sides_overlap", message))
    return "directed"


def _mutual_share(links: NamedPairs, spelling: Spelling) -> float:
    """Of the links, those whose reverse is listed at the same time."""
    rows = links.rows.filter(links.observed)
    when = [name for name in ("layer", "time") if name in rows.columns]
    ends = {end: spelling.keys(rows[end]).hash() for end in ("source", "target")}
    rows = rows.select(*when, **ends).filter(pl.col("source") != pl.col("target"))
    forwards, backwards = (
        rows.select(*when, a=a, b=b).hash_rows().unique() for a, b in (ends, reversed(ends))
    )
    return int(forwards.is_in(backwards.implode()).sum()) / max(1, len(forwards))
