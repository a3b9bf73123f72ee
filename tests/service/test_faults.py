"""Whatever process is killed or frozen, an accepted job ends exactly once."""

import psutil
import pytest
from sqlalchemy import text

from tests.service.harness import end_all, freeze, gone, problem, random_web, serving, thaw, until
from tests.service.outcomes import (
    require_next_job_runs,
    require_one_failure,
    require_one_result,
    stored_results,
)

pytestmark = pytest.mark.services

DROPPED = "Attempt dropped: the job was cancelled, deleted or taken back"


@pytest.fixture(scope="module", params=["embedded", "shared"])
def service(request, tmp_path_factory):
    """Each test leaves it with one API, one worker and nothing queued."""
    with serving(
        tmp_path_factory.mktemp("faults"), request.param, lease_seconds=10, poll_seconds=1
    ) as running:
        yield running


def test_the_child_is_killed(service):
    job_id, child = service.submit_held()
    child.kill()
    require_one_result(service, job_id)
    assert service.attempts_and_crashes(job_id) == (2, 1)


def test_the_worker_is_killed(service):
    job_id, child = service.submit_held()
    service.running("linkcast_worker").kill()
    thaw(child)
    until(lambda: gone(child))
    if service.redis:
        service.start_worker()
    require_one_result(service, job_id)
    assert service.attempts_and_crashes(job_id) == (2, 1)


def test_the_api_is_killed(service):
    job_id, child = service.submit_held()
    offspring = service.process.children(recursive=True)
    service.process.kill()
    until(lambda: all(gone(process) for process in offspring))
    if service.redis:
        child.resume()
        until(lambda: service.row(job_id).status == "succeeded")
    service.start_api()
    require_one_result(service, job_id)
    assert service.row(job_id).crashes == 0


def test_everything_is_killed_at_once(service):
    running, _ = service.submit_held()
    queued = service.submit(folds=0)
    family = service.family()
    # Frozen first, so that none of them can react to another's death.
    for process in family:
        freeze(process)
    end_all(family, "kill")
    for server in filter(None, (service.postgres, service.redis)):
        server.stop()
        server.start()
    service.start()
    for job_id in (running, queued):
        require_one_result(service, job_id)
    assert [service.attempts_and_crashes(job_id) for job_id in (running, queued)] == [(2, 1), (1, 0)]


def test_a_worker_is_frozen_past_its_lease_and_resumed(service):
    job_id, child = service.submit_held()
    frozen = service.running("linkcast_worker")
    # Holding the locks ensures that it does not freeze with them, which is another test's subject.
    with service.database.writing() as session:
        session.execute(text("LOCK TABLE jobs" if service.redis else "SELECT 1"))
        freeze(frozen)
        until(lambda: frozen.status() == psutil.STATUS_STOPPED)
    child.resume()
    until(lambda: service.row(job_id).status == "queued")
    if service.redis:
        relief = service.start_worker()
        assert service.ended(job_id)["status"] == "succeeded"
        end_all([relief], "terminate")
    frozen.resume()
    until(lambda: DROPPED in service.logged(job_id))
    require_one_result(service, job_id)
    assert service.attempts_and_crashes(job_id) == (2, 1)


def test_a_shutdown_of_every_process_requeues_and_is_no_crash(service):
    job_id = service.submit_slow()
    service.computing(job_id)
    end_all(service.family()[::-1], "terminate")
    assert (service.row(job_id).status, service.row(job_id).crashes) == ("queued", 0)
    service.start()
    until(lambda: service.row(job_id).status == "running")
    assert service.row(job_id).crashes == 0
    service.http.delete(f"/jobs/{job_id}")
    require_next_job_runs(service)


def test_a_job_that_keeps_crashing_fails_at_the_third_attempt(service):
    job_id = service.submit_slow()
    for attempt in (1, 2, 3):
        until(lambda attempt=attempt: service.row(job_id).attempt == attempt)
        service.running("linkcast_worker.compute").kill()
    require_one_failure(service, job_id, "crashed")
    require_next_job_runs(service)


@pytest.mark.parametrize(("method", "path"), [("POST", "/cancel"), ("DELETE", "")])
def test_a_running_job_is_cancelled_or_deleted(service, method, path):
    job_id, child = service.submit_held()
    assert service.http.request(method, f"/jobs/{job_id}{path}").is_success
    # The result now races the heartbeat, and must lose either way.
    thaw(child)
    until(lambda: DROPPED in service.logged(job_id))
    require_next_job_runs(service)
    assert stored_results(service, job_id) == [0, 0]
    problem(service.http.get(f"/jobs/{job_id}/links"), 409 if path else 404)


def test_jobs_that_outgrow_their_memory_or_time(service):
    require_next_job_runs(service)
    warm_mb = service.running("linkcast_worker.compute").memory_info().rss // 2**20
    # The job is accepted under one limit and run under another, as when the estimate is too low.
    # It is long, so that it can end neither before the restart nor between two looks at its memory.
    large = service.submit(random_web(2000, 8000), folds=20, repeats=20)
    service.stop()
    service.start(max_job_memory_mb=max(warm_mb + 100, 500))
    require_one_failure(service, large, "memory-limit")
    require_next_job_runs(service)

    service.stop()
    service.start(max_job_seconds=0.1)
    require_one_failure(service, service.submit_slow(), "time-limit")
    service.stop()
    service.start()
