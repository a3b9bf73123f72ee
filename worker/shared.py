"""A worker on PostgreSQL, where only the database can tell every API process that it is there."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from uuid import uuid4

from linkcast_app.store import workers
from linkcast_app.store.database import Database, StoreUnavailable

RENEWALS_PER_LEASE = 6


@contextmanager
def present_in(database: Database, lease_seconds: float) -> Iterator[None]:
    worker_id, leaving = uuid4().hex, Event()

    def keep_renewing() -> None:
        while not leaving.is_set():
            with suppress(StoreUnavailable):
                workers.renew(database, worker_id, lease_seconds)
            leaving.wait(lease_seconds / RENEWALS_PER_LEASE)
        with suppress(StoreUnavailable):
            workers.leave(database, worker_id)

    thread = Thread(target=keep_renewing)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        thread.join()
