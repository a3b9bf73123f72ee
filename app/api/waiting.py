"""`Prefer: wait`."""

import asyncio
from contextlib import suppress
from time import monotonic

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from linkcast_app.schemas import UNFINISHED, Job
from linkcast_app.service import Service
from linkcast_app.store import jobs

# For jobs that another process ends, which nothing announces here.
POLL_SECONDS = 1


async def job_after_waiting(service: Service, request: Request, job_id: str, seconds: float) -> Job:
    deadline = monotonic() + seconds
    # Listening starts before the first look, or an ending between the two would be missed.
    with service.endings.listen(job_id) as ended:
        while True:
            ended.clear()
            job = await run_in_threadpool(jobs.find, service.database, job_id, request.state.owner)
            left = deadline - monotonic()
            if job.status not in UNFINISHED or left <= 0 or service.endings.closed:
                return job
            if await request.is_disconnected():
                return job
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), min(left, POLL_SECONDS))
