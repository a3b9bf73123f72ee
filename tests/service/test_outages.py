"""Redis and PostgreSQL fail under a shared service."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from sqlalchemy import update

from linkcast_app.processes.broker import QUEUE, TASK, celery_on
from linkcast_app.store.database import Database, StoreUnavailable
from linkcast_app.store.tables import JobRow
from tests.service.harness import EDGES, problem, serving, until
from tests.service.outcomes import require_one_result

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("outages"), "shared", poll_seconds=1) as running:
        yield running


def readiness(service):
    return service.http.get("/ready").json()["status"]


def test_redis_is_down_at_submit(service):
    service.redis.stop()
    require_one_result(service, service.submit(folds=0))
    until(lambda: readiness(service) == "degraded")
    service.redis.start()
    until(lambda: readiness(service) == "ready")


def test_redis_is_frozen_at_submit(service):
    service.redis.process.send_signal(signal.SIGSTOP)
    require_one_result(service, service.submit(folds=0))
    until(lambda: readiness(service) == "degraded")
    service.redis.process.send_signal(signal.SIGCONT)
    until(lambda: readiness(service) == "ready")


def test_redis_is_flushed_while_it_holds_the_only_message(service):
    service.running("linkcast_worker").terminate()
    assert service.workers[-1].wait() == 0
    service.redis.client.flushall()
    job_id = service.submit(folds=0)
    until(lambda: service.redis.client.llen(QUEUE) == 1)
    service.redis.client.flushall()
    service.start_worker()
    require_one_result(service, job_id)


def test_an_accepted_job_is_not_answered_with_an_error(service):
    """A sender that got a 503 would submit the job again."""
    with ThreadPoolExecutor(1) as pool, service.holding_jobs():
        sent = pool.submit(service.submit, headers={"Prefer": "wait=600"}, folds=0, name="awaited")
        [job] = until(lambda: service.http.get("/jobs", params={"status": "running"}).json()["items"])
        assert job["name"] == "awaited"
        service.handed_over(job["id"])
        service.postgres.stop()
        try:
            job_id = sent.result()
        finally:
            service.postgres.start()
    require_one_result(service, job_id)


def test_postgresql_restarts_mid_job(service):
    job_id, child = service.submit_held()
    service.postgres.stop()
    for reply in (service.http.get("/ready"), service.http.post("/jobs", files={"edges": EDGES})):
        assert "127.0.0.1" not in problem(reply, 503)
        assert reply.headers["retry-after"]
    assert service.http.get("/health").status_code == 200
    child.resume()
    until(lambda: any("waits for the database" in message for message in service.logged(job_id)))
    service.postgres.start()
    require_one_result(service, job_id)
    assert service.attempts_and_crashes(job_id) == (1, 0)


def test_a_process_that_freezes_in_a_transaction_loses_its_locks(service):
    job_id, child = service.submit_held()
    frozen = Database(service.settings.model_copy(update={"lease_seconds": 2}))
    with ExitStack() as transaction:
        transaction.enter_context(frozen.writing()).execute(
            update(JobRow).where(JobRow.id == job_id).values(name="never committed")
        )
        child.resume()
        require_one_result(service, job_id)
        with pytest.raises(StoreUnavailable):
            transaction.close()
    assert service.job(job_id)["name"] == "web.csv"


def test_a_worker_hears_from_redis_again_after_it_restarts(service):
    service.stop()
    service.start(poll_seconds=3600)
    running, child = service.submit_held()
    service.redis.stop()
    service.redis.start()
    child.resume()
    service.ended(running)
    # It does not poll, so only a message can start the next job.
    require_one_result(service, running)
    assert service.attempts_and_crashes(running) == (1, 0)


def test_a_message_is_delivered_six_times_to_two_workers(service):
    job_id, child = service.submit_held()
    service.start_worker(poll_seconds=3600, slots=2)
    with celery_on(service.redis.url) as celery:
        for _ in range(5):
            celery.send_task(TASK, [job_id])
    until(lambda: service.redis.client.llen(QUEUE) == 0)
    child.resume()
    require_one_result(service, job_id)
    assert service.attempts_and_crashes(job_id) == (1, 0)


def test_another_api_process_serves_the_same_jobs_and_applies_retention(service):
    job_id = service.submit(folds=0)
    other = service.address_of(service.launch("serve", "--port", "0", retention_days=1, lease_seconds=12))
    assert httpx.get(f"{other}/jobs/{job_id}", trust_env=False).json()["id"] == job_id
    assert service.ended(job_id)["status"] == "succeeded"
    with service.database.writing() as session:
        session.execute(update(JobRow).where(JobRow.id == job_id).values(finished_at=0))
    until(lambda: service.row(job_id) is None)
    assert service.http.get("/jobs").json()["items"]


def test_an_outage_longer_than_a_short_lease_is_no_crash(tmp_path):
    with serving(tmp_path, "shared", lease_seconds=2) as service:
        service.ended(service.submit(folds=0))
        # It is a race between the worker and the sweeper, so once would prove little.
        for _ in range(3):
            job_id, child = service.submit_held()
            lease_until = service.row(job_id).lease_until
            service.postgres.stop()
            child.resume()
            until(lambda lease_until=lease_until: time.time() > lease_until + 1)
            service.postgres.start()
            assert service.ended(job_id)["status"] == "succeeded"
            assert service.attempts_and_crashes(job_id) == (1, 0)
