"""What the fault tests require of a job."""

from sqlalchemy import func, select

from linkcast_app.store.tables import RankingChunkRow, ReportRow
from tests.service.harness import CANDIDATES, problem, until


def stored_results(service, job_id):
    with service.database.reading() as session:
        counts = (
            select(func.count()).where(table.job_id == job_id) for table in (ReportRow, RankingChunkRow)
        )
        return [session.scalar(count) for count in counts]


def require_one_result(service, job_id):
    """The job succeeded once, with the ranking that the next, undisturbed job also gives."""
    job = service.ended(job_id)
    assert (job["status"], job["error"]) == ("succeeded", None)
    undisturbed = service.ended(service.submit(folds=0))
    links = [
        service.http.get(f"/jobs/{each['id']}/links", params={"limit": 1000}).json()
        for each in (job, undisturbed)
    ]
    assert links[0] == links[1]
    assert len(links[0]["items"]) == CANDIDATES
    assert stored_results(service, job_id) == [1, 1]
    assert until(lambda: service.logged(job_id).count("Job succeeded")) == 1
    assert service.job(job_id) == job


def require_one_failure(service, job_id, code):
    job = service.ended(job_id)
    assert (job["status"], job["result"], job["error"]["code"]) == ("failed", None, code)
    message = job["error"]["message"]
    assert not any(leak in message for leak in ("Traceback", "/", "Error"))
    assert message in problem(service.http.get(f"/jobs/{job_id}/links"), 409)
    assert stored_results(service, job_id) == [0, 0]
    assert service.row(job_id).attempt <= 3


def require_next_job_runs(service):
    assert service.ended(service.submit(folds=0))["status"] == "succeeded"
