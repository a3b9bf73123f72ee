"""A worker's slots, which take jobs from the table when they are rung, and poll in case they are not."""

import logging
from collections.abc import Callable
from queue import SimpleQueue
from threading import Event, Thread

from linkcast_app.settings import Settings
from linkcast_app.store import attempts
from linkcast_app.store.database import Database, StoreUnavailable
from linkcast_worker.slot import Slot

log = logging.getLogger(__name__)


class SlotPool:
    def __init__(
        self, settings: Settings, database: Database, on_attempt_ended: Callable[[str], None]
    ) -> None:
        self._settings, self._database, self._on_attempt_ended = settings, database, on_attempt_ended
        self.stopping = Event()
        self._doorbells = [Event() for _ in range(settings.slots)]
        self._idle: SimpleQueue[Slot] = SimpleQueue()
        for _ in range(settings.slots):
            self._idle.put(Slot(settings, database, self.stopping))

    def run(self) -> None:
        """Returns after `stop`, once every running job is back in the queue."""
        threads = [Thread(target=self._poll, args=[doorbell]) for doorbell in self._doorbells]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        # Celery's threads may still hold slots, or be about to ask for one.
        for slot in [self._idle.get() for _ in threads]:
            slot.close()
            self._idle.put(slot)

    def ring(self) -> None:
        for doorbell in self._doorbells:
            doorbell.set()

    def stop(self) -> None:
        self.stopping.set()
        self.ring()

    def run_jobs(self) -> None:
        """Wait for a free slot, and keep it busy until no job is queued."""
        slot = self._idle.get()
        try:
            while not self.stopping.is_set() and (
                attempt := attempts.claim_next(self._database, self._settings.lease_seconds)
            ):
                slot.run(attempt)
                self._on_attempt_ended(attempt.job_id)
        except StoreUnavailable as error:
            log.warning("The database cannot be used: %s", error)
        except Exception:
            # A job left running is found by the sweeper when its lease runs out.
            log.exception("The worker could not claim or finish a job")
        finally:
            self._idle.put(slot)

    def _poll(self, doorbell: Event) -> None:
        while not self.stopping.is_set():
            self.run_jobs()
            doorbell.wait(self._settings.poll_seconds)
            doorbell.clear()
