"""The form that every file, dataframe and list takes before its meaning is worked out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from linkcast.errors import InputError
from linkcast.reading.phrases import quoted


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of tidy text, in which a blank cell is null."""

    label: str
    """What messages call it."""
    columns: tuple[pl.Series, ...]
    row_numbers: pl.Series
    """As a spreadsheet shows them."""
    header: tuple[str, ...] | None = None
    """None while the first row may be a header or may be data."""
    comment_above: tuple[str, ...] = ()
    """The cells of the comment just above the first row, where some programs put the header."""
    from_list: bool = False
    """Lists, unlike files, have no titles, and no header unless it names both roles."""

    @classmethod
    def of(cls, label: str, columns: Sequence[pl.Series], header: Sequence[str] | None = None) -> Table:
        """Tidies the cells and drops blank rows."""
        table = cls(
            label,
            tuple(tidy(column) for column in columns),
            pl.int_range(1, len(columns[0]) + 1 if columns else 1, eager=True),
            None if header is None else tuple(tidy(pl.Series(header, dtype=pl.String)).fill_null("")),
        )
        return table.keeping(table.filled_cells() > 0)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def row(self, index: int) -> tuple[str, ...]:
        return tuple(column[index] or "" for column in self.columns)

    def filled_cells(self) -> pl.Series:
        """How many cells of each row are not blank."""
        none = pl.zeros(len(self), pl.Int32, eager=True)
        return sum((column.is_not_null().cast(pl.Int32) for column in self.columns), none)

    def keeping(self, rows: pl.Series) -> Table:
        columns = tuple(column.filter(rows) for column in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers.filter(rows))

    def from_row(self, index: int) -> Table:
        columns = tuple(column[index:] for column in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers[index:])

    def selecting(self, places: Sequence[int]) -> Table:
        header = None if self.header is None else tuple(self.header[place] for place in places)
        return replace(self, columns=tuple(self.columns[place] for place in places), header=header)

    def without_empty_columns(self) -> Table:
        """A column that has a heading stays."""
        return self.selecting(
            [k for k, column in enumerate(self.columns) if column.count() or (self.header and self.header[k])]
        )

    def headed_by_first_row(self) -> Table:
        header, body = self.row(0), self.from_row(1)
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

    def fault(self, message: str, index: int | None = None) -> InputError:
        place = self.label if index is None else f"{self.label}, row {self.row_numbers[index]}"
        return InputError(f"{place}: {message}")


def tidy(cells: pl.Series) -> pl.Series:
    """Removes the differences that nobody can see: spacing, zero-width marks, composed accents."""
    cell = pl.col("cell").str.replace_all("[\u200b\ufeff\u00ad]", "").str.normalize("NFC")
    cell = cell.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()
    return cells.to_frame("cell").select(cell.replace("", None)).to_series()


def words(heading: str) -> list[str]:
    """`sourceTaxonName`, `source.taxon.name` and `Source taxon name` have the same words."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def all_match(cells: pl.Series, pattern: str) -> bool:
    """Whether there are filled cells, and each matches the whole pattern."""
    return cells.count() > 0 and cells.drop_nulls().str.contains(f"^(?:{pattern})$").all()
