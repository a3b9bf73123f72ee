"""What routes are given."""

import re
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Header, Request

from linkcast_app.api.problems import NoResult, NotFinished
from linkcast_app.schemas import UNFINISHED
from linkcast_app.service import Service
from linkcast_app.store import jobs
from linkcast_app.turns import Work

MAX_WAIT_SECONDS = 3600
RETRY_SOON = {"Retry-After": "1"}


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _owner(request: Request) -> str:
    owner: str = request.state.owner
    return owner


async def _job_id(job_id: str) -> str:
    if not re.fullmatch("[0-9a-f]{32}", job_id):
        raise jobs.JobNotFound(job_id)
    return job_id


async def _wait_seconds(
    prefer: Annotated[
        list[str] | None,
        Header(description="`wait=N` holds the reply until the job ends, for up to N seconds."),
    ] = None,
) -> float:
    # RFC 7240: a preference that is not understood is ignored.
    wait = re.search(r'(?:^|,)\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)', ",".join(prefer or ()), re.IGNORECASE)
    return min(float(wait[1]), MAX_WAIT_SECONDS) if wait else 0


TheService = Annotated[Service, Depends(_service)]
Owner = Annotated[str, Depends(_owner)]
JobId = Annotated[str, Depends(_job_id)]
WaitSeconds = Annotated[float, Depends(_wait_seconds)]


def in_turn(work: Work) -> Any:
    """Holds one of the owner's turns while the route runs, but not while a slow client takes the reply."""

    async def take(service: TheService, owner: Owner) -> AsyncIterator[None]:
        async with service.turns.of(owner, work):
            yield

    return Depends(take, scope="function")


def _succeeded_job_id(service: TheService, job_id: JobId, owner: Owner) -> str:
    job = jobs.find(service.database, job_id, owner)
    if job.status in UNFINISHED:
        raise NotFinished(
            f"The job is {job.status}. Wait for it with the header 'Prefer: wait=60'.", RETRY_SOON
        )
    if job.status != "succeeded":
        raise NoResult(f"The job failed. {job.error.message}" if job.error else "The job was cancelled.")
    return job_id


SucceededJobId = Annotated[str, Depends(_succeeded_job_id)]
