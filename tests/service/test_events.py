import json
from contextlib import contextmanager

import pytest

from tests.service.harness import problem, serving


def parsed(lines):
    fields = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "event" in fields:
            yield fields.pop("event"), json.loads(fields.pop("data"))


@contextmanager
def following(service, job_id):
    with service.http.stream("GET", f"/jobs/{job_id}/events") as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        yield parsed(reply.iter_lines())


def test_a_finished_job_gives_one_event_and_closes(service, finished):
    with following(service, finished["id"]) as events:
        assert list(events) == [("end", finished)]


def test_an_unknown_job_is_a_problem_and_no_stream(service):
    assert "no such job" in problem(service.http.get(f"/jobs/{'0' * 32}/events"), 404)


def test_progress_comes_while_the_job_runs_and_a_cancel_ends_it(service):
    job_id = service.submit_slow()
    with following(service, job_id) as events:
        seen = []
        while not seen or seen[-1]["fraction"] == 0:
            name, progress = next(events)
            assert name == "progress"
            assert progress not in seen[-1:]
            seen.append(progress)
        assert seen[-1]["status"] == "running"
        cancelled = service.http.post(f"/jobs/{job_id}/cancel").json()
        assert list(events)[-1] == ("end", cancelled)


def test_deleting_the_job_ends_the_stream(service):
    job_id = service.submit_slow()
    with following(service, job_id) as events:
        assert next(events)[0] == "progress"
        service.http.delete(f"/jobs/{job_id}")
        assert list(events)[-1] == ("deleted", {"id": job_id})


@pytest.mark.services
def test_a_stopping_service_closes_the_stream_without_an_ending(tmp_path):
    with serving(tmp_path) as service, following(service, service.submit_slow()) as events:
        next(events)
        service.process.terminate()
        # A connection that was cut, and not closed, would raise here.
        assert {name for name, _ in events} <= {"progress"}
