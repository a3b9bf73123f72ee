"""CSV and TSV bytes to a table."""

import csv
import io
from dataclasses import replace
from itertools import islice, zip_longest

import charset_normalizer
import polars as pl

from linkcast.errors import InputError
from linkcast.reading.table import Table

# Left to choose among all code pages, the detector takes short Western files for Baltic ones.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = ",\t;|"
SAMPLE_CHARACTERS = 20_000
SAMPLE_LINES = 40


def read_delimited(label: str, content: bytes) -> Table:
    text = _decode(label, content)
    rows = _split(label, text)
    if max(map(len, rows), default=0) * len(rows) > 20 * len(text) + 100_000:
        raise InputError(f"{label}: its rows differ too much in length to be a table.")
    columns = [pl.Series(cells, dtype=pl.String) for cells in zip_longest(*rows)]
    return _without_comments(Table.of(label, columns)).without_empty_columns()


def _decode(label: str, content: bytes) -> str:
    match = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise InputError(
            f"{label}: this is not a text file. If it is a workbook or an archive, save the table as CSV."
        )
    return str(match)


def _split(label: str, text: str) -> list[tuple[str, ...]]:
    separator = _separator(text)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        return list(map(tuple, reader))
    except csv.Error as error:
        raise InputError(
            f"{label}, line {reader.line_num}: {error}. Look for a stray double quote on or above this line."
        ) from None


def _separator(text: str) -> str:
    lines = (line for line in text[:SAMPLE_CHARACTERS].splitlines() if line.strip() and line[0] not in "#%")
    try:
        return csv.Sniffer().sniff("\n".join(islice(lines, SAMPLE_LINES)), SEPARATORS).delimiter
    except csv.Error:
        # A table of one column has no separator to find.
        return ","


def _without_comments(table: Table) -> Table:
    if not len(table):
        return table
    first = table.columns[0].fill_null("")
    # `#12` can be a name, and `#` a heading, so a bare marker counts only when alone in its row.
    alone = (table.filled_cells() == 1) & (len(table.columns) > 1)
    comments = first.str.contains(r"^[#%]+ ") | (first.str.contains("^[#%]") & alone)
    leading = comments.arg_min() or 0
    above = tuple(cell for cell in table.row(leading - 1) if cell) if leading else ()
    return replace(table.keeping(~comments), comment_above=above)
