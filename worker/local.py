"""The worker as `linkcast serve` runs it. `LocalWorker` holds the other ends of its pipes."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from linkcast_app.logs import about
from linkcast_app.processes.system import take_pipes
from linkcast_app.store import attempts
from linkcast_app.store.database import Database, StoreUnavailable
from linkcast_worker.pool import SlotPool

log = logging.getLogger(__name__)


class Pipes:
    def __init__(self) -> None:
        self._incoming, self._outgoing = take_pipes()

    def listen(self, pool: SlotPool) -> None:
        while os.read(self._incoming.fileno(), 4096):
            pool.ring()
        pool.stop()

    def announce(self, job_id: str) -> None:
        with suppress(OSError):
            os.write(self._outgoing.fileno(), f"{job_id}\n".encode())


@contextmanager
def present_in(folder: Path, database: Database) -> Iterator[None]:
    """Each worker of a folder holds a lock, which the system frees however the worker ends.

    One that finds no other lock held knows that any running job has lost its worker, and need not
    wait for the lease to say so.
    """
    own = FileLock(folder / f"worker-{uuid4().hex}.lock")
    with FileLock(folder / "workers.lock"):
        held = [file for file in folder.glob("worker-*.lock") if not _remove_if_free(file)]
        own.acquire()
        with suppress(StoreUnavailable):
            for attempt in () if held else attempts.running(database):
                log.warning("The job's worker died", extra=about(attempt.job_id, attempt=attempt.number))
                attempts.record_crash(database, attempt)
    try:
        yield
    finally:
        own.release()


def _remove_if_free(file: Path) -> bool:
    try:
        with FileLock(file, blocking=False):
            pass
    except Timeout:
        return False
    file.unlink(missing_ok=True)
    return True
