"""GraphML, GEXF, GML and Matrix Market. Their libraries are slow to import, so that waits until needed."""

import io
import re

import polars as pl
from defusedxml import DefusedXmlException, ElementTree

from linkcast.network import Kind
from linkcast.reading.files.failures import damaged
from linkcast.reading.files.graph import Graph, node_list
from linkcast.reading.files.networkx_graphs import from_networkx
from linkcast.reading.inputs import MOST_CELLS, MOST_NODES, MOST_ROWS, require_within
from linkcast.reading.roles import SIDES
from linkcast.reading.table import Table
from linkcast_schemas.errors import InputError


def read_xml(label: str, content: bytes, kind: Kind | None) -> Graph:
    import networkx as nx

    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    with damaged(label, "GraphML or GEXF"):
        if _root(label, content) == "gexf":
            graph = nx.read_gexf(io.BytesIO(content))
        else:
            graph = nx.read_graphml(io.BytesIO(content), force_multigraph=True)
    for _, values in graph.nodes(data=True):
        values |= graph.graph.get("node_default", {}) | values
    for *_, values in graph.edges(data=True):
        values |= graph.graph.get("edge_default", {}) | values
    return from_networkx(label, graph, kind, from_file=True)


def _root(label: str, content: bytes) -> str:
    """Also refuses what NetworkX would take: entities, which it expands, and graphs after the first."""
    try:
        root = ElementTree.fromstring(content)
    except DefusedXmlException:
        raise InputError(f"{label}: it declares XML entities, which are not read.") from None
    name: str = root.tag.rpartition("}")[2]
    if name not in ("graphml", "gexf"):
        raise InputError(f"{label}: this is a web page or other XML, not GraphML or GEXF.")
    if (count := len(root.findall("{*}graph"))) > 1:
        raise InputError(f"{label}: it holds {count} graphs. Save each as a file of its own.")
    return name


def read_gml(label: str, text: str, kind: Kind | None) -> Graph:
    import networkx as nx

    with damaged(label, "GML"):
        # Unless a file says this, NetworkX refuses a link that is listed twice.
        graph = nx.parse_gml(
            re.sub(r"(?m)^[ \t]*graph\s*\[", "graph [ multigraph 1 ", text, count=1), label=None
        )
    return from_networkx(label, graph, kind, from_file=True)


def read_matrix_market(label: str, text: str, kind: Kind | None) -> Graph:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    # The Network Repository's files open with one percent sign where there should be two.
    content = f"%%{text.lstrip().lstrip('%')}\n".encode()
    with damaged(label, "Matrix Market"):
        height, width, entries, layout, _, symmetry = mminfo(io.BytesIO(content))
        require_within(label, max(height, width), MOST_NODES, "nodes")
        require_within(label, entries, MOST_ROWS if layout == "coordinate" else MOST_CELLS, "entries")
        matrix = coo_array(mmread(io.BytesIO(content), spmatrix=False))
    two_sided = height != width or (kind == "bipartite" and symmetry == "general")
    rows, columns = (
        (prefix if two_sided else "") + pl.int_range(1, size + 1, eager=True).cast(pl.String)
        for prefix, size in (("row", height), ("col", width))
    )
    kept = (matrix.data != 0) & ((matrix.row >= matrix.col) | (symmetry == "general"))
    links = Table.of(label, [rows.gather(matrix.row[kept]), columns.gather(matrix.col[kept])], SIDES)
    if two_sided:
        sources = [True] * height + [False] * width
        return Graph(links, "bipartite", node_list(label, pl.concat([rows, columns]), {}, sources))
    return Graph(links, "directed" if symmetry == "general" else "undirected", node_list(label, rows, {}))
