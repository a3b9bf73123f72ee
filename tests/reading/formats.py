"""A network, written in every format by other libraries where there is one."""

import csv
import gzip
import io

import networkx as nx
import openpyxl
import pandas as pd
import scipy.io


def delimited(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def xlsx(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    return _written(lambda file: book.save(file))


def ods(rows):
    return _written(lambda file: pd.DataFrame(rows).to_excel(file, engine="odf", header=False, index=False))


def _written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def _pairs(graph):
    return [("consumer", "resource"), *((v, u) for u, v in graph.edges)]


def _matrix(graph):
    nodes = list(graph)
    return [["", *nodes[::-1]], *([u, *(int(graph.has_edge(u, v)) for v in nodes[::-1])] for u in nodes)]


def _lines(graph, opening, form):
    return (opening + "".join(form.format(*link) for link in graph.edges)).encode()


ANY_NAMES = {
    "csv": lambda graph: delimited(_pairs(graph)),
    "semicolons": lambda graph: delimited(_pairs(graph), ";"),
    "tabs": lambda graph: delimited(_pairs(graph), "\t"),
    "gzip": lambda graph: gzip.compress(delimited(_pairs(graph)), mtime=0),
    "matrix": lambda graph: delimited(_matrix(graph)),
    "xlsx": lambda graph: xlsx(links=_pairs(graph)),
    "xlsx matrix": lambda graph: xlsx(web=_matrix(graph)),
    "ods": lambda graph: ods(_pairs(graph)),
    "graphml": lambda graph: _written(lambda file: nx.write_graphml(graph, file)),
    "gexf": lambda graph: _written(lambda file: nx.write_gexf(graph, file)),
    "gml": lambda graph: _written(lambda file: nx.write_gml(graph, file)),
    "pajek": lambda graph: _written(lambda file: nx.write_pajek(graph, file)),
}
# These take nodes numbered from 1, in order.
NUMBERED = {
    "spaces": lambda graph: _lines(graph, "", "{} {}\n"),
    "konect": lambda graph: _lines(graph, "% asym positive\n% 9 9 9\n", "{} {}\t2\n"),
    "snap": lambda graph: _lines(graph, "# Directed graph: a.txt\n# FromNodeId\tToNodeId\n", "{}\t{}\n"),
    "sif": lambda graph: _lines(graph, "", "{}\tpd\t{}\n"),
    "mtx": lambda graph: _written(
        lambda file: scipy.io.mmwrite(file, nx.to_scipy_sparse_array(graph), symmetry="general")
    ),
}
