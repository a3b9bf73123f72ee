"""Jobs and processes under cancels, kills and restarts."""

import pytest
from sqlalchemy import select, update

from app.store.tables import JobRow, NetworkRow
from tests.service.harness import gone, problem, serving, until


def attempts_and_crashes(service, job_id):
    with service.database.reading() as session:
        return tuple(session.execute(select(JobRow.attempt, JobRow.crashes).where(JobRow.id == job_id)).one())


def test_cancel_stops_the_computation_and_the_next_job_runs(service):
    slow = service.submit_slow()
    child = service.computing(slow)
    cancelled, damaged, healthy = (service.submit(folds=0) for _ in range(3))
    with service.database.writing() as session:
        session.execute(update(NetworkRow).where(NetworkRow.job_id == damaged).values(content=b"damaged"))

    early = service.http.get(f"/jobs/{slow}/links")
    assert "running" in problem(early, 409)
    unfinished = service.http.get(f"/jobs/{slow}", headers={"Prefer": "wait=0.1"})
    assert early.headers["retry-after"] == unfinished.headers["retry-after"] == "1"
    until(lambda: 0 < service.job(slow)["progress"]["fraction"] < 1)

    for job_id in (cancelled, slow, slow):
        assert service.http.post(f"/jobs/{job_id}/cancel").json()["status"] == "cancelled"
    until(lambda: gone(child))
    assert service.ended(healthy)["status"] == "succeeded"
    assert service.job(cancelled)["started_at"] is None
    assert "cancelled" in problem(service.http.get(f"/jobs/{slow}/evaluation"), 409)
    assert "succeeded" in problem(service.http.post(f"/jobs/{healthy}/cancel"), 409)

    failed = service.job(damaged)
    assert (failed["status"], failed["result"]) == ("failed", None)
    assert not any(leak in failed["error"]["message"] for leak in ("Traceback", "/", "Error"))


def test_a_killed_child_costs_one_attempt(service):
    slow = service.submit_slow()
    child = service.computing(slow)
    child.kill()
    until(lambda: attempts_and_crashes(service, slow) == (2, 1))
    successor = service.running("worker.compute")
    assert successor != child
    assert service.http.delete(f"/jobs/{slow}").status_code == 204
    until(lambda: gone(successor))


def test_a_killed_reader_is_replaced(service):
    reader = service.running("app.submission.reader")
    reader.kill()
    until(lambda: gone(reader) and reader.num_threads() == 1)
    assert service.ended(service.submit(folds=0))["status"] == "succeeded"


def test_a_job_survives_a_killed_worker_and_a_killed_api(tmp_path):
    with serving(tmp_path, lease_seconds=2) as service:
        slow = service.submit_slow()
        child = service.computing(slow)
        service.running("worker").kill()
        until(lambda: gone(child))
        until(lambda: attempts_and_crashes(service, slow) == (2, 1))

        family = service.process.children(recursive=True)
        service.process.kill()
        until(lambda: all(gone(process) for process in family))
        # The worker gave the job back as it left, and that is no crash.
        with service.database.reading() as session:
            assert session.execute(select(JobRow.status, JobRow.crashes)).one() == ("queued", 1)


@pytest.mark.parametrize(
    ("limit", "code"), [({"max_job_seconds": 0.1}, "time-limit"), ({"max_job_memory_mb": 1}, "memory-limit")]
)
def test_a_job_past_a_limit_fails_and_a_stopped_service_leaves_nothing(tmp_path, limit, code):
    with serving(tmp_path, **limit) as service:
        error = service.ended(service.submit_slow())["error"]
        assert error["code"] == code
        assert "this service's limit" in error["message"]
        family = service.process.children(recursive=True)
    until(lambda: all(gone(process) for process in family))
