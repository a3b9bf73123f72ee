"""The names of a matrix's rows and columns, spelled alike where they are the same nodes."""

import polars as pl

from linkcast.network import Kind
from linkcast.reading.links.matrix_layout import Matrix
from linkcast.reading.numbers import NUMBER, as_names
from linkcast.reading.phrases import counted, listed
from linkcast.reading.table import all_match
from linkcast_schemas.readback import Notice

WHICH_KIND = (
    "Add kind=directed or kind=undirected if rows and columns are the same nodes, "
    "or kind=bipartite if they are two sets."
)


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
