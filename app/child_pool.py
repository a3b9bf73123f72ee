"""A bounded pool of warm processes. One that dies, stalls or swells costs only its own request."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import LifoQueue
from time import monotonic

from linkcast_app.capacity import accepted_memory_mb
from linkcast_app.child import Child
from linkcast_app.settings import Settings

WATCH_SECONDS = 0.1
LEFTOVER_SHARE = 0.5


class Overran(Exception):
    """Its text is the limit that was passed."""


class ChildPool:
    def __init__(self, module: str, settings: Settings, *, ahead: bool) -> None:
        """Processes start `ahead` of their first request, or else with it."""
        self._module, self._ahead = module, ahead
        self._seconds, self._megabytes = settings.max_read_seconds, accepted_memory_mb(settings)
        self._threads = ThreadPoolExecutor(settings.readers)
        self._idle: LifoQueue[Child | None] = LifoQueue()
        for _ in range(settings.readers):
            self._add()

    async def answer(self, request: Callable[[], object]) -> object:
        """`request` is called when its turn comes, so that what waits need hold nothing in memory."""
        return await asyncio.wrap_future(self._threads.submit(lambda: self._answer(request())))

    def close(self) -> None:
        """Those that are still busy end with this process."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        while not self._idle.empty():
            if child := self._idle.get():
                child.kill()

    def _add(self) -> None:
        self._idle.put(Child(self._module) if self._ahead else None)

    def _answer(self, request: object) -> object:
        child, fit_for_more = self._idle.get(), False
        try:
            if child and not child.alive:
                child.kill()
                child = None
            child = child or Child(self._module)
            child.send(request)
            answer = self._within_limits(child)
            # Memory that the allocator keeps after a large request would count against the next one.
            fit_for_more = child.resident_mb < LEFTOVER_SHARE * self._megabytes
            return answer
        finally:
            if fit_for_more:
                self._idle.put(child)
            else:
                if child:
                    child.kill()
                self._add()

    def _within_limits(self, child: Child) -> object:
        deadline = monotonic() + self._seconds
        while (answer := child.receive(min(WATCH_SECONDS, self._seconds))) is None:
            if child.resident_mb > self._megabytes:
                raise Overran(f"{self._megabytes:,} MB of memory")
            if monotonic() > deadline:
                raise Overran(f"{self._seconds:g} s")
        return answer
