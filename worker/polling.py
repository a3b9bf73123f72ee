"""Feeds slots from the table of jobs."""

import logging
from collections.abc import Callable
from contextlib import closing
from threading import Event, Thread

from app.settings import Settings
from app.store import attempts
from app.store.database import Database
from worker.slot import Slot

log = logging.getLogger(__name__)

POLL_SECONDS = 1


class PollingWorker:
    def __init__(self, settings: Settings, on_attempt_ended: Callable[[str], None]) -> None:
        self._settings, self._on_attempt_ended = settings, on_attempt_ended
        self._database = Database(settings)
        self._stopping = Event()
        self._doorbells = [Event() for _ in range(settings.slots)]

    def run(self) -> None:
        """Returns after `stop`, once every running job is back in the queue."""
        threads = [Thread(target=self._feed_slot, args=[doorbell]) for doorbell in self._doorbells]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def ring(self) -> None:
        for doorbell in self._doorbells:
            doorbell.set()

    def stop(self) -> None:
        self._stopping.set()
        self.ring()

    def _feed_slot(self, doorbell: Event) -> None:
        with closing(Slot(self._settings, self._database, self._stopping)) as slot:
            while not self._stopping.is_set():
                doorbell.clear()
                try:
                    if attempt := attempts.claim_oldest(self._database, self._settings.lease_seconds):
                        slot.run(attempt)
                        self._on_attempt_ended(attempt.job_id)
                        continue
                except Exception:
                    # A job left running is found by the sweeper when its lease runs out.
                    log.exception("The worker could not claim or finish a job")
                doorbell.wait(POLL_SECONDS)
