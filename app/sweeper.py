"""Takes jobs back from silent workers, and removes jobs past the retention time."""

import asyncio
import logging
from collections.abc import Callable

from linkcast_app.logs import about
from linkcast_app.settings import Settings
from linkcast_app.store import attempts, jobs
from linkcast_app.store.database import Database, StoreUnavailable

log = logging.getLogger(__name__)

SWEEPS_PER_LEASE = 12


async def keep_sweeping(settings: Settings, database: Database, on_swept: Callable[[str], None]) -> None:
    # A lease must be seen expired twice. When a laptop wakes or the database comes back, every lease has
    # run out, and the workers need a moment to show that they are alive.
    suspects: list[attempts.Attempt] = []
    while True:
        seen, suspects = suspects, []
        try:
            for attempt in await asyncio.to_thread(attempts.sweep, database, seen):
                log.warning("The lease ran out", extra=about(attempt.job_id, attempt=attempt.number))
                on_swept(attempt.job_id)
            suspects = await asyncio.to_thread(attempts.overdue, database)
            if days := settings.retention_days:
                for job_id in await asyncio.to_thread(jobs.remove_expired, database, days * 86_400):
                    log.info("Job removed after the retention time", extra=about(job_id))
        except StoreUnavailable as error:
            log.warning("The database cannot be used: %s", error)
        except Exception:
            log.exception("Sweeping failed")
        await asyncio.sleep(settings.lease_seconds / SWEEPS_PER_LEASE)
