"""The long-lived parts of an API process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Protocol

from linkcast_app.endings import Endings
from linkcast_app.local_worker import LocalWorker
from linkcast_app.outbound.webhooks import keep_delivering
from linkcast_app.publishing.press import Press
from linkcast_app.settings import Settings
from linkcast_app.store import notices
from linkcast_app.store.database import Database
from linkcast_app.submission.pool import ReaderPool
from linkcast_app.sweeper import keep_sweeping
from linkcast_app.turns import Turns


class Workers(Protocol):
    @property
    def reachable(self) -> bool: ...

    def ring(self, job_id: str) -> None:
        """Say that a job has been committed. Never waits and never fails."""

    async def keep_running(self) -> None: ...


class Service:
    readers: ReaderPool
    press: Press

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.database.migrate()
        self.endings = Endings()
        self.turns = Turns(settings)
        self.workers = _workers(settings, self.endings)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        duties = [self.workers.keep_running(), keep_sweeping(self.settings, self.database, self._on_swept)]
        if self.settings.broker_url:
            duties.append(notices.listen(self.database, self.endings.announce))
        if self.settings.outbound_hosts:
            duties.append(keep_delivering(self.settings, self.database))
        with closing(ReaderPool(self.settings)) as self.readers, closing(Press(self.settings)) as self.press:
            tasks = [asyncio.create_task(duty) for duty in duties]
            try:
                yield
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
                self.database.engine.dispose()

    def _on_swept(self, job_id: str) -> None:
        self.workers.ring(job_id)
        self.endings.announce(job_id)


def _workers(settings: Settings, endings: Endings) -> Workers:
    if not settings.broker_url:
        return LocalWorker(settings, endings)
    # Imported here so that a laptop's service does not wait for Celery.
    from linkcast_app.broker import RemoteWorkers

    return RemoteWorkers(settings.broker_url)
