"""Submitting, following and managing jobs."""

import logging
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from linkcast_app.api import problems
from linkcast_app.api.accepting import accept
from linkcast_app.api.batches import batch_after_waiting
from linkcast_app.api.body import openapi_body, receive_body
from linkcast_app.api.dependencies import RETRY_SOON, JobId, Owner, TheService, WaitSeconds, in_turn
from linkcast_app.api.idempotency import IdempotencyKey
from linkcast_app.api.problems import AlreadyFinished, NotFound, StorageFull, documented
from linkcast_app.api.waiting import job_after_waiting
from linkcast_app.batch_schemas import Batch
from linkcast_app.logs import about
from linkcast_app.schemas import UNFINISHED, Job, JobPage, Status
from linkcast_app.service import Service
from linkcast_app.store import jobs
from linkcast_app.store.batches import BatchNotFound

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
) -> Job | Batch:
    """Read a network and queue the search for its missing links. Input that cannot be used is not stored.

    With `group_column` the reply is a batch, and otherwise a job.
    """
    async with service.turns.of(owner, "upload"):
        made = await accept(service, owner, await receive_body(request), idempotency_key)
    if wait:
        made = await _latest(service, request, made, wait)
    if isinstance(made, Batch):
        response.headers["Location"] = request.url_for("get_batch", batch_id=made.id).path
        response.headers.update({} if made.study else RETRY_SOON)
        return made
    response.headers["Location"] = request.url_for("get_job", job_id=made.id).path
    return _with_retry_hint(made, response)


async def _latest(service: Service, request: Request, made: Job | Batch, seconds: float) -> Job | Batch:
    """The work has been accepted, and an error now would have its sender submit it a second time."""
    after_waiting = batch_after_waiting if isinstance(made, Batch) else job_after_waiting
    try:
        return await after_waiting(service, request, made.id, seconds)
    except (jobs.JobNotFound, BatchNotFound):
        raise
    except Exception:
        log.exception("Waiting for accepted work failed", extra=about(made.id))
        return made


@router.get("", responses=documented(), dependencies=[in_turn("lookup")])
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


def _with_retry_hint(job: Job, response: Response) -> Job:
    if job.status in UNFINISHED:
        response.headers.update(RETRY_SOON)
    return job
