"""The threads of one job."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache, partial
from threading import Condition, Thread
from typing import Any, TypeAlias, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Other = TypeVar("Other")

Task: TypeAlias = tuple[Callable[[], Any], Future[Any]]


class Workers:
    """Runs independent pieces of work side by side. A piece may itself call `map`.

    A thread that waits for pieces works on them meanwhile. A plain thread pool would deadlock on
    nested calls, or leave a core idle while the last fold runs.
    """

    def __init__(self) -> None:
        self._changed = Condition()
        self._batches: list[deque[Task]] = []
        self._closed = False

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        return self._run([partial(work, item) for item in items])

    def both(self, one: Callable[[], Outcome], other: Callable[[], Other]) -> tuple[Outcome, Other]:
        first, second = self._run([one, other])
        return first, second

    def help(self) -> None:
        self._work_until(lambda: False, deque())

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _run(self, pieces: list[Callable[[], Any]]) -> list[Any]:
        futures: list[Future[Any]] = [Future() for _ in pieces]
        batch = deque(zip(pieces, futures, strict=True))
        with self._changed:
            self._batches.append(batch)
            self._changed.notify_all()
        self._work_until(lambda: all(future.done() for future in futures), batch)
        return [future.result(timeout=0) for future in futures]

    def _work_until(self, finished: Callable[[], bool], own: deque[Task]) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or finished() or any(self._batches))
                if self._closed or finished():
                    return
                self._batches = [batch for batch in self._batches if batch]
                piece, future = (own or self._batches[0]).popleft()
            try:
                future.set_result(piece())
            except Exception as error:
                future.set_exception(error)
            with self._changed:
                self._changed.notify_all()


@contextmanager
def start_workers(threads: int | None) -> Iterator[Workers]:
    workers = Workers()
    # BLAS adds in another order on more threads, which would make results depend on the machine.
    with _libraries().limit(limits=1, user_api="blas"):
        for _ in range((threads or cpu_count()) - 1):
            Thread(target=workers.help, daemon=True).start()
        try:
            yield workers
        finally:
            workers.close()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
