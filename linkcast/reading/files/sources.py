"""Any source to a table or a graph. A file's content decides its format, whatever its name."""

import gzip
import io
import math
import re
import zlib
from os import PathLike
from pathlib import Path

import charset_normalizer

from linkcast.reading.files.delimited import read_delimited
from linkcast.reading.files.graph import Graph, is_sif, read_konect, read_networkx_list, read_sif, read_snap
from linkcast.reading.files.library_formats import read_gml, read_matrix_market, read_xml
from linkcast.reading.files.networkx_graphs import from_networkx, is_networkx
from linkcast.reading.files.objects import from_object
from linkcast.reading.files.pajek import read_pajek
from linkcast.reading.files.workbook import is_workbook, read_workbook
from linkcast.reading.inputs import MOST_BYTES, MOST_ROWS, File, Source, require_within
from linkcast.reading.table import Table
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import ReadingOptions

# The first that fits is taken. Left to choose, the detector takes short Western files for Baltic ones,
# and UTF-8 with one Chinese name for Western.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
OPENING_CHARACTERS = 20_000


def open_network(source: Source, field: str, options: ReadingOptions) -> Table | Graph:
    if is_networkx(source):
        return from_networkx(f"{field} (graph)", source, options.kind)
    if not isinstance(source, File | str | PathLike):
        return from_object(source, field)
    label, content = _content(source, field)
    if is_workbook(content):
        return read_workbook(label, content, options.sheet, "sheet")
    if re.match(rb"(\xef\xbb\xbf)?\s*<(\?xml|!|graphml|gexf|html)", content):
        return read_xml(label, content, options.kind)
    text = _decode(label, content, options.encoding)
    opening = text[:OPENING_CHARACTERS].lstrip()
    if re.match("(?i)%+MatrixMarket", opening):
        return read_matrix_market(label, text, options.kind)
    if re.match(r"% *(sym|asym|bip)\b", opening):
        return read_konect(label, text)
    if re.match(r"(?i)# *(un)?directed graph", opening):
        return read_snap(label, text)
    if re.search(r"(?im)^ *\*vertices[ \t]+\d", opening):
        return read_pajek(label, text, options.sheet)
    if re.search(r"(?m)^[ \t]*graph\s*\[", opening):
        return read_gml(label, text, options.kind)
    if re.match(r"(?:#.*\n)*\S+ \S+ \{('.*)?\}(\n|$)", opening):
        return read_networkx_list(label, text)
    return read_sif(label, text) if is_sif(label, opening) else _delimited(label, text)


def open_table(source: Source, field: str, options: ReadingOptions) -> Table:
    if not isinstance(source, File | str | PathLike):
        return from_object(source, field)
    label, content = _content(source, field)
    if is_workbook(content):
        sheet, option = (options.traits_sheet, "traits_sheet") if field == "traits" else (None, None)
        return read_workbook(label, content, sheet, option)
    return _delimited(label, _decode(label, content, options.encoding))


def _delimited(label: str, text: str) -> Table:
    if re.match(r'\s*(\{\s*"|\[\s*[\[{])', text):
        raise InputError(f"{label}: this is JSON, which is not read from a file. Save the table as CSV.")
    return read_delimited(label, text)


def _content(source: Source, field: str) -> tuple[str, bytes]:
    file = source if isinstance(source, File) else _load(Path(source), field)
    label = f"{field} ({file.name[-100:]})"
    require_within(label, len(file.content), MOST_BYTES, "bytes")
    return label, _unpack(label, file.content) if file.content.startswith(b"\x1f\x8b") else file.content


def _load(path: Path, field: str) -> File:
    try:
        size = path.expanduser().stat().st_size
        content = path.expanduser().read_bytes() if size <= MOST_BYTES else b""
    except (OSError, ValueError, RuntimeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{field}: cannot open {str(path)!r:.200}: {cause}.") from None
    require_within(f"{field} ({path.name})", size, MOST_BYTES, "bytes")
    return File(path.name, content)


def _unpack(label: str, content: bytes) -> bytes:
    try:
        # Measured first, so that one too large is never held in memory.
        with gzip.open(io.BytesIO(content)) as stream:
            require_within(label, stream.seek(MOST_BYTES + 1), MOST_BYTES, "bytes when unpacked")
            stream.seek(0)
            return stream.read()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{label}: this gzip file is damaged ({error}).") from None


def _decode(label: str, content: bytes, encoding: str | None) -> str:
    require_within(label, max(content.count(b"\n"), content.count(b"\r")), MOST_ROWS, "rows")
    if encoding:
        try:
            text = content.decode(encoding).encode().decode("utf-8-sig")
        except (LookupError, ValueError) as error:
            raise InputError(
                f"{label}: it cannot be read with encoding={encoding!r:.60} ({error})."
            ) from None
    else:
        matches = charset_normalizer.from_bytes(
            content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        text = str(min(matches, key=lambda match: ENCODINGS.index(match.encoding), default="\0"))
    if "\0" in text:
        raise InputError(
            f"{label}: this is not a text file, a workbook or a gzip file. "
            "If it is text, add its encoding, such as encoding=utf-16-le or encoding=mac-roman."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")
