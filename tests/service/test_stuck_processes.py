"""A reader or a computation that is killed or frozen costs nobody a request or a slot."""

import os
from concurrent.futures import ThreadPoolExecutor
from select import select

import pytest

from linkcast_app.processes.child import Child, ChildDied
from linkcast_app.settings import Settings
from linkcast_app.store import keys
from tests.service.harness import EDGES, freeze, gone, problem, serving, until
from tests.service.outcomes import require_one_result

pytestmark = pytest.mark.services

READER = "linkcast_app.processes.reader"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("stuck"), lease_seconds=3) as running:
        yield running


def inspect(service, files=None, **request):
    return service.http.post("/inspect", files=files or {"edges": EDGES}, **request)


def waiting_in_pipe(child):
    """Whether a message has been written to it. Its first spare descriptor is the pipe from its parent."""
    with os.fdopen(os.open(f"/proc/{child.pid}/fd/3", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        return select([pipe], [], [], 0)[0]


def test_sending_to_a_frozen_child_does_not_wait():
    child = Child(READER, Settings(lease_seconds=2))
    freeze(child._process)
    child.send(b"more than a pipe holds" * 10**6)
    with pytest.raises(ChildDied, match="frozen for 4 s"):
        until(lambda: child.receive(1))
    assert not child.alive


def test_a_frozen_computation_is_replaced(service):
    job_id, child = service.submit_held()
    require_one_result(service, job_id)
    assert (gone(child), service.attempts_and_crashes(job_id)) == (True, (2, 1))
    assert "The computation crashed: it was frozen for 6 s" in service.logged(job_id)


def test_a_frozen_reader_is_replaced(service):
    inspect(service)
    freeze(service.running(READER))
    assert inspect(service).json()["links"] == 86
    assert f"{READER} was lost: it was frozen" in service.log_file.read_text()


@pytest.mark.parametrize("kills", [1, 2])
def test_a_killed_reader_is_logged_and_the_file_is_not_blamed(service, kills):
    def deaths():
        return service.log_file.read_text().count(f"{READER} was lost: it ended with status -9")

    inspect(service)
    before, reader = deaths(), service.running(READER)
    freeze(reader)
    with ThreadPoolExecutor(1) as pool:
        sent = pool.submit(inspect, service)
        until(lambda: waiting_in_pipe(reader))
        for count in range(1, kills + 1):
            service.running(READER).kill()
            until(lambda count=count: deaths() == before + count)
    if kills == 1:
        assert sent.result().json()["links"] == 86
    else:
        assert "was stopped twice" in problem(sent.result(), 500)


def test_one_key_cannot_occupy_every_reader(tmp_path):
    with serving(tmp_path, lease_seconds=3600) as service, ThreadPoolExecutor(3) as pool:
        busy, other = ({"Authorization": f"Bearer {keys.create(service.database, name)}"} for name in "ab")
        inspect(service)
        freeze(reader := service.running(READER))
        try:
            held = [pool.submit(inspect, service, headers=busy) for _ in range(3)]
            until(lambda: waiting_in_pipe(reader))
            assert inspect(service, headers=other).status_code == 200
            assert not any(each.done() for each in held)
        finally:
            reader.resume()
        assert [each.result().status_code for each in held] == [200] * 3
