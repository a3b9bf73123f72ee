"""Holding a ranking against what was since observed."""

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from linkcast.fieldwork.verification import Verification
from linkcast_app.api import problems
from linkcast_app.api.body import openapi_body, receive_body
from linkcast_app.api.dependencies import Owner, SucceededJobId, TheService, in_turn
from linkcast_app.store import jobs
from linkcast_app.store.ranking import Ranking
from linkcast_app.submission.fields import VERIFY_FIELDS
from linkcast_app.submission.messages import FormBody, JsonBody, Verify

router = APIRouter(prefix="/jobs/{job_id}", tags=["field work"])

REFUSALS = problems.documented(
    problems.NotFound, problems.NotFinished, problems.NoResult, problems.TooLarge, problems.UnsupportedBody
)


@router.post(
    "/verify", responses=REFUSALS, dependencies=[in_turn("upload")], openapi_extra=openapi_body(VERIFY_FIELDS)
)
async def verify_job(
    service: TheService, job_id: SucceededJobId, owner: Owner, request: Request
) -> Verification:
    """How the ranking did against new `edges` and `absences`. Nothing is stored."""

    def question(body: FormBody | JsonBody) -> Verify:
        job = jobs.find(service.database, job_id, owner)
        assert job.result
        network, ranking = jobs.stored_network(service.database, job_id), Ranking(service.database, job_id)
        return Verify(body, job.options, network, ranking.as_parquet(), job.result.candidates)

    return await service.readers.ask(
        await run_in_threadpool(question, await receive_body(request)), Verification
    )
