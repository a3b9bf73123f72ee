"""One source, or one for each layer, to named pairs."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import PurePath

import polars as pl

from linkcast.reading.files.graph import Graph, node_list
from linkcast.reading.files.sources import open_network
from linkcast.reading.inputs import MOST_ROWS, File, Source, require_within
from linkcast.reading.links.edge_list import read_edge_list
from linkcast.reading.links.end_columns import FIX, EndColumns
from linkcast.reading.links.headers import with_pair_header
from linkcast.reading.links.matrix import read_matrix
from linkcast.reading.links.matrix_layout import find_matrix
from linkcast.reading.margins import without_margins
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.node_table import NodeTable
from linkcast.reading.roles import ROLES
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import MOST_LAYERS, ReadingOptions
from linkcast_schemas.readback import Notice


def read_links(source: Source, options: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    if (links := _read(source, "edges", options, notices)) is None:
        label = f"edges ({source.name[-100:]})" if isinstance(source, File) else "edges"
        raise InputError(f"{label}: it is empty, or has no rows below its header, and so no links. {FIX}")
    return links


def read_layer_files(sources: Sequence[Source], options: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    """The rows of all, with the place of their file as `layer`."""
    require_within("layers", len(sources), MOST_LAYERS, "files")
    pooled = options.model_copy(update={"predict": "pooled"})
    layers: list[NamedPairs] = []
    for place, source in enumerate(sources):
        if layer := _read(source, f"layer {place + 1}", pooled, notices):
            layers.append(replace(layer, rows=layer.rows.with_columns(layer=pl.lit(place, pl.Int64))))
            require_within("layers", sum(len(each.rows) for each in layers), MOST_ROWS, "rows")
    if not layers:
        raise InputError(f"layers: every one is empty. {FIX}")
    first = layers[0]
    for layer in layers:
        unsure = layer.has_roles != first.has_roles and (layer.swapped or first.swapped)
        turned = not layer.has_roles and layer.headings and layer.headings[::-1] == first.headings
        if unsure or turned or layer.kind != first.kind:
            raise InputError(
                f"{layer.label} and {first.label} may not run the same way. "
                "Give every layer the same format and the same header."
            )
    return replace(
        first,
        label="layers",
        rows=pl.concat((layer.rows for layer in layers), how="diagonal"),
        listed=(pl.concat(each.listed[0] for each in layers), pl.concat(each.listed[1] for each in layers)),
        nodes=_earliest([layer.nodes for layer in layers if layer.nodes]),
    )


def layer_labels(sources: Sequence[Source]) -> list[str]:
    """The files' names where they differ, or else numbers."""
    names = [source.name if isinstance(source, File) else source for source in sources]
    stems = [PurePath(name).stem[:100] for name in names if isinstance(name, str | PathLike)]
    return stems if len({*stems} - {""}) == len(sources) else [str(k + 1) for k in range(len(sources))]


def _read(source: Source, field: str, options: ReadingOptions, notices: list[Notice]) -> NamedPairs | None:
    opened = open_network(source, field, options)
    if isinstance(opened, Graph):
        return _from_graph(opened, options, notices) if len(opened.links) else None
    table = without_margins(opened, notices)
    if matrix := find_matrix(table, options):
        return read_matrix(matrix, options, notices)
    table = with_pair_header(table, None, options, notices)
    if len(table) and options.rows:
        raise table.fault("rows is for a matrix, and this is not one. Use source_column and target_column.")
    return read_edge_list(table, options, notices) if len(table) else None


def _from_graph(graph: Graph, options: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    if graph.kind == "undirected" and options.kind in ("directed", "bipartite"):
        fix = (
            "Pass a DiGraph or a directed file"
            if options.kind == "directed"
            else "Mark each node bipartite=0 or 1"
        )
        raise graph.links.fault(f"it is undirected, so it cannot be read with kind={options.kind}. {fix}.")
    if options.source_column or options.target_column or options.rows:
        raise graph.links.fault("a graph states its own direction. Leave out rows and the two column fields.")
    ends = EndColumns((0,), (1,), ROLES["source"], ROLES["target"])
    links = read_edge_list(graph.links, options, notices, ends)
    return replace(links, kind=graph.kind, nodes=graph.nodes, headings=None)


def _earliest(lists: list[NodeTable]) -> NodeTable | None:
    """Each node as the first layer that lists it has it, since a later one may tell of later links."""
    if not lists:
        return None
    frames = [
        pl.DataFrame(
            {"name": nodes.names, "side": nodes.sides}
            | {f":{nodes.table.heading(k)}": column for k, column in enumerate(nodes.table.columns)}
        )
        for nodes in lists
    ]
    merged = pl.concat(frames, how="diagonal").group_by("name", "side").agg(pl.all().first())
    attributes = {column.name[1:]: column for column in merged.drop("name", "side")}
    sources = None if merged["side"].has_nulls() else (merged["side"] == "source").to_list()
    return node_list("layers", merged["name"], attributes, sources)
