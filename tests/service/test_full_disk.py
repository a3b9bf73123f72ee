"""The database's disk fills up. It is a small tmpfs."""

import os
import shutil
from contextlib import contextmanager

import pytest

from tests.service.harness import problem, random_web, serving, until
from tests.service.outcomes import require_next_job_runs, require_one_failure, require_one_result
from tests.service.servers import scratch_disk

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def disk():
    with scratch_disk(megabytes=200) as folder:
        yield folder


@pytest.fixture(scope="module", params=["embedded", "shared"])
def service(request, tmp_path_factory, disk):
    with serving(tmp_path_factory.mktemp("full"), request.param, disk=disk) as running:
        yield running
    shutil.rmtree(disk / "data")


@contextmanager
def filled(disk, leaving_kb):
    ballast = disk / "ballast"
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - 1024 * leaving_kb)
    try:
        yield
    finally:
        ballast.unlink()


def test_a_disk_with_no_room_at_all(service, disk):
    earlier = service.ended(service.submit(folds=0))
    job_id, child = service.submit_held()
    with filled(disk, leaving_kb=0):
        refused = service.http.post("/jobs", files=random_web(300, 30_000))
        assert "disk is full" in problem(refused, 507)
        assert str(disk) not in refused.text
        child.resume()
        until(lambda: len(service.logged(job_id)) > 2)
        assert service.job(earlier["id"]) == earlier
    # Whether even the failure could be written depends on the room left inside the database's pages.
    if service.ended(job_id)["status"] == "succeeded":
        require_one_result(service, job_id)
    else:
        require_one_failure(service, job_id, "storage-full")
    assert service.http.get("/jobs").json()["items"][0]["name"] != "random.csv"


def test_a_disk_with_no_room_for_the_result(service, disk):
    job_id, child = service.submit_held(random_web(300, 1000))
    with filled(disk, leaving_kb=100):
        child.resume()
        require_one_failure(service, job_id, "storage-full")
    require_next_job_runs(service)
