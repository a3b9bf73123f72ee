"""A table with one row per node: its header, and the column that names the nodes."""

import re
from dataclasses import dataclass, replace

import polars as pl

from linkcast.reading.headers import below_title
from linkcast.reading.numbers import INTEGER, NUMBER
from linkcast.reading.phrases import counted, listed, near_matches, quoted
from linkcast.reading.readback import Notice
from linkcast.reading.roles import heads_names, role_of
from linkcast.reading.table import Table

LEAST_SHARE_MATCHED = 0.2


@dataclass(frozen=True, eq=False)
class NodeTable:
    table: Table
    """Every column but the names."""
    names: pl.Series
    sides: pl.Series | None = None
    """`source`, `target` or null for each row, once known."""


def read_node_table(table: Table, linked: pl.Series, notices: list[Notice]) -> NodeTable:
    """`linked` holds the distinct names in the edges."""
    table = below_title(table, notices)
    nodes = linked.str.to_lowercase().unique()
    if len(table) and table.header is None:
        table = _with_header(table, nodes)
    if not len(table):
        raise table.fault("it is empty, or has no rows below its header. Give one row per node.")
    key = _key_column(table, nodes, linked)
    unnamed = table.columns[key].is_null()
    if count := int(unnamed.sum()):
        first = table.row_numbers.filter(unnamed)[0]
        message = f"{table.label}: left out {counted(count, 'row')} with no name, starting with row {first}."
        notices.append(Notice("incomplete_rows", message))
    table = table.keeping(~unnamed)
    return NodeTable(table.selecting([k for k in range(len(table.columns)) if k != key]), table.columns[key])


def _with_header(table: Table, nodes: pl.Series) -> Table:
    first = table.row(0)
    if len(first) == 1:
        headed = _heads_key(first[0]) or role_of(first[0])
        return table.from_row(1) if headed and first[0].lower() not in nodes else replace(table, header=("",))
    key = max(range(len(first)), key=lambda place: _matches(table.columns[place], nodes))
    measured = any(re.fullmatch(NUMBER, cell) and not re.fullmatch(INTEGER, cell) for cell in first)
    if measured or (first[key].lower() in nodes and not _heads_key(first[key])):
        raise table.fault(f"{listed(first)} is data, not a header. Add a row that names the columns.", 0)
    return table.headed_by_first_row()


def _heads_key(heading: str) -> bool:
    return heads_names(heading) and not re.search(r"\d", heading)


def _matches(column: pl.Series, nodes: pl.Series) -> int:
    return int(column.str.to_lowercase().unique().is_in(nodes.implode()).sum())


def _key_column(table: Table, nodes: pl.Series, linked: pl.Series) -> int:
    header = table.header or ("",) * len(table.columns)
    matches = [_matches(column, nodes) for column in table.columns]
    # Where nodes are numbered, row numbers and counts match them too, so a heading such as `id` comes first.
    merits = [
        (_heads_key(heading) and 2 * count >= max(matches) and count > 0, count)
        for heading, count in zip(header, matches, strict=True)
    ]
    key, *rivals = [place for place, merit in enumerate(merits) if merit == max(merits)]
    if matches[key] < LEAST_SHARE_MATCHED * min(len(nodes), len(table)):
        likely = next((place for place, heading in enumerate(header) if _heads_key(heading)), key)
        names = table.columns[likely].drop_nulls().unique().sort()
        unknown = names.filter(~names.str.to_lowercase().is_in(nodes.implode())).to_list()
        raise table.fault(
            f"its names match {matches[key]} of the {counted(len(nodes), 'node')}. "
            f"It has {listed(unknown, 3) or 'no names'}, "
            f"where the edges have {listed(linked.sort(), 3)}."
            f"{near_matches(unknown, linked)}"
        )
    for rival in rivals:
        if not table.columns[rival].str.to_lowercase().equals(table.columns[key].str.to_lowercase()):
            raise table.fault(
                f"either {quoted(header[key])} or {quoted(header[rival])} could name the nodes. "
                "Head the right one 'node', and remove the other."
            )
    return min([key, *rivals], key=lambda place: header[place])
