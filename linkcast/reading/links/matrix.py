"""A matrix to named pairs."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from linkcast.arrays import Flags
from linkcast.reading.links.matrix_layout import MARKS, Matrix, cell_values
from linkcast.reading.links.matrix_names import name_sides, note_odd_names
from linkcast.reading.margins import TOTAL, YEAR
from linkcast.reading.named_pairs import NamedPairs
from linkcast.reading.phrases import listed, quoted
from linkcast.reading.roles import ROLES, Role, role_of
from linkcast.reading.table import Table, folded
from linkcast.reading.traits.headings import is_note
from linkcast_schemas.options import ReadingOptions
from linkcast_schemas.readback import Notice

MARGIN = (
    r"(?i)^((num|numbers?|no|n|frequency|freq)\.? (of |flowers|hosts|visits).*|(\w+ )?abundances?\W*|biomass"
    r"|sample size|frequency|import|export|respiration|"
    r"trophic ?level|(body )?(mass|size)|degree|total (no|number|visits|links)\b.*)$"
)


def read_matrix(matrix: Matrix, options: ReadingOptions, notices: list[Notice]) -> NamedPairs:
    table = matrix.table
    if options.where or options.weight_column:
        raise table.fault("this is a matrix, so where and weight_column do not apply. Leave them out.")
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
