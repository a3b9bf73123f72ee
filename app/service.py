"""The long-lived parts of an API process."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from app.endings import Endings
from app.local_worker import LocalWorker
from app.settings import Settings
from app.store import attempts
from app.store.database import Database
from app.submission.pool import ReaderPool

log = logging.getLogger(__name__)

SWEEPS_PER_LEASE = 12


class Service:
    readers: ReaderPool

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.database.migrate()
        self.endings = Endings()
        self.worker = LocalWorker(settings, self.endings)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with closing(ReaderPool(self.settings)) as self.readers:
            tasks = [asyncio.create_task(self.worker.keep_running()), asyncio.create_task(self._sweep())]
            try:
                yield
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
                self.database.engine.dispose()

    async def _sweep(self) -> None:
        while True:
            try:
                for attempt in await asyncio.to_thread(attempts.sweep, self.database):
                    log.warning("Job %s: the lease of attempt %d ran out", attempt.job_id, attempt.number)
                    self.worker.ring()
                    self.endings.announce(attempt.job_id)
            except Exception:
                log.exception("Sweeping for lost jobs failed")
            await asyncio.sleep(self.settings.lease_seconds / SWEEPS_PER_LEASE)
