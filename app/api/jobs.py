"""Submitting, following and managing jobs."""

import logging
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api import problems
from app.api.addresses import with_fetched_files
from app.api.body import openapi_body, receive_body
from app.api.dependencies import RETRY_SOON, JobId, Owner, TheService, WaitSeconds
from app.api.idempotency import IdempotencyKey, idempotency_of
from app.api.problems import AlreadyFinished, NotFound, StorageFull, documented
from app.api.waiting import job_after_waiting
from app.capacity import require_fit
from app.logs import about
from app.schemas import UNFINISHED, Job, JobPage, Status
from app.service import Service
from app.store import admission, jobs
from app.submission.messages import FormBody, JsonBody, NewJob

log = logging.getLogger(__name__)

router = APIRouter(prefix="/jobs", tags=["jobs"])

REFUSALS = documented(
    problems.TooLarge,
    problems.UnsupportedBody,
    problems.IdempotencyKeyReused,
    problems.TooManyRequests,
    problems.TooManyJobs,
    StorageFull,
)


@router.post("", status_code=202, responses=REFUSALS, openapi_extra=openapi_body())
async def submit_job(
    service: TheService,
    owner: Owner,
    wait: WaitSeconds,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Read a network and queue the search for its missing links. Input that cannot be used is not stored."""
    job = await _accept(service, owner, await receive_body(request), idempotency_key)
    if wait:
        job = await job_after_waiting(service, request, job.id, wait)
    response.headers["Location"] = request.url_for("get_job", job_id=job.id).path
    return _with_retry_hint(job, response)


@router.get("", responses=documented())
def list_jobs(
    service: TheService,
    owner: Owner,
    status: Status | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    cursor: Annotated[str | None, Query(pattern="^[0-9]{1,18}$", description="A page's `next`.")] = None,
) -> JobPage:
    """Newest first."""
    return jobs.newest_first(service.database, owner, status, limit, cursor)


@router.get("/{job_id}", responses=documented(NotFound))
async def get_job(
    service: TheService, job_id: JobId, wait: WaitSeconds, request: Request, response: Response
) -> Job:
    return _with_retry_hint(await job_after_waiting(service, request, job_id, wait), response)


@router.post("/{job_id}/cancel", responses=documented(NotFound, AlreadyFinished, StorageFull))
async def cancel_job(service: TheService, job_id: JobId, owner: Owner) -> Job:
    """Stop the computation. The job stays, as `cancelled`."""
    job = await run_in_threadpool(jobs.cancel, service.database, job_id, owner)
    if job.status != "cancelled":
        raise AlreadyFinished(f"The job has {job.status}, so there is nothing to stop. DELETE removes it.")
    log.info("Job cancelled", extra=about(job_id))
    service.endings.announce(job_id)
    return job


@router.delete("/{job_id}", status_code=204, responses=documented(NotFound, StorageFull))
async def delete_job(service: TheService, job_id: JobId, owner: Owner) -> None:
    """Remove the job and all its data, stopping it if it is running."""
    await run_in_threadpool(jobs.remove, service.database, job_id, owner)
    log.info("Job deleted", extra=about(job_id))
    service.endings.announce(job_id)


async def _accept(service: Service, owner: str, body: FormBody | JsonBody, key: str | None) -> Job:
    once = await run_in_threadpool(idempotency_of, key, body) if key else None
    # A retry is answered without reading its network again. Retries that race are settled in `add`.
    if once and (job := await run_in_threadpool(admission.earlier, service.database, owner, once)):
        return job

    def store(new: NewJob) -> Job:
        require_fit(new, service.settings)
        quota = service.settings.quota("max_unfinished_jobs", owner)
        return admission.add(service.database, new, owner, quota, once)

    body, webhook_url = await with_fetched_files(service, body)
    job = await run_in_threadpool(store, replace(await service.readers.read(body), webhook_url=webhook_url))
    log.info("Job accepted", extra=about(job.id, owner=owner))
    service.workers.ring(job.id)
    return job


def _with_retry_hint(job: Job, response: Response) -> Job:
    if job.status in UNFINISHED:
        response.headers.update(RETRY_SOON)
    return job
