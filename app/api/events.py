"""A job's progress as server-sent events."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent

from linkcast_app.api.dependencies import JobId, Owner, TheService
from linkcast_app.api.problems import NotFound, documented
from linkcast_app.api.waiting import POLL_SECONDS, job_after_waiting
from linkcast_app.schemas import UNFINISHED, Job
from linkcast_app.store import jobs
from linkcast_app.store.database import StoreUnavailable

router = APIRouter(prefix="/jobs/{job_id}", tags=["jobs"], responses=documented(NotFound))


# A dependency, because once the stream has begun it is too late for a 404.
def _job(service: TheService, job_id: JobId, owner: Owner) -> Job:
    return jobs.find(service.database, job_id, owner)


@router.get("/events", response_class=EventSourceResponse)
async def follow_job(
    service: TheService, job: Annotated[Job, Depends(_job)], request: Request
) -> AsyncIterator[ServerSentEvent]:
    """`progress` (`status`, `fraction`, `stage`) now and at each change, then `end` (the job) or `deleted`.

    A stream that closes without one of those two was interrupted: connect again.
    """
    told = None
    while job.status in UNFINISHED:
        if (progress := {"status": job.status, **job.progress.model_dump()}) != told:
            yield ServerSentEvent(event="progress", data=progress)
            told = progress
        if service.endings.closed:
            return
        try:
            job = await job_after_waiting(service, request, job.id, POLL_SECONDS)
        except jobs.JobNotFound:
            yield ServerSentEvent(event="deleted", data={"id": job.id})
            return
        except StoreUnavailable:
            return
    yield ServerSentEvent(event="end", data=job)
