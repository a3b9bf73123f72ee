"""How large a zipped workbook is, found out before Calamine opens it.

Calamine unpacks without limit, and sets memory aside for every cell up to the farthest.
"""

import io
import re
import zipfile

from linkcast.reading.limits import MOST_BYTES, MOST_SHEET_CELLS, require_within
from linkcast_schemas.errors import InputError

ODS_CONTENT = "content.xml"


def checked_parts(label: str, content: bytes) -> list[str]:
    """The names of the files within, if all are inside the limits."""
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
