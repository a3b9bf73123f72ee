"""Submitting, following and managing jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api.body import openapi_body, receive_body
from app.api.dependencies import RETRY_SOON, JobId, TheService, WaitSeconds
from app.api.problems import AlreadyFinished, NotFound, TooLarge, UnsupportedBody, documented
from app.api.waiting import job_after_waiting
from app.schemas import UNFINISHED, Job, JobPage, Status
from app.store import jobs

router = APIRouter(prefix="/jobs", tags=["jobs"])


@router.post(
    "", status_code=202, responses=documented(TooLarge, UnsupportedBody), openapi_extra=openapi_body()
)
async def submit_job(service: TheService, wait: WaitSeconds, request: Request, response: Response) -> Job:
    """Read a network and queue the search for its missing links. Input that cannot be used is not stored."""
    new = await service.readers.read(await receive_body(request))
    job = await run_in_threadpool(jobs.add, service.database, new)
    service.worker.ring()
    if wait:
        job = await job_after_waiting(service, request, job.id, wait)
    response.headers["Location"] = request.url_for("get_job", job_id=job.id).path
    return _with_retry_hint(job, response)


@router.get("", responses=documented())
def list_jobs(
    service: TheService,
    status: Status | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    cursor: Annotated[str | None, Query(pattern="^[0-9]{1,18}$", description="A page's `next`.")] = None,
) -> JobPage:
    """Newest first."""
    return jobs.newest_first(service.database, status, limit, cursor)


@router.get("/{job_id}", responses=documented(NotFound))
async def get_job(
    service: TheService, job_id: JobId, wait: WaitSeconds, request: Request, response: Response
) -> Job:
    return _with_retry_hint(await job_after_waiting(service, request, job_id, wait), response)


@router.post("/{job_id}/cancel", responses=documented(NotFound, AlreadyFinished))
async def cancel_job(service: TheService, job_id: JobId) -> Job:
    """Stop the computation. The job stays, as `cancelled`."""
    job = await run_in_threadpool(jobs.cancel, service.database, job_id)
    if job.status != "cancelled":
        raise AlreadyFinished(f"The job has {job.status}, so there is nothing to stop. DELETE removes it.")
    service.endings.announce(job_id)
    return job


@router.delete("/{job_id}", status_code=204, responses=documented(NotFound))
async def delete_job(service: TheService, job_id: JobId) -> None:
    """Remove the job and all its data, stopping it if it is running."""
    await run_in_threadpool(jobs.remove, service.database, job_id)
    service.endings.announce(job_id)


def _with_retry_hint(job: Job, response: Response) -> Job:
    if job.status in UNFINISHED:
        response.headers.update(RETRY_SOON)
    return job
