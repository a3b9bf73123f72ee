"""What every graph format comes down to, and those that are only lists: KONECT, SNAP, NetworkX and SIF."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from linkcast.network import Kind
from linkcast.reading.files.delimited import read_delimited
from linkcast.reading.node_table import NodeTable
from linkcast.reading.roles import SIDES
from linkcast.reading.table import Table, tidy

KONECT_KINDS: dict[str, Kind] = {"sym": "undirected", "asym": "directed", "bip": "bipartite"}
MUTUAL_RELATIONS = ("pp", "interacts with")
RELATIONS = (*MUTUAL_RELATIONS, "pd", "pr", "rc", "cr", "gl", "pm", "mp")


@dataclass(frozen=True, eq=False)
class Graph:
    links: Table
    """Headed by `SIDES`, and then by the links' attributes."""
    kind: Kind | None
    nodes: NodeTable | None = None


def node_list(
    label: str, names: pl.Series, attributes: dict[str, pl.Series], sources: Sequence[bool] | None = None
) -> NodeTable:
    """`sources` says which nodes of a bipartite graph are on the source side."""
    table = Table.of(label, [names, *attributes.values()], ["", *attributes])
    sides = None if sources is None else pl.Series([SIDES[not source] for source in sources], dtype=pl.String)
    return NodeTable(table.selecting(range(1, len(attributes) + 1)), table.columns[0], sides)


def can_name_nodes(labels: pl.Series) -> bool:
    tidied = tidy(labels)
    return not tidied.has_nulls() and tidied.is_unique().all()


def read_konect(label: str, text: str) -> Graph:
    """Every row is a link. The third column may be a rating or a sign, so it gets no heading."""
    kind = KONECT_KINDS[re.findall("a?sym|bip", text.lstrip()[:100] + " asym")[0]]
    return Graph(_headed(label, re.sub("(?m)^%.*", "", text), (*SIDES, "", "time")), kind)


def read_snap(label: str, text: str) -> Graph:
    kind: Kind = "undirected" if re.match(r"(?i)\s*# *un", text) else "directed"
    return Graph(_headed(label, re.sub("(?m)^#.*", "", text), SIDES), kind)


def read_networkx_list(label: str, text: str) -> Table:
    """Each row ends in a dictionary, of which the weight is kept. Nothing says whether it is directed."""
    text = re.sub(r"(?m)\{.*'weight': (?:np\.\w+\()?([^,})]*).*\}$", r"\1", text)
    return _headed(label, re.sub(r"(?m) \{.*\}$", " 1", text), ("node 1", "node 2", "weight"))


def _headed(label: str, text: str, headings: tuple[str, ...]) -> Table:
    table = read_delimited(label, text, " ")
    if len(table.columns) < 2:
        raise table.fault("it has no pairs below its opening comments.")
    return replace(table, header=(*headings, *[""] * len(table.columns))[: len(table.columns)])


def is_sif(label: str, opening: str) -> bool:
    """Its relations may be any words, so unless they are the customary ones only the file's name tells."""
    rows = [
        row
        for row in (line.split("\t" if "\t" in opening else None) for line in opening.split("\n")[:50])
        if row[1:]
    ]
    customary = rows and all(row[2:] and row[1] in RELATIONS for row in rows)
    return bool(customary or (label.lower().endswith(".sif)") and any(row[2:] for row in rows)))


def read_sif(label: str, text: str) -> Graph:
    """Each row is a node, a relation and any number of partners, or a node alone."""
    table = read_delimited(label, text, "\t" if "\t" in text else " ")
    if len(table.columns) < 3:
        raise table.fault("it has no row of a node, a relation and a partner.")
    node, relation, *partners = table.columns
    links = (
        pl.DataFrame({"node": node, "relation": relation, "row": table.row_numbers})
        .with_columns(partner=pl.concat_list(partner.alias(str(k)) for k, partner in enumerate(partners)))
        .explode("partner")
        .drop_nulls("partner")
    )
    columns = (links["node"], links["partner"], links["relation"])
    lone = node.filter(relation.is_null()).drop_nulls()
    return Graph(
        Table(table.label, columns, links["row"], (1, 3, 2), (*SIDES, "relation")),
        "undirected" if relation.is_in(MUTUAL_RELATIONS).all() else None,
        node_list(table.label, lone, {}) if len(lone) else None,
    )
