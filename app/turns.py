"""Slow work waits in a line of its owner's, so that one key cannot take every thread or all the memory."""

from asyncio import Semaphore
from typing import Literal, TypeAlias

from linkcast_app.settings import Settings

Work: TypeAlias = Literal["upload", "lookup", "document", "study"]


class Turns:
    def __init__(self, settings: Settings) -> None:
        readers = settings.readers
        # More uploads than readers, because most of an upload's time can be spent arriving.
        self._at_once = {"upload": readers + 4, "lookup": readers, "document": readers, "study": 1}
        self._lines: dict[tuple[str, Work], Semaphore] = {}

    def of(self, owner: str, work: Work) -> Semaphore:
        return self._lines.setdefault((owner, work), Semaphore(self._at_once[work]))
