"""Text with separators to a table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from linkcast.arrays import Indices
from linkcast.reading.inputs import MOST_CELLS, MOST_COLUMNS, require_within
from linkcast.reading.numbers import NUMBER
from linkcast.reading.table import Table, all_match, require_size
from linkcast_schemas.errors import InputError

SEPARATORS = "\t;|,"
SAMPLE_CHARACTERS = 2_000_000
SAMPLE_LINES = 100
LONGEST_SAMPLED_LINE = 130_000
CELLS_AT_ONCE = 500_000
# Comments, Excel's hint of the separator, and the fences and rules around a table that was pasted.
NOT_DATA = re.compile(r"^(?:[#%]+(?:[ ].*)?|```.*|sep=.|[|+ :]*[-=]{3}[-=|+ :\t,;]*)$", re.MULTILINE)


def read_delimited(label: str, text: str, separator: str | None = None) -> Table:
    opening = re.match(r"(?:\n*[#%]+ (.*)\n){0,200}", text)
    text = _without_commented_rows(NOT_DATA.sub("", text))
    sample = list(islice(filter(str.strip, text[:SAMPLE_CHARACTERS].split("\n")), SAMPLE_LINES))
    separator = separator or _separator([line for line in sample if line[0] not in "#%"] or sample)
    if spaced := separator.isspace() and separator != "\t":
        text = re.sub(r"(?m)^[#%][^\W\d].*$", "", text).replace("\t", separator)
    if separator == "  ":
        text, separator = re.sub("  +", "\t", re.sub("(?m)^ +", "", text)), "\t"
    cells, lengths = _split(label, text, separator)
    table = Table.of(label, _columns(label, cells, lengths)).without_empty_columns()
    comment = (opening[1] or "") if opening else ""
    above = tuple(cell.strip() for cell in comment.split(None if spaced else separator) if cell.strip())
    table = without_comments(replace(table, comment_above=above, spaced=spaced))
    return _with_row_names(table, quoted=bool(sample) and sample[0].startswith('"'))


def _without_commented_rows(text: str) -> str:
    """`#alga,trout` was commented out, unless it is the header or such names are usual, like hashtags."""
    if "\n#" not in text or re.search(r'[\t;|, "]#[^\W\d]', text):
        return text
    kept, count = re.subn(r"(?<=\n)#+(?!N/A|[A-Z/0]+[!?])[^\W\d].*", "", text.lstrip("\n"))
    return text if 2 * count >= text.count("\n") else "\n" * (len(text) - len(text.lstrip("\n"))) + kept


def without_comments(table: Table) -> Table:
    """`#12` can be a name, and `#` a heading, so here a marker counts only when alone in its row."""
    if len(table.columns) < 2 or not (marked := table.columns[0].str.contains("^[#%]")).any():
        return table
    return table.keeping(~marked.fill_null(False).to_numpy() | (table.filled().sum(axis=1) > 1))


def _separator(lines: list[str]) -> str:
    """The one that splits most lines, and most evenly. `csv.Sniffer` is misled by separators in quotes."""
    # Beside another separator, a comma between digits is a decimal mark.
    lines = [re.sub(r"(?<=\d),(?=\d)", ".", line) if re.search("[\t;|]", line) else line for line in lines]
    best = max(SEPARATORS, key=lambda separator: _fit(lines, separator))
    spaces = _fit([line.replace("\t", " ").strip() for line in lines], " ")
    split, _ = _fit(lines, best)
    if split >= 0.5 or spaces[1] < 0.6 or (split and spaces[1] < 0.9):
        return best
    aligned = _fit([re.sub("  +", "\t", line.strip()) for line in lines], "\t")
    return "  " if aligned > spaces else " "


def _fit(lines: list[str], separator: str) -> tuple[float, float]:
    """The share of rows that are split, and the share that have the commonest number of cells."""
    # The reader has a limit on the length of a cell.
    rows = csv.reader(
        (line[:LONGEST_SAMPLED_LINE] for line in lines), delimiter=separator, skipinitialspace=True
    )
    widths = [len(row) for row in rows] or [0]
    split = Counter(width for width in widths if width > 1)
    return split.total() / len(widths), max(split.values(), default=0) / len(widths)


def _split(label: str, text: str, separator: str) -> tuple[pl.Series, Indices]:
    """All cells, row after row, and how many each row has."""
    require_within(label, text.count(separator) if separator != " " else 0, MOST_CELLS, "cells")
    if '" ' in text and separator != " ":
        text = re.sub(f'" +(?=[{separator}\n])', '"', text)
    # Many programs that write tabs quote nothing, so that a cell may begin with a quotation.
    bare = separator == "\t" and '"' in text and re.search(r'(?m)(^|\t)"[^"\t\n]*"[^"\t\n]', text)
    reader = csv.reader(
        _lines(label, text, separator),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
    )
    parts, lengths = [], []
    cells: list[str] = []
    try:
        for row in reader:
            cells += row
            lengths.append(len(row))
            if len(cells) > CELLS_AT_ONCE:
                parts.append(pl.Series(cells, dtype=pl.String))
                require_within(label, len(parts) * CELLS_AT_ONCE, MOST_CELLS, "cells")
                cells = []
    except csv.Error as error:
        raise InputError(
            f"{label}, line {reader.line_num}: {error}. Look for a stray double quote on or above this line."
        ) from None
    return pl.concat([*parts, pl.Series(cells, dtype=pl.String)], rechunk=True), np.array(lengths, np.int64)


def _lines(label: str, text: str, separator: str) -> Iterator[str]:
    for line in io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8"):
        if len(line) > MOST_COLUMNS:
            cells = line.split(None if separator == " " else separator, MOST_COLUMNS)
            require_within(label, len(cells), MOST_COLUMNS, "columns")
        yield line


def _columns(label: str, cells: pl.Series, lengths: Indices) -> list[pl.Series]:
    height, width = len(lengths), int(lengths.max(initial=0))
    require_size(label, height, width)
    if height * width > 20 * len(cells) + 1_000_000:
        raise InputError(f"{label}: its rows differ too much in length to be a table.")
    starts, padded = np.cumsum(lengths) - lengths, cells.extend_constant(None, 1).rechunk()
    return [padded.gather(np.where(place < lengths, starts + place, len(cells))) for place in range(width)]


def _with_row_names(table: Table, quoted: bool) -> Table:
    """R writes no heading above its row names, so that the header is one cell short."""
    if len(table) < 3 or len(table.columns) < 2 or table.columns[-1][0] or not all(table.row(0)[:-1]):
        return table
    names, *values = table.between(1).columns
    if values[-1].has_nulls() or not names.is_unique().all():
        return table
    numbered = names.to_list() == [str(number + 1) for number in range(len(names))]
    amounts = len(values) > 1 and not all_match(names, NUMBER) and all_match(pl.concat(values), NUMBER)
    if not (numbered or amounts or (quoted and len(values) > 1)):
        return table
    header = pl.Series([None, *table.row(0)[:-1]], dtype=pl.String)
    columns = (pl.concat([header[k : k + 1], column]) for k, column in enumerate([names, *values]))
    return replace(table, columns=tuple(columns))
