"""How far a job has come."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from threading import Lock
from typing import TypeAlias

ProgressCallback: TypeAlias = Callable[[float, str], None]


class Progress:
    """A share of the whole job, which reports as its parts are done."""

    def __init__(self, callback: ProgressCallback | None = None) -> None:
        self._callback = callback
        self._lock = Lock()
        self._done = [0.0]
        self._share = 1.0

    def part(self, share: float) -> Progress:
        part = copy(self)
        part._share *= share
        return part

    def advance(self, share: float, stage: str) -> None:
        with self._lock:
            self._done[0] = min(1.0, self._done[0] + self._share * share)
            if self._callback:
                self._callback(self._done[0], stage)
