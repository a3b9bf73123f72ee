"""One sheet of an .xlsx, .xls or .ods workbook to a table."""

import io
import re
import zipfile
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from linkcast.reading.files.delimited import without_comments
from linkcast.reading.files.failures import damaged
from linkcast.reading.files.objects import as_text
from linkcast.reading.inputs import MOST_BYTES, MOST_SHEET_CELLS, require_within
from linkcast.reading.phrases import listed, quoted
from linkcast.reading.table import Table, places_named
from linkcast_schemas.errors import InputError

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
ODS_CONTENT = "content.xml"


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, COMPOUND_FILE))


def read_workbook(label: str, content: bytes, wanted: str | None, field: str | None) -> Table:
    """`field` is the option by which `wanted` was, or could be, given."""
    with damaged(label, "a workbook", "If it is an archive or has a password, send the table itself."):
        parts = _checked_parts(label, content) if content.startswith(ZIP) else []
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _named(label, book, wanted) if wanted else _only_table(label, book, field)
        merges = ODS_CONTENT not in parts
        sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
        label = f"{label}, sheet {quoted(name)}"
        last_row, last_column = sheet.end or (0, 0)
        require_within(label, (last_row + 1) * (last_column + 1), MOST_SHEET_CELLS, "cells")
        rows = _with_merged_rows_filled(sheet) if merges else sheet.to_python(skip_empty_area=False)
    columns = [as_text(cells, label) for cells in zip(*rows, strict=True)]
    return without_comments(Table.of(label, columns).without_empty_columns())


def _named(label: str, book: CalamineWorkbook, wanted: str) -> str:
    if places := places_named(wanted, book.sheet_names):
        return book.sheet_names[places[0]]
    raise InputError(f"{label}: it has no sheet {quoted(wanted)}, only {listed(book.sheet_names, 30)}.")


def _only_table(label: str, book: CalamineWorkbook, field: str | None) -> str:
    """Hidden and empty sheets are no candidates, and nor is one column of notes beside a table."""
    shown = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(shown) == 1:
        return shown[0]
    widths = {name: book.get_sheet_by_name(name, load_merged_cells=False).width for name in shown}
    least = 2 if field == "sheet" and max(widths.values(), default=0) > 1 else 1
    names = [name for name, width in widths.items() if width >= least]
    if len(names) > 1:
        fix = f"Choose one with {field}=NAME" if field else "Save the right one as a file of its own."
        raise InputError(f"{label}: it has {len(names)} sheets ({listed(names, 30)}). {fix}")
    if not names:
        raise InputError(f"{label}: it is empty.")
    return names[0]


def _with_merged_rows_filled(sheet: CalamineSheet) -> list[list[Any]]:
    """A name merged down the rows of its links belongs to each of them."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and rows and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _checked_parts(label: str, content: bytes) -> list[str]:
    """The names of the files within, if all are inside the limits.

    Calamine unpacks without limit, and sets memory aside for every cell up to the farthest.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        require_within(label, size, MOST_BYTES, "bytes when unpacked")
        for part in archive.infolist():
            # This stops at the declared size, and fails if the part is longer.
            with archive.open(part) as stream:
                xml = stream.read(part.file_size + 1)
            if b"<!ENTITY" in xml:
                raise InputError(f"{label}: it declares XML entities, which are not read.")
            cells = _ods_cells(xml) if part.filename == ODS_CONTENT else _xlsx_cells(xml)
            require_within(label, cells, MOST_SHEET_CELLS, "cells")
        return archive.namelist()


def _xlsx_cells(xml: bytes) -> int:
    columns, height = set(), 0
    for cell in re.finditer(rb'[<:]c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>/]*>', xml):
        columns.add(cell[1])
        height = max(height, int(cell[2]))
    numbers = (sum((letter - 64) * 26**k for k, letter in enumerate(name[::-1])) for name in columns)
    return height * max(numbers, default=0)


def _ods_cells(xml: bytes) -> int:
    """Of all sheets, since they are loaded together. Rows and cells are written once, with a count."""
    done = row = column = height = width = 0
    for tag in re.finditer(rb"<table:(?:covered-)?table(-row|-cell)?(?=[\s/>])([^<>]*)>", xml):
        repeated = re.search(rb'-repeated="(\d{1,18})"', tag[2])
        count = int(repeated[1]) if repeated else 1
        if tag[1] == b"-row":
            row, column = row + count, 0
        elif tag[1] == b"-cell":
            column += count
            if b"value-type" in tag[2]:
                height, width = row, max(width, column)
        else:
            done, row, height, width = done + height * width, 0, 0, 0
    return done + height * width
