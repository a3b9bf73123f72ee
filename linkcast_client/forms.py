"""Files and fields as the parts of a form."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from linkcast.reading import File

Source: TypeAlias = str | os.PathLike[str] | File
Value: TypeAlias = str | float | bool | Sequence[str] | None
Part: TypeAlias = tuple[str, tuple[str | None, bytes]]


def form_of(
    tables: Mapping[str, Source | Sequence[Source] | None], fields: Mapping[str, Value]
) -> list[Part]:
    return [*_files(tables), *_fields(fields)]


def _files(tables: Mapping[str, Source | Sequence[Source] | None]) -> Iterator[Part]:
    for field, given in tables.items():
        for source in [given] if isinstance(given, str | os.PathLike | File) else given or ():
            file = source if isinstance(source, File) else File(Path(source).name, Path(source).read_bytes())
            # Without a name the part would be taken for a field, and a name on disk need not be Unicode.
            yield field, (file.name.encode(errors="replace").decode() or field, file.content)


def _fields(fields: Mapping[str, Value]) -> Iterator[Part]:
    for field, given in fields.items():
        for value in given if isinstance(given, Sequence) and not isinstance(given, str) else [given]:
            if value is not None:
                yield field, (None, str(value).encode())
