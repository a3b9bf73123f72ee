"""The worker as `linkcast serve` runs it. `LocalWorker` holds the other ends of its pipes."""

import fcntl
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from linkcast_app.logs import about
from linkcast_app.store import attempts
from linkcast_app.store.database import Database, StoreUnavailable
from linkcast_worker.pool import SlotPool

log = logging.getLogger(__name__)


def listen(pool: SlotPool) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        pool.ring()
    pool.stop()


def announce(job_id: str) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), f"{job_id}\n".encode())


@contextmanager
def present_in(folder: Path, database: Database) -> Iterator[None]:
    """Every worker of a folder shares a lock, which the system frees however the worker ends.

    One that can have the lock to itself knows that any running job has lost its worker, and need not
    wait for the lease to say so.
    """
    with (folder / "workers.lock").open("a+") as lock:
        with suppress(BlockingIOError, StoreUnavailable):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for attempt in attempts.running(database):
                log.warning("The job's worker died", extra=about(attempt.job_id, attempt=attempt.number))
                attempts.record_crash(database, attempt)
                announce(attempt.job_id)
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield
