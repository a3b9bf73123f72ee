"""The kind of a network whose input does not declare one."""

import polars as pl

from linkcast.network import Kind
from linkcast.reading.links.named import NamedPairs
from linkcast.reading.nodes.names import Spelling
from linkcast_schemas.readback import Notice


def infer_kind(links: NamedPairs, spelling: Spelling, notices: list[Notice]) -> Kind:
    if links.feeding:
        return "directed"
    sources, targets = spelling.keys(links.sources.unique()), spelling.keys(links.targets.unique())
    shared = sources.filter(sources.is_in(targets.implode())).n_unique()
    if not shared:
        return "bipartite"
    if links.from_matrix and _is_symmetric(links.rows):
        notices.append(Notice("symmetric_matrix", "The matrix is symmetric, so it was read as undirected."))
        return "undirected"
    if any(role and role.relation == "ecological" for role in (links.source_role, links.target_role)):
        message = (
            f"Read as one directed network, because both columns hold some of the same names ({shared:,}). "
            "If the columns are two separate sets of nodes, set kind to bipartite."
        )
        notices.append(Notice("sides_overlap", message))
    return "directed"


def _is_symmetric(rows: pl.DataFrame) -> bool:
    layer = ["layer"] if "layer" in rows.columns else []
    mirrored = rows.select(*layer, source="target", target="source")
    return rows.join(mirrored, ["source", "target", *layer], "anti").is_empty()
