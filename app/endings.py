"""Lets requests wait for a job to end without holding a thread."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Endings:
    """An announcement is only a hint to look at the job's row again."""

    def __init__(self) -> None:
        self.closed = False
        self._listeners: dict[asyncio.Event, str] = {}

    @contextmanager
    def listen(self, job_id: str) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._listeners[event] = job_id
        try:
            yield event
        finally:
            del self._listeners[event]

    def announce(self, job_id: str) -> None:
        for event, awaited in self._listeners.items():
            if awaited == job_id:
                event.set()

    def close(self) -> None:
        """Send every waiting request home, so that the service can stop."""
        self.closed = True
        for event in self._listeners:
            event.set()
