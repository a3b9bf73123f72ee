"""The paths and forms of requests."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from linkcast_schemas.errors import InputError
from linkcast_schemas.files import File
from linkcast_schemas.submission import JOB_ID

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


def job_path(job_id: str) -> str:
    return f"/jobs/{_checked(job_id, 'job')}"


def batch_path(batch_id: str) -> str:
    return f"/batches/{_checked(batch_id, 'batch')}"


def _checked(given: str, kind: str) -> str:
    """In a path, "" or "../x" would make another call of it."""
    if not re.fullmatch(JOB_ID, given):
        raise InputError(f"{given!r:.80} is not a {kind}'s id, which is 32 letters and digits.")
    return given
