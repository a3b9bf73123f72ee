"""A bounded pool of warm reading processes. One that dies or stalls costs only its own request."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from queue import LifoQueue
from typing import TypeVar

from app.child import Child, ChildDied
from app.outbound.fields import Addressed
from app.schemas import PredictorList
from app.settings import Settings
from app.submission.messages import JsonBody, ListPredictors, Request, TakeAddresses
from linkcast.errors import InputError

Answer = TypeVar("Answer")

READER = "app.submission.reader"
UNREADABLE = (
    "The input could not be read, for a reason that linkcast does not recognise. "
    "Save it as a plain CSV file and try again. The service's log has the details."
)


class ReaderPool:
    def __init__(self, settings: Settings) -> None:
        self._seconds = settings.max_read_seconds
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
        reader = self._idle.get()
        try:
            if not reader.alive:
                reader = _replace(reader)
            reader.send(request)
            answer = reader.receive(self._seconds)
            if answer is None:
                reader = _replace(reader)
                raise InputError(
                    f"The input was still not read after {self._seconds:g} s. Send a smaller file."
                )
        except ChildDied:
            reader = _replace(reader)
            raise InputError(UNREADABLE) from None
        finally:
            self._idle.put(reader)
        if isinstance(answer, Exception):
            raise answer
        assert isinstance(answer, expected)
        return answer


def _replace(reader: Child) -> Child:
    reader.kill()
    return Child(READER)
