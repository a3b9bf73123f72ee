"""A table of pairs to named pairs, each from source to target."""

from dataclasses import dataclass, replace

import polars as pl

from linkcast.network import Kind
from linkcast.reading.end_columns import FIX, EndColumns, find_end_columns
from linkcast.reading.headers import with_pair_header
from linkcast.reading.observed import observed_rows, weight_columns
from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.readback import Notice
from linkcast.reading.roles import ROLES, Role
from linkcast.reading.table import Table, words
from linkcast.reading.verbs import find_verbs

NETWORK_WORDS = frozenset({"network", "web", "foodweb", "metaweb"})


@dataclass(frozen=True, eq=False)
class NamedPairs:
    table: Table
    """Two columns: source, then target."""
    observed: pl.Series
    """False for a row that names its nodes but records no link between them."""
    source_role: Role | None = None
    target_role: Role | None = None
    swapped: bool = False
    """The file has the target's column first."""
    kind: Kind | None = None
    """If the input declares one."""

    @property
    def source(self) -> pl.Series:
        return self.table.columns[0]

    @property
    def target(self) -> pl.Series:
        return self.table.columns[1]

    @property
    def has_roles(self) -> bool:
        return bool(self.source_role or self.target_role)

    @property
    def feeding(self) -> bool:
        return any(role and role.relation == "feeding" for role in (self.source_role, self.target_role))


def read_links(table: Table, notices: list[Notice]) -> NamedPairs:
    table = with_pair_header(table, None, notices)
    if not len(table):
        raise table.fault(f"it is empty, or has no rows below its header. {FIX}")
    return _read(table, notices, weighted=True)


def read_pairs(table: Table, nodes: pl.Series, notices: list[Notice]) -> NamedPairs | None:
    """A list of pairs among known nodes, in which every row counts; None if it has no rows."""
    table = with_pair_header(table, nodes, notices)
    return _read(table, notices, weighted=False) if len(table) else None


def _read(table: Table, notices: list[Notice], *, weighted: bool) -> NamedPairs:
    ends = find_end_columns(table)
    table = _complete_rows(table, ends, notices)
    _refuse_second_header(table, ends)
    others = [place for place in range(len(table.columns)) if place not in (ends.source, ends.target)]
    _refuse_several_networks(table, others)
    pairs = NamedPairs(
        table.selecting([ends.source, ends.target]),
        observed_rows(table, others if weighted else [], notices),
        ends.source_role,
        ends.target_role,
        swapped=ends.source > ends.target,
    )
    used = weight_columns(table, others) if weighted else []
    plain = all(role is None or role.relation == "plain" for role in (ends.source_role, ends.target_role))
    if plain and (verbs := find_verbs(table, others)):
        pairs = _turned(pairs, verbs.backwards, verbs.feeding)
        used.append(verbs.place)
    _note_unused(table, [place for place in others if place not in used], notices)
    return pairs


def _turned(pairs: NamedPairs, backwards: pl.Series, feeding: bool) -> NamedPairs:
    columns = (pairs.target.zip_with(backwards, pairs.source), pairs.source.zip_with(backwards, pairs.target))
    return replace(
        pairs,
        table=replace(pairs.table, columns=columns, header=None),
        source_role=ROLES["resource" if feeding else "host"],
        target_role=ROLES["consumer"] if feeding else None,
        swapped=backwards.any() or pairs.swapped,
    )


def _complete_rows(table: Table, ends: EndColumns, notices: list[Notice]) -> Table:
    lacking = table.columns[ends.source].is_null() | table.columns[ends.target].is_null()
    count = int(lacking.sum())
    if not count:
        return table
    index = lacking.arg_true()[0]
    if 2 * count >= len(table):
        raise table.fault(f"a name is missing, here and in half or more of all rows. {FIX}", index)
    message = (
        f"{table.label}: left out {counted(count, 'row')} lacking one of the two names, "
        f"starting with row {table.row_numbers[index]}."
    )
    notices.append(Notice("incomplete_rows", message))
    return table.keeping(~lacking)


def _refuse_second_header(table: Table, ends: EndColumns) -> None:
    """Files pasted together may not have their columns in one order."""
    if table.header is None or not (ends.source_role or ends.target_role):
        return
    headings = [table.header[place].lower() for place in (ends.source, ends.target)]
    source, target = (table.columns[place].str.to_lowercase() for place in (ends.source, ends.target))
    again = source.is_in(headings) & target.is_in(headings)
    if again.any():
        raise table.fault("the header appears again. Remove this row.", again.arg_true()[0])


def _refuse_several_networks(table: Table, others: list[int]) -> None:
    for place in others:
        heading = table.header[place] if table.header else ""
        found = set(words(heading)) - {"name", "id", "code", "food"}
        if found and found <= NETWORK_WORDS:
            networks = table.columns[place].drop_nulls().unique().sort()
            if len(networks) > 1:
                raise table.fault(
                    f"the column {quoted(heading)} names {len(networks)} networks ({listed(networks)}). "
                    "Keep the rows of one, or remove the column to pool them."
                )


def _note_unused(table: Table, unused: list[int], notices: list[Notice]) -> None:
    if unused:
        headings = [(table.header and table.header[place]) or f"column {place + 1}" for place in unused]
        message = (
            f"{table.label}: did not use {listed(headings, 12)}. Rows are pooled whatever they hold there."
        )
        notices.append(Notice("columns_unused", message))
