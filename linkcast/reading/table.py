"""The form that every file, dataframe and list takes before its meaning is worked out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import polars as pl

from linkcast.arrays import Flags
from linkcast.reading.inputs import MOST_CELLS, MOST_COLUMNS, MOST_ROWS, require_within
from linkcast.reading.phrases import listed, near_matches, quoted
from linkcast_schemas.errors import InputError

FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of tidy text, in which a blank cell is null."""

    label: str
    """What messages call it."""
    columns: tuple[pl.Series, ...]
    row_numbers: pl.Series
    column_numbers: tuple[int, ...]
    """Both as a spreadsheet shows them."""
    header: tuple[str, ...] | None = None
    """None while the first row may be a header or may be data."""
    comment_above: tuple[str, ...] = ()
    """The cells of the comment just above the first row, where some programs put the header."""
    from_list: bool = False
    """Lists, unlike files, have no titles, and no header unless it names both roles."""
    spaced: bool = False
    """Split at spaces, which may as well lie inside names."""

    @classmethod
    def of(cls, label: str, columns: Sequence[pl.Series], header: Sequence[str] | None = None) -> Table:
        """Tidies the cells and drops blank rows."""
        height = len(columns[0]) if columns else 0
        require_size(label, height, len(columns))
        cells = tidy(pl.concat([pl.Series(dtype=pl.String), *columns], rechunk=True))
        table = cls(
            label,
            tuple(cells.slice(place * height, height) for place in range(len(columns))),
            pl.Series(np.arange(1, height + 1)),
            tuple(range(1, len(columns) + 1)),
            None if header is None else tuple(tidy(pl.Series(header, dtype=pl.String)).fill_null("")),
        )
        return table.keeping(table.filled().sum(axis=1) > 0)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def row(self, index: int) -> tuple[str, ...]:
        return tuple(column[index] or "" for column in self.columns)

    def cells(self) -> pl.Series:
        """Column after column."""
        return pl.concat([pl.Series(dtype=pl.String), *self.columns], rechunk=True)

    def grid(self, flags: pl.Series) -> Flags:
        """A flag for each of `cells()`, as rows by columns."""
        return flags.fill_null(False).to_numpy().reshape(len(self.columns), len(self)).T

    def filled(self) -> Flags:
        return self.grid(self.cells().is_not_null())

    def keeping(self, rows: pl.Series | Flags) -> Table:
        if rows.all():
            return self
        mask = pl.Series(rows)
        columns = tuple(column.filter(mask) for column in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers.filter(mask))

    def taking(self, rows: Sequence[int]) -> Table:
        picks = pl.Series(rows, dtype=pl.Int64)
        columns = tuple(column.gather(picks) for column in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers.gather(picks))

    def between(self, start: int, stop: int | None = None) -> Table:
        columns = tuple(column[start:stop] for column in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers[start:stop])

    def selecting(self, places: Sequence[int]) -> Table:
        return replace(
            self,
            columns=tuple(self.columns[place] for place in places),
            column_numbers=tuple(self.column_numbers[place] for place in places),
            header=None if self.header is None else tuple(self.header[place] for place in places),
        )

    def without(self, place: int) -> Table:
        return self.selecting([k for k in range(len(self.columns)) if k != place])

    def without_empty_columns(self) -> Table:
        """A column that has a heading stays."""
        filled = (column.null_count() < len(column) for column in self.columns)
        return self.selecting(
            [k for k, used in enumerate(filled) if used or (self.header and self.header[k])]
        )

    def headed_by_first_row(self) -> Table:
        header, body = self.row(0), self.between(1)
        # A cell beyond the last heading shows that its row has slipped, as an unquoted comma makes it.
        for heading, column in zip(header[::-1], body.columns[::-1], strict=True):
            if heading:
                break
            if column.count():
                index = column.is_not_null().arg_true()[0]
                raise body.fault(
                    f"{quoted(column[index])} lies beyond the last heading. Give every column a heading, "
                    "and put names that hold the separator in double quotes.",
                    index,
                )
        return replace(body, header=header)

    def heading(self, place: int) -> str:
        """What a user would type to name the column."""
        return (self.header[place] if self.header else "") or str(self.column_numbers[place])

    def place_of(self, name: str, field: str) -> int:
        """The column that `field` names by its heading or its number."""
        places = places_named(name, self.header or ()) or [
            place for place, number in enumerate(self.column_numbers) if str(number) == name.strip()
        ]
        if len(places) > 1:
            numbers = " or ".join(str(self.column_numbers[place]) for place in places)
            raise self.fault(f"several columns are headed {quoted(name)}. Give {field} a number: {numbers}.")
        if not places:
            headings = [self.heading(place) for place in range(len(self.columns))]
            raise self.fault(
                f"{field} names the column {quoted(name)}, but the columns are {listed(headings, 30)}."
                f"{near_matches([name], headings)}"
            )
        return places[0]

    def fault(self, message: str, index: int | None = None) -> InputError:
        place = self.label if index is None else f"{self.label}, row {self.row_numbers[index]}"
        return InputError(f"{place}: {message}")


def require_size(label: str, rows: int, columns: int) -> None:
    require_within(label, rows, MOST_ROWS, "rows")
    require_within(label, columns, MOST_COLUMNS, "columns")
    require_within(label, rows * columns, MOST_CELLS, "cells")


def tidy(cells: pl.Series) -> pl.Series:
    """Removes the differences that nobody can see: spacing, zero-width marks, composed accents."""
    untidy = cells.str.contains("[^ -~]|  | $|^[ '=]|^$").arg_true()
    if not len(untidy):
        return cells
    cell = pl.col("cell").str.replace_all("[\u200b\u200e\u200f\ufeff\u00ad]|\x1b\\[[0-9;]*m", "")
    cell = cell.str.normalize("NFC")
    if cells.gather(untidy).str.contains("[\uff01-\uff5e]").any():
        cell = cell.str.replace_many(FULL_WIDTH)
    cell = cell.str.replace_all("[\\s\\p{Cc}\ufffd]+", " ").str.strip_chars()
    # The two ways in which text is kept from being run by a spreadsheet.
    cell = cell.str.replace("^'+([-=+@])", "$1").str.replace('^="(.*)"$', "$1")
    tidied = cells.gather(untidy).to_frame("cell").select(cell.replace("", None)).to_series()
    return cells.clone().scatter(untidy, tidied)


def folded(texts: Sequence[str]) -> list[str]:
    """What a user typed, ready to compare with cells in lower case."""
    return tidy(pl.Series(texts, dtype=pl.String)).str.to_lowercase().fill_null("").to_list() if texts else []


@lru_cache(maxsize=4096)
def words(heading: str) -> tuple[str, ...]:
    """`sourceTaxonName`, `source.taxon.name` and `Source taxon name` have the same words."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200]).lower()))


def places_named(name: str, headings: Sequence[str]) -> list[int]:
    """Those spelled exactly so, or else those spelled so apart from letter case and punctuation."""
    exact = [place for place, heading in enumerate(headings) if heading and heading == name]
    bare = "".join(words(name))
    return exact or [k for k, heading in enumerate(headings) if bare and "".join(words(heading)) == bare]


def all_match(cells: pl.Series, pattern: str) -> bool:
    """Whether there are filled cells, and each matches the whole pattern."""
    # The first few cells usually settle it.
    parts = (cells[:100], cells[100:]) if len(cells) > 10_000 else (cells,)
    return cells.count() > 0 and all(part.str.contains(f"^(?:{pattern})$").all() for part in parts)
