"""Processes that draw documents, so that neither the event loop nor the readers of uploads wait for them."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from queue import LifoQueue
from typing import Literal, TypeAlias

from app.child import Child, ChildDied
from app.settings import Settings
from app.store.results import StoredJob

log = logging.getLogger(__name__)

Document: TypeAlias = Literal["report.html", "bundle.zip", "network.graphml"]


@dataclass(frozen=True)
class Order:
    document: Document
    job: StoredJob
    predicted: int | None = None


class NotDrawn(Exception):
    pass


class Press:
    """A process starts when it is first needed, and stays warm."""

    def __init__(self, settings: Settings) -> None:
        self._seconds = settings.max_read_seconds
        self._threads = ThreadPoolExecutor(settings.readers)
        self._idle: LifoQueue[Child | None] = LifoQueue()
        for _ in range(settings.readers):
            self._idle.put(None)

    async def draw(self, order: Callable[[], Order]) -> bytes:
        """`order` is called when its turn comes, so that a request that waits holds no job in memory."""
        return await asyncio.wrap_future(self._threads.submit(lambda: self._draw(order())))

    def close(self) -> None:
        """Those that are still busy end with this process."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        while not self._idle.empty():
            if printer := self._idle.get():
                printer.kill()

    def _draw(self, order: Order) -> bytes:
        printer, document = self._idle.get(), None
        try:
            if printer and not printer.alive:
                printer.kill()
                printer = None
            printer = printer or Child("app.publishing.printer")
            printer.send(order)
            document = printer.receive(self._seconds)
        except ChildDied:
            log.exception("The process that draws documents died")
        finally:
            if printer and document is None:
                printer.kill()
                printer = None
            self._idle.put(printer)
        if not isinstance(document, bytes):
            raise NotDrawn(f"Drawing {order.document} failed, or took over {self._seconds:g} s")
        return document
