"""Whether a table is a matrix, and where its labels end and its values begin."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from linkcast.arrays import Flags
from linkcast.reading.links.amounts import heads_weights
from linkcast.reading.numbers import as_numbers, plain_amounts, without_missing
from linkcast.reading.roles import names_both_ends
from linkcast.reading.table import Table, words
from linkcast.reading.time.columns import heads_times
from linkcast_schemas.options import ReadingOptions

MOST_LABELS = 4
"""Rows of them above the values, or columns of them to the left."""
SAMPLE_ROWS = 300
MARKS = ["x", "X", "+", "\u2713", "\u00d7"]
SIGNS = dict.fromkeys(["true", "yes", *MARKS], "1") | dict.fromkeys(["false", "no", *"-\u2013\u2014."], "0")


@dataclass(frozen=True, eq=False)
class Matrix:
    table: Table
    """Without a header: the labels are among its cells."""
    top: int
    left: int
    """How many rows and columns hold labels."""


def cell_values(cells: pl.Series) -> pl.Series:
    """Null where a cell is blank or not a number."""
    values = cells.cast(pl.Float64, strict=False).fill_nan(None)
    if values.null_count() == cells.null_count() and (values == values.round()).all():
        return values
    bare = plain_amounts(cells.str.replace_all(r"^< ?| ?%$", ""))
    return as_numbers(bare.str.to_lowercase().replace(SIGNS))


def find_matrix(table: Table, options: ReadingOptions) -> Matrix | None:
    if len(table.columns) < 3 or not len(table) or options.source_column or options.target_column:
        return None
    table = _header_as_row(table)
    index = np.arange(len(table))
    sample = table.keeping((index <= MOST_LABELS) | (index % -(-len(table) // SAMPLE_ROWS) == 0))
    cells = sample.cells()
    values = cell_values(cells)
    text = sample.grid(without_missing(cells, options.missing).is_not_null() & values.is_null()).copy()
    # Crosses stand in for numbers. Among the labels, or beside numbers, x is a word.
    marked = sample.grid(cells.is_in(MARKS))
    if (sample.grid(values > 0) & ~marked)[1:, 1:].any():
        text |= marked
    text[0] |= marked[0]
    text[:, 0] |= marked[:, 0]
    empty = sample.grid(cells.is_null() | (values == 0))
    top = _label_rows(sample, text)
    if top is None:
        # Words in every row. If the user says that it is a matrix, the refusal can name the first.
        return Matrix(table, 1, 1) if options.rows and not names_both_ends(table.row(0)) else None
    worded = text[top:].mean(axis=0) > 0.5
    if top and worded.sum() == 1 and (place := int(worded.argmax())):
        names = table.columns[place][top:]
        # The rows' names may stand in any column, if they are those of the header.
        if 2 * names.is_in(table.row(0)).sum() > len(names):
            return Matrix(table.selecting([place, *(k for k in range(len(worded)) if k != place)]), top, 1)
    matrix = Matrix(table, top, _label_columns(table, top, worded))
    if len(table.columns) - matrix.left < 2 or worded[matrix.left :].mean() > 0.25:
        return None
    plain = options.rows or _is_plainly_one(
        matrix, int(worded[: matrix.left].sum()), empty[top:, matrix.left :]
    )
    return matrix if plain else None


def _header_as_row(table: Table) -> Table:
    if table.header is None:
        return table
    headings = pl.Series(table.header, dtype=pl.String).replace("", None)
    columns = tuple(pl.concat([headings[k : k + 1], column]) for k, column in enumerate(table.columns))
    return replace(
        table, columns=columns, row_numbers=pl.concat([pl.Series([0]), table.row_numbers]), header=None
    )


def _label_rows(table: Table, text: Flags) -> int | None:
    half = len(table.columns) // 2
    for index in range(min(len(table), MOST_LABELS + 1)):
        row = table.row(index)
        start = _numbering_start(row)
        numbered = start is not None and (index == 0 or not row[0] or text[index, 1:start].any())
        cornered = index == 0 and not row[0] and not table.columns[0][1:].has_nulls()
        if not (numbered or cornered or 2 * text[index, half:].sum() > sum(map(bool, row[half:]))):
            return index
    return None


def _numbering_start(row: tuple[str, ...]) -> int | None:
    """Where the rising whole numbers begin with which a row ends, if they could be the columns' ids."""
    start = len(row)
    while start and row[start - 1].isdecimal() and len(row[start - 1]) < 10:
        start -= 1
    # A corner of 0 above the rows' ids is not one of them.
    start += row[:2] == ("0", "1")
    rising = all(one < other for one, other in pairwise(map(int, row[start:])))
    return start if rising and start <= MOST_LABELS and len(row) - start >= 3 else None


def _label_columns(table: Table, top: int, worded: Flags) -> int:
    width = len(table.columns)
    left = 1 + int(np.flatnonzero(worded[: min(MOST_LABELS, width - 1)]).max(initial=-1))
    if not top:
        return left
    starts = [start for index in range(top) if (start := _numbering_start(table.row(index)))]
    left = max([left, *starts])
    headings = table.row(top - 1)
    while left < min(MOST_LABELS, width) and words(headings[left]) in ((), ("no",), ("id",)):
        left += 1
    ids = table.columns[0][top:]
    return left or int(len(ids) != width and len(ids) > 2 and ids.is_unique().all())


def _is_plainly_one(matrix: Matrix, worded_columns: int, empty: Flags) -> bool:
    """`empty` marks the values that are zero or blank. A list of links has few."""
    table, top, left = matrix.table, matrix.top, matrix.left
    header = table.row(0) if top else ()
    labels = [column[top:] for column in table.columns[:left]]
    headings = [heading.lower() for heading in header[left:]]
    for column in labels:
        if column.unique().str.to_lowercase().is_in(headings).sum() >= max(2, len(headings) / 2):
            return True
    narrow = len(table.columns) <= 6
    if top == 1 and narrow and any(heads_weights(heading) or heads_times(heading) for heading in headings):
        return False
    if top == 1 and names_both_ends(header) and (narrow or worded_columns != 1):
        return False
    if worded_columns == 1:
        cornered = top > 0 and left == 1 and not header[0]
        return bool(cornered or empty.any()) and max(column.n_unique() for column in labels) >= 0.8 * len(
            labels[0]
        )
    if worded_columns:
        ranked = any("genus" in words(heading) for heading in header[:left])
        return bool(empty.mean() >= 0.2) and top > 0 and (top > 1 or ranked or not any(header[1:left]))
    return bool(
        empty.mean() >= 0.2 and (left or len(table.columns) > 12 or empty[:, :2].mean(axis=0).min() >= 0.2)
    )
