"""Bounded pools of warm processes. One that dies, stalls or swells costs only its own request."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import LifoQueue
from time import monotonic
from typing import TypeVar

from linkcast_app.processes.capacity import accepted_memory_mb
from linkcast_app.processes.child import Child, ChildDied
from linkcast_app.processes.messages import (
    UNREADABLE,
    Document,
    RenderFailed,
    Request,
    failure_of,
)
from linkcast_app.settings import Settings
from linkcast_app.store.results import StoredResult, StoredStudy

WATCH_SECONDS = 0.1
LEFTOVER_SHARE = 0.5
Answer = TypeVar("Answer")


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


class ReaderPool(ChildPool):
    def __init__(self, settings: Settings) -> None:
        super().__init__("linkcast_app.processes.reader", settings, ahead=True)

    async def ask(self, request: Request, *expected: type[Answer]) -> Answer:
        try:
            answer = await self.answer(lambda: request)
        except ChildDied:
            raise failure_of(request, UNREADABLE) from None
        except Overran as limit:
            reason = f"Reading the input took more than this service's {limit}. Send a smaller file."
            raise failure_of(request, reason) from None
        if isinstance(answer, Exception):
            raise answer
        assert isinstance(answer, expected)
        return answer


class RenderPool(ChildPool):
    """Apart from the readers, so that uploads do not wait for figures."""

    def __init__(self, settings: Settings) -> None:
        super().__init__("linkcast_app.processes.renderer", settings, ahead=False)

    async def draw(
        self,
        fetch: Callable[[], StoredResult | StoredStudy],
        document: Document,
        predicted: int | None = None,
    ) -> bytes:
        try:
            content = await self.answer(lambda: (fetch(), document, predicted))
        except (ChildDied, Overran) as error:
            raise RenderFailed("The process that draws documents died, or passed a limit") from error
        if isinstance(content, Exception):
            raise content
        assert isinstance(content, bytes)
        return content
