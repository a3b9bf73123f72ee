"""What every graph format comes down to."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from linkcast.network import Kind
from linkcast.reading.node_table import NodeTable
from linkcast.reading.roles import SIDES
from linkcast.reading.table import Table, tidy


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
