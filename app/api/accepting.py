"""From the body of `POST /jobs` to a stored job or batch."""

import logging
from dataclasses import replace
from typing import TypeVar

from fastapi.concurrency import run_in_threadpool

from linkcast_app.api.addresses import with_fetched_files
from linkcast_app.api.idempotency import idempotency_of
from linkcast_app.batch_schemas import Batch
from linkcast_app.capacity import require_fit
from linkcast_app.logs import about
from linkcast_app.schemas import Failure, Job
from linkcast_app.service import Service
from linkcast_app.settings import Settings
from linkcast_app.store import admission, earlier
from linkcast_app.submission.messages import FormBody, JsonBody, NewBatch, NewJob, Submit, Wanted
from linkcast_app.submission.preparing import nothing_usable
from linkcast_schemas.errors import InputError

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")


async def accept(service: Service, owner: str, body: FormBody | JsonBody, key: str | None) -> Job | Batch:
    once = await run_in_threadpool(idempotency_of, key, body) if key else None
    # A retry is answered without reading its network again. Retries that race are settled in `admission`.
    if once and (made := await run_in_threadpool(admission.earlier, service.database, owner, once)):
        return made
    body, webhook_url = await with_fetched_files(service, body)
    quota = service.settings.quota("max_unfinished_jobs", owner)

    def store(new: NewJob | NewBatch) -> Job | Batch:
        if isinstance(new, NewJob):
            require_fit(new, service.settings)
            return admission.add(service.database, replace(new, webhook_url=webhook_url), owner, quota, once)
        members = [replace(_if_it_fits(job, service.settings), webhook_url=webhook_url) for job in new.jobs]
        if (failure := members[0].failure) and all(job.failure for job in members):
            raise nothing_usable(members[0].name, failure.message)
        return admission.add_batch(service.database, replace(new, jobs=tuple(members)), owner, quota, once)

    new: NewJob | NewBatch = await read_submission(service, owner, Submit(body), NewJob, NewBatch)
    made = await run_in_threadpool(store, new)
    for job_id in made.jobs if isinstance(made, Batch) else [made.id]:
        log.info("Job accepted", extra=about(job_id, owner=owner))
        service.workers.ring(job_id)
    return made


async def read_submission(service: Service, owner: str, request: Submit, *expected: type[Answer]) -> Answer:
    """Gives the reader the earlier jobs that it finds named in the body, and asks again."""
    while True:
        answer: Answer | Wanted = await service.readers.ask(request, *expected, Wanted)
        if not isinstance(answer, Wanted):
            return answer
        megabytes = service.settings.max_body_mb
        found = await run_in_threadpool(earlier.fetch, service.database, owner, answer, megabytes)
        request = replace(request, earlier=request.earlier | found)


def _if_it_fits(job: NewJob, settings: Settings) -> NewJob:
    try:
        if not job.failure:
            require_fit(job, settings)
    except InputError as error:
        return replace(job, failure=Failure(code="memory-limit", message=str(error)))
    return job
