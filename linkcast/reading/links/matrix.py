"""A matrix to named pairs."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.arrays import Flags
from linkcast.network import Kind
from linkcast.reading.links.matrix_layout import MARKS, Matrix, cell_values
from linkcast.reading.margins import TOTAL, YEAR
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.numbers import NUMBER, as_names
from linkcast.reading.phrases import counted, listed, quoted
from linkcast.reading.roles import ROLES, Role, role_of
from linkcast.reading.table import Table, all_match, folded
from linkcast.reading.traits.headings import is_note
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice

MARGIN = (
    r"(?i)^((num|numbers?|no|n|frequency|freq)\.? (of |flowers|hosts|visits).*|(\w+ )?abundances?\W*|biomass"
    r"|sample size|frequency|import|export|respiration|"
    r"trophic ?level|(body )?(mass|size)|degree|total (no|number|visits|links)\b.*)$"
)
WHICH_KIND = (
    "Add kind=directed or kind=undirected if rows and columns are the same nodes, "
    "or kind=bipartite if they are two sets."
)


def read_matrix(matrix: Matrix, options: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    table = matrix.table
    if options.where or options.weight_column or options.sample_column not in ((), ("none",)):
        raise table.fault(
            "this is a matrix, so where, weight_column and sample_column do not apply. Leave them out."
        )
    row_role, column_role = _roles(matrix, options)
    feeding = row_role and column_role and row_role.relation == column_role.relation == "feeding"
    rows, columns = name_sides(matrix, options.kind or ("directed" if feeding else None), notices)
    body = table.between(matrix.top).selecting(range(matrix.left, len(table.columns)))
    ignored = folded(options.ignore)
    _refuse_margins(table, pl.concat([rows, columns]), ignored)
    _refuse_citation(body, rows, ignored)
    cells = body.cells()
    if options.missing:
        cells = cells.set(cells.str.to_lowercase().is_in(folded(options.missing)).fill_null(False), None)
    values = cell_values(cells)
    totals = _totals(values, rows, columns)
    totals[1] |= np.array(list(map(is_note, columns))) & ~body.grid(values.is_not_null()).any(axis=0)
    if skipped := [*rows.filter(totals[0]), *columns.filter(totals[1])]:
        message = f"{table.label}: skipped the matrix's totals or remarks ({listed(dict.fromkeys(skipped))})."
        notices.append(Notice("totals_skipped", message))
    in_rows, in_columns = (
        ~(names.str.to_lowercase().is_in(ignored).to_numpy() | flags)
        for names, flags in zip((rows, columns), totals, strict=True)
    )
    note_odd_names(table.label, rows.filter(in_rows), columns.filter(in_columns), notices)
    wanted = np.outer(in_rows, in_columns)
    _refuse_unusable(body, cells, values, rows, columns, wanted)
    row, column = np.nonzero(body.grid(values > 0) & wanted)
    ends = {"source": rows.gather(row), "target": columns.gather(column), "row": body.row_numbers.gather(row)}
    links = NamedPairs(
        table.label,
        pl.DataFrame(ends).with_columns(amount=values.gather(column * len(rows) + row)),
        listed=(rows.filter(~totals[0]), columns.filter(~totals[1])),
        from_matrix=True,
    )
    if row_role and row_role.side == "target":
        links = links.turned(pl.repeat(True, len(row), eager=True))
        return replace(links, source_role=column_role, target_role=row_role, listed=links.listed[::-1])
    return replace(links, source_role=row_role, target_role=column_role)


def _refuse_margins(table: Table, names: pl.Series, ignored: list[str]) -> None:
    margins = names.filter(names.str.contains(MARGIN) & ~names.str.to_lowercase().is_in(ignored))
    if len(margins := margins.unique(maintain_order=True)):
        fields = " and ".join(f"ignore={name:.60}" for name in margins[:10])
        raise table.fault(f"the matrix has margins that are not nodes ({listed(margins, 10)}). Add {fields}")


def _refuse_citation(body: Table, rows: pl.Series, ignored: list[str]) -> None:
    """`Smith, 2019` below a matrix is a row with one amount."""
    for index in reversed(range(len(body))):
        first, *rest = body.row(index)
        if any(rest) or not re.fullmatch(YEAR, first):
            return
        if rows[index].lower() not in ignored:
            raise body.fault(
                f"{quoted(f'{rows[index]}, {first}')} looks like a citation. If it is, remove the row; "
                "if it is a node, write 0 in its blank cells.",
                index,
            )


def _totals(values: pl.Series, rows: pl.Series, columns: pl.Series) -> list[Flags]:
    """Of the rows and of the columns: those called so, and a last one that is the sum of the others."""
    amounts = values.fill_null(0).to_numpy().reshape(len(columns), len(rows)).T
    totals = []
    for names, lines in ((rows, amounts), (columns, amounts.T)):
        flags = names.str.contains(f"^(?:{TOTAL})$").to_numpy(writable=True)
        if ((lines[:-1] > 0).sum(axis=0) > 1).sum() > 1:
            flags[-1] |= np.allclose(lines[:-1].sum(axis=0), lines[-1])
        totals.append(flags)
    return totals


def _refuse_unusable(
    body: Table, cells: pl.Series, values: pl.Series, rows: pl.Series, columns: pl.Series, wanted: Flags
) -> None:
    unusable = body.grid((values < 0).fill_null(cells.is_not_null()))
    marked = body.grid(cells.is_in(MARKS))
    # Beside amounts, a cross may as well mean that the pair was not studied.
    if (body.grid(values > 0) & ~marked & wanted).any():
        unusable = unusable | marked
    # What a node's own cell holds does not matter.
    faults = ((int(row), int(place)) for row, place in np.argwhere(unusable & wanted))
    for row, place in (each for each in faults if rows[each[0]] != columns[each[1]]):
        cell = body.columns[place][row]
        raise body.fault(
            f"column {body.column_numbers[place]} ({quoted(columns[place])}) holds {quoted(cell)}, "
            f"not an amount of zero or more. If that means not observed, add missing={cell:.60}; "
            "if the row or column is no node, name it in ignore.",
            row,
        )


def _roles(matrix: Matrix, options: ReadingOptions) -> tuple[Role | None, Role | None]:
    """Of the rows and of the columns. A corner such as `prey\\predator` names them in that order."""
    corner = [
        cell for index in reversed(range(matrix.top)) for cell in matrix.table.row(index)[: matrix.left]
    ]
    parts = [re.sub(r"(?i)genus|\W+$", "", part) for cell in corner for part in re.split(r"[\\/|]", cell)]
    roles = list(dict.fromkeys(role for role in map(role_of, parts) if role))
    by_side = {role.side: role for role in roles}
    side = options.rows or (roles[0].side if len(by_side) == 2 else None)
    if side is None:
        if "target" in by_side:
            raise matrix.table.fault(
                f"its corner says {quoted(roles[0].noun)}, which could describe the rows or the columns. "
                f"Add rows=target if each row is a {roles[0].noun}, or else rows=source"
            )
        return None, None
    source, target = (by_side.get(end, ROLES[end]) for end in ("source", "target"))
    return (source, target) if side == "source" else (target, source)


def name_sides(matrix: Matrix, kind: Kind | None, notices: list[Notice]) -> tuple[pl.Series, pl.Series]:
    table, top, left = matrix.table, matrix.top, matrix.left
    height, width = len(table) - top, len(table.columns) - left
    labels = [column[top:] for column in table.columns[:left]]
    rows = _named(labels)
    columns = _named([pl.Series(table.row(index)[left:]).replace("", None) for index in range(top)])
    if rows is not None and rows.has_nulls():
        raise table.fault("this row of the matrix has no name.", top + rows.is_null().arg_true()[0])
    if columns is not None and columns.has_nulls():
        number = table.column_numbers[left + columns.is_null().arg_true()[0]]
        raise table.fault(f"column {number} of the matrix has no name. Is the header one cell too far left?")
    if rows is not None and columns is not None:
        # Rows numbered 1 to 9 and columns numbered 1 to 20 share their numbers, but hardly their nodes.
        counted_twice = height != width and _is_count(columns) and any(map(_is_count, labels))
        if counted_twice and kind is None:
            raise table.fault(f"its {height} rows and {width} columns are both simply numbered. {WHICH_KIND}")
        if not (counted_twice and kind == "bipartite") and (joined := _joined(labels, rows, columns)):
            return joined
    proper = [names for names in (rows, columns) if names is not None and not _is_count(names)]
    if height == width and len(proper) < 2 and kind != "bipartite":
        # Only a name can join a row to a column, unless the user says otherwise or one side has no labels.
        if kind is None and not (proper and (rows is None or columns is None)):
            raise table.fault(f"it is square, but no names show that its rows are its columns. {WHICH_KIND}")
        message = f"{table.label}: took the rows and the columns to be the same nodes, in the same order."
        notices.append(Notice("joined_by_position", message))
        names = proper[0] if proper else _count("", height)
        return names, names
    rows = _count("row", height) if rows is None else rows
    columns = _count("col", width) if columns is None else columns
    return rows, columns


def _named(labels: list[pl.Series]) -> pl.Series | None:
    """Words are preferred to ids, and several of them, such as genus and species, are joined."""
    worded = [label for label in labels if label.count() and not all_match(label, NUMBER)]
    return as_names(worded or labels[:1]) if labels else None


def _joined(
    labels: list[pl.Series], rows: pl.Series, columns: pl.Series
) -> tuple[pl.Series, pl.Series] | None:
    """If most columns are headed by a label of the rows, both get the rows' names."""
    for key in (rows, *labels):
        shown = key.fill_null(rows) if not all_match(key, NUMBER) or rows.is_duplicated().any() else rows
        exact = dict(zip(key, shown, strict=True))
        bare = _bare(key)
        loose = dict(zip(bare.filter(bare.is_unique()), shown.filter(bare.is_unique()), strict=True))
        found = [
            exact.get(name) or loose.get(plain) for name, plain in zip(columns, _bare(columns), strict=True)
        ]
        if 2 * sum(map(bool, found)) >= min(len(rows), len(columns)):
            return shown, pl.Series(found, dtype=pl.String).fill_null(columns)
    return None


def _bare(names: pl.Series) -> pl.Series:
    """R rewrites `Gadus morhua` as `Gadus.morhua`, and `7` as `X7`, in a header."""
    return names.str.replace(r"^X(\d)", "$1").str.to_lowercase().str.replace_all(r"[\W_]", "")


def _count(prefix: str, size: int, start: int = 1) -> pl.Series:
    return prefix + pl.int_range(start, start + size, eager=True).cast(pl.String)


def _is_count(names: pl.Series) -> bool:
    return any(names.str.strip_chars_start("VX").equals(_count("", len(names), start)) for start in (0, 1))


def note_odd_names(label: str, rows: pl.Series, columns: pl.Series, notices: list[Notice]) -> None:
    for names, what in ((rows, "row"), (columns, "column")):
        if len(twice := names.filter(names.is_duplicated()).unique().sort()):
            message = f"{label}: {listed(twice)} names more than one {what}. They were merged into one node."
            notices.append(Notice("repeated_names", message))
    only_rows, only_columns = (
        names.filter(~names.str.to_lowercase().is_in(others.str.to_lowercase().implode()))
        for names, others in ((rows, columns), (columns, rows))
    )
    if len(only_rows) < len(rows) and (len(only_rows) or len(only_columns)):
        lone = [
            f"{counted(len(names), 'name')} only in the {where} ({listed(names)})"
            for names, where in ((only_rows, "rows"), (only_columns, "columns"))
            if len(names)
        ]
        message = (
            f"{label}: rows and columns share {counted(len(rows) - len(only_rows), 'name')}, with "
            f"{' and '.join(lone)}. Put any that is no node in ignore. If the two are separate sets, "
            "set kind to bipartite."
        )
        notices.append(Notice("sides_differ", message))
