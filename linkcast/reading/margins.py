"""The titles above a table and the notes below it."""

import re
from collections.abc import Sequence

import numpy as np

from linkcast.reading.phrases import counted, quoted
from linkcast.reading.roles import names_both_ends
from linkcast.reading.table import Table
from linkcast_schemas.readback import Notice

MARGIN_ROWS = 20
TOTAL = r"(?i)(grand |row |col |column )?(total|sum|mean|average)s?:?|\(?1 ?- ?sum\)?"
FOOTNOTE = (
    r"(?i)((data )?(source|note|reference|citation|legend|n\.?b\.?)s? ?:|(export|generat)ed (on|by) ).*"
)
PROSE = r"(\S+ ){4,}.*|.*: .*|[*\u2020\u00a9(].*|\d+ (rows?|records?)\b.*|(?i:end( of .*)?)"
SENTENCE_WORDS = (r"(?i)\bfrom ", r"(?i)\bby ", r"(?i)\b(are|were|see) ", r"\bet al\b", ": ", r"^Page \d")
YEAR = r"(?:1[89]|20)\d\d[a-z]?"
# Each sign of a note, and what it takes in the names above to show that the sign means nothing here.
NOTE_SIGNS = {word: word for word in SENTENCE_WORDS} | {
    rf"^\(?{YEAR}\)?\.?$": r"^\d+[a-z]?$",
    rf"\b{YEAR}\b": r"\b\d+[a-z]?\b",
}


def without_margins(table: Table, notices: list[Notice]) -> Table:
    if table.header is not None or table.from_list or len(table) < 2:
        return table
    start = _title_rows(table)
    stop = len(table) - _footer_rows(table.between(max(start + 1, len(table) - MARGIN_ROWS)))
    note_skipped(table.between(0, start), "title", notices)
    note_skipped(table.between(stop), "footer", notices)
    return table if (start, stop) == (0, len(table)) else table.between(start, stop).without_empty_columns()


def without_closing_notes(table: Table, ends: Sequence[int], notices: list[Notice]) -> Table:
    """A note that holds the separator looks like a link, but is worded like no name and shares none."""
    names, stop = table.selecting(ends), len(table)
    for index in reversed(range(max(1, stop - MARGIN_ROWS), stop)):
        row = [cell for cell in names.row(index) if cell]
        worded = [usual for sign, usual in NOTE_SIGNS.items() if any(re.search(sign, cell) for cell in row)]
        if len(row) < len(ends) and not worded:
            continue
        if not worded or (above := names.between(0, index).cells()).is_in(row).any():
            break
        if not all(above.str.contains(word).any() for word in worded):
            stop = index
    note_skipped(table.between(stop), "footer", notices)
    return table.between(0, stop)


def note_skipped(rows: Table, what: str, notices: list[Notice]) -> None:
    if len(rows):
        opening = quoted(" ".join(filter(None, rows.row(0))))
        message = f"{rows.label}: skipped {counted(len(rows), f'{what} row')}, from {opening}."
        notices.append(Notice(f"{what}_skipped", message))


def _title_rows(table: Table) -> int:
    """A title fills one cell, or falls well short of the table's width, or a blank row sets it apart."""
    head = table.between(0, 5 * MARGIN_ROWS)
    filled = head.filled()
    reach = filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    usual = int(np.median(reach[len(reach) // 2 :]))
    if reach.max() < 2:
        return 0
    gaps = np.diff(head.row_numbers.to_numpy()) > 1
    unlike = reach != usual if table.spaced else reach < usual
    count = 0
    while count < min(MARGIN_ROWS, len(head) - 1):
        alone = filled[count].sum() == 1 and (reach[count] == 1 or reach[count] < usual)
        block = count + int(np.argmin(unlike[count:]))
        apart = 2 * reach[count] < usual or gaps[count:block].any()
        if not alone and (not apart or names_both_ends(head.row(count))):
            break
        count += 1
    return count


def _footer_rows(tail: Table) -> int:
    gaps = np.diff(tail.row_numbers.to_numpy(), prepend=tail.row_numbers[:1].to_numpy()) > 1
    for index in reversed(range(len(tail))):
        first, *rest = filter(None, tail.row(index))
        alone = not rest and len(tail.columns) > 1
        # Two names are a link, even if the first is Total.
        total = re.fullmatch(TOTAL, first) and not any(cell[0].isalpha() for cell in rest)
        prose = alone and (re.fullmatch(PROSE, first) or (gaps[index] and gaps.sum() < 3))
        if not (total or prose or re.fullmatch(FOOTNOTE, first)):
            return len(tail) - 1 - index
    return len(tail)
