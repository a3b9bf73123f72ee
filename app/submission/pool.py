"""A bounded pool of warm reading processes. One that dies, stalls or swells costs only its own request."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from queue import LifoQueue
from time import monotonic
from typing import TypeVar

from app.capacity import accepted_memory_mb
from app.child import Child, ChildDied
from app.outbound.fields import Addressed
from app.schemas import PredictorList
from app.settings import Settings
from app.submission.messages import JsonBody, ListPredictors, Request, Summarise, TakeAddresses
from linkcast.errors import InputError

Answer = TypeVar("Answer")

READER = "app.submission.reader"
WATCH_SECONDS = 0.1
LEFTOVER_SHARE = 0.5
UNREADABLE = (
    "The input could not be read, for a reason that linkcast does not recognise. "
    "Save it as a plain CSV file and try again. The service's log has the details."
)


def failure_of(request: Request, reason: str) -> Exception:
    """Only a request that brings input can be told to change it."""
    return RuntimeError(reason) if isinstance(request, ListPredictors | Summarise) else InputError(reason)


class ReaderPool:
    def __init__(self, settings: Settings) -> None:
        self._seconds, self._megabytes = settings.max_read_seconds, accepted_memory_mb(settings)
        self._threads = ThreadPoolExecutor(settings.readers)
        self._idle: LifoQueue[Child] = LifoQueue()
        for _ in range(settings.readers):
            self._idle.put(Child(READER))

    async def ask(self, request: Request, *expected: type[Answer]) -> Answer:
        return await asyncio.wrap_future(self._threads.submit(self._ask, request, expected))

    async def addresses(self, body: JsonBody) -> Addressed:
        return await self.ask(TakeAddresses(body), Addressed)

    async def predictors(self) -> PredictorList:
        return await self.ask(ListPredictors(), PredictorList)

    def close(self) -> None:
        """Readers that are still busy end with this process."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().kill()

    def _ask(self, request: Request, expected: tuple[type[Answer], ...]) -> Answer:
        reader, fit_for_more = self._idle.get(), False
        try:
            if not reader.alive:
                reader = _replace(reader)
            reader.send(request)
            answer = self._answer_within_limits(reader, request)
            # Memory that the allocator keeps after a large file would count against the next one.
            fit_for_more = reader.resident_mb < LEFTOVER_SHARE * self._megabytes
        except ChildDied:
            raise failure_of(request, UNREADABLE) from None
        finally:
            self._idle.put(reader if fit_for_more else _replace(reader))
        if isinstance(answer, Exception):
            raise answer
        assert isinstance(answer, expected)
        return answer

    def _answer_within_limits(self, reader: Child, request: Request) -> object:
        deadline = monotonic() + self._seconds
        while (answer := reader.receive(min(WATCH_SECONDS, self._seconds))) is None:
            if reader.resident_mb > self._megabytes:
                fault = f"Reading the input took more than this service's {self._megabytes:,} MB of memory."
            elif monotonic() > deadline:
                fault = f"The input was still not read after {self._seconds:g} s."
            else:
                continue
            raise failure_of(request, f"{fault} Send a smaller file.")
        return answer


def _replace(reader: Child) -> Child:
    reader.kill()
    return Child(READER)
