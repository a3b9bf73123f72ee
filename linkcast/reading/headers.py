"""Where a table's data begins."""

import re
from dataclasses import replace

import polars as pl

from linkcast.reading.numbers import NUMBER
from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.readback import Notice
from linkcast.reading.roles import heads_names, names_both_ends, role_mentioned
from linkcast.reading.table import Table, all_match

TITLE_ROWS = 20
PLACEHOLDER = r"(?i)[a-z]|[01]|(v|x|var|col|column)[ _]?\d|left|right|first|second|animal|insect"
BINOMIAL = r"[A-Z][a-z]+[ _][a-z]+\.?"


def below_title(table: Table, notices: list[Notice]) -> Table:
    """Skips the opening rows of a wide table that fill only their first cell."""
    if table.header is not None or table.from_list or len(table.columns) < 2:
        return table
    titles = (table.filled_cells() == 1) & table.columns[0].is_not_null()
    count = titles.arg_min() or 0
    if not 0 < count <= TITLE_ROWS:
        return table
    message = f"{table.label}: skipped {counted(count, 'title row')}, from {quoted(table.row(0)[0])}."
    notices.append(Notice("title_skipped", message))
    return table.from_row(count)


def with_pair_header(table: Table, nodes: pl.Series | None, notices: list[Notice]) -> Table:
    """Splits off the header of a table of pairs, if it has one. `nodes` are the names known already."""
    table = below_title(table, notices)
    if table.header is not None or not len(table) or len(table.columns) < 2:
        return table
    if names_both_ends(table.row(0)):
        # In a toy web `plant, herbivore` is a link, and those words then recur as names.
        recurs = len(table.columns) == 2 and pl.concat(table.from_row(1).columns).is_in(table.row(0)).any()
        if recurs and table.from_list:
            return table
        return _header_assumed(table, notices) if recurs else table.headed_by_first_row()
    if table.from_list:
        return table
    for index in range(1, min(len(table), TITLE_ROWS)):
        if names_both_ends(table.row(index)):
            raise table.fault("this looks like the header. Remove the rows above it.", index)
    if names_both_ends(table.comment_above) and len(table.comment_above) == len(table.columns):
        return replace(table, header=table.comment_above)
    return _header_assumed(table, notices) if _starts_with_header(table, nodes) else table


def _header_assumed(table: Table, notices: list[Notice]) -> Table:
    message = f"{table.label}: took the first row ({listed(table.row(0))}) as the header, not as data."
    notices.append(Notice("header_assumed", message))
    return table.headed_by_first_row()


def _starts_with_header(table: Table, nodes: pl.Series | None) -> bool:
    first, body = table.row(0), table.from_row(1)
    over_numbers = [
        cell for cell, column in zip(first, body.columns, strict=True) if all_match(column, NUMBER)
    ]
    if over_numbers and not any(re.fullmatch(NUMBER, cell) for cell in over_numbers):
        return True
    ends = pl.Series(first[:2]).str.to_lowercase()
    names = (pl.concat(body.columns[:2]) if nodes is None else nodes).drop_nulls().str.to_lowercase()
    if _shapes(ends).is_in(_shapes(names.unique()).implode()).any():
        return False
    if any(role_mentioned(cell) or heads_names(cell) for cell in first):
        return True
    if nodes is not None or not len(body):
        return False
    if all(re.fullmatch(PLACEHOLDER, cell) for cell in first) and names.str.len_chars().min() != 1:
        return True
    # Two names seen nowhere else are a header, unless other links stand apart too or they look like species.
    source, target = (column.str.to_lowercase() for column in body.columns[:2])
    seen_once = names.filter(names.is_unique()).implode()
    others_apart = (source.is_in(seen_once) & target.is_in(seen_once)).any()
    if len(body) < 10 or others_apart or any(re.fullmatch(BINOMIAL, cell) for cell in first):
        raise table.fault(
            f"cannot tell whether {listed(first)} is a header or a link. "
            "Head the columns resource and consumer, or source and target.",
            0,
        )
    return True


def _shapes(names: pl.Series) -> pl.Series:
    """`sp12` is of a kind with `sp7`, so it is a name even if it occurs once."""
    return names.str.replace_all(r"\d+", "0")
