"""Files as they are sent."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class File:
    """An upload. The name is only for messages: content decides the format."""

    name: str
    content: bytes
    charset: str | None = None
    """As the site that it came from declared it."""


@dataclass(frozen=True)
class Upload:
    """A file that a job was given, and the field that it came in."""

    field: str
    name: str
    content: bytes
    path: Path | None = None
    """Where it lies on this machine, so that saving results cannot overwrite it."""
    charset: str | None = None


class Rows(list[dict[str, Any]]):
    """One table among several, which a plain list of lists would not show."""
